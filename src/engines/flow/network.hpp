#pragma once

#include <concepts>
#include <cstdint>
#include <vector>
#include "engines/flow/pool.hpp"
#include "platform/machine.hpp"
#include "programs/timing.hpp"

namespace collsim::flow {

/// A route that messages take, as a network numbers it.
enum class BundleId : std::int32_t { None = -1 };

/// All that the engine asks of a network. A rule by which messages share links is a class with these members.
template <typename Network>
concept SharingRule =
    std::constructible_from<Network, const Machine&> &&
    requires(Network network, Rank rank, PathType path_type, BundleId route, MessageId message, double bytes,
             Seconds now, std::vector<MessageId>& ended, NewCapacity memory, Rate copy_rate, int weight) {
      // The route of one more message, which is the hops of `Machine::path` in their order, and what that costs alone.
      { network.reserve(rank, rank, path_type) } -> std::same_as<BundleId>;
      { network.transit(route) } -> std::convertible_to<Transit>;
      network.start(route, message, bytes, now);
      // After all starts and ends of an instant.
      network.settle(now);
      { network.next_end() } -> std::same_as<Seconds>;
      network.collect_ended(now, ended);
      network.set_memory_rate(memory, copy_rate);
      network.coarsen(weight);
      network.prefetch(route, message);
      { network.counts() } -> std::same_as<SolverCounts>;
    };

}  // namespace collsim::flow
