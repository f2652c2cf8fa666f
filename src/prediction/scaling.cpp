#include "prediction/scaling.hpp"

#include <algorithm>
#include <memory>

#include "engines/flow/flow_engine.hpp"
#include "engines/hockney/hockney.hpp"
#include "simulation/approximation.hpp"

namespace collsim {
namespace {

/// A call that is shorter than this share of another beside it has no say in their factor.
constexpr double least_share_of_longest = 0.1;

/// `lengths` only compare the calls.
double common_factor(std::vector<std::size_t> calls, const std::vector<double>& factors,
                     const std::vector<Seconds>& lengths, Factor rule) {
  if (calls.empty()) return 1;
  const std::size_t longest = std::ranges::max(calls, {}, [&](std::size_t call) { return lengths[call]; });
  if (rule == Factor::OfLongestCall) return factors[longest];
  std::erase_if(calls, [&](std::size_t call) { return lengths[call] < lengths[longest] * least_share_of_longest; });
  const auto [least, most] = std::ranges::minmax(calls, {}, [&](std::size_t call) { return factors[call]; });
  return factors[rule == Factor::Least ? least : most];
}

/// Calls that are slower by a factor give the same schedule as computation that is faster by it, on a slower clock.
Timing with_all_calls_scaled(const JobView& job, double factor, const Monitor& monitor) {
  const std::unique_ptr<Program> program = job.program->copy();
  program->compute_factor /= factor;
  Timing timing = run_and_extrapolate({.machine = job.machine, .program = program.get()}, run_on_flow, monitor);
  for (Seconds* time : {&timing.min, &timing.max, &timing.mean}) *time = *time * factor;
  for (Seconds& time : timing.phases) time = time * factor;
  return timing;
}

bool is_communication(const Phase& phase) { return phase.call || !phase.awaited.empty(); }

/// For phases that follow each other. Of the time in calls, the wait for ranks that compute for longer stays as it is.
Timing with_scaled_phases(const JobView& job, const std::vector<Phase>& phases, Timing timing,
                          const std::vector<double>& factors) {
  Seconds in_calls;
  Seconds gained;
  for (std::size_t nth = 0; nth < phases.size(); ++nth) {
    if (!is_communication(phases[nth])) continue;
    in_calls += timing.phases[nth];
    gained += timing.phases[nth] * (factors[nth] - 1);
  }
  if (in_calls == Seconds(0)) return timing;
  const Seconds on_critical_path = std::max(Seconds(0), timing.max - job.program->longest_computation(*job.machine));
  const double share = std::min(1.0, on_critical_path / in_calls);
  for (std::size_t nth = 0; nth < phases.size(); ++nth) {
    if (is_communication(phases[nth])) timing.phases[nth] += timing.phases[nth] * (share * (factors[nth] - 1));
  }
  const Seconds mean = timing.mean + gained * share;
  timing.max = std::max(mean, timing.max + on_critical_path * (gained / in_calls));
  timing.min = timing.min * (mean / timing.mean);
  timing.mean = mean;
  return timing;
}

}  // namespace

bool has_started_calls(const Program& program) { return std::ranges::any_of(program.phases(), &Phase::is_started); }

Timing with_scaled_calls(const JobView& job, const Timing& simulated, const std::vector<double>& factors, Factor rule,
                         const Monitor& monitor) {
  const std::vector<Phase> phases = job.program->phases();
  std::vector<std::size_t> started;
  for (std::size_t nth = 0; nth < phases.size(); ++nth) {
    if (phases[nth].is_started) started.push_back(nth);
  }
  if (started.empty()) return with_scaled_phases(job, phases, simulated, factors);

  // How much of a started call stays hidden does not follow from its share of the time, so that needs a simulation.
  std::vector<Seconds> lengths = closed_form(*job.program, hockney_model_of(*job.machine)).timing.phases;
  for (std::size_t nth = 0; nth < phases.size(); ++nth)
    lengths[nth] = lengths[nth] / static_cast<double>(phases[nth].repeats);
  const double of_started = common_factor(started, factors, lengths, rule);
  std::vector<double> remaining;
  for (std::size_t nth = 0; nth < phases.size(); ++nth) {
    std::vector<std::size_t> calls = phases[nth].in_flight;
    if (phases[nth].call) calls.push_back(nth);
    remaining.push_back(common_factor(std::move(calls), factors, lengths, rule) / of_started);
  }
  return with_scaled_phases(job, phases, of_started == 1 ? simulated : with_all_calls_scaled(job, of_started, monitor),
                            remaining);
}

}  // namespace collsim
