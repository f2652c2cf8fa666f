#include "core/parallel.hpp"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>

namespace collsim {

namespace {

class Batch {
 public:
  Batch(std::vector<Task> tasks, const Workers& workers, Forecast forecast)
      : tasks_(std::move(tasks)),
        workers_(workers),
        forecast_(forecast),
        steps_(tasks_.size()),
        is_done_(tasks_.size()) {
    std::ranges::stable_sort(tasks_, std::greater<>(), &Task::work);
    for (const Task& task : tasks_) all_work_ += task.work;
    auto small = tasks_.end();
    for (double left = share_done_first * all_work_; small != tasks_.begin() && small[-1].work < left;)
      left -= (--small)->work;
    std::reverse(small, tasks_.end());
    std::rotate(tasks_.begin(), small, tasks_.end());
  }

  void run() {
    report();
    {
      std::jthread ticker;
      if (workers_.on_progress) ticker = std::jthread([this](const std::stop_token& stop) { tick(stop); });
      std::vector<std::jthread> helpers;
      for (std::size_t helper = 1; helper < std::min<std::size_t>(workers_.jobs, tasks_.size()); ++helper)
        helpers.emplace_back([this] { work(); });
      work();
    }
    // Ctrl-C also ends child processes, which is no fault of theirs.
    if (failure_) workers_.monitor.throw_if_cancelled();
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  void work() {
    std::unique_lock<std::mutex> lock(mutex_);
    while (next_ < tasks_.size() && !failure_) {
      const std::size_t nth = next_++;
      lock.unlock();
      Monitor monitor = workers_.monitor;
      if (monitor.steps_done == nullptr) monitor.steps_done = &steps_[nth];
      std::exception_ptr thrown;
      try {
        monitor.throw_if_cancelled();
        tasks_[nth].run(monitor);
      } catch (...) {
        thrown = std::current_exception();
      }
      lock.lock();
      if (!failure_) failure_ = thrown;
      is_done_[nth] = true;
      if (++done_ == tasks_.size() || tasks_.size() <= most_tasks_reported) report();
    }
  }

  void tick(const std::stop_token& stop) {
    std::unique_lock<std::mutex> lock(mutex_);
    std::condition_variable_any never;
    while (!never.wait_for(lock, stop, std::chrono::milliseconds(500), [&] { return stop.stop_requested(); })) report();
  }

  void report() const {
    if (!workers_.on_progress) return;
    double work = 0;
    double silent = 0;
    for (std::size_t nth = 0; nth < next_; ++nth) {
      const Task& task = tasks_[nth];
      const double share = is_done_[nth] ? 1 : task.steps > 0 ? std::min(0.99, steps_[nth] / task.steps) : 0;
      work += task.work * share;
      if (share == 0) silent += task.work;
    }
    workers_.on_progress({.done = done_,
                          .total = tasks_.size(),
                          .share_of_work = work > silent ? work / all_work_ : 0,
                          .forecast = forecast_});
  }

  static constexpr std::size_t most_tasks_reported = 1000;
  static constexpr double share_done_first = 0.25;

  std::vector<Task> tasks_;
  const Workers& workers_;
  Forecast forecast_;
  std::vector<std::atomic<double>> steps_;
  std::vector<bool> is_done_;
  double all_work_ = 0;
  std::mutex mutex_;
  std::size_t next_ = 0;
  std::size_t done_ = 0;
  std::exception_ptr failure_;
};

}  // namespace

void Workers::run(std::vector<Task> tasks, Forecast forecast) const { Batch(std::move(tasks), *this, forecast).run(); }

Workers Workers::doing(std::string_view activity) const {
  Workers workers = *this;
  if (!on_progress) return workers;
  workers.on_progress = [report = on_progress, activity](Progress progress) {
    progress.activity = activity;
    report(progress);
  };
  return workers;
}

int available_cores() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
  return static_cast<int>(std::max(1U, std::thread::hardware_concurrency()));
}

}  // namespace collsim
