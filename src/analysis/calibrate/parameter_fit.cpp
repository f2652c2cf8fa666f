#include "analysis/calibrate/parameter_fit.hpp"

#include <Eigen/LU>
#include <array>
#include <cmath>
#include <functional>
#include <nlopt.hpp>

#include "core/statistics.hpp"
#include "platform/platform_file.hpp"

namespace collsim {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

/// No measurement repeats better than this.
constexpr double least_scale = 0.02;
/// Beyond this, a start that is far off would pass for noise and never be left.
constexpr double largest_scale = 0.3;
/// Large, because simulated times of ragged schedules jitter by a few percent.
constexpr double probing_step = 0.15;

using Objective = std::function<double(const VectorXd& point, Eigen::Ref<VectorXd> gradient)>;

VectorXd minimise(Objective objective, const VectorXd& lower, const VectorXd& upper) {
  nlopt::opt optimiser(nlopt::LD_LBFGS, static_cast<unsigned>(lower.size()));
  optimiser.set_lower_bounds(std::vector<double>(lower.begin(), lower.end()));
  optimiser.set_upper_bounds(std::vector<double>(upper.begin(), upper.end()));
  optimiser.set_ftol_rel(1e-9);
  optimiser.set_maxeval(2000);
  optimiser.set_min_objective(
      [](unsigned size, const double* point, double* gradient, void* data) {
        VectorXd slope(size);
        const double value = (*static_cast<Objective*>(data))(Eigen::Map<const VectorXd>(point, size), slope);
        if (gradient != nullptr) std::ranges::copy(slope, gradient);
        return value;
      },
      &objective);
  std::vector<double> point(lower.size());
  try {
    double value = 0;
    optimiser.optimize(point, value);
  } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch)
    // Rounding stopped its line search. The point that it reached is simulated before it is believed.
  }
  return Eigen::Map<const VectorXd>(point.data(), lower.size());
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
      prior_spreads_(changes_) {
  for (Index nth = 0; nth < changes_.size(); ++nth) {
    directions_[nth] = parameters_[nth].direction;
    prior_spreads_[nth] = std::log(parameters_[nth].prior_spread);
  }
}

Model ParameterFit::at(const Model& model, const VectorXd& changes) const {
  std::vector<Override> values;
  values.reserve(parameters_.size());
  for (Index nth = 0; nth < changes.size(); ++nth)
    values.push_back({std::string(parameters_[nth].key), text_setting(parameters_[nth].text(changes[nth]))});
  return model.with(values);
}

VectorXd ParameterFit::residuals(const Model& model, const std::vector<Probe>& probes, const VectorXd& changes) const {
  const std::vector<double> values = at(model, changes).residuals(probes, workers_);
  return Eigen::Map<const VectorXd>(values.data(), std::ssize(values));
}

MatrixXd ParameterFit::shares(const Model& model, const std::vector<Probe>& probes, const VectorXd& residuals,
                              double step) const {
  MatrixXd shares = MatrixXd::Zero(residuals.size(), changes_.size());
  for (Index column = 0; column < changes_.size(); ++column) {
    std::vector<Index> rows;
    std::vector<Probe> affected;
    for (Index row = 0; row < residuals.size(); ++row) {
      if (!parameters_[column].affects(probes[row].observation->experiment)) continue;
      rows.push_back(row);
      affected.push_back(probes[row]);
    }
    // Towards a longer time; a share cannot go above 100%, so it always goes down.
    const double slowing = parameters_[column].unit == Parameter::Unit::Share && step < 0 ? -step / 2 : step;
    VectorXd changed = changes_;
    changed[column] += directions_[column] * slowing;
    const VectorXd after = this->residuals(model, affected, changed);
    for (Index nth = 0; nth < after.size(); ++nth)
      shares(rows[nth], column) = std::expm1(residuals[rows[nth]] - after[nth]) / std::expm1(slowing);
  }
  return shares;
}

/// Large residuals come from what the model lacks, and go together, so each of many rows then counts for less than one.
double ParameterFit::row_weight(Index rows) const {
  return std::clamp(30.0 / static_cast<double>(rows), 1 / (1 + scale_ / 0.05), 0.75);
}

double ParameterFit::loss(const VectorXd& residuals, const VectorXd& changes) const {
  return row_weight(residuals.size()) *
             residuals.unaryExpr([this](double residual) { return soft_loss(residual, scale_); }).sum() +
         changes.cwiseQuotient(prior_spreads_).squaredNorm() / 2;
}

