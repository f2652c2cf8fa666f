#include "collectives/common/doubling.hpp"

namespace collsim {

Steps swap_with_next_group(Call call, int width, Region data, Region into) {
  const int me = call.from_root();
  if ((me ^ width) < call.ranks) {
    const Rank partner = call.peer_from_root(me ^ width);
    co_yield step::exchange(data, partner, into, partner);
  }
  const int served = call.ranks - group_start(me ^ width, width);
  if (served <= 0 || served >= width) co_return;
  for (int distance = width / 2; distance > 0; distance /= 2) {
    const int lower = me % distance;
    if (lower >= served || lower + distance < served) continue;
    const Rank other = call.peer_from_root(me ^ distance);
    co_yield (me & distance) == 0 ? step::send(into, other) : step::receive(into, other);
  }
}

int passing_on_rounds(int ranks, int width) {
  const int served = ranks % (2 * width) - width;
  return served > 0 ? floor_log2(width) - floor_log2(served) : 0;
}

Steps gather_by_doubling(Call call, Region buffer, Blocks blocks) {
  const int me = call.from_root();
  for (int width = 1; width < call.ranks; width *= 2) {
    co_yield swap_with_next_group(call, width, blocks.of(buffer, group_start(me, width), width),
                                  blocks.of(buffer, group_start(me ^ width, width), width));
  }
}

Steps copy_rotated(Region data, Region into, Bytes shift) {
  co_yield step::copy(data.first(data.size - shift), into.after(shift));
  co_yield step::copy(data.after(data.size - shift), into.first(shift));
}

Cost doubling_blocks_cost(int ranks, Bytes block) {
  Cost cost;
  for (int width = 1; width < ranks; width *= 2) cost += messages(1, block * std::min(width, ranks - width));
  return cost;
}

}  // namespace collsim
