#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "platform/origins.hpp"

namespace collsim {

class Fabric;

/// A number of parts to pick at random, or their names.
using FaultyParts = std::variant<int, std::vector<std::string>>;

/// The `faults` section of a platform.
struct FaultSpec {
  FaultyParts dead_cables;
  FaultyParts dead_switches;
  FaultyParts slow_cables;
  FaultyParts slow_switches;
  FaultyParts slow_nodes;
  /// What the slow parts keep. By default, that of a four-lane link that has dropped to one.
  double speed = 0.25;

  [[nodiscard]] std::vector<FaultyParts> all() const {
    return {dead_cables, dead_switches, slow_cables, slow_switches, slow_nodes};
  }
  [[nodiscard]] bool is_random() const;
  [[nodiscard]] bool names_parts() const;
};

/// Returns each fault in words. Throws InputError for a name that the fabric does not have.
std::vector<std::string> apply_faults(const FaultSpec& faults, const Origins& origins, std::uint64_t seed,
                                      Fabric& fabric);

}  // namespace collsim
