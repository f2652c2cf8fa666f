#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "collectives/process_grid.hpp"
#include "measurements/profile.hpp"
#include "prediction/job_factory.hpp"
#include "programs/recording/recording.hpp"

// An ordinary workload, for any rank count, from what a program did on some. docs/recording.md gives the method.
namespace collsim {

struct DerivedWorkload {
  /// Those that its times and sizes hold for.
  int ranks = 0;
  Setting steps{.kind = Setting::Kind::List};
  /// Absent if nothing shows how the program scales.
  std::optional<Setting> scaling;
  std::vector<std::string> assumptions;

  /// The text of a scenario file.
  [[nodiscard]] std::string to_text() const;
};

/// The recording with most ranks gives the steps. Several give the scaling too. The result is checked
/// against the replay, on the platform of `factory`. Jitter is the imbalance that evens out over the run. Throws
/// InputError if the program is not regular enough.
[[nodiscard]] DerivedWorkload derive_workload(std::vector<std::shared_ptr<const Recording>> recordings,
                                              bool keeps_jitter, JobFactory& factory, const Monitor& monitor);
[[nodiscard]] DerivedWorkload derive_workload(const ProfileTotals& profile);

// For both.

[[nodiscard]] Setting compute_step(Seconds time, double spread);
/// `size` is one block. An all-to-all gets it as a `buffer`, which then follows the rank count.
[[nodiscard]] Setting collective_step(Collective collective, double size, int ranks);
/// A single step takes the key itself.
[[nodiscard]] Setting repeated(std::int64_t times, std::vector<Setting> steps);

/// The grid on which the recording's messages go to neighbours, and its communicators are lines. Throws InputError if
/// there is none.
[[nodiscard]] ProcessGrid grid_of(const Recording& recording, std::vector<std::string>& assumptions);
/// Absent unless they are neighbours on the grid, taken as periodic.
[[nodiscard]] std::optional<ProcessGrid::Offset> offset_between(const ProcessGrid& grid, int from, int to);
/// The dimension along which these ranks are a whole line, if there is one.
[[nodiscard]] std::optional<int> dimension_of(const ProcessGrid& grid, const std::vector<Rank>& members);

[[noreturn]] void fail_as_irregular(const Recording& recording, std::string_view cause);

}  // namespace collsim
