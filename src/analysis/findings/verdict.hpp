#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/units.hpp"

namespace collsim {

/// `Unknown` is for what cannot be judged.
enum class Severity : std::uint8_t { Note, Unknown, Warning, Fault };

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
  /// Of the first row, where `line` is the table's; 0 if no one line has it.
  std::int64_t line_of_row = 0;

  bool operator==(const ExplainedRows&) const = default;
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

/// What a check of a cluster comes to.
struct Verdict {
  /// Of the worst finding.
  Severity severity = Severity::Note;
  /// One sentence on why.
  std::string headline;
  /// The hardware that the runs were held against.
  std::string judged_as;
  /// Why that hardware, and what would change the verdict. Empty if the user named it.
  std::string caveat;
  /// What to do, most urgent first.
  std::vector<std::string> advice;

  /// `healthy`, `unknown`, `suspect` or `faulty`.
  [[nodiscard]] std::string_view status() const;
  /// Takes the severity, headline and advice from the worst `most_named` of them. False if there are none.
  bool adopt(std::vector<Finding> findings, std::size_t most_named);
};

/// What the user asks of every run.
struct PassMark {
  std::optional<Rate> bandwidth;
  std::optional<Seconds> latency;

  [[nodiscard]] bool is_given() const { return bandwidth || latency; }
};

[[nodiscard]] std::string_view to_string(Severity severity);
/// The least severity that fails: `warning`, which takes in what is unknown, or `fault`. Throws InputError.
[[nodiscard]] Severity parse_failing_severity(std::string_view name);
/// Each is a rate or a time. Throws InputError.
[[nodiscard]] PassMark parse_pass_mark(std::span<const std::string> marks);

}  // namespace collsim
