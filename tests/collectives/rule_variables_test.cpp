#include "core/yaml.hpp"
#include "programs/traffic.hpp"
#include "support/support.hpp"

namespace collsim::test {
namespace {

TEST(RuleVariables, NodesIsOneInsideANodeAndTheLeadersCountAmongThem) {
  const Library library(parse_yaml("rules", R"(
based_on: mpich
rules:
  allreduce: [{if: two_levels, use: two-level}, {if: nodes == 3, use: reduce-bcast}, ring]
  reduce: [{if: nodes == 1, use: linear}, binomial]
  bcast: [{if: nodes == 1, use: linear}, pipeline]
)"),
                        "rules", {});
  const Communicator world(std::make_shared<const Placement>(Placement::block(24, 8)));
  const Placement& placement = world.placement();
  const Shape shape = Operation{Collective::Allreduce, KiB}.shape(world, library);
  const Choice choice = library.choose(shape);
  EXPECT_THAT(decide(choice, shape).parts,
              ElementsAre("reduce linear", "allreduce reduce-bcast (reduce binomial, bcast pipeline)", "bcast linear"));
  // The steps agree: inside a node, every message is to or from the leader.
  for (const PairTraffic& pair : traffic_of(choice, shape))
    EXPECT_TRUE(placement.position_of(pair.from) == 0 || placement.position_of(pair.to) == 0);
}

}  // namespace
}  // namespace collsim::test
