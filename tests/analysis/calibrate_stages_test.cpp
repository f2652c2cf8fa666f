// The stages of a calibration, each on times that follow from a formula.

#include <cmath>

#include "analysis/calibrate/calibrate.hpp"
#include "analysis/calibrate/corrections.hpp"
#include "analysis/calibrate/least_squares.hpp"
#include "analysis/calibrate/parameter_fit.hpp"
#include "core/quantity.hpp"
#include "support/support.hpp"

namespace collsim::test {
namespace {

/// One call, with one rank per node.
Observation observed(Collective collective, int nodes, Bytes size, double time_us) {
  return {.experiment = {.collective = collective,
                         .layout = {.ranks = nodes, .ranks_per_node = 1},
                         .nodes = nodes,
                         .method = Method::Single},
          .table = nodes,
          .bytes = size,
          .time = time_us * microsecond};
}

/// 1 us per message and 1 ns per byte.
Model ideal_model() { return {make_platform("ideal"), std::make_shared<const Library>(Library::load("mpich", {}))}; }

TEST(LeastSquares, FindsTheMinimumOnABound) {
  // (x + y - 3)^2 + (x - 2)^2 is least at (2, 1). With x at most 1, it is least at (1, 2).
  const Eigen::MatrixXd slopes{{1, 1}, {1, 0}};
  LeastSquares problem{
      .terms = [&](const Eigen::VectorXd& point) -> Eigen::VectorXd { return slopes * point - Eigen::Vector2d(3, 2); },
      .jacobian = [&](const Eigen::VectorXd& /*point*/) -> const Eigen::MatrixXd& { return slopes; },
      .lower = Eigen::Vector2d(-9, -9),
      .upper = Eigen::Vector2d(9, 9)};
  EXPECT_LT((solve(problem, Eigen::Vector2d(0, 0)) - Eigen::Vector2d(2, 1)).norm(), 1e-3);
  problem.upper[0] = 1;
  EXPECT_LT((solve(problem, Eigen::Vector2d(0, 0)) - Eigen::Vector2d(1, 2)).norm(), 1e-3);
}

class FittedPingPong : public testing::Test {
 protected:
  /// The last size is `outlier` times too slow.
  void fit(double latency_us, double bytes_per_us, double outlier = 1) {
    std::vector<Observation> observations;
    for (Bytes size(1); size <= 4 * MiB; size = 4 * size)
      observations.push_back(observed(Collective::PingPong, 2, size, latency_us + size.real() / bytes_per_us));
    observations.back().time = outlier * observations.back().time;
    const Model model = ideal_model();
    std::vector<Probe> probes;
    probes.reserve(observations.size());
    for (const Observation& observation : observations) probes.push_back(model.probe(observation, all_rounds));
    std::vector<Parameter> parameters = parameters_of(model.platform(), *model.job_for(observations.front()).machine);
    std::erase_if(parameters, [](const Parameter& parameter) {
      return parameter.key() != "node.adapter_efficiency" && parameter.key() != "node.reduce_bandwidth" &&
             parameter.key() != "messages.inter_node.latency";
    });
    ParameterFit fit(parameters, {});
    fit.improve(model, probes, 8);
    const std::vector<Estimate> estimates = fit.conclude(model, probes);
    efficiency = estimates.at(0);
    reduction = estimates.at(1);
    latency = estimates.at(2);
  }

