#include "engines/one_at_a_time.hpp"

#include <list>
#include <queue>

namespace collsim {
namespace {

/// The messages of one direction, numbered from 1 in the order of the steps.
struct Lane {
  template <typename Item>
  using Queue = std::queue<Item, std::list<Item>>;

  Queue<Step> waiting;
  /// The numbers of the posted messages that the algorithm has yet to wait for.
  Queue<std::int64_t> unclaimed;
  std::int64_t queued = 0;
  std::int64_t ended = 0;
  /// The rank goes on once this many have ended.
  std::int64_t needed = 0;
  bool busy = false;

  void add(const Step& post, bool blocks) {
    waiting.push(post);
    ++queued;
    if (blocks) {
      needed = queued;
    } else {
      unclaimed.push(queued);
    }
  }
  void claim(std::size_t count) {
    for (; count > 0 && !unclaimed.empty(); --count, unclaimed.pop()) needed = std::max(needed, unclaimed.front());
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
  if (next.receives()) receives.add(step::post_receive(next.target, next.from), next.kind != PostReceive);
  if (next.sends()) sends.add(step::post_send(next.source, next.to), next.kind != PostSend);
  switch (next.kind) {
    case WaitSend: sends.claim(1); return true;
    case WaitReceive: receives.claim(1); return true;
    case WaitAll: receives.claim(receives.unclaimed.size()); [[fallthrough]];
    case WaitSends: sends.claim(sends.unclaimed.size()); return true;
    default: return next.sends() || next.receives();
  }
}

}  // namespace

Steps one_at_a_time(Steps steps) {
  Lane sends;
  Lane receives;
  while (const Step* next = steps.next()) {
    if (!take(*next, sends, receives)) co_yield *next;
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
