#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace collsim {

enum class Severity : std::uint8_t { Note, Warning, Fault };

/// What a check of a cluster comes to.
struct Verdict {
  /// Of the worst finding.
  Severity severity = Severity::Note;
  /// One sentence on why.
  std::string headline;
  /// What to do, most urgent first.
  std::vector<std::string> advice;

  /// `healthy`, `suspect` or `faulty`.
  [[nodiscard]] std::string_view status() const;
};

[[nodiscard]] std::string_view to_string(Severity severity);
/// `warning` or `fault`. Throws InputError.
[[nodiscard]] Severity parse_failing_severity(std::string_view name);

}  // namespace collsim
