#include "programs/all_jobs.hpp"
#include "programs/workload/workload.hpp"

namespace collsim {
namespace {

Steps delayed(Steps steps) {
  co_yield step::compute(head_start);
  co_yield steps;
}

/// A barrier now and then keeps ranks that only send from running ever further ahead.
Steps repeated(const Job* job, int rank) {
  Shape barrier{.collective = Collective::Barrier, .library = job->program->library.get()};
  barrier.use(job->program->world());
  for (;;) {
    for (int pass = 0; pass < run_ahead_calls; ++pass) co_yield job->steps(rank);
    if (barrier.library->covers(Collective::Barrier))
      co_yield on_platform(perform(Call::of(barrier, rank)), *job->machine, Rank{rank}, rank);
  }
}

/// Without a clock, and among ranks that start at `first`.
Steps renumbered(Steps steps, int first) {
  while (const Step* next = steps.next()) {
    if (next->kind == Step::Kind::StartClock || next->kind == Step::Kind::StopClock) continue;
    if (next->branch != nullptr) *next->branch = renumbered(std::move(*next->branch), first);
    if (!next->sends() && !next->receives()) {
      co_yield *next;
      continue;
    }
    Step moved = *next;
    moved.to = Rank{static_cast<int>(moved.to) + first};
    moved.from = Rank{static_cast<int>(moved.from) + first};
    co_yield moved;
  }
}

/// With each peer replaced by the number of its class.
Steps among_classes(Steps steps, int class_size) {
  while (const Step* next = steps.next()) {
    Step moved = *next;
    moved.to = Rank{static_cast<int>(moved.to) / class_size};
    moved.from = Rank{static_cast<int>(moved.from) / class_size};
    co_yield moved;
  }
}

std::shared_ptr<const Machine> machine_of_all(const Job& job) {
  if (job.class_size > 1) return std::make_shared<const Machine>(job.machine->with_one_rank_of_each(job.class_size));
  return job.machine->layout().others().empty() ? job.machine
                                                : std::make_shared<const Machine>(job.machine->for_all_jobs());
}

}  // namespace

std::vector<Job> other_jobs_of(const Job& job) {
  std::vector<Job> others;
  for (const OtherJob& other : job.machine->layout().others()) {
    const std::shared_ptr<const Machine> machine =
        std::make_shared<const Machine>(job.machine->for_other_job(others.size()));
    const Workload workload(other.workload, std::make_shared<const Communicator>(machine->shared_placement()),
                            job.program->library);
    if (workload.work().messages == 0) other.workload.fail("this job sends no messages");
    others.push_back({.machine = machine, .program = workload});
  }
  return others;
}

AllJobs::AllJobs(const Job& job) : job_(job), others_(other_jobs_of(job)), machine_(machine_of_all(job)) {}

Steps AllJobs::steps(int rank) const {
  if (job_.class_size > 1) return among_classes(job_.steps(rank * job_.class_size), job_.class_size);
  if (rank < timed_ranks()) return others_.empty() ? job_.steps(rank) : delayed(job_.steps(rank));
  int first = timed_ranks();
  const Job* other = others_.data();
  for (; rank >= first + other->program->world().size(); ++other) first += other->program->world().size();
  return renumbered(repeated(other, rank - first), first);
}

Timing AllJobs::summarise(Clocks clocks) const {
  for (const Seconds total : std::exchange(clocks.totals, {}))
    clocks.totals.insert(clocks.totals.end(), job_.class_size, total);
  for (Seconds& lap : clocks.laps) lap = lap * job_.class_size;
  clocks.messages *= job_.class_size;
  return job_.program->summarise(clocks);
}

}  // namespace collsim
