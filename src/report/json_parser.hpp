#pragma once

#include <istream>

#include "model/json.hpp"

namespace gpuvet {

/// The next value of a stream that may hold anything, in time that grows only with its length.
/// Throws std::invalid_argument if it is not JSON, is nested deeper than 64, or repeats a key.
Json parse_next(std::istream& stream);

/// The message of an error, less the number that the JSON library puts before its own.
std::string_view cause_of(const std::exception& error);

}  // namespace gpuvet
