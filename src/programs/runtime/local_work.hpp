#pragma once

#include "collectives/call.hpp"
#include "platform/machine.hpp"

namespace collsim {

/// For how long a Copy or a Reduce keeps its rank busy.
[[nodiscard]] inline Seconds local_work(const Step& step, const Machine& machine, Rank rank) {
  if (step.kind == Step::Kind::Copy)
    return machine.copy_time(step.copied(), rank, step.shuffle != nullptr ? step.shuffle->count : 0);
  return step.medium == Medium::ToSwitches ? Seconds(0) : machine.reduce_time(step.target.size, rank);
}

/// What a rank spends on entering a collective. Libraries return at once from one that has nothing to do.
[[nodiscard]] inline Seconds call_overhead(const Shape& shape, const Machine* machine, Rank rank) {
  if (machine == nullptr || shape.ranks == 1 || shape.is_empty() || traits(shape.collective).pattern) return Seconds(0);
  return machine->call_overhead(rank);
}

}  // namespace collsim
