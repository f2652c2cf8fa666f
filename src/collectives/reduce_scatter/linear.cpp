// A reduce of the whole vector to rank 0, then a scatter, each as the library chooses.

#include "collectives/choice.hpp"

namespace collsim::algorithms::reduce_scatter_linear {
namespace {

Shape reduce_part(const Shape& shape) { return shape.as(Collective::Reduce, shape.total()); }

Shape scatter_part(const Shape& shape) {
  return shape.as(shape.collective == Collective::ReduceScatter ? Collective::Scatterv : Collective::Scatter,
                  shape.blocks);
}

Steps steps(Call call) {
  const Region sum = call.scratch(0, call.total());
  co_yield perform(call.part(reduce_part(call), call.input, sum));
  co_yield perform(call.part(scatter_part(call), sum, call.output));
}

std::vector<Shape> parts(const Shape& shape) { return {reduce_part(shape), scatter_part(shape)}; }

}  // namespace

Algorithm describe() {
  return {
      .name = "linear",
      .offers = {{.collective = Collective::ReduceScatter,
                  .openmpi_number = 1,
                  .openmpi_name = "non-overlapping",
                  .intel_number = 4},
                 {.collective = Collective::ReduceScatterBlock, .openmpi_number = 1, .openmpi_name = "basic_linear"}},
      .formula = "reduce + scatter",
      .steps = steps,
      .parts = parts};
}

}  // namespace collsim::algorithms::reduce_scatter_linear
