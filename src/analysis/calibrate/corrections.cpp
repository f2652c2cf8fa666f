#include "analysis/calibrate/corrections.hpp"

#include <Eigen/LU>
#include <algorithm>
#include <cmath>

#include "core/lists.hpp"
#include "core/statistics.hpp"

namespace collsim {
namespace {

/// In estimated effort, for the one simulation of all rows.
constexpr Seconds corrections_budget{40};
/// The share of measurements that a range should hold.
constexpr double share_in_range = 0.8;
// Errors are logarithms of ratios.
/// Four of five repeats of a job on other nodes are this close: their standard deviation is about 9%.
constexpr double job_to_job_error = 0.115;
/// Where fewer rows than this can be predicted from smaller runs, the usual error stands in for theirs.
constexpr std::size_t fewest_backtested_rows = 5;
constexpr double usual_error_per_doubling = 0.2;
/// The values were fitted to the measured algorithms, so others are off by more than those before their corrections,
/// and by no less than an uncalibrated platform.
constexpr double unseen_error_factor = 1.5;
constexpr double least_unseen_error = 0.35;

// The smoothing, in octaves of size. Sizes that double each get a factor, and count little for their neighbours'.
constexpr double least_knot_distance = 0.7;
constexpr double kernel_deviation = 0.5;
/// A ridge penalty on the trend, as a share of the rows' weight.
constexpr double slope_damping = 0.5;
/// Corrections go by the call's size, unless going by message leaves less than this share of the misfit.
constexpr double by_message_below = 0.9;

using Rows = std::vector<FittedRow*>;

int nodes_of(const FittedRow* row) { return row->observation.experiment.nodes; }
double octave_of(Bytes size) { return std::log2(std::max(1.0, size.real())); }

/// Near each size, a line through the residuals against doublings of the nodes. Larger runs count more, since
/// predictions lie beyond them, and the slope is damped, since few scales show it poorly.
Correction smooth(Rows rows, bool is_by_message) {
  std::ranges::stable_sort(rows, std::greater<>(), nodes_of);
  const FittedRow& first = *rows.front();
  Correction correction{.collective = first.observation.experiment.collective,
                        .algorithm = first.algorithm,
                        .nodes = nodes_of(&first),
                        .is_by_message = is_by_message};
  const auto key_of = [&](const FittedRow* row) { return is_by_message ? row->message : row->observation.bytes; };
  for (const FittedRow* knot : rows) {
    const auto distance = [&](Bytes size) { return std::abs(octave_of(size) - octave_of(key_of(knot))); };
    if (std::ranges::any_of(correction.factors,
                            [&](const auto& known) { return distance(known.first) < least_knot_distance; }))
      continue;
    Eigen::Matrix2d normal = Eigen::Matrix2d::Zero();
    Eigen::Vector2d sums = Eigen::Vector2d::Zero();
    for (const FittedRow* row : rows) {
      const double weight = nodes_of(row) * std::exp(-std::pow(distance(key_of(row)) / kernel_deviation, 2) / 2);
      const Eigen::Vector2d terms(1, std::log2(1.0 * nodes_of(row) / correction.nodes));
      normal += weight * terms * terms.transpose();
      sums += weight * row->residual * terms;
    }
    normal(1, 1) += slope_damping * normal(0, 0);
    const Eigen::Vector2d line = normal.inverse() * sums;
    correction.factors[key_of(knot)] = std::exp(line[0]);
    if (nodes_of(rows.back()) < correction.nodes) correction.trend[key_of(knot)] = std::exp(line[1]);
  }
  return correction;
}

double corrected_residual(const Correction& correction, const FittedRow* row) {
  return row->residual - std::log(correction.at(row->observation.bytes, row->message, nodes_of(row)));
}

/// Some of what the model lacks goes with each block, and some with each message. The one that lines up the residuals
/// of different scales is taken.
Correction best_correction(const Rows& rows) {
  const auto misfit = [&](Correction correction) {
    correction.trend.clear();
    return sum_of(rows, [&](const FittedRow* row) { return std::abs(corrected_residual(correction, row)); });
  };
  const Correction by_size = smooth(rows, false);
  const Correction by_message = smooth(rows, true);
  return misfit(by_message) < by_message_below * misfit(by_size) ? by_message : by_size;
}

MeasuredRuns runs_behind(const Rows& rows) {
  MeasuredRuns runs{.least_nodes = max_nodes, .least_ranks_per_node = max_cores};
  for (const FittedRow* row : rows) {
    const Experiment& experiment = row->observation.experiment;
    const int ranks_per_node = std::min(experiment.layout.ranks, experiment.layout.ranks_per_node);
    runs.least_nodes = std::min(runs.least_nodes, experiment.nodes);
    runs.least_ranks_per_node =
        std::min({runs.least_ranks_per_node, ranks_per_node, divide_up(experiment.layout.ranks, experiment.nodes)});
    runs.most_ranks_per_node = std::max(runs.most_ranks_per_node, ranks_per_node);
    runs.methods.insert(experiment.method);
  }
  return runs;
}

/// The errors on the runs of the most nodes, had the corrections been made without them, for each doubling.
std::vector<double> backtest(const Rows& rows) {
  const int largest = nodes_of(std::ranges::max(rows, {}, nodes_of));
  Rows smaller = filtered(rows, [&](const FittedRow* row) { return nodes_of(row) != largest; });
  std::vector<double> errors;
  if (smaller.empty()) return errors;
  const double doublings = std::log2(1.0 * largest / nodes_of(std::ranges::max(smaller, {}, nodes_of)));
  const Correction correction = best_correction(smaller);
  for (const FittedRow* row : rows) {
    if (nodes_of(row) == largest)
      errors.push_back(std::abs(corrected_residual(correction, row)) / std::sqrt(std::max(1.0, doublings)));
  }
  return errors;
}

}  // namespace

Seconds FittedRow::simulated() const { return observation.time / std::exp(residual); }

Seconds FittedRow::corrected() const { return observation.time / std::exp(corrected_residual); }

void fit_corrections(std::vector<FittedRow>& rows, Calibration& calibration) {
  struct Errors {
    std::vector<double> at_scale;
    std::vector<double> error_per_doubling;
    int largest_nodes = 1;
  };
  std::map<std::tuple<Collective, bool, std::string>, Rows> groups;
  for (FittedRow& row : rows)
    groups[{row.observation.experiment.collective, nodes_of(&row) == 1, row.algorithm}].push_back(&row);
  calibration.corrections.clear();
  std::map<Collective, Errors> by_collective;
  std::vector<double> uncorrected;
  for (const auto& [key, group] : groups) {
    Correction& correction = calibration.corrections.emplace_back(best_correction(group));
    correction.measured = runs_behind(group);
    Errors& errors = by_collective[correction.collective];
    append(errors.error_per_doubling, backtest(group));
    for (FittedRow* row : group) {
      row->corrected_residual = corrected_residual(correction, row);
      errors.at_scale.push_back(std::abs(row->corrected_residual));
      errors.largest_nodes = std::max(errors.largest_nodes, nodes_of(row));
      uncorrected.push_back(std::abs(row->residual));
    }
  }
  calibration.unseen_range = {
      .at_scale = std::exp(std::max(least_unseen_error, unseen_error_factor * quantile(uncorrected, share_in_range))),
      .error_per_doubling = std::exp(usual_error_per_doubling)};
  for (const auto& [collective, errors] : by_collective) {
    double error_per_doubling = errors.error_per_doubling.size() >= fewest_backtested_rows
                                    ? quantile(errors.error_per_doubling, share_in_range)
                                    : usual_error_per_doubling;
    // Runs that never loaded an uplink scale more evenly than larger ones will.
    if (!calibration.loaded_uplinks) error_per_doubling = std::max(error_per_doubling, usual_error_per_doubling);
    calibration.ranges[collective] = {
        .at_scale = std::exp(std::max(job_to_job_error, quantile(errors.at_scale, share_in_range))),
        .error_per_doubling = std::exp(error_per_doubling),
        .largest_nodes = errors.largest_nodes};
    calibration.unseen_range.largest_nodes = std::max(calibration.unseen_range.largest_nodes, errors.largest_nodes);
  }
}

std::vector<FittedRow> learn_corrections(const Model& model, const std::vector<Observation>& observations,
                                         Calibration& calibration, const Workers& workers) {
  const std::vector<Probe> kept = affordable(model.whole_probes(observations), corrections_budget);
  if (kept.empty()) throw InputError("every measurement would take too long to simulate; calibrate on smaller runs");
  std::vector<FittedRow> rows;
  for (const double residual : model.residuals(kept, workers)) {
    const Observation& observation = *kept[rows.size()].observation;
    const Job job = model.job_for(observation);
    rows.push_back({.observation = observation,
                    .algorithm = std::string(algorithm_of(job.loop().call())),
                    .message = typical_message(job.loop().call()),
                    .residual = residual});
  }
  fit_corrections(rows, calibration);
  return rows;
}

}  // namespace collsim
