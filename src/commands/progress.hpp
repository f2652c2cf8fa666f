#pragma once

#include <chrono>
#include <optional>
#include <ostream>

#include "core/parallel.hpp"

namespace collsim::commands {

/// Says how long work will take if that is over ten seconds, and says so again where the first estimate proves wrong.
/// On a terminal it also keeps a line with the progress.
class ProgressDisplay {
 public:
  ProgressDisplay(std::ostream& out, bool is_terminal) : out_(&out), is_terminal_(is_terminal) {}

  void operator()(const Progress& progress);
  /// The same, where the batch has run for `spent`.
  void show(const Progress& progress, Seconds spent);

 private:
  void announce(const Progress& progress, Seconds spent);

  std::ostream* out_;
  bool is_terminal_;
  std::optional<std::chrono::steady_clock::time_point> start_;
  /// The batch's whole time as last announced, and when that was.
  Seconds announced_;
  Seconds announced_at_;
};

}  // namespace collsim::commands
