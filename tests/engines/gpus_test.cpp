#include "analysis/explain/critical_path.hpp"
#include "engines/flow/flow_engine.hpp"
#include "platform/fabric/network.hpp"
#include "support/support.hpp"

namespace collsim::test {
namespace {

/// A100 nodes: adapters of 24 GB/s, and NVLinks of 240 GB/s.
Job gpu_job(JobSpec spec) {
  if (spec.platform == "ideal") spec.platform = "dgx-a100";
  spec.library = "nccl";
  return make_job(spec);
}

double bus_gigabytes(const JobSpec& spec) {
  const Job job = gpu_job(spec);
  const Shape shape = job.loop().shape();
  return (shape.total() / run_on_flow(job).max).value() * bus_factor(shape.collective, shape.ranks) / 1e9;
}

TEST(Gpus, ALargeRingFillsItsAdaptersOrItsNvlinks) {
  JobSpec spec{.collective = "allreduce", .algorithm = "ring-simple", .ranks = 32, .ppn = 8, .bytes = 16 * GiB};
  for (const int adapters : {1, 2, 4, 8}) {
    spec.set = {"fabric.adapters=" + std::to_string(adapters)};
    // A channel takes 87.4 us for a slice of 1 MiB, and then 3.4 us for its fence.
    EXPECT_NEAR(bus_gigabytes(spec) / adapters, 24 * 87.4 / 90.8, 0.5) << adapters;
  }
  // Two sockets, each with one PCIe link's rate.
  spec.set = {"gpu.gpudirect=no"};
  EXPECT_NEAR(bus_gigabytes(spec), 48, 1);
  spec.ranks = 8;
  EXPECT_NEAR(bus_gigabytes(spec), 240 * 87.4 / 90.8, 5);
  spec.ranks = spec.ppn = 4;
  spec.set = {"node.gpus=4", "gpu.nvlink=direct"};
  // The two rings on each link end their slices together, and it idles for a hop's latency.
  EXPECT_THAT(bus_gigabytes(spec), AllOf(testing::Gt(0.9 * 240), testing::Le(240)));
}

TEST(Gpus, ATreeSendsTwiceTheDataFromAnInnerNode) {
  const JobSpec spec{.collective = "allreduce",
                     .algorithm = "tree-simple",
                     .ranks = 16,
                     .ppn = 1,
                     .bytes = 16 * GiB,
                     .set = {"gpu.simple.channel_bandwidth=1000GB/s"}};
  EXPECT_NEAR(bus_gigabytes(spec), 24.0 / 2 * 2 * 15 / 16, 0.5);
}

TEST(Gpus, NvlsMovesEachByteOnceAndAnEighth) {
  // 5/6 of 18 x 20.6 GB/s, over 9/8; times the bus factor.
  EXPECT_NEAR(bus_gigabytes({.collective = "allreduce",
                             .algorithm = "nvls",
                             .ranks = 8,
                             .ppn = 8,
                             .bytes = 16 * GiB,
                             .platform = "dgx-h100"}),
              5.0 / 6 * 370.8 * 8 / 9 * 14 / 8, 5);
}

TEST(Gpus, ASmallChainTakesTheLaunchAndItsHops) {
  // 6.8 us, then 7 hops of 0.6 us; the last sender's one pass ends as its message arrives.
  const Timing timing =
      run_on_flow(gpu_job({.collective = "bcast", .algorithm = "ring-ll", .ranks = 8, .ppn = 8, .bytes = Bytes(8)}));
  EXPECT_NEAR(in_us(timing.max), 6.8 + 7 * 0.6, 0.01);
  EXPECT_NEAR(in_us(timing.min), 6.8 + 0.6, 0.01);
}

TEST(Gpus, CallsOfNcclTestsOverlapAsFarAsTheSlotsAllow) {
  const auto loop = [](Bytes size, int calls) {
    Job job =
        gpu_job({.collective = "bcast",
                 .algorithm = "ring-simple",
                 .ranks = 4,
                 .ppn = 1,
                 .bytes = size,
                 .set = {"solver.exact=yes", "node.adapter_efficiency=4%", "gpu.fences=no", "gpu.post_overhead=0s"},
                 .method = Method::NcclTests,
                 .calls = calls});
    return run_on_flow(job);
  };
  // Each call's 8.4 us of launch hides the 43 us of the chain, but for a twentieth.
  EXPECT_NEAR(in_us(loop(Bytes(8), 20).max), 8.4 + 3 * 14.3 / 20, 0.3);
  // The root may be 8 slots of 2 channels ahead, so it soon goes at the pace of its adapter's 1 GB/s.
  EXPECT_NEAR(loop(64 * MiB, 20).min.value(), (64 * MiB).real() / 1e9, 0.001);
  EXPECT_NEAR(loop(64 * MiB, 4).mean / loop(64 * MiB, 20).mean, 1, 0.01);
}

TEST(Gpus, MergedPipelinesTakeAboutAsLongAsEverySlice) {
  for (const std::string algorithm : {"ring-simple", "ring-ll128", "nvls-tree"}) {
    JobSpec spec{.collective = "allreduce",
                 .algorithm = algorithm,
                 .ranks = 64,
                 .ppn = 8,
                 .bytes = algorithm.starts_with("ring") ? 16 * GiB : 2 * GiB,
                 .platform = "dgx-h100"};
    const Timing merged = run_on_flow(gpu_job(spec));
    spec.set = {"solver.exact=yes"};
    const Timing exact = run_on_flow(gpu_job(spec));
    EXPECT_LT(merged.messages, exact.messages) << algorithm;
    EXPECT_NEAR(merged.max / exact.max, 1, 0.02) << algorithm;
  }
}

TEST(Gpus, SharpAndMoreAdaptersCostNothing) {
  const auto time_with = [](Bytes size, const std::string& change) {
    return run_on_flow(gpu_job({.collective = "allreduce",
                                .ranks = 64,
                                .ppn = 8,
                                .bytes = size,
                                .platform = "dgx-h100",
                                .set = {change}}))
        .max;
  };
  EXPECT_LT(time_with(8 * MiB, "fabric.sharp=yes"), time_with(8 * MiB, "fabric.sharp=no"));
  const Seconds with_four = time_with(GiB, "fabric.adapters=4");
  for (const int adapters : {5, 6, 7})
    EXPECT_LT(time_with(GiB, fmt::format("fabric.adapters={}", adapters)), with_four) << adapters;
}

TEST(Gpus, OneCallOfAnUnevenRingStandsForAllTwenty) {
  JobSpec spec{.collective = "allgather",
               .algorithm = "ring-ll128",
               .ranks = 32,
               .ppn = 8,
               .bytes = 256 * KiB,
               .platform = "dgx-h100",
               .set = {"faults.slow_nodes=1", "faults.speed=5%"},
               .method = Method::NcclTests,
               .calls = 20};
  const Timing all = run_on_flow(gpu_job(spec));
  spec.calls = 1;
  EXPECT_NEAR(run_on_flow(gpu_job(spec)).mean / all.mean, 1, 0.02);
}

TEST(Gpus, RailsAndPxnKeepAnAllToAllOffTheSpines) {
  const auto uplinks_in_use = [](const std::string& algorithm, const std::string& topology) {
    const Job job = gpu_job({.collective = "alltoall",
                             .algorithm = algorithm,
                             .ranks = 64,
                             .ppn = 8,
                             .bytes = MiB,
                             .set = {"fabric.topology=" + topology}});
    const Dissection dissection = dissect(job, {});
    const Fabric& fabric = job.machine->network().fabric;
    int used = 0;
    for (int cable = 0; cable < fabric.cable_count(); ++cable)
      used +=
          fabric.joins_switches(CableId{cable}) && dissection.busy[index(Fabric::forward(CableId{cable}))] > Seconds(0)
              ? 1
              : 0;
    EXPECT_NEAR(dissection.parts.total() / run_on_flow(job).max, 1, 1e-6);
    return used;
  };
  EXPECT_EQ(uplinks_in_use("p2p-pxn", "rail-optimized"), 0);
  EXPECT_GT(uplinks_in_use("p2p", "rail-optimized"), 0);
  EXPECT_GT(uplinks_in_use("p2p-pxn", "fat-tree"), 0);
}

TEST(Gpus, ARingOfH100FillsEightNdrAdapters) {
  // 8 x 48 GB/s, less a fence of 3.4 us after each 43.7 us.
  EXPECT_NEAR(bus_gigabytes({.collective = "allreduce",
                             .algorithm = "ring-simple",
                             .ranks = 32,
                             .ppn = 8,
                             .bytes = 16 * GiB,
                             .platform = "dgx-h100"}),
              384 * 43.7 / 47.1, 5);
}

TEST(Gpus, ARackUsesItsAdaptersOnlyForAnotherRack) {
  const auto rate = [](int ranks, const std::string& link) {
    return bus_gigabytes({.collective = "allgather",
                          .algorithm = "ring-simple",
                          .ranks = ranks,
                          .ppn = 4,
                          .bytes = 9 * GiB,
                          .platform = "gb200-nvl72",
                          .set = {"fabric.link=" + link}});
  };
  EXPECT_DOUBLE_EQ(rate(72, "SDR"), rate(72, "NDR"));
  // More than the four adapters of a host carry, and less than 18 NVLinks of 40.1 GB/s.
  EXPECT_THAT(rate(72, "NDR"), AllOf(testing::Gt(4 * 50), testing::Lt(18 * 40.1)));
  EXPECT_LT(rate(144, "SDR"), 72 * 1.0);
}

TEST(Gpus, QueuePairsSpreadTheCollisionsOfEcmp) {
  const auto rate = [](const std::string& change) {
    return bus_gigabytes({.collective = "sendrecv",
                          .ranks = 64,
                          .ppn = 1,
                          .bytes = GiB,
                          .set = {"fabric.topology=fat-tree", "fabric.radix=16", "fabric.adapters=1",
                                  "fabric.link=100GbE", "placement.policy=scattered", change}});
  };
  EXPECT_LT(1.2 * rate("fabric.queue_pairs=1"), rate("fabric.queue_pairs=16"));
  EXPECT_LE(rate("fabric.queue_pairs=16"), rate("fabric.routing=adaptive"));
  EXPECT_DOUBLE_EQ(rate("fabric.queue_pairs=1"), rate("fabric.routing=ecmp"));
}

TEST(Gpus, AnAdapterPostsOneSmallSendAtATime) {
  const auto time = [](const std::string& overhead) {
    return in_us(run_on_flow(gpu_job({.collective = "alltoall",
                                      .algorithm = "p2p",
                                      .ranks = 33,
                                      .ppn = 1,
                                      .bytes = Bytes(8),
                                      .set = {"gpu.post_overhead=" + overhead}}))
                     .max);
  };
  // The last of 32 messages waits for 31 others.
  EXPECT_NEAR(time("20us") - time("10us"), 31 * 10, 10);
}

TEST(Gpus, PatTakesALogarithmOfTheHopsOfARing) {
  const auto time = [](const std::string& algorithm) {
    return in_us(
        run_on_flow(
            gpu_job({.collective = "allgather", .algorithm = algorithm, .ranks = 32, .ppn = 1, .bytes = Bytes(8)}))
            .max);
  };
  // 5 rounds against 31, of 14 us each.
  EXPECT_THAT(time("pat"), AllOf(testing::Gt(5 * 14), testing::Lt(31 * 14 / 2)));
  EXPECT_GT(time("ring-simple"), 31 * 14);
}

TEST(Gpus, EachRailHasItsOwnLeaves) {
  const Job job = gpu_job({.collective = "allreduce", .ranks = 8 * 25, .ppn = 8, .bytes = KiB});
  const Machine& machine = *job.machine;
  const auto leaf_of = [&](int node, int gpu) {
    return index(machine.network().fabric.switch_of(machine.adapter_of(Rank{8 * node + gpu})));
  };
  EXPECT_EQ(leaf_of(0, 3), 3);
  EXPECT_EQ(leaf_of(19, 3), 3);
  EXPECT_EQ(leaf_of(20, 3), 8 + 3);
  EXPECT_EQ(machine.path(Rank{3}, Rank{8 * 19 + 3}).hops.size(), 2);
  EXPECT_EQ(machine.path(Rank{3}, Rank{8 * 19 + 4}).hops.size(), 4);
}

}  // namespace
}  // namespace collsim::test
