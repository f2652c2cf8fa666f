// Each block is filed under the distance that it has to go. In round k, all blocks whose distance has bit k set move
// 2^k ranks on, in one message.

#include "collectives/common/doubling.hpp"

namespace collsim::algorithms::alltoall_bruck {
namespace {

int distances_with_bit(int ranks, int bit) { return ranks / (2 * bit) * bit + std::max(0, ranks % (2 * bit) - bit); }

Steps steps(Call call) {
  const Region by_distance = call.scratch(0, call.total());
  co_yield copy_rotated(call.input, by_distance, call.total() - call.blocks.offset(call.rank));
  for (int bit = 1; bit < call.ranks; bit *= 2) {
    Shuffle pack{call.bytes, distances_with_bit(call.ranks, bit)};
    Shuffle unpack = pack;
    pack.from = unpack.to = [bit](int nth) { return nth / bit * 2 * bit + bit + nth % bit; };
    const Region leaving = call.scratch(1, call.bytes * pack.count);
    const Region arriving = call.scratch(2, leaving.size);
    co_yield step::copy(by_distance, leaving, pack);
    co_yield step::exchange(leaving, call.peer(call.rank + bit), arriving, call.peer(call.rank - bit));
    co_yield step::copy(arriving, by_distance, unpack);
  }
  Shuffle by_sender{call.bytes, call.ranks};
  by_sender.to = [&call](int distance) { return call.wrap(call.rank - distance); };
  co_yield step::copy(by_distance, call.output, by_sender);
}

Cost cost(const Shape& shape) {
  Cost sum;
  for (int bit = 1; bit < shape.ranks; bit *= 2) sum += messages(1, shape.bytes * distances_with_bit(shape.ranks, bit));
  return sum;
}

}  // namespace

Algorithm describe() {
  return {.name = "bruck",
          .offers = {{.collective = Collective::Alltoall,
                      .openmpi_number = 3,
                      .openmpi_name = "modified_bruck",
                      .mpich_name = "brucks",
                      .intel_number = 1}},
          .formula = "L(α + Pmβ/2)",
          .steps = steps,
          .cost = cost};
}

}  // namespace collsim::algorithms::alltoall_bruck
