#pragma once

#include "collectives/step.hpp"
#include "platform/machine.hpp"

namespace collsim {

/// For how long a Copy or a Reduce keeps its rank busy.
[[nodiscard]] inline Seconds local_work(const Step& step, const Machine& machine, Rank rank) {
  if (step.kind == Step::Kind::Copy)
    return machine.copy_time(step.copied(), rank, step.shuffle != nullptr ? step.shuffle->count : 0);
  return step.medium == Medium::ToSwitches ? Seconds(0) : machine.reduce_time(step.target.size, rank);
}

}  // namespace collsim
