#pragma once

#include <optional>
#include <string>
#include <vector>

#include "prediction/typical_range.hpp"
#include "programs/job.hpp"
#include "simulation/simulate.hpp"

// What was learnt from measurements, added to a simulation. All commands but `exec` get their times here.
namespace collsim {

/// What measurements add to a simulated time: a range and, on a calibrated platform, a correction.
struct Adjustment {
  /// The factor that the times have been multiplied by.
  double correction = 1;
  /// The part of it that follows the nodes.
  double trend = 1;
  /// Of a single call: the part of it that draws the time towards the trend of the measurements.
  double towards_measured = 1;
  /// The ends of the range that should hold four of five measurements, as factors on the times.
  double low = 1;
  double high = 1;
  /// The factor by which the model was seen to be off for this collective; 1 where nothing is known.
  double model_error = 1;
  /// How much of what was learnt holds here, from 0 to 1.
  double evidence = 0;
  /// The algorithms that the calibration never saw in a run like this one, each with its collective.
  std::vector<std::string> unseen;
  /// Whether the correction is that of another algorithm, which this one is compared with.
  bool is_borrowed = false;
  bool spans_allocations = false;

  /// Without a calibration: the share of other machines' measurements that such ranges held.
  std::optional<double> typical_coverage;
  /// Why the range is wider than usual.
  std::vector<RangeReason> wider_for;

  [[nodiscard]] bool is_calibrated() const { return !typical_coverage; }
  [[nodiscard]] bool is_unseen() const { return !unseen.empty(); }
};

/// A job's time, whatever its program.
struct Prediction {
  /// With the calls and rounds that were played.
  Job job;
  Outcome simulated;
  /// With the correction.
  Timing timing;
  /// Absent on a platform with neither ranges nor a calibration, and on the hockney engine.
  std::optional<Adjustment> adjustment;

  [[nodiscard]] bool is_calibrated() const { return adjustment && adjustment->is_calibrated(); }
  [[nodiscard]] double correction() const { return adjustment ? adjustment->correction : 1; }
};

/// Whether a range also covers where the scheduler may put the job. That can triple the work, so a caller that
/// shows no range says AsGiven.
enum class Allocation : bool { Unknown, AsGiven };

/// Simulates the jobs, and adds a range and any correction to each phase of their programs. Throws as `simulate` does.
[[nodiscard]] std::vector<Prediction> predict(std::vector<Job> jobs, const SimulationOptions& options,
                                              Allocation allocation = Allocation::Unknown);

/// One job, in the caller's thread and with no progress shown.
[[nodiscard]] Prediction predict(Job job, const SimulationOptions& options,
                                 Allocation allocation = Allocation::Unknown);

/// For comparing algorithms on one call. As far as `row` has less evidence than `measured`, it takes that one's
/// correction: otherwise the better one would be whichever the calibration happened to see, or to miss.
void borrow_correction(Prediction& row, const Prediction& measured);

}  // namespace collsim