/// Minimises the loss of a stand-in for the simulation, in which a time is a sum of the parameters' shares.
VectorXd ParameterFit::best_step(const VectorXd& residuals, const MatrixXd& shares, double reach) const {
  VectorXd lower(changes_.size());
  VectorXd upper(changes_.size());
  for (Index nth = 0; nth < changes_.size(); ++nth) {
    lower[nth] = std::clamp(parameters_[nth].least_change() - changes_[nth], -reach, 0.0);
    upper[nth] = std::clamp(parameters_[nth].most_change() - changes_[nth], 0.0, reach);
  }
  const auto objective = [&](const VectorXd& step, Eigen::Ref<VectorXd> gradient) {
    const Eigen::ArrayXd growth = step.cwiseProduct(directions_).array().exp();
    const Eigen::ArrayXd times = (1 + (shares * (growth - 1).matrix()).array()).max(0.05);
    const Eigen::ArrayXd left = residuals.array() - times.log();
    const Eigen::ArrayXd pull = left / (scale_ * scale_ * (1 + (left / scale_).square()).sqrt() * times);
    gradient =
        ((changes_ + step).array() / prior_spreads_.array().square() -
         row_weight(residuals.size()) * (shares.transpose() * pull.matrix()).array() * growth * directions_.array())
            .matrix();
    return loss(left.matrix(), changes_ + step);
  };
  return minimise(objective, lower, upper);
}

void ParameterFit::improve(const Model& model, const std::vector<Probe>& probes, int most_steps) {
  if (probes.empty() || parameters_.empty()) return;
  VectorXd current = residuals(model, probes, changes_);
  const auto rescale = [&] {
    const VectorXd sizes = current.cwiseAbs();
    scale_ = std::clamp(1.48 * median({sizes.begin(), sizes.end()}), least_scale, largest_scale);
  };
  for (int done = 0; done < most_steps; ++done) {
    rescale();
    const MatrixXd sensitivity = shares(model, probes, current, done % 2 == 0 ? probing_step : -probing_step);
    const double before = loss(current, changes_);
    for (const double reach : {1.0, 0.35, 0.1, 0.03}) {
      const VectorXd next = changes_ + best_step(current, sensitivity, reach);
      const VectorXd after = residuals(model, probes, next);
      if (loss(after, next) >= before) continue;
      changes_ = next;
      current = after;
      break;
    }
    if (done > 0 && loss(current, changes_) > 0.985 * before) break;
  }
  rescale();
}

std::vector<Estimate> ParameterFit::conclude(const Model& model, const std::vector<Probe>& probes) {
  const VectorXd current = residuals(model, probes, changes_);
  const MatrixXd slower = shares(model, probes, current, probing_step);
  const MatrixXd faster = shares(model, probes, current, -probing_step);
  // The standard deviations given all rows, or only those of point-to-point tests.
  const auto deviations = [&](bool only_patterns) -> VectorXd {
    MatrixXd information = prior_spreads_.array().square().inverse().matrix().asDiagonal();
    for (Index row = 0; row < current.size(); ++row) {
      if (only_patterns && !traits(probes[row].observation->experiment.collective).pattern) continue;
      // Jitter and kinks would pass for information.
      if ((slower.row(row) - faster.row(row)).norm() > 0.2) continue;
      const VectorXd slope = (slower.row(row) + faster.row(row)) / 2;
      information +=
          row_weight(current.size()) / (scale_ * scale_ + current[row] * current[row]) * slope * slope.transpose();
    }
    return information.inverse().diagonal().cwiseSqrt();
  };
  const VectorXd overall = deviations(false);
  const VectorXd direct = deviations(true);
  const double tight = 0.75 * scale_;
  std::vector<Estimate> all;
  for (Index nth = 0; nth < changes_.size(); ++nth) {
    using enum Estimate::Origin;
    const Parameter& parameter = parameters_[nth];
    const bool has_moved = std::abs(changes_[nth]) > 0.1;
    const Estimate::Origin loose = overall[nth] < 0.9 * prior_spreads_[nth] || has_moved ? Estimated : Assumed;
    const bool is_at_bound = has_moved && (changes_[nth] < parameter.least_change() + 1e-3 ||
                                           (changes_[nth] > parameter.most_change() - 1e-3 && changes_[nth] > 1));
    const Estimate::Origin firm = direct[nth] < tight ? Measured : Fitted;
    if (loose == Assumed) changes_[nth] = 0;
    all.push_back({std::string(parameter.key), parameter.text(0), parameter.text(changes_[nth]),
                   overall[nth] < std::min(tight, 0.25) && !is_at_bound ? firm : loose, overall[nth], is_at_bound});
  }
  return all;
}

}  // namespace collsim
