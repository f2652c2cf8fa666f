#pragma once

#include <map>

#include "measurements/measurements.hpp"

namespace collsim {

/// The GPUs that nccl-tests lists above a table. A paste often lacks the start, the middle or the end of it.
class DeviceList {
 public:
  /// `Rank 0 Group 0 Pid 41000 on wren01 device 0 [0x17] NVIDIA A100-SXM4-80GB`
  void read(std::string_view text);
  /// How many communicators ran at once.
  [[nodiscard]] int groups() const;
  /// Of the first communicator, as far as the list goes; 0 if it is empty.
  [[nodiscard]] int ranks() const;
  /// Whether no rank before the last is missing.
  [[nodiscard]] bool has_no_gaps() const;
  /// Records the GPUs and hosts, and where the ranks were if the list shows it, for a communicator of `ranks`.
  void place(RunInfo& run, std::optional<int> ranks) const;

 private:
  struct Device {
    int group = 0;
    std::string host;
    int number = 0;
  };

  /// From the last GPU of a host, if the list has one.
  [[nodiscard]] std::optional<int> ranks_per_node_of_trimmed(std::optional<int> ranks) const;

  std::map<int, Device> by_rank_;
  std::string name_;
};

}  // namespace collsim
