#include "analysis/calibrate/corrections.hpp"

#include <Eigen/LU>
#include <algorithm>
#include <cmath>

#include "core/statistics.hpp"

namespace collsim {
namespace {

/// Four of five repeats of a job on other nodes are this close: their standard deviation is about 9%.
constexpr double job_to_job = 0.115;
/// Where the measurements have too few scales to show it.
constexpr double usual_error_per_doubling = 0.2;
constexpr double least_unseen_error = 0.35;
constexpr double slope_damping = 0.5;

using Rows = std::vector<FittedRow*>;

int nodes_of(const FittedRow* row) { return row->observation.experiment.nodes; }
double octave_of(Bytes size) { return std::log2(std::max(1.0, size.real())); }

/// Near each size, a line through the residuals against doublings of the nodes. Larger runs count more, since
/// predictions lie beyond them, and the slope is damped, since few scales show it poorly.
Correction smooth(Rows rows, bool is_by_message) {
  std::ranges::stable_sort(rows, std::greater<>(), nodes_of);
  const FittedRow& first = *rows.front();
  Correction correction{first.observation.experiment.collective, first.algorithm, nodes_of(&first), is_by_message};
  const auto key_of = [&](const FittedRow* row) { return is_by_message ? row->message : row->observation.bytes; };
  for (const FittedRow* knot : rows) {
    const auto distance = [&](Bytes size) { return std::abs(octave_of(size) - octave_of(key_of(knot))); };
    if (std::ranges::any_of(correction.factors, [&](const auto& known) { return distance(known.first) < 0.7; }))
      continue;
    Eigen::Matrix2d normal = Eigen::Matrix2d::Zero();
    Eigen::Vector2d sums = Eigen::Vector2d::Zero();
    for (const FittedRow* row : rows) {
      const double weight = nodes_of(row) * std::exp(-2 * std::pow(distance(key_of(row)), 2));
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

double left_by(const Correction& correction, const FittedRow* row) {
  return row->residual - std::log(correction.at(row->observation.bytes, row->message, nodes_of(row)));
}

/// Some of what the model lacks goes with each block, and some with each message. The one that lines up the residuals
/// of different scales is taken.
Correction best_correction(const Rows& rows) {
  const auto misfit = [&](Correction correction) {
    correction.trend.clear();
    double sum = 0;
    for (const FittedRow* row : rows) sum += std::abs(left_by(correction, row));
    return sum;
  };
  const Correction by_size = smooth(rows, false);
  const Correction by_message = smooth(rows, true);
  return misfit(by_message) < 0.9 * misfit(by_size) ? by_message : by_size;
}

MeasuredRuns runs_behind(const Rows& rows) {
  MeasuredRuns runs{max_nodes, max_cores, 1};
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
  Rows smaller = rows;
  std::erase_if(smaller, [&](const FittedRow* row) { return nodes_of(row) == largest; });
  std::vector<double> errors;
  if (smaller.empty()) return errors;
  const double doublings = std::log2(1.0 * largest / nodes_of(std::ranges::max(smaller, {}, nodes_of)));
  const Correction correction = best_correction(smaller);
  for (const FittedRow* row : rows) {
    if (nodes_of(row) == largest)
      errors.push_back(std::abs(left_by(correction, row)) / std::sqrt(std::max(1.0, doublings)));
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
  std::map<Collective, Errors> by_collective;
  std::vector<double> uncorrected;
  for (const auto& [key, group] : groups) {
    Correction& correction = calibration.corrections.emplace_back(best_correction(group));
    correction.measured = runs_behind(group);
    Errors& errors = by_collective[correction.collective];
    std::ranges::copy(backtest(group), std::back_inserter(errors.error_per_doubling));
    for (FittedRow* row : group) {
      row->corrected_residual = left_by(correction, row);
      errors.at_scale.push_back(std::abs(row->corrected_residual));
      errors.largest_nodes = std::max(errors.largest_nodes, nodes_of(row));
      uncorrected.push_back(std::abs(row->residual));
    }
  }
  calibration.unseen_range = {std::exp(std::max(least_unseen_error, 1.5 * quantile(uncorrected, 0.8))),
                              std::exp(usual_error_per_doubling)};
  for (const auto& [collective, errors] : by_collective) {
    const double error_per_doubling =
        errors.error_per_doubling.size() >= 5 ? quantile(errors.error_per_doubling, 0.8) : usual_error_per_doubling;
    calibration.ranges[collective] = {std::exp(std::max(job_to_job, quantile(errors.at_scale, 0.8))),
                                      std::exp(error_per_doubling), errors.largest_nodes};
    calibration.unseen_range.largest_nodes = std::max(calibration.unseen_range.largest_nodes, errors.largest_nodes);
  }
}

}  // namespace collsim
