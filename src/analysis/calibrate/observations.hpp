#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/validate/validate.hpp"

namespace collsim {

/// A measured table, and how it is taken to have been run.
struct Experiment {
  std::string file;
  std::string title;
  Collective collective{};
  Layout layout;
  int nodes = 1;
  /// A Slurm host list; empty if they are not known.
  std::string hosts;
  Method method = Method::Imb;
  bool bytes_are_vector = false;
  int iterations = nccl_tests_iterations;
  int gpus_per_thread = 1;
  /// Where the runs forced an algorithm.
  std::optional<Choice> forced;
  /// Whether its times are the ranks' mean, not the slowest rank's.
  bool has_means = false;
  /// Whether its nodes cannot all have been on one switch.
  bool spans_switches = false;
};

struct Observation {
  Experiment experiment;
  /// Observations of one table have the same number, and are consecutive and ascending in size.
  int table = 0;
  Bytes bytes;
  Seconds time;
};

struct Evidence {
  std::vector<Observation> observations;
  /// With as many cores as the runs evidently had.
  Platform platform;
  /// Where the user or all the files name it.
  std::optional<std::string> library;

  std::vector<std::string> assumptions;
  std::vector<std::string> skipped;
};

/// The rows that a calibration can use. Throws InputError if they are too few, or contradict each other.
[[nodiscard]] Evidence gather_evidence(std::vector<MeasuredTable> tables, ValidateOptions options);

}  // namespace collsim
