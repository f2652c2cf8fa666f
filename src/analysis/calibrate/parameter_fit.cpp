#include "analysis/calibrate/parameter_fit.hpp"

#include <Eigen/LU>
#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "analysis/calibrate/least_squares.hpp"
#include "core/statistics.hpp"
#include "platform/platform_file.hpp"

namespace collsim {
namespace {

using Eigen::ArrayXd;
using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

// The scale of the residuals.
/// About what an uncalibrated platform is off by.
constexpr double first_scale = 0.2;
/// No measurement repeats better than this.
constexpr double least_scale = 0.02;
/// Beyond this, a start that is far off would pass for noise and never be left.
constexpr double largest_scale = 0.3;
/// A normal distribution's standard deviation over its median absolute deviation.
constexpr double deviation_per_median = 1.48;

// A row's weight. Rows share the errors of the model, so each counts for less than an independent measurement.
constexpr double largest_row_weight = 0.75;
/// All rows together count for at least so many.
constexpr double independent_rows = 30;
/// The scale that noise alone would give. The rest of the scale is shared error.
constexpr double noise_scale = 0.05;

// The search.
/// Of the finite differences. It is large because times jitter by a few percent when ranks drift out of step.
constexpr double difference_step = 0.15;
/// Shares are taken from a short replay, which has about the same mix of costs, and interpolated between sizes. A
/// small share is measured only once in a fit.
constexpr Replay replay_for_shares{.most_calls = 2, .most_rounds = 6};
constexpr double largest_step_of_size = 20;
constexpr double least_notable_share = 0.05;
/// Shares say little about values more than a factor of e from where they were measured.
constexpr double largest_change_per_pass = 1;
/// Each simulates all probes once, where the Jacobian does so once for each parameter.
constexpr int iterations_per_pass = 5;
/// A smaller gain, as a share of the loss, is within the jitter.
constexpr double least_gain_of_pass = 0.015;
/// Measured shares can sum to more than 1, which must not extrapolate to a negative time.
constexpr double least_time_ratio = 0.05;

// The origin of a value.
/// A row whose forward and backward differences are further apart is on a kink, which would pass for information.
constexpr double largest_asymmetry = 0.2;
/// A value is fixed by the data if its deviation is below this share of the scale.
constexpr double fixed_below_scale = 0.75;
/// The data says something about a value if it narrows the prior to this share, or moves the value by so much.
constexpr double informed_below_prior = 0.9;
constexpr double least_notable_change = 0.1;

double scale_of(const VectorXd& residuals) {
  const VectorXd sizes = residuals.cwiseAbs();
  return std::clamp(deviation_per_median * median({sizes.begin(), sizes.end()}), least_scale, largest_scale);
}

/// The probes whose shares are measured. Those between two of them differ from both in size alone, and the two by no
/// more than `largest_step_of_size`.
std::vector<Index> knots_of(const std::vector<Probe>& probes) {
  std::vector<Index> knots;
  for (Index row = 0; row < std::ssize(probes); ++row) {
    const auto continues = [&](const Probe& knot, const Probe& next) {
      return next.observation->table == knot.observation->table && next.choice == knot.choice &&
             probes[row].choice == knot.choice &&
             next.observation->bytes.real() < largest_step_of_size * knot.observation->bytes.real();
    };
    const bool is_cheap = traits(probes[row].observation->experiment.collective).two_ranks;
    if (is_cheap || knots.empty() || row + 1 == std::ssize(probes) || !continues(probes[knots.back()], probes[row + 1]))
      knots.push_back(row);
  }
  return knots;
}

std::vector<Probe> probes_at(const std::vector<Probe>& probes, const std::vector<Index>& rows) {
  std::vector<Probe> some(rows.size());
  std::ranges::transform(rows, some.begin(), [&](Index row) { return probes[row]; });
  return some;
}

void interpolate_between(const std::vector<Index>& knots, MatrixXd& rows) {
  for (std::size_t nth = 1; nth < knots.size(); ++nth) {
    const Index first = knots[nth - 1];
    const Index last = knots[nth];
    for (Index row = first + 1; row < last; ++row) {
      const double part = static_cast<double>(row - first) / static_cast<double>(last - first);
      rows.row(row) = (1 - part) * rows.row(first) + part * rows.row(last);
    }
  }
}

/// An efficiency that ends at 100%, not far from its start, is an ordinary result.
bool is_at_bound(const Parameter& parameter, double change) {
  constexpr double margin = 1e-3;
  return change < parameter.least_change() + margin || (change > parameter.most_change() - margin && change > 1);
}

}  // namespace

std::string_view to_string(Estimate::Origin origin) {
  return std::array{"measured", "fitted", "estimated", "assumed"}[index(origin)];
}

ParameterFit::ParameterFit(std::vector<Parameter> parameters, Workers workers)
    : parameters_(std::move(parameters)),
      workers_(std::move(workers)),
      changes_(VectorXd::Zero(std::ssize(parameters_))),
      directions_(changes_),
      prior_deviations_(changes_),
      scale_(first_scale) {
  for (Index nth = 0; nth < changes_.size(); ++nth) {
    directions_[nth] = static_cast<double>(parameters_[nth].fitting().direction);
    prior_deviations_[nth] = parameters_[nth].prior_deviation();
  }
}

Model ParameterFit::at(const Model& model, const VectorXd& changes) const {
  std::vector<Override> values;
  values.reserve(parameters_.size());
  for (Index nth = 0; nth < changes.size(); ++nth)
    values.push_back({parameters_[nth].key(), text_setting(parameters_[nth].text(changes[nth]))});
  return model.with(values);
}

VectorXd ParameterFit::residuals(const Model& model, const std::vector<Probe>& probes, const VectorXd& changes) const {
  const std::vector<double> values = at(model, changes).residuals(probes, workers_);
  return Eigen::Map<const VectorXd>(values.data(), std::ssize(values));
}

MatrixXd ParameterFit::shares(const Model& model, std::vector<Probe> probes, double step,
                              const MatrixXd& earlier) const {
  probes = model.shortened(std::move(probes), replay_for_shares);
  const std::vector<Index> knots = knots_of(probes);
  const VectorXd before = residuals(model, probes_at(probes, knots), changes_);
  MatrixXd shares = MatrixXd::Zero(std::ssize(probes), changes_.size());
  for (Index column = 0; column < changes_.size(); ++column) {
    std::vector<Index> rows;
    std::vector<double> baseline;
    for (Index nth = 0; const Index row : knots) {
      const double residual = before[nth++];
      if (!parameters_[column].affects(probes[row].observation->experiment)) continue;
      if (earlier.size() > 0 && std::abs(earlier(row, column)) < least_notable_share) {
        shares(row, column) = earlier(row, column);
        continue;
      }
      rows.push_back(row);
      baseline.push_back(residual);
    }
    // A positive step is towards a longer time. An efficiency cannot go above 100%, so it always takes one.
    const double slowing = parameters_[column].is_share() && step < 0 ? -step / 2 : step;
    VectorXd changed = changes_;
    changed[column] += directions_[column] * slowing;
    const VectorXd after = residuals(model, probes_at(probes, rows), changed);
    for (Index nth = 0; nth < after.size(); ++nth)
      shares(rows[nth], column) = std::expm1(baseline[nth] - after[nth]) / std::expm1(slowing);
  }
  interpolate_between(knots, shares);
  return shares;
}

double ParameterFit::row_weight(Index rows) const {
  return std::clamp(independent_rows / static_cast<double>(rows), 1 / (1 + scale_ / noise_scale), largest_row_weight);
}

VectorXd ParameterFit::loss_terms(const VectorXd& residuals, const VectorXd& changes) const {
  const double weight = row_weight(residuals.size());
  VectorXd terms(residuals.size() + changes.size());
  for (Index row = 0; row < residuals.size(); ++row)
    terms[row] = std::copysign(std::sqrt(2 * weight * soft_loss(residuals[row], scale_)), residuals[row]);
  terms.tail(changes.size()) = changes.cwiseQuotient(prior_deviations_);
  return terms;
}

/// A time is taken to be a sum of the parameters' shares, each of which grows with its parameter.
MatrixXd ParameterFit::jacobian(const VectorXd& residuals, const VectorXd& changes, const MatrixXd& shares) const {
  const VectorXd growth = (changes - changes_).cwiseProduct(directions_).array().exp();
  const ArrayXd time_ratios = (1 + (shares * (growth.array() - 1).matrix()).array()).max(least_time_ratio);
  // The derivative of a row's term by its residual.
  const ArrayXd root = (1 + (residuals.array() / scale_).square()).sqrt();
  const ArrayXd slopes = (row_weight(residuals.size()) * (1 + root) / 2).sqrt() / (scale_ * root);
  MatrixXd jacobian(residuals.size() + changes.size(), changes.size());
  jacobian.topRows(residuals.size()) =
      (-slopes / time_ratios).matrix().asDiagonal() * shares * growth.cwiseProduct(directions_).asDiagonal();
  jacobian.bottomRows(changes.size()) = prior_deviations_.cwiseInverse().asDiagonal();
  return jacobian;
}

void ParameterFit::run_pass(const Model& model, const std::vector<Probe>& probes, VectorXd& current,
                            const MatrixXd& measured_shares) {
  // The solver comes back to the points that it accepts.
  std::map<std::vector<double>, VectorXd> simulated{{{changes_.begin(), changes_.end()}, current}};
  const auto residuals_at = [&](const VectorXd& changes) -> const VectorXd& {
    const auto [entry, is_new] = simulated.try_emplace({changes.begin(), changes.end()});
    if (is_new) entry->second = residuals(model, probes, changes);
    return entry->second;
  };
  LeastSquares problem{
      .terms = [&](const VectorXd& changes) { return loss_terms(residuals_at(changes), changes); },
      .jacobian = [&](const VectorXd& changes) { return jacobian(residuals_at(changes), changes, measured_shares); },
      .lower = changes_,
      .upper = changes_,
      .most_iterations = iterations_per_pass};
  for (Index nth = 0; nth < changes_.size(); ++nth) {
    problem.lower[nth] = std::max(parameters_[nth].least_change(), changes_[nth] - largest_change_per_pass);
    problem.upper[nth] = std::min(parameters_[nth].most_change(), changes_[nth] + largest_change_per_pass);
  }
  changes_ = solve(problem, changes_);
  current = residuals_at(changes_);
}

void ParameterFit::improve(const Model& model, const std::vector<Probe>& probes, int most_passes) {
  if (probes.empty() || parameters_.empty()) return;
  VectorXd current = residuals(model, probes, changes_);
  scale_ = scale_of(current);
  MatrixXd measured;
  for (int pass = 0; pass < most_passes; ++pass) {
    const double before = loss_terms(current, changes_).squaredNorm();
    // Forward and backward differences take turns, since a kink hides from one of them. So both get a pass.
    measured = shares(model, probes, pass % 2 == 0 ? difference_step : -difference_step, measured);
    run_pass(model, probes, current, measured);
    const bool has_converged = loss_terms(current, changes_).squaredNorm() >= (1 - least_gain_of_pass) * before;
    scale_ = scale_of(current);
    if (pass > 0 && has_converged) break;
  }
}

std::vector<Estimate> ParameterFit::conclude(const Model& model, const std::vector<Probe>& probes) {
  const VectorXd current = residuals(model, probes, changes_);
  const MatrixXd slower = shares(model, probes, difference_step);
  const MatrixXd faster = shares(model, probes, -difference_step, slower);
  // The posterior standard deviations given all rows, or only those of point-to-point tests.
  const auto deviations = [&](bool only_point_to_point) -> VectorXd {
    MatrixXd information = prior_deviations_.array().square().inverse().matrix().asDiagonal();
    for (Index row = 0; row < current.size(); ++row) {
      if (only_point_to_point && !traits(probes[row].observation->experiment.collective).pattern) continue;
      if ((slower.row(row) - faster.row(row)).norm() > largest_asymmetry) continue;
      const VectorXd slope = (slower.row(row) + faster.row(row)) / 2;
      information +=
          row_weight(current.size()) / (scale_ * scale_ + current[row] * current[row]) * slope * slope.transpose();
    }
    return information.inverse().diagonal().cwiseSqrt();
  };
  const VectorXd given_all = deviations(false);
  const VectorXd given_point_to_point = deviations(true);
  std::vector<Estimate> all;
  for (Index nth = 0; nth < changes_.size(); ++nth) {
    using enum Estimate::Origin;
    const Parameter& parameter = parameters_[nth];
    Estimate estimate{.key = parameter.key(),
                      .start = parameter.text(0),
                      .origin = Estimated,
                      .uncertainty = given_all[nth],
                      .is_at_bound = is_at_bound(parameter, changes_[nth])};
    if (given_all[nth] < fixed_below_scale * scale_ && !estimate.is_at_bound) {
      estimate.origin = given_point_to_point[nth] < fixed_below_scale * scale_ ? Measured : Fitted;
    } else if (given_all[nth] >= informed_below_prior * prior_deviations_[nth] &&
               std::abs(changes_[nth]) <= least_notable_change) {
      estimate.origin = Assumed;
      changes_[nth] = 0;
    }
    estimate.value = parameter.text(changes_[nth]);
    all.push_back(estimate);
  }
  return all;
}

}  // namespace collsim
