#include "prediction/scaling.hpp"

#include <algorithm>
#include <memory>

#include "engines/hockney/hockney.hpp"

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

/// For the many calls of a recording, none of which need matter alone. Each counts by its time without any waiting.
double mean_factor(const std::vector<std::size_t>& calls, const std::vector<double>& factors,
                   const std::vector<Seconds>& totals) {
  Seconds all;
  Seconds scaled;
  for (const std::size_t call : calls) {
    all += totals[call];
    scaled += totals[call] * factors[call];
  }
  return all > Seconds(0) ? scaled / all : 1;
}

Seconds time_in_calls(const std::vector<Phase>& phases, const Timing& timing) {
  Seconds sum;
  for (std::size_t nth = 0; nth < phases.size(); ++nth)
    sum += phases[nth].is_communication() ? timing.phases[nth] : Seconds(0);
  return sum;
}

Seconds calls_on_critical_path(const Job& job, const Timing& timing) {
  return std::max(Seconds(0), timing.max - job.program->longest_computation(*job.machine));
}

/// For phases that follow each other. Of the time in calls, the wait for ranks that compute for longer stays as it is.
Timing with_scaled_phases(const Job& job, const std::vector<Phase>& phases, Timing timing,
                          const std::vector<double>& factors) {
  const Seconds in_calls = time_in_calls(phases, timing);
  if (in_calls == Seconds(0)) return timing;
  Seconds gained;
  for (std::size_t nth = 0; nth < phases.size(); ++nth) {
    if (phases[nth].is_communication()) gained += timing.phases[nth] * (factors[nth] - 1);
  }
  const Seconds on_critical_path = calls_on_critical_path(job, timing);
  const double share = std::min(1.0, on_critical_path / in_calls);
  for (std::size_t nth = 0; nth < phases.size(); ++nth) {
    if (phases[nth].is_communication()) timing.phases[nth] += timing.phases[nth] * (share * (factors[nth] - 1));
  }
  const Seconds mean = timing.mean + gained * share;
  timing.max = std::max(mean, timing.max + on_critical_path * (gained / in_calls));
  timing.min = timing.min * (mean / timing.mean);
  timing.mean = mean;
  return timing;
}

}  // namespace

/// Calls that are slower by a factor give the same schedule as computation that is faster by it, on a slower clock.
Timing with_all_calls_scaled(Job job, bool approximate, double factor, const Monitor& monitor) {
  job.program->compute_factor /= factor;
  return simulate_variant(std::move(job), approximate, monitor).scaled(factor);
}

Seconds time_of_one_call(const Job& job, const std::vector<Phase>& phases, const Timing& timing, std::size_t nth) {
  const Seconds in_calls = time_in_calls(phases, timing);
  if (in_calls == Seconds(0)) return in_calls;
  return timing.phases[nth] *
         (calls_on_critical_path(job, timing) / in_calls / static_cast<double>(phases[nth].repeats));
}

bool is_scaled_by_simulation(const Program& program) { return program.has_started_calls() || program.ranks_differ(); }

Timing with_scaled_calls(const Job& job, const Outcome& outcome, const std::vector<double>& factors, Factor rule,
                         const Monitor& monitor) {
  const std::vector<Phase> phases = job.program->phases();
  const bool ranks_differ = job.program->ranks_differ();
  std::vector<std::size_t> started;
  for (std::size_t nth = 0; nth < phases.size(); ++nth) {
    if (phases[nth].is_started || (ranks_differ && phases[nth].call)) started.push_back(nth);
  }
  if (started.empty()) return with_scaled_phases(job, phases, outcome.timing, factors);

  // How much of a call stays hidden, behind its own rank's work or another's, does not follow from its share of the
  // time.
  const std::vector<Seconds> totals = closed_form(*job.program, hockney_model_of(*job.machine)).timing.phases;
  std::vector<Seconds> lengths = totals;
  for (std::size_t nth = 0; nth < phases.size(); ++nth)
    lengths[nth] = lengths[nth] / static_cast<double>(phases[nth].repeats);
  const double of_started = job.program->gathers_calls() ? mean_factor(started, factors, totals)
                                                         : common_factor(started, factors, lengths, rule);
  Timing scaled =
      of_started == 1 ? outcome.timing : with_all_calls_scaled(job, outcome.is_approximate, of_started, monitor);
  if (ranks_differ) return scaled;
  std::vector<double> remaining;
  for (std::size_t nth = 0; nth < phases.size(); ++nth) {
    std::vector<std::size_t> calls = phases[nth].in_flight;
    if (phases[nth].call) calls.push_back(nth);
    remaining.push_back(common_factor(std::move(calls), factors, lengths, rule) / of_started);
  }
  return with_scaled_phases(job, phases, scaled, remaining);
}

}  // namespace collsim
