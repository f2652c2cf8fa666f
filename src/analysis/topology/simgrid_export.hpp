#pragma once

#include <string>

#include "platform/machine.hpp"

namespace collsim {

struct SimgridExport {
  std::string xml;
  /// The host of each rank, one on a line.
  std::string hosts;
};

/// The job's nodes with every route between them, for plain smpirun. Each message gets the costs of an empty one, since
/// SimGrid's XML cannot tell sizes apart by path. Throws InputError for what the format cannot hold.
[[nodiscard]] SimgridExport export_to_simgrid(const Machine& machine);

}  // namespace collsim
