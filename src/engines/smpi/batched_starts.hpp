#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "platform/machine.hpp"

namespace collsim::smpi {

/// SimGrid solves all sharing again for each instant at which a message starts or ends. So, unless the platform is to
/// be solved exactly, messages that join a crowded link start in batches. The link is busy meanwhile, and none waits
/// for more than a small share of the time that its backlog takes.
class BatchedStarts {
 public:
  explicit BatchedStarts(const Machine& machine)
      : machine_(machine), busy_until_(machine.platform().is_solved_exactly ? 0 : machine.link_count()) {}

  /// For a message that is posted now and would start after `own_delay`.
  [[nodiscard]] Seconds delay(Seconds now, Seconds own_delay, Hop first, double bytes) {
    if (busy_until_.empty()) return own_delay;
    const Seconds ready = now + own_delay;
    const Seconds alone(bytes * first.subflows / machine_.subflows() / machine_.capacity(first.link).value());
    Seconds& busy_until = busy_until_[index(first.link)];
    const Seconds backlog = std::max(Seconds(0), busy_until - ready);
    busy_until = ready + backlog + alone;
    if (slack * backlog < alone) return own_delay;
    has_delayed_ = true;
    const Seconds period(std::exp2(std::floor(std::log2(slack * backlog.value()))));
    return period * std::ceil(ready / period) - now;
  }

  [[nodiscard]] bool has_delayed() const { return has_delayed_; }

 private:
  static constexpr double slack = 0.005;

  const Machine& machine_;
  std::vector<Seconds> busy_until_;
  bool has_delayed_ = false;
};

}  // namespace collsim::smpi
