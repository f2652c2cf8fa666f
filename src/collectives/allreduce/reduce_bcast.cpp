// A reduce to rank 0, then a broadcast, each as the library chooses.

#include "collectives/choice.hpp"

namespace collsim::algorithms::allreduce_reduce_bcast {
namespace {

std::vector<Shape> parts(const Shape& shape) {
  return {shape.as(Collective::Reduce, shape.bytes), shape.as(Collective::Bcast, shape.bytes)};
}

Steps steps(Call call) {
  for (const Shape& part : parts(call)) co_yield perform(call.part(part, call.input, call.output));
}

}  // namespace

Algorithm describe() {
  return {.name = "reduce-bcast",
          .offers = {{.collective = Collective::Allreduce,
                      .openmpi_number = 2,
                      .openmpi_name = "nonoverlapping",
                      .intel_number = 3}},
          .formula = "reduce + bcast",
          .steps = steps,
          .parts = parts};
}

}  // namespace collsim::algorithms::allreduce_reduce_bcast
