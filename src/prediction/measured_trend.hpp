#pragma once

#include <map>
#include <optional>
#include <vector>

#include "programs/calibration.hpp"

namespace collsim {

/// What a calibration's own measurements say about a larger job, without any model of its algorithm.
class MeasuredTrend {
 public:
  /// Empty for a platform that stores no measurements.
  explicit MeasuredTrend(const Platform& platform);

  /// Absent unless the library's own choice was measured on several nodes but fewer, with the call's size, method and
  /// ranks per node.
  [[nodiscard]] std::optional<Seconds> time_of(const TimedCall& call) const;

 private:
  struct Run {
    Collective collective{};
    int ranks = 0;
    int ranks_per_node = 0;
    Method method = Method::Imb;
    std::map<Bytes, double> seconds;
  };

  /// The largest first.
  std::vector<Run> runs_;
};

/// From 0 to 1. A model that needed large corrections has the wrong algorithm, and its growth is worth less.
[[nodiscard]] double weight_of_trend(const Calibration& calibration, const TimedCall& call);

}  // namespace collsim
