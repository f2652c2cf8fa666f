#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/parallel.hpp"
#include "engines/hockney/hockney.hpp"
#include "engines/job.hpp"

namespace collsim {

enum class Engine : std::uint8_t { Auto, Smpi, Flow, Hockney };

[[nodiscard]] const std::vector<std::string>& engine_names();
[[nodiscard]] std::string_view to_string(Engine engine);
[[nodiscard]] Engine parse_engine(std::string_view name);

/// What the user says in place of the platform's own Hockney parameters.
struct HockneyOverrides {
  std::vector<HockneyLine> lines;
  std::optional<Seconds> alpha;
  std::optional<ByteTime> beta;
  std::optional<ByteTime> gamma;

  [[nodiscard]] HockneyModel applied_to(const Machine& machine) const;
};

struct SimulationOptions {
  Engine engine = Engine::Auto;
  HockneyOverrides hockney;
  Workers workers;
  /// Start even if the estimate is hours, or more than the memory of this computer.
  bool force = false;
  /// Simulate only a sample of the rounds of a long regular schedule.
  bool approximate = false;
  /// On a calibrated platform that needs it, simulate each row on other allocations too, for its range.
  bool spans_allocations = false;
};

/// What a calibrated platform adds to a simulated time.
struct Forecast {
  /// The factor that the times have been multiplied by.
  double correction = 1;
  /// The part of it that follows the nodes.
  double trend = 1;
  /// The ends of the range that should hold four of five measurements, as factors on the times.
  double low = 1;
  double high = 1;
  /// How much of what was learnt for this algorithm holds here, from 0 to 1.
  double evidence = 0;
  /// Whether the calibration never saw this algorithm in a run like this one.
  bool is_unseen = false;
  /// Whether the correction is that of another algorithm, which this one is compared with.
  bool is_borrowed = false;
  bool spans_allocations = false;
};

struct Outcome {
  /// With the number of calls that were replayed.
  Job job;
  Decision decision;
  /// The engine whose time is reported; never Auto.
  Engine engine = Engine::Flow;
  Timing timing;
  Seconds hockney;
  bool hockney_is_exact = true;
  /// Where both ran: how far flow's t_max is from smpi's, as a share of it.
  std::optional<double> engine_difference;
  /// About how many messages of the timed calls were simulated.
  std::int64_t played_messages = 0;

  std::optional<Forecast> prediction;

  [[nodiscard]] double correction() const { return prediction ? prediction->correction : 1; }
  [[nodiscard]] bool is_approximate() const { return job.most_rounds != all_rounds; }
};

/// Runs the jobs in parallel. Throws InputError, before it starts, for work that would take hours or not fit in memory.
[[nodiscard]] std::vector<Outcome> simulate(const std::vector<Job>& jobs, const SimulationOptions& options);

}  // namespace collsim
