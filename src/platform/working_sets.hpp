#pragma once

#include <map>
#include <vector>

#include "platform/machine.hpp"

namespace collsim {

/// Follows, through one simulation, how large the buffers on each node are. A node's memory has the rate that goes with
/// the largest working set that any of its ranks has named last.
class WorkingSets {
 public:
  explicit WorkingSets(const Machine& machine);

  /// `buffers` are those of the whole node. Returns the rates of its memories if they may have changed.
  [[nodiscard]] std::vector<NewCapacity> use(Rank rank, Bytes buffers);

 private:
  const Machine& machine_;
  std::vector<Bytes> of_rank_;
  /// For each of the job's nodes, how many of its ranks have named each size.
  std::vector<std::map<Bytes, int>> on_node_;
};

}  // namespace collsim
