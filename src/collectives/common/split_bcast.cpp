#include "collectives/common/split_bcast.hpp"

#include "collectives/common/tree.hpp"

namespace collsim::split_bcast {

Blocks pieces(const Shape& shape) {
  return Blocks::filled(shape.ranks, shape.bytes,
                        shape.element * divide_up<std::int64_t>(shape.elements(), shape.ranks));
}

Steps scatter(Call call) {
  const auto subtree = [&](int top) { return pieces(call).of(call.output, top, binomial_subtree(top, call.ranks)); };
  const int me = call.from_root();
  const TreePlace place = knomial_place(me, call.ranks, 2);
  if (me > 0 && !subtree(me).empty()) co_yield step::receive(subtree(me), call.peer_from_root(place.parent));
  for (const int child : place.children) {
    if (!subtree(child).empty()) co_yield step::send(subtree(child), call.peer_from_root(child));
  }
}

}  // namespace collsim::split_bcast
