#pragma once

#include <algorithm>
#include <cmath>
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

/// How long a collective waits, on average, because the operating system interrupted one of its ranks while they
/// synchronised.
[[nodiscard]] inline Seconds skew(const Shape& shape, const Machine* machine) {
  if (machine == nullptr || machine->is_on_gpus() || shape.is_empty() || traits(shape.collective).pattern)
    return Seconds(0);
  const Platform& platform = machine->platform();
  if (platform.node.detour == Seconds(0) || shape.ranks == 1) return Seconds(0);
  const Transport& transport = shape.nodes() > 1 ? platform.inter_node : platform.intra_node;
  const SizeClass& costs = transport.smallest;
  const Seconds message = transport.lone_send_overhead + costs.send_overhead + costs.latency + costs.receive_overhead;
  const Seconds exposed = message * (shape.ranks * std::log2(shape.ranks));
  return platform.node.detour * -std::expm1(-(exposed / std::max(platform.node.detour, platform.node.detour_interval)));
}

}  // namespace collsim
