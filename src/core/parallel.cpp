#include "core/parallel.hpp"

#include <sched.h>

#include <algorithm>
#include <exception>
#include <mutex>
#include <thread>

namespace collsim {

void Workers::run(std::vector<Task> tasks) const {
  std::ranges::stable_sort(tasks, std::greater<>(), &Task::work);
  double all_work = 0;
  for (const Task& task : tasks) all_work += task.work;

  std::mutex mutex;
  std::size_t next = 0;
  Progress progress{.total = tasks.size()};
  std::exception_ptr failure;
  if (on_progress) on_progress(progress);

  const auto work = [&] {
    std::unique_lock<std::mutex> lock(mutex);
    while (next < tasks.size() && !failure) {
      const Task& task = tasks[next++];
      lock.unlock();
      std::exception_ptr thrown;
      try {
        task.run();
      } catch (...) {
        thrown = std::current_exception();
      }
      lock.lock();
      if (!failure) failure = thrown;
      ++progress.done;
      if (all_work > 0) progress.share_of_work += task.work / all_work;
      if (on_progress) on_progress(progress);
    }
  };
  {
    std::vector<std::jthread> helpers;
    for (std::size_t helper = 1; helper < std::min<std::size_t>(jobs, tasks.size()); ++helper)
      helpers.emplace_back(work);
    work();
  }
  if (failure) std::rethrow_exception(failure);
}

int available_cores() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
  return static_cast<int>(std::max(1U, std::thread::hardware_concurrency()));
}

}  // namespace collsim
