#include "engines/workload.hpp"

namespace collsim {

Shape Workload::shape_of(const Operation& operation, Grid grid, int group) const {
  return operation.shape(groups_.at(grid)[group].placement(), *library_);
}

Choice Workload::choice_of(const Phase& phase, const Shape& shape) const {
  return phase.choice ? *phase.choice : library_->choose(shape);
}

Steps Workload::call_of(const Phase& phase, const Operation& operation, int rank) const {
  const int group = phase.grid.group_of(rank);
  const Shape shape = shape_of(operation, phase.grid, group);
  Steps own = perform(choice_of(phase, shape), Call::of(shape, phase.grid.position_of(rank)));
  const std::vector<Subgroup>& groups = groups_.at(phase.grid);
  if (groups.size() == 1) return own;
  return groups[group].in_job(std::move(own));
}

Steps Workload::steps(const Machine* machine, int rank) const {
  for (const std::size_t nth : order_) {
    const Phase& phase = phases_[nth];
    co_yield step::start_clock;
    if (phase.operation) {
      co_yield call_of(phase, *phase.operation, rank);
    } else {
      co_yield step::compute(machine->compute_time(phase.compute, Rank{rank}));
    }
    co_yield step::stop_clock;
  }
}

std::vector<Seconds> Workload::times_of_phases(const std::vector<Seconds>& laps) const {
  std::vector<Seconds> times(phases_.size());
  for (std::size_t lap = 0; lap < order_.size(); ++lap) times[order_[lap]] += laps.at(lap);
  return times;
}

double Workload::communication_share(const std::vector<Seconds>& laps) const {
  Seconds all;
  Seconds communication;
  for (std::size_t lap = 0; lap < order_.size(); ++lap) {
    all += laps.at(lap);
    if (phases_[order_[lap]].operation) communication += laps[lap];
  }
  return all > Seconds(0) ? communication / all : 0;
}

std::optional<Decision> Workload::decision_of(const Phase& phase) const {
  if (!phase.operation) return std::nullopt;
  const Shape shape = shape_of(*phase.operation, phase.grid);
  return decide(choice_of(phase, shape), shape);
}

std::vector<Seconds> Workload::laps_in(const HockneyModel& model) const {
  std::vector<Seconds> of_phases;
  for (const Phase& phase : phases_) {
    of_phases.push_back(phase.compute);
    if (!phase.operation) continue;
    const Shape shape = shape_of(*phase.operation, phase.grid);
    of_phases.back() = model.time(cost_of(choice_of(phase, shape), shape));
  }
  std::vector<Seconds> laps;
  laps.reserve(order_.size());
  for (const std::size_t nth : order_) laps.push_back(of_phases[nth]);
  return laps;
}

Work Workload::work() const {
  Work all;
  for (const Phase& phase : phases_) {
    if (!phase.operation) continue;
    const Shape shape = shape_of(*phase.operation, phase.grid);
    const Work one = estimate_work(choice_of(phase, shape), shape);
    const double groups = static_cast<double>(groups_.at(phase.grid).size());
    // A rank that only sends can be all of its calls ahead.
    const double unanswered = traits(shape.collective).overlaps ? one.messages * phase.calls : 0;
    all = {all.messages + one.messages * groups * phase.calls,
           std::max(all.in_flight, std::max(one.in_flight, unanswered) * groups),
           all.distinct_pairs + one.distinct_pairs * groups, std::max(all.largest_message, one.largest_message)};
  }
  return all;
}

}  // namespace collsim
