#include <random>
#include <set>

#include "core/statistics.hpp"
#include "core/text.hpp"
#include "engines/flow/flow_engine.hpp"
#include "engines/smpi/smpi_engine.hpp"
#include "prediction/job_factory.hpp"
#include "prediction/predict.hpp"
#include "support/support.hpp"

namespace collsim::test {
namespace {

double difference(const Job& job) {
  const Timing flow = run_on_flow(job);
  const Timing smpi = run_on_smpi(job);
  EXPECT_EQ(flow.messages, smpi.messages);
  if (smpi.max == Seconds(0)) return flow.max == Seconds(0) ? 0 : 1;
  return std::max(std::abs(flow.max / smpi.max - 1), std::abs(flow.mean / smpi.mean - 1));
}

TEST(Agreement, OnEveryTopologyRoutingFaultAndPlacement) {
  for (const std::string change :
       {"fabric={topology: dragonfly, routing: min-hop}", "fabric={topology: dragonfly+, routing: min-hop}",
        "fabric.link=HDR100", "fabric.topology=torus", "fabric.topology=hypercube", "fabric.topology=single-switch",
        "fabric.routing=min-hop", "fabric.routing=random", "fabric.routing=adaptive", "fabric.adapters=2",
        "faults.dead_cables=2", "faults.slow_cables=3", "faults.slow_nodes=2", "placement.policy=scattered",
        "placement.policy=cyclic", "placement.background_load=50%"}) {
    for (const Bytes size : {Bytes(64), 128 * KiB}) {
      EXPECT_LT(
          difference(make_job(
              {"alltoall", "pairwise", 48, 2, size, "fdr-fat-tree", {"fabric.radix=12", "fabric.nodes=40", change}})),
          0.01)
          << change << ' ' << size.value();
    }
  }
}

TEST(Agreement, OnTheFdrTreeWithEagerAndRendezvousMessages) {
  for (const Bytes size : {Bytes(8), 2 * KiB, 8 * KiB, 256 * KiB}) {
    for (const auto& [collective, algorithm] : {std::pair("allgather", "ring"),
                                                {"allgather", "bruck"},
                                                {"allgather", "neighbor-exchange"},
                                                {"allgather", "recursive-doubling"},
                                                {"gatherv", "linear"},
                                                {"bcast", "linear"},
                                                {"bcast", "binomial"},
                                                {"reduce", "binomial"},
                                                {"allreduce", "recursive-doubling"}}) {
      EXPECT_LT(difference(make_job({collective, algorithm, 128, 4, size, "fdr-fat-tree"})), 0.01)
          << collective << ' ' << algorithm << ' ' << size.value();
    }
  }
}

TEST(Agreement, WhereMessagesOfOneAdapterStartAsOthersEnd) {
  // Left to itself, SimGrid 3.32 overfills the uplinks here and is 3% off.
  EXPECT_LT(difference(make_job({"allgather",
                                 "recursive-doubling",
                                 1024,
                                 16,
                                 Bytes(16),
                                 "fdr-fat-tree",
                                 {},
                                 "openmpi-1.6",
                                 0,
                                 Method::Imb3,
                                 3})),
            1e-4);
}

TEST(Agreement, WithARotatingRootAndSendersHeldBack) {
  for (const Bytes size : {KiB, 64 * KiB}) {
    EXPECT_LT(difference(make_job(
                  {"gatherv", "linear", 48, 8, size, "fdr-fat-tree", {}, "openmpi-1.6", 0, Method::Imb3, 100})),
              0.01);
  }
}

Job random_job(std::mt19937& random, std::string& description) {
  const auto pick = [&](int least, int most) { return least + static_cast<int>(random() % (most - least + 1)); };
  const CollectiveTraits& kind = all_collectives()[random() % all_collectives().size()];
  const int radix = 2 * pick(3, 8);
  JobSpec spec{.collective = std::string(kind.name),
               .algorithm = "auto",
               .ranks = kind.two_ranks ? 2 : pick(2, 72),
               .ppn = pick(1, 8),
               .bytes = Bytes(kind.id == Collective::Barrier ? 0 : 4 * pick(1, 7) << pick(0, 14)),
               .platform = "fdr-fat-tree",
               .set = {fmt::format("fabric.radix={}", radix), fmt::format("fabric.oversubscription={}", pick(1, 3))},
               .library = std::array{"openmpi-1.6", "openmpi-4.1", "openmpi-5", "openmpi-5-sharp", "mpich", "mpich-4",
                                     "mvapich", "intelmpi", "unknown"}[pick(0, 8)]};
  for (const std::string change : {"fabric.adapters=2", "fabric={link: EDR, sharp: yes}", "node.cores=8"}) {
    if (pick(0, 1) == 1) spec.set.push_back(change);
  }
  spec.root = pick(0, spec.ranks - 1);
  spec.method = static_cast<Method>(pick(0, 3));
  spec.calls = spec.method == Method::Single ? 1 : kind.overlaps ? pick(2, 20) : 2;
  Job job = make_job(spec);
  const std::vector<Choice> choices = fitting_choices(job.loop().shape());
  job.loop().choice = choices[random() % choices.size()];
  if (pick(0, 1) == 1) set_parameter(job.loop().choice, "segment", std::to_string(spec.bytes.value() / pick(2, 9)));
  description = fmt::format("{} {} on {} ranks, {} per node, {} bytes, root {}, {}, {} x {}, {}", kind.name,
                            to_string(job.loop().choice), spec.ranks, spec.ppn, spec.bytes.value(), spec.root,
                            spec.library, to_string(spec.method), spec.calls, join(spec.set, " "));
  return job;
}

TEST(Agreement, OverARandomSample) {
  std::mt19937 random(2024);
  std::vector<double> differences;
  const int samples = std::stoi(environment_variable("COLLSIM_SAMPLES").value_or("100"));
  for (int sample = 0; sample < samples; ++sample) {
    std::string description;
    differences.push_back(difference(random_job(random, description)));
    EXPECT_LT(differences.back(), 0.05) << description;
  }
  EXPECT_LT(quantile(differences, 0.95), 0.01);
  std::cout << fmt::format("95th percentile {:.2g}%, largest {:.2g}%\n", 100 * quantile(differences, 0.95),
                           100 * quantile(differences, 1));
}

TEST(Auto, SmallRowsRunOnSmpiAndLargeOnesOnFlow) {
  const std::vector<Prediction> rows = predict(std::vector{make_job({.collective = "allgather",
                                                                     .algorithm = "ring",
                                                                     .ranks = 1024,
                                                                     .ppn = 16,
                                                                     .bytes = KiB,
                                                                     .platform = "fdr-fat-tree"}),
                                                           make_job({.collective = "allgather",
                                                                     .algorithm = "bruck",
                                                                     .ranks = 1024,
                                                                     .ppn = 16,
                                                                     .bytes = KiB,
                                                                     .platform = "fdr-fat-tree"})},
                                               {});
  EXPECT_EQ(rows[0].simulated.engine, Engine::Flow);
  EXPECT_EQ(rows[0].timing.messages, 1024 * 1023);
  EXPECT_EQ(rows[1].simulated.engine, Engine::Smpi);
  EXPECT_LT(rows[1].simulated.engine_difference.value_or(1), 0.01);
}

TEST(Auto, SpendsItsBudgetOnOneRowOfEachAlgorithmWithAPayload) {
  const nlohmann::json rows =
      collsim_json("run --collective allgather --algorithm ring,bruck --ranks 96 --sizes 0,8,64,512")["rows"];
  std::set<std::string> on_smpi;
  for (const nlohmann::json& row : rows) {
    if (row["engine"] != "smpi") continue;
    EXPECT_GT(row["bytes"], 0);
    on_smpi.insert(row["algorithm"].get<std::string>());
  }
  EXPECT_THAT(on_smpi, ElementsAre("bruck", "ring"));
}

TEST(Auto, HoursOfWorkAreRefusedBeforeTheyStart) {
  const Job job = make_job({.collective = "allgather",
                            .algorithm = "ring",
                            .ranks = 1 << 20,
                            .ppn = 16,
                            .bytes = KiB,
                            .platform = "fdr-fat-tree",
                            .set = {"solver.exact=yes"}});
  EXPECT_THAT(input_error([&] { std::ignore = simulate(job, {}); }),
              AllOf(HasSubstr("hours"), HasSubstr("--engine hockney")));
}

}  // namespace
}  // namespace collsim::test
