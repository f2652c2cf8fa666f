#include "support/support.hpp"

namespace collsim::test {
namespace {

TEST(HostFiles, GiveTheirNodesAndRanksOnBothEngines) {
  struct Case {
    std::string flags;
    int nodes;
    int ranks;
    bool gives_positions;
  };
  for (const Case& each :
       {Case{
            .flags = "--hostfile " + case_file("hosts-ip-slots.txt"), .nodes = 2, .ranks = 8, .gives_positions = false},
        Case{.flags = "--hostfile " + case_file("padded.hosts"), .nodes = 3, .ranks = 48, .gives_positions = false},
        Case{.flags = "--hostfile " + case_file("hosts-suffix.txt"), .nodes = 3, .ranks = 48, .gives_positions = false},
        Case{.flags = "--hostfile " + case_file("hosts-sge.txt"), .nodes = 2, .ranks = 8, .gives_positions = true},
        Case{.flags = "--hosts a:4,b:4", .nodes = 2, .ranks = 8, .gives_positions = false},
        Case{.flags = "--hosts a,b,a,b,a,b --ranks 4", .nodes = 2, .ranks = 4, .gives_positions = false}}) {
    const nlohmann::json result = collsim_json("run --collective allreduce --sizes 8 " + each.flags);
    EXPECT_EQ(result["rows"][0]["nodes"], each.nodes) << each.flags;
    EXPECT_EQ(result["rows"][0]["ranks"], each.ranks) << each.flags;
    EXPECT_LT(result["largest_engine_difference"].get<double>(), 0.01) << each.flags;
    EXPECT_EQ(result["notes"].dump().find("in the order given") == std::string::npos, each.gives_positions)
        << each.flags;
  }
}

}  // namespace
}  // namespace collsim::test
