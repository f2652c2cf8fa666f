// The root sends to one rank at a time, in rank order. Empty blocks are not sent.

#include "collectives/common/direct.hpp"

namespace collsim::algorithms::scatter_linear {
namespace {

Steps steps(Call call) { return scatter_directly(call, step::send); }

}  // namespace

Algorithm describe() {
  return {.name = "linear",
          .offers = {{Collective::Scatter, 1, "basic_linear"}, {Collective::Scatterv, 0, "basic"}},
          .formula = "(P-1)(α + mβ)",
          .steps = steps,
          .cost = one_block_per_peer_cost};
}

}  // namespace collsim::algorithms::scatter_linear
