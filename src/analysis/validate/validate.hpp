#pragma once

#include <span>

#include "analysis/validate/validation.hpp"

namespace collsim {

inline constexpr std::size_t findings_in_headline = 2;

/// What the user knows about the runs. It overrides what the files say.
struct ValidateOptions {
  Platform platform;
  std::optional<int> ranks_per_node;
  std::optional<std::string> library;
  std::optional<Method> method;
  std::optional<std::string> algorithm;
  std::optional<bool> bytes_are_vector;
  SimulationOptions simulation;
  /// Earlier runs on the same machine.
  std::vector<MeasuredTable> baseline;
  std::vector<MeasuredTable> failed_runs;
  /// If not, `validate` puts the typical platform of the hardware in its place, with the user's `changes`.
  bool platform_is_named = true;
  std::vector<Override> changes;
  /// A known fabric or GPU.
  std::optional<std::string> hardware;
  PassMark pass_mark;
  /// Absent: one that follows the size of the runs.
  std::optional<Seconds> smpi_budget;
};

/// The tables that can be simulated, with their runs combined, and nothing simulated yet. Throws InputError.
[[nodiscard]] Validation line_up(const std::vector<MeasuredTable>& tables, bool on_gpus = false);

/// Simulates every row of the tables, also those that failed, and diagnoses the measurements. Throws InputError.
[[nodiscard]] Validation validate(const std::vector<MeasuredTable>& tables, ValidateOptions options);

/// "2.1x slower", with the comparison appended; or "as expected".
[[nodiscard]] std::string describe_slowdown(double slowdown, std::string_view comparison = "");

/// Absent if no row is comparable.
[[nodiscard]] std::optional<ErrorSummary> summarise_errors(std::span<const ComparedTable> tables);

}  // namespace collsim
