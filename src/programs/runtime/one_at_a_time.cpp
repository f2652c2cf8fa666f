#include "programs/runtime/one_at_a_time.hpp"

#include <algorithm>
#include <limits>
#include <list>
#include <map>
#include <queue>

namespace collsim {
namespace {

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

}  // namespace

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

}  // namespace collsim
