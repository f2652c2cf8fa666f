#pragma once

#include <span>

#include "measurements/measurements.hpp"

namespace collsim {

/// A benchmark's message, outside its rows, that its check found wrong data.
struct WrongDataReport {
  std::int64_t line = 0;
  Tool tool{};
  /// As far as the message says.
  std::string benchmark;
  std::optional<Bytes> size;
};

/// Marks the row that the report is about, or adds it if the run died before printing it. Any rank may print a report,
/// so it can stand before its table's title or after the next one. Returns a warning if no single row is to blame.
[[nodiscard]] std::string apply_report(const WrongDataReport& report, std::span<MeasuredTable> tables);

/// Whether the cell is `Fail`, `Error` or the like, with any marks around it.
[[nodiscard]] bool is_word_for_failure(std::string_view cell);
/// Whether a cell such as `Pass`, `Fail`, `N/A` or a count of wrong elements reports wrong data; absent for other text.
[[nodiscard]] std::optional<bool> check_failed(std::string_view cell);

}  // namespace collsim
