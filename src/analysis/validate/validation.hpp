#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/findings/verdict.hpp"
#include "analysis/hardware/known_hardware.hpp"
#include "analysis/validate/series.hpp"
#include "prediction/predict.hpp"

namespace collsim {

/// How a table is taken to have been run.
struct Setup {
  Collective collective{};
  Layout layout;
  std::string library;
  Method method = Method::Imb;
  /// False where the ranks a node are a guess.
  bool layout_is_known = false;
  bool library_is_known = false;
};

struct ComparedRow {
  Point measured;
  /// The size after the last of a table that just stops.
  bool is_missing = false;
  Prediction prediction;
  /// The simulated share of a non-blocking call that computation hides.
  std::optional<double> overlap;
  /// The benchmark timed something else than the call that is expected.
  bool is_excluded = false;

  [[nodiscard]] Bytes bytes() const { return measured.sample.bytes; }
  [[nodiscard]] std::optional<Seconds> measured_time() const { return measured.sample.time(); }
  /// The same, or 0 if there is none.
  [[nodiscard]] Seconds time() const { return measured_time().value_or(Seconds(0)); }
  /// The slowest rank's, or the mean where that is all that the file has.
  [[nodiscard]] Seconds simulated_time() const {
    return measured.sample.mean && !measured.sample.max ? prediction.timing.mean : prediction.timing.max;
  }
  /// Whether there is a time, and a call that does some work, to compare.
  [[nodiscard]] bool is_comparable() const {
    return measured_time() > Seconds(0) && prediction.timing.messages > 0 && !is_excluded;
  }
  /// For a comparable row: measured over simulated.
  [[nodiscard]] double slowdown() const { return time() / simulated_time(); }
  /// The most that a sound machine's slowdown is expected to be: the top of the range, where there is one.
  [[nodiscard]] double highest_slowdown() const {
    constexpr double without_range = 3;
    return prediction.adjustment ? prediction.adjustment->high : without_range;
  }
  /// For a comparable row: above 1 if it is slower than that.
  [[nodiscard]] double excess() const { return slowdown() / highest_slowdown(); }
  /// For a comparable row.
  [[nodiscard]] bool is_below_range() const { return prediction.adjustment && slowdown() < prediction.adjustment->low; }
  /// Simulated over measured, less 1.
  [[nodiscard]] std::optional<double> error() const {
    return is_comparable() ? std::optional(1 / slowdown() - 1) : std::nullopt;
  }
  [[nodiscard]] std::optional<double> hockney_error() const {
    return is_comparable() ? std::optional(prediction.simulated.hockney / time() - 1) : std::nullopt;
  }
};

/// Where the times that a table is held against come from.
enum class Expectation : std::uint8_t { Simulated, Published, None };

struct ComparedTable {
  MeasuredTable table;
  Setup setup;
  /// Ascending in size.
  std::vector<ComparedRow> rows;
  RunsOfTable runs;
  Expectation expectation = Expectation::Simulated;

  [[nodiscard]] std::string title() const { return runs.title_of(table); }
  [[nodiscard]] const Machine& machine() const { return *rows.front().prediction.job.machine; }
  [[nodiscard]] const Platform& platform() const { return machine().platform(); }
  [[nodiscard]] int node_count() const { return machine().placement().node_count(); }
  [[nodiscard]] int most_ranks_per_node() const { return machine().placement().most_ranks_per_node(); }
  /// Whether it keeps a window of messages in flight.
  [[nodiscard]] bool is_stream() const { return traits(setup.collective).time_divisor == osu_window; }
  /// The times of a build that checks its results are not MPI's, and those of GPU buffers do not test the link.
  [[nodiscard]] bool has_plain_times() const { return !table.checks_results && !table.run->uses_gpu_buffers; }
  [[nodiscard]] bool has_only_means() const {
    return std::ranges::none_of(rows, [](const ComparedRow& row) { return row.measured.sample.max.has_value(); });
  }
};

/// Absolute relative errors over the comparable rows.
struct ErrorSummary {
  std::size_t rows = 0;
  double median = 0;
  double ninetieth = 0;
  double worst = 0;
  double hockney_median = 0;
};

/// What the runs are taken to have run on.
struct JudgedHardware {
  std::string name;
  /// Why, and what would change the verdict. Empty if the user named it.
  std::string caveat;
  /// Neither the user nor the log names it, so a slow run may only be of slower hardware.
  bool is_guess = false;
  /// Its figures are a lower bound.
  bool may_be_exceeded = false;
  std::optional<KnownGpu> gpu;
};

struct Validation {
  std::vector<ComparedTable> tables;
  /// Tables that cannot be simulated, whose rows have no jobs; and for each, why.
  std::vector<ComparedTable> unsimulated;
  std::vector<std::string> skipped;
  JudgedHardware hardware;
  /// Guesses that the user should confirm.
  std::vector<std::string> assumptions;
  /// Worst first.
  std::vector<Finding> findings;
  Verdict verdict;
  std::shared_ptr<const Platform> platform;
};

}  // namespace collsim
