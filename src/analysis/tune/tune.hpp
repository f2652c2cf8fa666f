#pragma once

#include <optional>
#include <string>
#include <vector>

#include <cstdint>
#include "analysis/scenario.hpp"
#include "analysis/tune/search.hpp"
#include "analysis/tune/target.hpp"

namespace collsim {

/// The gain below which the default is kept. docs/libraries.md derives it.
inline constexpr double usual_margin = 0.3;

/// One collective, rank count and size.
struct TunedPoint {
  /// With the library's own choice.
  Job job;
  /// Its rule holds for fewer ranks than this, and for sizes below this.
  int ranks_below = 0;
  Bytes size_below;

  TimedChoice usual;
  /// The library's choice once the collectives that it is composed of are tuned.
  TimedChoice kept;
  SearchResult search;
  double margin = 0;
  bool is_changed = false;

  [[nodiscard]] TimedChoice tuned() const { return is_changed ? search.best : kept; }
};

struct TunedLibrary {
  Target target{};
  /// By collective, then ranks, then size.
  std::vector<TunedPoint> points;
  RuleTable rules;
  std::vector<std::string> notes;

  /// Whose default was to be beaten.
  [[nodiscard]] const Library& library() const { return *points.front().job.program->library; }
};

/// An export is limited to the algorithms that the target's settings can name.
enum class TuneFor : std::uint8_t { Report, Export };

/// Searches at each collective, rank count and size of the scenario. Without a `margin`, it is the usual one, or the
/// range of a calibrated platform if that is larger. Throws InputError.
[[nodiscard]] TunedLibrary tune(Scenario scenario, Target target, TuneFor purpose, std::optional<double> margin,
                                const SimulationOptions& options);

/// 0.5 means 1.5 times as fast.
[[nodiscard]] inline double gain_of(Seconds before, Seconds after) {
  return after > Seconds(0) ? before / after - 1 : 0;
}

// What a real library's settings cannot do, and what its user must know.

/// Throws InputError if the default that an export would keep is not the one that `library` simulates.
void require_exportable(const Library& library, Target target);

/// Makes the table say what the exported settings will run, and adds a note for each of their limits.
void apply_export_limits(TunedLibrary& tuned, const SimulationOptions& options);

}  // namespace collsim
