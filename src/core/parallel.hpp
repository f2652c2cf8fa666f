#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <stop_token>
#include <string_view>
#include <vector>

#include "core/error.hpp"
#include "core/units.hpp"

namespace collsim {

/// What running work reports its progress to, and learns from that it should stop. The default one does neither.
struct Monitor {
  std::stop_token stop;
  /// Of the outermost task.
  std::atomic<double>* steps_done = nullptr;

  void advance(double steps) const {
    if (steps_done != nullptr) *steps_done += steps;
  }
  void throw_if_cancelled() const {
    if (stop.stop_requested()) throw Cancelled();
  }
};

struct Task {
  /// An estimate, in any unit that the tasks of one batch share.
  double work = 1;
  std::function<void(const Monitor&)> run;
  /// What its calls of `Monitor::advance` will add up to; 0 if that is not known.
  double steps = 0;
};

/// What is known about a batch before it starts.
struct Forecast {
  /// Zero if it is not known.
  Seconds wall_time;
  /// A sentence on what would shorten it.
  std::string_view advice;
};

struct Progress {
  std::size_t done = 0;
  std::size_t total = 0;
  /// 0 while it would mislead, since running tasks that report nothing outweigh what is done.
  double share_of_work = 0;
  std::string_view activity = "simulating";
  Forecast forecast;
};

/// How to run a batch of tasks.
struct Workers {
  int jobs = 1;
  /// Called at the start, at the end and at least twice a second, one call at a time.
  std::function<void(const Progress&)> on_progress;
  /// Of the caller, or of the task that this batch is a part of.
  Monitor monitor;

  /// Runs the smallest tasks, so that an early stop has something to show, and then the rest from the largest down.
  /// After a failure it starts no more, and throws what the failed task threw. Throws Cancelled once the monitor asks
  /// for a stop.
  void run(std::vector<Task> tasks, Forecast forecast = {}) const;
  /// The same, with another word in its reports. It must be a literal.
  [[nodiscard]] Workers doing(std::string_view activity) const;
};

/// The cores that this process may use.
[[nodiscard]] int available_cores();

}  // namespace collsim
