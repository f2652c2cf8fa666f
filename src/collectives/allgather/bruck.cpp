// Each rank keeps the blocks in an order that starts with its own. In round k it sends the first 2^k to the rank 2^k
// before it, and appends as many from the rank 2^k after. At the end it rotates them into place.

#include "collectives/common/doubling.hpp"

namespace collsim::algorithms::allgather_bruck {
namespace {

Steps steps(Call call) {
  const Region held = call.rank == 0 ? call.output : call.scratch(0, call.total());
  co_yield step::copy(call.input, held.first(call.input.size));
  for (int distance = 1; distance < call.ranks; distance *= 2) {
    const int run = std::min(distance, call.ranks - distance);
    const int source = call.wrap(call.rank + distance);
    co_yield step::exchange(
        held.first(call.blocks.cyclic_size(call.rank, run)), call.peer(call.rank - distance),
        held.part(call.blocks.cyclic_size(call.rank, distance), call.blocks.cyclic_size(source, run)),
        call.peer(source));
  }
  if (call.rank > 0) co_yield copy_rotated(held, call.output, call.blocks.offset(call.rank));
}

Cost cost(const Shape& shape) {
  return doubling_blocks_cost(shape.ranks, shape.blocks.largest()).exact_if(shape.has_equal_blocks());
}

}  // namespace

Algorithm describe() {
  return {.name = "bruck",
          .offers = {{.collective = Collective::Allgather,
                      .openmpi_number = 2,
                      .openmpi_name = "bruck",
                      .mpich_name = "brucks",
                      .intel_number = 2},
                     {.collective = Collective::Allgatherv,
                      .openmpi_number = 2,
                      .openmpi_name = "bruck",
                      .mpich_name = "brucks",
                      .intel_number = 2}},
          .formula = "Lα + (P-1)mβ",
          .steps = steps,
          .cost = cost};
}

}  // namespace collsim::algorithms::allgather_bruck
