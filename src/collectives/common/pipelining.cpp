#include "collectives/common/pipelining.hpp"

namespace collsim {

Blocks segments_of(const Shape& shape, Bytes size) {
  const Bytes wanted = shape.tuning.segment;
  if (wanted < shape.element || wanted >= size) return Blocks::equal(1, size);
  const Bytes each = shape.element * ((wanted + (shape.element - Bytes(1)) / 2) / shape.element);
  return Blocks::filled(divide_up(size.value(), each.value()), size, each);
}

Steps bcast_down_tree(Call call, TreePlace place, Region data) {
  const Blocks segments = segments_of(call, data.size);
  const bool has_parent = place.parent >= 0;
  if (has_parent) co_yield step::post_receive(segments.of(data, 0), call.peer_from_root(place.parent));
  for (std::int64_t segment = 0; segment < segments.count(); ++segment) {
    if (has_parent && segment + 1 < segments.count()) {
      co_yield step::post_receive(segments.of(data, segment + 1), call.peer_from_root(place.parent));
    }
    if (has_parent) co_yield step::wait_receive();
    for (const int child : place.children)
      co_yield step::post_send(segments.of(data, segment), call.peer_from_root(child));
    co_yield step::wait_sends();
  }
}

Steps reduce_up_tree(Call call, TreePlace place) {
  const Blocks segments = segments_of(call, call.bytes);
  const std::int64_t fan_in = std::ssize(place.children);
  const Region sum = place.parent < 0 ? call.output : fan_in == 0 ? call.input : call.scratch(2, call.bytes);
  // Arrivals are numbered segment by segment, child by child, and alternate between two buffers.
  const auto inbox = [&](std::int64_t arrival) {
    return call.scratch(static_cast<int>(arrival % 2), segments.size(arrival / fan_in));
  };
  std::int64_t posted = 0;
  for (std::int64_t segment = 0; segment < segments.count(); ++segment) {
    const Region part = segments.of(sum, segment);
    for (std::int64_t child = 0; child < fan_in; ++child) {
      const std::int64_t arrival = segment * fan_in + child;
      for (; posted < std::min(arrival + 2, segments.count() * fan_in); ++posted) {
        co_yield step::post_receive(inbox(posted), call.peer_from_root(place.children[posted % fan_in]));
      }
      co_yield step::wait_receive();
      co_yield step::reduce(inbox(arrival), segments.of(child == 0 ? call.input : sum, segment), part);
    }
    if (place.parent >= 0) co_yield step::send(part, call.peer_from_root(place.parent));
  }
}

Cost pipelined_cost(const Shape& shape, Bytes size, int rounds, int fanout) {
  const Blocks segments = segments_of(shape, size);
  const auto term = traits(shape.collective).reduces ? reduced_messages : messages;
  if (fanout == 1)
    return term(rounds + segments.count() - 2, segments.largest()) + term(1, segments.size(segments.count() - 1));
  return term(rounds + (segments.count() - 1) * fanout, segments.largest()).exact_if(segments.count() == 1);
}

Cost chain_cost(const Shape& shape, int chains) {
  chains = std::min(chains, shape.ranks - 1);
  return pipelined_cost(shape, shape.bytes, chains + divide_up(shape.ranks - 1, chains) - 1, chains)
      .exact_if(chains == 1);
}

Cost binary_tree_cost(const Shape& shape, Bytes size) {
  return pipelined_cost(shape, size, 2 * floor_log2(shape.ranks), 2).as_bound();
}

Cost binomial_tree_cost(const Shape& shape) {
  return pipelined_cost(shape, shape.bytes, ceil_log2(shape.ranks), ceil_log2(shape.ranks));
}

Cost knomial_tree_cost(const Shape& shape) {
  const int radix = std::min(shape.tuning.radix, shape.ranks);
  int sends = 0;
  std::int64_t reach = 1;
  for (; reach < shape.ranks; reach *= radix) sends += radix - 1;
  return pipelined_cost(shape, shape.bytes, sends, sends).exact_if(reach == shape.ranks);
}

}  // namespace collsim
