#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/units.hpp"

namespace collsim {

inline constexpr int sweep_format_version = 1;

/// What one run of a sweep found.
struct RunRecord {
  std::string algorithm;
  Seconds t_min;
  Seconds t_max;
  Seconds t_avg;
  std::string bottleneck;
  /// Absent where calls overlap, so that one call's load bounds nothing.
  std::optional<Seconds> bound;
  /// t_max with adaptive routing; tried only where the routes may be to blame.
  std::optional<Seconds> spread;
  /// t_max without the random `spread` of computation, for a workload that has one.
  std::optional<Seconds> t_balanced;
  /// These two only of a workload.
  std::optional<double> communication_share;
  std::string longest_step;
  /// The calibration's factor in the times, and how far the run lies within what that was learnt from.
  double correction = 1;
  double evidence = 0;
  /// The range of t_max, on a platform with ranges or a calibration.
  std::optional<Seconds> t_low;
  std::optional<Seconds> t_high;
  /// t_max on each drawn platform; 0 where that could not run the job.
  std::vector<Seconds> draws;
};

/// A folder with one file for each finished run, named by its key. Any number of processes may share it.
class RunStore {
 public:
  explicit RunStore(const std::filesystem::path& folder) : runs_(folder / "runs") {}

  /// Makes the folder. Throws InputError if it cannot be written.
  void prepare() const;
  /// A damaged file counts as absent. Throws InputError for one of a later release.
  [[nodiscard]] std::optional<RunRecord> find(const std::string& key) const;
  void save(const std::string& key, const RunRecord& record) const;
  /// The runs that another version of the model made, which no key of this one finds.
  [[nodiscard]] std::int64_t count_of_other_models() const;

 private:
  std::filesystem::path runs_;
};

}  // namespace collsim
