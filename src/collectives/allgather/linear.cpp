// A gather to rank 0, then a broadcast, each as the library chooses.

#include "collectives/choice.hpp"

namespace collsim::algorithms::allgather_linear {
namespace {

std::vector<Shape> parts(const Shape& shape) {
  const bool uneven = shape.collective == Collective::Allgatherv;
  Shape bcast = shape.as(Collective::Bcast, shape.total());
  // An allgatherv broadcasts a single element of a type that covers all blocks, which no algorithm can divide.
  if (uneven) bcast.element = shape.total();
  return {shape.as(uneven ? Collective::Gatherv : Collective::Gather, shape.blocks), bcast};
}

Steps steps(Call call) {
  for (const Shape& part : parts(call)) co_yield perform(call.part(part, call.input, call.output));
}

}  // namespace

Algorithm describe() {
  return {.name = "linear",
          .offers = {{.collective = Collective::Allgather, .openmpi_number = 1, .openmpi_name = "linear"},
                     {.collective = Collective::Allgatherv, .openmpi_number = 1, .openmpi_name = "default"}},
          .formula = "gather + bcast",
          .steps = steps,
          .parts = parts};
}

}  // namespace collsim::algorithms::allgather_linear
