#include <random>

#include "core/text.hpp"
#include "engines/flow/flow_engine.hpp"
#include "support/support.hpp"

namespace collsim::test {
namespace {

/// In each round, every rank exchanges the same amount with one or two others.
constexpr std::array lockstep{std::pair("allgather", "recursive-doubling"),
                              std::pair("allgather", "bruck"),
                              std::pair("allreduce", "recursive-doubling"),
                              std::pair("allreduce", "rabenseifner"),
                              std::pair("alltoall", "bruck"),
                              std::pair("alltoall", "pairwise-xor"),
                              std::pair("barrier", "dissemination")};

TEST(BetterHardware, NeverCostsALockstepScheduleOverFivePercent) {
  std::mt19937 random(16);
  const auto pick = [&](int least, int most) { return least + static_cast<int>(random() % (most - least + 1)); };
  for (int sample = 0; sample < std::stoi(environment_variable("COLLSIM_SAMPLES").value_or("100")); ++sample) {
    const auto [collective, algorithm] = lockstep[random() % lockstep.size()];
    const int ppn = 1 << pick(0, 4);
    const int ports = 4 * pick(2, 8);
    const JobSpec usual{.collective = collective,
                        .algorithm = algorithm,
                        .ranks = ppn << pick(1, 4),
                        .ppn = ppn,
                        .bytes = Bytes(std::string_view(collective) == "barrier" ? 0 : 4 << pick(0, 18)),
                        .platform = "fdr-fat-tree",
                        .set = {fmt::format("fabric.radix={}", ports), "node.noise=0"},
                        .library = std::array{"openmpi-1.6", "openmpi-5", "mpich-4"}[pick(0, 2)]};
    const Seconds before = run_on_flow(make_job(usual)).max;
    // With twice the ports, as many nodes share a leaf as before.
    for (const std::vector<std::string>& change :
         std::vector<std::vector<std::string>>{{"fabric.link=EDR"},
                                               {"node.stream_bandwidth=150GB/s"},
                                               {"fabric.adapters=2", fmt::format("fabric.radix={}", 2 * ports)},
                                               {"fabric.switch_latency=50ns"},
                                               {"messages.inter_node.latency=50ns"}}) {
      JobSpec better = usual;
      better.set.insert(better.set.end(), change.begin(), change.end());
      EXPECT_LT(run_on_flow(make_job(better)).max / before, 1.05)
          << fmt::format("{} {} of {} bytes on {} ranks, {} per node, {}: {}", collective, algorithm,
                         usual.bytes.value(), usual.ranks, ppn, usual.library, join(better.set, " "));
    }
  }
}

}  // namespace
}  // namespace collsim::test
