#include "collectives/common/libnbc.hpp"

#include "collectives/common/tree.hpp"

namespace collsim {

Steps with_nonblocking_messages(Steps steps, RequestId request) {
  using enum Step::Kind;
  const auto recast = [request](Step step, Step::Kind kind) {
    step.kind = kind;
    step.request = request;
    return step;
  };
  while (const Step* next = steps.next()) {
    if (next->medium != Medium::Transport || (next->kind != Send && next->kind != Receive && next->kind != Exchange)) {
      co_yield *next;
      continue;
    }
    if (next->receives()) co_yield recast(*next, PostReceive);
    if (next->sends()) co_yield recast(*next, PostSend);
    co_yield recast(step::wait_all(), WaitAll);
  }
}

namespace libnbc {

Steps reduce(Call call, int root, Region sum) {
  const TreePlace place = binomial_place(with_root_swapped(call.rank, root), call.ranks);
  const Region theirs = call.scratch(0, sum.size);
  Region own = call.input;
  for (const int child : place.children) {
    co_yield step::receive(theirs, call.peer(with_root_swapped(child, root)));
    co_yield step::reduce(own, theirs, sum);
    own = sum;
  }
  if (place.parent >= 0) co_yield step::send(own, call.peer(with_root_swapped(place.parent, root)));
}

Steps bcast(Call call, int root, Region data) {
  const TreePlace place = doubling_place(with_root_swapped(call.rank, root), call.ranks);
  if (place.parent >= 0) co_yield step::receive(data, call.peer(with_root_swapped(place.parent, root)));
  for (const int child : place.children) co_yield step::post_send(data, call.peer(with_root_swapped(child, root)));
  co_yield step::wait_sends();
}

Steps scatter(Call call, int root, Region all) {
  if (call.rank != root) {
    co_yield step::receive(call.output, call.peer(root));
    co_return;
  }
  co_yield step::copy(call.blocks.of(all, root), call.output);
  for (int other = 0; other < call.ranks; ++other) {
    if (other != root) co_yield step::post_send(call.blocks.of(all, other), call.peer(other));
  }
  co_yield step::wait_sends();
}

}  // namespace libnbc
}  // namespace collsim
