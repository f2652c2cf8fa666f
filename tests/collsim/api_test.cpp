
#include "collsim/collsim.hpp"
#include "support/support.hpp"

namespace collsim::test {
namespace {

// A ring on `ideal` takes (P - 1)(α + mβ).
TEST(Api, SimulatesACall) {
  Simulator simulator("ideal");
  const Result ring =
      simulator.simulate({.collective = "Allgather", .ranks = 9, .bytes = Bytes(1000), .algorithm = "ring"});
  EXPECT_NEAR(in_us(ring.t_max), 16, 0.01);
  EXPECT_NEAR(in_us(ring.hockney), 16, 0.01);
  EXPECT_EQ(ring.messages, 72);
  EXPECT_EQ(
      simulator.simulate({.collective = "allgather", .ranks = 9, .bytes = Bytes(8), .library = "mpich"}).algorithm,
      "bruck");
}

TEST(Api, MistakesThrow) {
  EXPECT_THAT(input_error([] { Simulator("ideal", {"node.corse=2"}); }), HasSubstr("cores"));
  EXPECT_THAT(input_error([] { Simulator("ideal", {}, "/nowhere"); }), HasSubstr("not installed in /nowhere"));
  EXPECT_THAT(input_error([] { static_cast<void>(Simulator().simulate({.collective = "bcast", .ranks = 0})); }),
              HasSubstr("ranks is 0"));
  EXPECT_THAT(input_error([] { static_cast<void>(Simulator().simulate({.collective = "bcast", .root = 2})); }),
              HasSubstr("root is 2"));
  EXPECT_THAT(input_error([] { register_algorithm({.name = "empty"}); }), HasSubstr("needs a name, a collective"));
  EXPECT_THAT(input_error([] { register_algorithm(find_algorithm(Collective::Allgather, "ring")); }),
              HasSubstr("already"));
}

}  // namespace
}  // namespace collsim::test
