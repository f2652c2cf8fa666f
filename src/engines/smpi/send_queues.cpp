#include "engines/smpi/send_queues.hpp"

#include <algorithm>

namespace collsim::smpi {

void SendQueues::end_latency_at(Action* action, Seconds time) {
  network_.get_action_heap().update(action, time.value(), simgrid::kernel::resource::ActionHeap::Type::latency);
}

bool SendQueues::admit(Rank from, Rank to, Seconds ready, Hops hops) {
  Action* action = &network_.get_started_action_set()->back();
  pair_of_[action] = {from, to};
  Queue& queue = queues_[{from, to}];
  const Queue::iterator added = queue.emplace(ready, Queued{.action = action, .hops = std::move(hops)});
  if (added != queue.begin()) return false;
  // One that is overtaken is ready later than now, so it has not started.
  if (queue.size() > 1) end_latency_at(std::next(added)->second.action, endless);
  on_start_(ready, added->second.hops);
  return true;
}

void SendQueues::release(const void* action, Seconds now) {
  const auto ended = pair_of_.extract(action);
  if (ended.empty()) return;
  const auto found = queues_.find(ended.mapped());
  Queue& queue = found->second;
  queue.erase(queue.begin());
  if (queue.empty()) {
    queues_.erase(found);
    return;
  }
  const auto& [ready, next] = *queue.begin();
  end_latency_at(next.action, std::max(now, ready));
  on_start_(std::max(now, ready), next.hops);
}

}  // namespace collsim::smpi
