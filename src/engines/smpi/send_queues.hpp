#pragma once

#include <absl/container/flat_hash_map.h>

#include <functional>
#include <map>
#include <simgrid/kernel/resource/Action.hpp>
#include <simgrid/kernel/resource/Model.hpp>

#include <utility>

#include "platform/routing/route.hpp"

namespace collsim::smpi {

/// Lets one message flow at a time from each rank to each other, in the order in which they get ready. SimGrid has no
/// queues, so a message that has to wait gets a latency without end, which is cut short when its turn has come.
class SendQueues {
 public:
  using Action = simgrid::kernel::resource::Action;
  /// Is told when a message's bytes will start to flow, and over which links.
  using OnStart = std::function<void(Seconds, const Hops&)>;

  static constexpr Seconds endless{1e12};

  SendQueues(simgrid::kernel::resource::Model& network, OnStart on_start)
      : network_(network), on_start_(std::move(on_start)) {}

  /// For the message that SimGrid is creating, whose own latency ends at `ready`. False if it has to wait.
  bool admit(Rank from, Rank to, Seconds ready, Hops hops);
  /// For any message that has ended.
  void release(const void* action, Seconds now);

 private:
  struct Queued {
    Action* action = nullptr;
    Hops hops;
  };
  using Pair = std::pair<Rank, Rank>;
  /// The first has its turn.
  using Queue = std::multimap<Seconds, Queued>;

  void end_latency_at(Action* action, Seconds time);

  simgrid::kernel::resource::Model& network_;
  OnStart on_start_;
  absl::flat_hash_map<Pair, Queue> queues_;
  absl::flat_hash_map<const void*, Pair> pair_of_;
};

}  // namespace collsim::smpi
