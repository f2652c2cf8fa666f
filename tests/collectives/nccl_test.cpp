#include <set>

#include "collectives/nccl/algorithms.hpp"
#include "collectives/nccl/channels.hpp"
#include "collectives/nccl/double_tree.hpp"
#include "support/support.hpp"

namespace collsim::test {
namespace {

/// Four V100 and two EDR adapters, without GPUDirect and so without LL128.
Job on_four_v100(int nodes, Bytes size) {
  return make_job({.collective = "allreduce",
                   .ranks = 4 * nodes,
                   .ppn = 4,
                   .bytes = size,
                   .platform = "dgx-v100",
                   .set = {"node.gpus=4", "fabric.adapters=2", "gpu.nvlink=direct", "gpu.gpudirect=no"},
                   .library = "nccl-2.8"});
}

Job on_dgx(const std::string& platform, int ranks, int ppn, const std::string& collective = "allreduce",
           Bytes size = GiB, const std::vector<std::string>& set = {}) {
  return make_job({.collective = collective,
                   .ranks = ranks,
                   .ppn = ppn,
                   .bytes = size,
                   .platform = platform,
                   .set = set,
                   .library = "nccl"});
}

std::string chosen(const Job& job) { return to_string(job.loop().choice); }

TEST(NcclTuningModel, GivesTheEstimatesOfRelease28) {
  // Worked out by hand from src/graph/tuning.cc of NCCL 2.8.4, for 32 nodes and 2 routes of 12 GB/s.
  for (const auto& [size, name, microseconds] :
       {std::tuple(Bytes(4), "tree-ll", 60.0), {MiB, "tree-simple", 657.7}, {32 * MiB, "ring-simple", 5161.5}}) {
    const Job job = on_four_v100(32, size);
    EXPECT_EQ(chosen(job), name);
    EXPECT_NEAR(in_us(nccl::estimate(*job.loop().choice.algorithm, job.loop().shape())), microseconds, 0.05);
  }
}

TEST(NcclTuningModel, GivesTheEstimatesOfRelease227) {
  // 4 nodes of 8 A100 on AMD hosts, 8 routes of 24 GB/s: 1.4 x (8.4 + 56 x 6 + 6 x 14) us + 2^30 B / (192 x 32/62 GB/s)
  const Job job = on_dgx("dgx-a100", 32, 8);
  EXPECT_EQ(chosen(job), "ring-simple");
  EXPECT_NEAR(in_us(nccl::estimate(*job.loop().choice.algorithm, job.loop().shape())), 599.76 + 10835.3, 0.1);
}

TEST(NcclTuningModel, GivesTheLatenciesOfCollnetAndNvls) {
  // From src/graph/tuning.cc of NCCL 2.27.7, for 4 nodes of g = 8. The data's time is negligible.
  for (const auto& [name, microseconds] : {std::pair("collnet-chain", 2 * 7 * 2.8 + 30),
                                           {"collnet-direct", 2 * (3.7 + 0.4 * 7) + 31},
                                           {"nvls", 25.0 + 18},
                                           {"nvls-tree", 25.0 + 2 * 2 * 14}}) {
    const JobSpec spec{.collective = "allreduce",
                       .algorithm = name,
                       .ranks = 32,
                       .ppn = 8,
                       .bytes = Bytes(4),
                       .platform = "dgx-h100",
                       .set = {"fabric.sharp=yes"},
                       .library = "nccl-2.27"};
    const Job job = make_job(spec);
    EXPECT_NEAR(in_us(nccl::estimate(*job.loop().choice.algorithm, job.loop().shape())), microseconds, 0.01) << name;
  }
}

TEST(NcclTuningModel, UsesOnlyWhatTheMachineHas) {
  EXPECT_EQ(chosen(on_dgx("dgx-h100", 8, 8)), "nvls");
  EXPECT_EQ(chosen(on_dgx("dgx-a100", 8, 8)), "ring-simple");
  EXPECT_EQ(chosen(on_dgx("dgx-a100", 512, 8, "allreduce", GiB, {"fabric.sharp=yes"})), "collnet-direct");
  EXPECT_EQ(chosen(on_dgx("dgx-a100", 16, 8, "alltoall", MiB)), "p2p-pxn");
  EXPECT_EQ(chosen(on_dgx("dgx-a100", 16, 8, "alltoall", MiB, {"gpu.nvlink=none"})), "p2p");
  EXPECT_THAT(input_error([] { static_cast<void>(on_dgx("dgx-a100", 16, 8, "scan")); }), HasSubstr("NCCL has no scan"));
}

TEST(NcclChannels, FollowTheAdaptersAndNvlinks) {
  const auto routes = [](const Job& job) {
    const nccl::Routes found = nccl::routes_of(job.loop().shape());
    return std::tuple(found.count, std::lround(found.rate), found.channels);
  };
  EXPECT_EQ(routes(on_four_v100(2, GiB)), std::tuple(2, 12, 4));
  EXPECT_EQ(routes(on_four_v100(1, GiB)), std::tuple(6, 20, 12));
  EXPECT_EQ(routes(on_dgx("dgx-a100", 16, 8, "allreduce", GiB, {"fabric.adapters=4"})), std::tuple(4, 24, 8));
  EXPECT_EQ(routes(on_dgx("dgx-a100", 8, 8)), std::tuple(12, 20, 24));
  EXPECT_EQ(routes(on_dgx("dgx-h100", 16, 8)), std::tuple(8, 48, 16));
}

TEST(NcclDoubleTree, SpansTheNodesTwiceWithFewInnerInBoth) {
  using nccl::DoubleTreeSeat;
  for (int nodes = 2; nodes < 70; ++nodes) {
    std::vector<int> inner_in(nodes);
    for (const bool is_second : {false, true}) {
      std::set<int> children;
      for (int node = 0; node < nodes; ++node) {
        const DoubleTreeSeat seat(node, nodes, is_second);
        inner_in[node] += seat.children != std::array{DoubleTreeSeat::none, DoubleTreeSeat::none} ? 1 : 0;
        for (const int side : {0, 1}) {
          if (seat.children[side] == DoubleTreeSeat::none) continue;
          const DoubleTreeSeat child(seat.children[side], nodes, is_second);
          ASSERT_EQ(child.parent, node) << nodes;
          ASSERT_EQ(child.is_second_child, side == 1) << nodes;
          children.insert(seat.children[side]);
        }
      }
      ASSERT_EQ(std::ssize(children), nodes - 1);
    }
    EXPECT_LE(std::ranges::count(inner_in, 2), 1) << nodes;
  }
}

}  // namespace
}  // namespace collsim::test
