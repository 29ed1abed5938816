// The options of every command that claims memory.
#pragma once

#include "cli/command.hpp"
#include "model/device.hpp"
#include "model/request.hpp"

namespace gpuvet {

Flags claim_flags(ClaimRequest& request);
Flag inject_flag(std::optional<Fault>& fault,
                 const std::string& more_help = "; on the chip, as in registers:flip@50%");

/// Throws `UsageError` if the command line alone shows that the fault lies outside the memory.
void check_drill(const std::optional<Fault>& fault, const ClaimRequest& request);

/// Throws `UsageError` if the fault lies in an area that none of `tests` visits on that device.
void check_drill(const std::optional<Fault>& fault, const Device& device,
                 const std::vector<std::string>& tests);

/// The flags that ask for the same again, each after a space.
std::string arguments_for(const ClaimRequest& request, const std::optional<Fault>& fault);

std::uint64_t fresh_seed();

}  // namespace gpuvet
