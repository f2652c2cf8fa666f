#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "analysis/findings/verdict.hpp"
#include "core/units.hpp"

namespace collsim {

/// Consecutive rows of one table.
struct ExplainedRows {
  std::string benchmark;
  int ranks = 0;
  /// With the run, where runs of the table disagree.
  std::string title;
  std::string file;
  std::int64_t line = 0;
  Bytes from;
  Bytes to;
};

/// One cause. Its benchmark, ranks, bytes and file are those of its first rows.
struct Finding {
  std::string kind;
  std::string benchmark;
  int ranks = 0;
  Bytes bytes;
  /// The evidence, then the advice.
  std::string message;
  Severity severity = Severity::Note;
  /// A clause for the verdict. A note has none.
  std::string summary;
  std::string advice;
  /// What would confirm it.
  std::string command;
  std::string file;
  std::vector<std::string> hosts;
  std::vector<ExplainedRows> rows;
  /// The faults that would give these times.
  std::vector<std::string> candidates;
  /// The factor by which the times are off, which orders findings of one severity.
  double factor = 1;
  /// It would not hold on all hardware, and the hardware is a guess.
  bool is_in_doubt = false;
};

}  // namespace collsim
