#pragma once

#include <optional>

#include "platform/fabric/fabric.hpp"
#include "platform/platform.hpp"

namespace collsim {

/// What a fabric is made of. Dead parts count, since they were paid for.
struct Inventory {
  int nodes = 0;
  int adapters = 0;
  int switches = 0;
  /// As they are bought: a splitter from one switch port to two adapters is one.
  int cables = 0;
  int cables_to_nodes = 0;
  /// Where the platform has prices.
  std::optional<double> cost;
};

/// Of the platform's whole fabric. Throws InputError if the prices lack a link that it has.
[[nodiscard]] Inventory inventory_of(const Fabric& fabric, const Platform& platform);

}  // namespace collsim
