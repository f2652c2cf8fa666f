#include "prediction/measured_trend.hpp"

#include <algorithm>
#include <cmath>

#include "collectives/library.hpp"
#include "core/quantity.hpp"
#include "programs/calibration.hpp"

namespace collsim {
namespace {

/// A collective whose time grew faster than this power of the ranks met a cliff, which says nothing of the next one.
constexpr double steepest_growth = 1.3;
constexpr double most_weight = 0.75;
/// A misfit counts so many times where an inferred rule gives a size another algorithm than it was measured with.
constexpr double doubt_of_a_guess = 3;

}  // namespace

MeasuredTrend::MeasuredTrend(const Platform& platform) {
  if (!platform.calibration) return;
  const Setting* tables = platform.calibration->find("measurements");
  if (tables == nullptr || platform.calibration->find("corrections") == nullptr) return;
  for (const Setting* table : tables->items()) {
    Run run{.collective = table->at("collective").as(parse_collective),
            .ranks = table->at("ranks").as_count(2, max_ranks),
            .ranks_per_node = table->at("ppn").as_count(1, max_cores),
            .method = table->at("method").as(parse_method)};
    if (table->find("algorithm") != nullptr || table->find("size") != nullptr || run.ranks <= run.ranks_per_node)
      continue;
    for (const Setting& time : table->at(table->find("t_avg") != nullptr ? "t_avg" : "t_max").children)
      run.seconds[time.key_as(parse_size)] = time.as(parse_time).value();
    runs_.push_back(std::move(run));
  }
  std::ranges::stable_sort(runs_, std::greater<>(), &Run::ranks);
}

double weight_of_trend(const Calibration& calibration, const TimedCall& call) {
  double sum = 0;
  double count = 0;
  for (const Correction& correction : calibration.corrections) {
    if (correction.collective != call.shape.called() || correction.nodes == 1) continue;
    for (const auto& [size, factor] : correction.factors) sum += std::abs(std::log(factor));
    count += static_cast<double>(correction.factors.size());
  }
  const double misfit = std::max(sum / std::max(1.0, count), std::abs(std::log(calibration.factor_for(call))));
  const Correction* correction = calibration.correction_for(call);
  const bool is_guessed =
      calibration.library_is_inferred && (correction == nullptr || !correction->has_measured_size_of(call));
  return std::min(most_weight, misfit * (is_guessed ? doubt_of_a_guess : 1));
}

std::optional<Seconds> MeasuredTrend::time_of(const TimedCall& call) const {
  const Shape& shape = call.shape;
  const CollectiveTraits& kind = traits(shape.called());
  if (runs_.empty() || kind.pattern || call.is_uneven || shape.is_empty() || shape.library == nullptr ||
      shape.library->is_nccl() || !shape.library->covers(shape.collective) ||
      shape.library->choose(shape) != call.choice)
    return std::nullopt;
  const auto is_alike = [&](const Run& run) {
    return run.collective == kind.id && overlaps_calls(run.method, kind.id) == overlaps_calls(call.method, kind.id) &&
           run.ranks_per_node == call.job_ranks_per_node &&
           run.ranks_per_node == shape.placement->most_ranks_per_node() && !run.seconds.empty() &&
           call.size >= run.seconds.begin()->first && call.size <= run.seconds.rbegin()->first;
  };
  const auto largest = std::ranges::find_if(runs_, is_alike);
  if (largest == runs_.end() || largest->ranks >= shape.ranks) return std::nullopt;
  const double measured = interpolated(largest->seconds, call.size);
  // An all-to-all sends a block to each rank off its node, a gather has one from each rank, and the rest are trees.
  const double near = kind.id == Collective::Alltoall || kind.id == Collective::Alltoallv ? largest->ranks_per_node : 1;
  double growth =
      kind.blocked ? (shape.ranks - near) / (largest->ranks - near) : std::log(shape.ranks) / std::log(largest->ranks);
  const auto smaller =
      std::find_if(largest, runs_.end(), [&](const Run& run) { return run.ranks < largest->ranks && is_alike(run); });
  if (smaller != runs_.end()) {
    const double power = std::log(measured / interpolated(smaller->seconds, call.size)) /
                         std::log(1.0 * largest->ranks / smaller->ranks);
    growth = std::sqrt(growth * std::pow(1.0 * shape.ranks / largest->ranks, std::clamp(power, 0.0, steepest_growth)));
  }
  return Seconds(measured * growth);
}

}  // namespace collsim
