
#include "collectives/registry.hpp"
#include "engines/flow/flow_engine.hpp"
#include "engines/hockney/hockney.hpp"
#include "engines/smpi/smpi_engine.hpp"
#include "support/support.hpp"

namespace collsim::test {
namespace {

struct Implementation {
  const Algorithm* algorithm;
  Collective collective;
};

std::vector<Implementation> all_implementations() {
  std::vector<Implementation> all;
  for (const Algorithm& algorithm : all_algorithms()) {
    for (const Offer& offer : algorithm.offers) all.push_back({&algorithm, offer.collective});
  }
  return all;
}

class OnIdeal : public testing::TestWithParam<Implementation> {
 protected:
  /// With default settings, and with a segment, radix, fan-out and window that matter at these sizes.
  static std::vector<Job> jobs(const std::vector<int>& rank_counts, const std::vector<std::int64_t>& sizes) {
    const auto [algorithm, collective] = GetParam();
    std::vector<Job> all;
    for (const int ranks : rank_counts) {
      if (!fits(*algorithm, ranks) || (traits(collective).two_ranks && ranks != 2)) continue;
      Job job = make_job({.collective = std::string(traits(collective).name),
                          .algorithm = std::string(algorithm->name),
                          .ranks = ranks});
      Choice tuned = job.loop().choice;
      for (const auto& [name, value] : {std::pair("segment", "1KiB"), {"radix", "3"}, {"fanout", "3"}, {"window", "2"}})
        set_parameter(tuned, name, value);
      for (const Choice& choice :
           tuned == job.loop().choice ? std::vector{tuned} : std::vector{job.loop().choice, tuned}) {
        for (const std::int64_t size : sizes) {
          job.loop().choice = choice;
          job.loop().operation.bytes = Bytes(collective == Collective::Barrier ? 0 : size);
          job.loop().operation.root = static_cast<int>(size % 7 % ranks);
          all.push_back(job);
        }
      }
    }
    return all;
  }

  static void expect_closed_form(const Job& job, const Timing& timing) {
    SCOPED_TRACE(fmt::format("{} on {} ranks, {} bytes, root {}", to_string(job.loop().choice),
                             job.loop().shape().ranks, job.loop().operation.bytes.value(), job.loop().operation.root));
    const Cost cost = cost_of(job.loop().choice, job.loop().shape());
    const double form = (cost.alphas() + cost.betas() / 1000) / traits(job.loop().operation.collective).time_divisor;
    if (cost.exact) {
      EXPECT_NEAR(in_us(timing.max), form, 1e-5 * form);
    } else {
      EXPECT_LE(in_us(timing.max), form * (1 + 1e-5));
      EXPECT_GE(in_us(timing.max), form / 3) << "the bound is too loose to be of use";
    }
  }
};

TEST_P(OnIdeal, FlowMeetsTheClosedForm) {
  for (const Job& job : jobs({2, 3, 4, 5, 6, 7, 8, 9, 11, 12, 13, 14, 15, 16, 17, 24, 27, 31, 32, 50, 64},
                             {0, 4, 1000, 7168, 10004, 65536})) {
    expect_closed_form(job, run_on_flow(job));
  }
}

TEST_P(OnIdeal, SmpiMeetsTheClosedForm) {
  for (const Job& job : jobs({2, 6, 13, 16}, {4, 16384})) expect_closed_form(job, run_on_smpi(job));
}

INSTANTIATE_TEST_SUITE_P(EveryAlgorithm, OnIdeal, testing::ValuesIn(all_implementations()),
                         [](const testing::TestParamInfo<Implementation>& each) {
                           return replaced(
                               fmt::format("{}_{}", traits(each.param.collective).name, each.param.algorithm->name),
                               "-", "_");
                         });

double closed_form_us(const JobSpec& spec) {
  const Job job = make_job(spec);
  return in_us(hockney_model_of(*job.machine).time(cost_of(job.loop().choice, job.loop().shape())));
}

// Thakur, Rabenseifner and Gropp's formulas, worked out for α = 1 us and β = 1 ns.
TEST(ClosedForm, MatchesTheLiterature) {
  const Bytes m(1000);
  EXPECT_NEAR(closed_form_us({"bcast", "linear", 16, 1, m}), 15 * 2, 1e-9);
  EXPECT_NEAR(closed_form_us({"bcast", "binomial", 17, 1, m}), 5 * 2, 1e-9);
  EXPECT_NEAR(closed_form_us({"bcast", "pipeline:segment=1000", 16, 1, 8 * m}), (16 + 8 - 2) * 2, 1e-9);
  EXPECT_NEAR(closed_form_us({"bcast", "scatter-ring", 16, 1, 16 * m}), (4 + 15) + 2 * 15, 1e-9);
  EXPECT_NEAR(closed_form_us({"allgather", "ring", 16, 1, m}), 15 * 2, 1e-9);
  EXPECT_NEAR(closed_form_us({"allgather", "bruck", 12, 1, m}), 4 + 11, 1e-9);
  EXPECT_NEAR(closed_form_us({"allgather", "neighbor-exchange", 16, 1, m}), 8 + 15, 1e-9);
  EXPECT_NEAR(closed_form_us({"alltoall", "bruck", 16, 1, m}), 4 + 4 * 8, 1e-9);
  EXPECT_NEAR(closed_form_us({"allreduce", "recursive-doubling", 12, 1, m}), (3 + 2) * 2, 1e-9);
  EXPECT_NEAR(closed_form_us({"allreduce", "rabenseifner", 16, 1, 16 * m}), 2 * 4 + 2 * 15, 1e-9);
  EXPECT_NEAR(closed_form_us({"allreduce", "ring", 16, 1, 16 * m}), 2 * 15 + 2 * 15, 1e-9);
  EXPECT_NEAR(closed_form_us({"reduce_scatter", "recursive-halving", 16, 1, m}), 4 + 15, 1e-9);
  EXPECT_NEAR(closed_form_us({"barrier", "dissemination", 1000}), 10, 1e-9);
}

TEST(ClosedForm, CountsReductions) {
  // L(α + nβ + nγ) with γ = 2 ns.
  const JobSpec spec{.collective = "allreduce",
                     .algorithm = "recursive-doubling",
                     .ranks = 16,
                     .ppn = 1,
                     .bytes = Bytes(1000),
                     .platform = "ideal",
                     .set = {"node.reduce_bandwidth=0.5GB/s"}};
  EXPECT_NEAR(closed_form_us(spec), 4 * (1 + 1 + 2), 1e-9);
  EXPECT_NEAR(in_us(run_on_flow(make_job(spec)).max), 4 * (1 + 1 + 2), 1e-6);
}

}  // namespace
}  // namespace collsim::test
