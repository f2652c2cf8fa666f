#include "programs/runtime/on_platform.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <limits>
#include <list>
#include <map>
#include <queue>

#include "core/random.hpp"

namespace collsim {
namespace {

/// A rank's posted receives.
class PostedReceives {
 public:
  /// Returns how many are there from other sources. For a receive that stands for several, it is their mean.
  std::int64_t post(const Step& receive) {
    by_request_[receive.request].push_back({.source = receive.from, .weight = receive.weight.messages});
    const std::int64_t others = total_ - from_[receive.from];
    total_ += receive.weight.messages;
    from_[receive.from] += receive.weight.messages;
    return others + receive.weight.messages / 2;
  }
  void end_oldest(RequestId request) {
    std::deque<Receive>& receives = by_request_[request];
    if (receives.empty()) return;
    const auto [source, weight] = receives.front();
    from_[source] -= weight;
    if (from_[source] == 0) from_.erase(source);
    total_ -= weight;
    receives.pop_front();
  }
  void end_all(RequestId request) {
    while (!by_request_[request].empty()) end_oldest(request);
  }

 private:
  struct Receive {
    Rank source;
    int weight;
  };

  std::map<RequestId, std::deque<Receive>> by_request_;
  std::map<Rank, std::int64_t> from_;
  std::int64_t total_ = 0;
};

int queues_for(const Machine& machine, Rank source, Rank rank) {
  const LibraryTransport& transport = machine.transport();
  return (machine.use_fabric(source, rank) ? transport.inter_node : transport.intra_node).match_queues;
}

/// The same steps, with the time that the library searches among posted receives for each message's own. Messages of
/// different sources come in any order, so on average a search passes half of the other sources' receives in its list.
/// The search is charged when the receive is posted, since only the engine knows when its message comes.
Steps searching(Steps steps, const Machine* machine, Rank rank) {
  PostedReceives posted;
  while (const Step* next = steps.next()) {
    if (next->medium == Medium::Transport) {
      if (next->kind == Step::Kind::WaitReceive) posted.end_oldest(next->request);
      if (next->kind == Step::Kind::WaitAll) posted.end_all(next->request);
      if (next->kind == Step::Kind::PostReceive) {
        const std::int64_t others = posted.post(*next);
        const int queues = queues_for(*machine, next->from, rank);
        if (const std::int64_t in_list = queues > 0 ? others / queues : 0; in_list > 0)
          co_yield step::overhead(machine->compute_time(
              machine->platform().match_overhead * (static_cast<double>(in_list * next->weight.messages) / 2), rank));
      }
    }
    co_yield *next;
  }
}

/// The same steps, with a pause before each send.
Steps with_noise(Steps steps, Seconds mean, std::uint64_t seed) {
  while (const Step* next = steps.next()) {
    if (next->sends() && next->medium == Medium::Transport) {
      seed = mix(seed, 0);
      co_yield step::compute(draw_pause(mean * next->weight.messages, seed));
    }
    if (next->kind == Step::Kind::Fork)
      *next->branch = with_noise(std::move(*next->branch), mean, mix(seed = mix(seed, 0), 1));
    co_yield *next;
  }
}

/// Shared memory and switches serve many ranks at once, so their steps pass by the lanes, in a request of their own.
constexpr RequestId beside_the_lanes{std::numeric_limits<std::uint16_t>::max()};

/// The messages of one direction, numbered from 1 in the order of the steps.
struct Lane {
  template <typename Item>
  using Queue = std::queue<Item, std::list<Item>>;

  Queue<Step> waiting;
  /// The numbers of the posted messages that the algorithm has yet to wait for.
  std::map<RequestId, Queue<std::int64_t>> unclaimed;
  std::int64_t queued = 0;
  std::int64_t ended = 0;
  /// The rank goes on once this many have ended.
  std::int64_t needed = 0;
  bool busy = false;

  /// The lane does the waiting, so what it posts belongs to no request.
  void add(Step post, const Step& original, bool blocks) {
    post.context = original.context;
    waiting.push(post);
    ++queued;
    if (blocks) {
      needed = queued;
    } else {
      unclaimed[original.request].push(queued);
    }
  }
  void claim(RequestId request, std::size_t count = std::numeric_limits<std::size_t>::max()) {
    for (Queue<std::int64_t>& posted = unclaimed[request]; count > 0 && !posted.empty(); --count, posted.pop())
      needed = std::max(needed, posted.front());
  }
  [[nodiscard]] bool can_start() const { return !busy && !waiting.empty(); }
  Step start() {
    const Step post = waiting.front();
    waiting.pop();
    busy = true;
    return post;
  }
  void end() {
    busy = false;
    ++ended;
  }
};

/// False for a step that has nothing to do with messages.
bool take(const Step& next, Lane& sends, Lane& receives) {
  using enum Step::Kind;
  if (next.receives()) receives.add(step::post_receive(next.target, next.from), next, next.kind != PostReceive);
  if (next.sends()) sends.add(step::post_send(next.source, next.to), next, next.kind != PostSend);
  switch (next.kind) {
    case WaitSend: sends.claim(next.request, 1); return true;
    case WaitReceive: receives.claim(next.request, 1); return true;
    case WaitAll: receives.claim(next.request); [[fallthrough]];
    case WaitSends: sends.claim(next.request); return true;
    default: return next.sends() || next.receives();
  }
}

/// The same steps under Hockney's rule: sends wait their turn in one queue and receives in another, and the two queues
/// move independently.
Steps one_at_a_time(Steps steps) {
  Lane sends;
  Lane receives;
  while (const Step* next = steps.next()) {
    if (next->medium != Medium::Transport) {
      Step bypassing = *next;
      bypassing.request = beside_the_lanes;
      co_yield bypassing;
    } else if (!take(*next, sends, receives)) {
      co_yield *next;
    }
    for (;;) {
      if (receives.can_start()) co_yield receives.start();
      if (sends.can_start()) co_yield sends.start();
      if (sends.ended >= sends.needed && receives.ended >= receives.needed) break;
      Step wait{.kind = Step::Kind::WaitEither, .send_ended = sends.busy};
      if (!receives.busy) wait.kind = Step::Kind::WaitSend;
      if (!sends.busy) wait.kind = Step::Kind::WaitReceive;
      co_yield wait;
      (wait.send_ended ? sends : receives).end();
    }
  }
}

}  // namespace

Seconds draw_pause(Seconds mean, std::uint64_t bits) { return -std::log1p(-unit_interval(bits)) * mean; }

Steps on_platform(Steps steps, const Machine& machine, Rank rank, std::uint64_t draw) {
  const Platform& platform = machine.platform();
  const auto can_collide = [&](const Protocols& protocols) {
    return protocols.match_queues > 0 && protocols.match_queues < machine.placement().ranks();
  };
  if (platform.match_overhead != Seconds(0) &&
      (can_collide(machine.transport().intra_node) || can_collide(machine.transport().inter_node)))
    steps = searching(std::move(steps), &machine, rank);
  if (platform.node.noise > Seconds(0))
    steps = with_noise(std::move(steps), platform.node.noise, mix(seed_for(platform.seed, Purpose::Noise), draw));
  if (platform.one_at_a_time) return one_at_a_time(std::move(steps));
  return steps;
}

}  // namespace collsim
