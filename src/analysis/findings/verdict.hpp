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

/// What a finding adds to a verdict.
struct Concern {
  Severity severity = Severity::Note;
  /// A clause. A note has none.
  std::string summary;
  std::string advice;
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
  bool adopt(std::vector<Concern> concerns, std::size_t most_named);
};

/// What the user asks of every run.
struct PassMark {
  std::optional<Rate> bandwidth;
  std::optional<Seconds> latency;
};

[[nodiscard]] std::string_view to_string(Severity severity);
/// The least severity that fails: `warning`, which takes in what is unknown, or `fault`. Throws InputError.
[[nodiscard]] Severity parse_failing_severity(std::string_view name);
/// Each is a rate or a time. Throws InputError.
[[nodiscard]] PassMark parse_pass_mark(std::span<const std::string> marks);
/// "a, b and 3 more"
}  // namespace collsim
