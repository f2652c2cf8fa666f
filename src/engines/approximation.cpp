#include "engines/approximation.hpp"

#include <algorithm>
#include <cmath>

#include "engines/workload.hpp"

namespace collsim {

int rounds_to_sample(int ranks) {
  constexpr int affordable_messages = 20'000'000;
  return std::clamp(affordable_messages / ranks, 64, 3072);
}

bool take_sample(Job& job, int most_rounds) {
  job.most_rounds = most_rounds;
  const bool is_shorter =
      most_rounds < job.machine->placement().ranks() &&
      estimate_work(job.choice, job.played_shape()).messages < 0.99 * estimate_work(job.choice, job.shape()).messages;
  if (!is_shorter) job.most_rounds = all_rounds;
  return is_shorter;
}

Work plan_replay(Job& job, int most_rounds) {
  if (job.workload) return job.workload->work();
  const Work whole = estimate_work(job.choice, job.shape());
  job.calls = calls_to_replay(job.method, job.operation.collective, job.operation.bytes, whole.messages);
  return take_sample(job, most_rounds) ? estimate_work(job.choice, job.played_shape()) : whole;
}

Timing run_whole(const Job& job, const std::function<Timing(const Job&)>& engine) {
  Timing sample = engine(job);
  if (job.most_rounds == all_rounds) return sample;
  Job bare = job;
  bare.most_rounds = 0;
  const double fixed = estimate_work(job.choice, bare.played_shape()).messages;
  const double sampled = estimate_work(job.choice, job.played_shape()).messages - fixed;
  if (sampled <= 0) return sample;
  const double scale = (estimate_work(job.choice, job.shape()).messages - fixed) / sampled;
  const Timing base = engine(bare);
  // The ranks end about as far apart as in the sample.
  const Seconds more = std::max(Seconds(0), sample.mean - base.mean) * (scale - 1);
  return {sample.min + more, sample.max + more, sample.mean + more,
          base.messages + std::llround(static_cast<double>(sample.messages - base.messages) * scale)};
}

}  // namespace collsim