  Estimate efficiency;
  Estimate reduction;
  Estimate latency;
};

TEST_F(FittedPingPong, GivesTheLatencyAndTheBandwidthAndLeavesTheRest) {
  fit(3, 400);
  EXPECT_NEAR(in_us(parse_time(latency.value)), 3, 0.01);
  EXPECT_NEAR(std::stod(efficiency.value), 40, 0.1);
  EXPECT_EQ(latency.origin, Estimate::Origin::Measured);
  EXPECT_EQ(efficiency.origin, Estimate::Origin::Measured);
  EXPECT_EQ(reduction.origin, Estimate::Origin::Assumed);
  EXPECT_EQ(reduction.value, reduction.start);
  EXPECT_NEAR(reduction.uncertainty, std::log(2.5), 1e-9);
}

TEST_F(FittedPingPong, IsNotMovedByAnOutlier) {
  // Six sizes show the bandwidth, so least squares would be off by the sixth root of 5: 30%.
  fit(3, 400, 5);
  EXPECT_NEAR(std::stod(efficiency.value), 40, 1);
}

TEST_F(FittedPingPong, StopsAtTheBounds) {
  // A latency may be 2.5^3 times its start, and an adapter no faster than its link.
  fit(30, 1200);
  EXPECT_NEAR(in_us(parse_time(latency.value)), 15.625, 0.01);
  EXPECT_TRUE(latency.is_at_bound);
  EXPECT_EQ(latency.origin, Estimate::Origin::Estimated);
  EXPECT_EQ(efficiency.value, "100%");
}

/// Alltoalls on 8 and 16 nodes, by Bruck's algorithm below a size of block and by pairwise exchange from it on.
std::shared_ptr<const Library> library_that_switches_at(Bytes limit) {
  std::vector<Observation> observations;
  for (const int ranks : {8, 16}) {
    for (Bytes size(4); size <= 64 * KiB; size = 2 * size) {
      const double block_us = size.real() / 1000;
      const double bruck = std::log2(ranks) * (1 + ranks * block_us / 2);
      const double pairwise = (ranks - 1) * (1 + block_us);
      observations.push_back(observed(Collective::Alltoall, ranks, size, size < limit ? bruck : pairwise));
    }
  }
  return infer_library(ideal_model(), observations, 0.08, {});
}

TEST(InferredRules, SwitchWhereTheTimesDoAndHoldAtLargerScale) {
  // No shipped library keeps Bruck's algorithm up to 8 KiB.
  const std::shared_ptr<const Library> library = library_that_switches_at(10 * KiB);
  EXPECT_EQ(library->name(), "inferred");
  const auto time_us = [&](Bytes size) {
    const Observation one_us = observed(Collective::Alltoall, 32, size, 1);
    const Model model = ideal_model().with(library);
    return std::exp(-model.residuals(std::vector{model.probe(one_us, all_rounds)}, {}).front());
  };
  EXPECT_NEAR(time_us(Bytes(8000)), 5 * (1 + 16 * 8), 0.01);
  EXPECT_NEAR(time_us(Bytes(17'000)), 31 * (1 + 17), 0.01);
}

TEST(InferredRules, YieldToAShippedLibraryThatExplainsTheTimes) {
  // MPICH leaves Bruck's algorithm above 256 bytes, and on this machine its other exchanges take as long as pairwise.
  EXPECT_EQ(library_that_switches_at(Bytes(257))->name(), "mpich");
}

/// Rows of sizes that are too far apart to be smoothed together, measured `factor` times slower than simulated.
std::vector<FittedRow> rows_off_by(const std::vector<int>& node_counts, double (*factor)(int nodes, Bytes size)) {
  std::vector<FittedRow> rows;
  for (const int nodes : node_counts) {
    for (Bytes size(1); size <= MiB; size = 16 * size)
      rows.push_back({.observation = observed(Collective::Allreduce, nodes, size, 1),
                      .algorithm = "ring",
                      .message = size,
                      .residual = std::log(factor(nodes, size))});
  }
  return rows;
}

TEST(FittedCorrections, TakeUpAFactorThatGoesWithTheSize) {
  std::vector<FittedRow> rows = rows_off_by({2, 4, 8}, [](int /*nodes*/, Bytes size) { return size < KiB ? 2 : 0.5; });
  Calibration calibration{.loaded_uplinks = true};
  fit_corrections(rows, calibration);
  ASSERT_EQ(calibration.corrections.size(), 1);
  const Correction& correction = calibration.corrections.front();
  EXPECT_NEAR(correction.at(Bytes(16), Bytes(16), 64), 2, 1e-6);
  EXPECT_NEAR(correction.at(MiB, MiB, 64), 0.5, 1e-6);
  EXPECT_EQ(correction.measured.least_nodes, 2);
  for (const FittedRow& row : rows) EXPECT_NEAR(row.corrected_residual, 0, 1e-6);
  // What is left is the 12% by which jobs differ; and the smaller runs predict the largest exactly.
  const ErrorRange& range = calibration.ranges.at(Collective::Allreduce);
  EXPECT_NEAR(range.at_scale, 1.12, 0.005);
  EXPECT_NEAR(range.error_per_doubling, 1, 1e-6);
  EXPECT_EQ(range.largest_nodes, 8);
  EXPECT_NEAR(calibration.unseen_range.at_scale, std::pow(2, 1.5), 1e-6);
  // Without a loaded uplink, a perfect backtest proves too little.
  Calibration unloaded;
  fit_corrections(rows, unloaded);
  EXPECT_NEAR(unloaded.ranges.begin()->second.error_per_doubling, std::exp(0.2), 1e-6);
}

TEST(FittedCorrections, DampATrendAndCountItsSurpriseAsError) {
  std::vector<FittedRow> rows = rows_off_by({4, 8}, [](int nodes, Bytes /*size*/) { return nodes == 4 ? 0.5 : 1; });
  Calibration calibration;
  fit_corrections(rows, calibration);
  // In doublings, the points (-1, -1) and (0, 0) weigh 4 and 8, and the ridge is half their sum.
  // 12 a - 4 b = -4 and -4 a + (4 + 6) b = 4 give a = -3/13 and b = 4/13.
  const Correction& correction = calibration.corrections.at(0);
  EXPECT_NEAR(std::log2(correction.factors.at(MiB)), -3.0 / 13, 1e-6);
  EXPECT_NEAR(std::log2(correction.trend.at(MiB)), 4.0 / 13, 1e-6);
  // From 4 nodes alone, 8 would have been predicted twice too fast.
  EXPECT_NEAR(calibration.ranges.at(Collective::Allreduce).error_per_doubling, 2, 1e-6);
}

TEST(FittedCorrections, KeepRunsInsideANodeApart) {
  std::vector<FittedRow> rows = rows_off_by({1, 4}, [](int nodes, Bytes /*size*/) { return nodes == 1 ? 3 : 1.5; });
  Calibration calibration;
  fit_corrections(rows, calibration);
  ASSERT_EQ(calibration.corrections.size(), 2);
  for (const Correction& correction : calibration.corrections)
    EXPECT_NEAR(correction.factors.at(MiB), correction.nodes == 1 ? 3 : 1.5, 1e-6);
}

}  // namespace
}  // namespace collsim::test
