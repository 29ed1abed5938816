// What `gpuvet list` prints.
#pragma once

#include <span>

#include "model/device.hpp"
#include "render/style.hpp"

namespace gpuvet {

std::string devices_view(std::span<const Device> devices, const std::optional<Reason>& obstacle,
                         Style style);

std::string catalogue_view(Style style);
std::string catalogue_json();

}  // namespace gpuvet
