#pragma once

#include <string>
#include <vector>

#include "core/setting.hpp"

// The `faults` section of a platform. Each of its keys takes names, or a number of parts to pick at random.
namespace collsim {

class Fabric;

/// What can be checked without a fabric. Throws InputError.
void check_faults(const Setting& faults);
[[nodiscard]] bool has_random_faults(const Setting& faults);
/// Returns each fault in words. Throws InputError for a name that the fabric does not have.
std::vector<std::string> apply_faults(const Setting& faults, std::uint64_t seed, Fabric& fabric);

}  // namespace collsim
