#pragma once

#include <memory>
#include <vector>
#include "programs/job.hpp"

namespace collsim {

/// Time enough for the other jobs' first messages to be under way.
inline constexpr Seconds head_start{100e-6};

/// The other jobs of its layout, each as one pass on a machine of its own ranks. Throws InputError.
[[nodiscard]] std::vector<Job> other_jobs_of(const Job& job);

/// A job and the other jobs of its layout, as the ranks of one machine. The job's own come first, and only they are
/// timed. The others start a little earlier, and never end. Of a job with classes of ranks, it has one rank of each.
class AllJobs {
 public:
  /// The job must outlive this, and this the steps.
  explicit AllJobs(const Job& job);

  [[nodiscard]] const Machine& machine() const { return *machine_; }
  [[nodiscard]] int timed_ranks() const { return job_.machine->placement().ranks() / job_.class_size; }
  [[nodiscard]] const std::vector<Job>& others() const { return others_; }
  [[nodiscard]] Steps steps(int rank) const;
  /// From the clocks of the timed ranks.
  [[nodiscard]] Timing summarise(Clocks clocks) const;

 private:
  const Job& job_;
  std::vector<Job> others_;
  std::shared_ptr<const Machine> machine_;
};

}  // namespace collsim
