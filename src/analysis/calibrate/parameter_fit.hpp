#pragma once

#include <Eigen/Core>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/calibrate/model.hpp"
#include "analysis/calibrate/parameters.hpp"

namespace collsim {

/// What the observations say about one parameter.
struct Estimate {
  /// In falling order of trust; docs/calibration.md defines them.
  enum class Origin : std::uint8_t { Measured, Fitted, Estimated, Assumed };

  std::string key;
  std::string start;
  std::string value;
  Origin origin = Origin::Assumed;
  /// One standard deviation of its logarithm.
  double uncertainty = 0;
  /// Whether the fit would have gone further.
  bool is_at_bound = false;
};

[[nodiscard]] std::string_view to_string(Estimate::Origin origin);

/// Fits parameters to observations through the flow engine. It works on the logarithm of each value over its start, and
/// minimises a robust loss of the residuals plus a Gaussian prior around the start.
class ParameterFit {
 public:
  ParameterFit(std::vector<Parameter> parameters, Workers workers);

  /// The model with the current values.
  [[nodiscard]] Model applied_to(const Model& model) const { return at(model, changes_); }
  /// Moves the values for as long as that pays. Each pass measures the Jacobian, and then takes a few steps with it.
  void improve(const Model& model, const std::vector<Probe>& probes, int most_passes);
  /// The typical size of the latest residuals: a robust standard deviation.
  [[nodiscard]] double scale() const { return scale_; }
  /// Also puts the values that the data says nothing about back to their start.
  [[nodiscard]] std::vector<Estimate> conclude(const Model& model, const std::vector<Probe>& probes);

 private:
  [[nodiscard]] Model at(const Model& model, const Eigen::VectorXd& changes) const;
  [[nodiscard]] Eigen::VectorXd residuals(const Model& model, const std::vector<Probe>& probes,
                                          const Eigen::VectorXd& changes) const;
  /// For each probe and parameter: the share of the time that the parameter makes up, by a finite difference. Only
  /// those are measured that are notable in `earlier`, unless that is empty.
  [[nodiscard]] Eigen::MatrixXd shares(const Model& model, std::vector<Probe> probes, double step,
                                       const Eigen::MatrixXd& earlier = {}) const;
  /// Half the sum of their squares is the loss: one for each residual, then one for each parameter's prior.
  [[nodiscard]] Eigen::VectorXd loss_terms(const Eigen::VectorXd& residuals, const Eigen::VectorXd& changes) const;
  /// Of those terms, at `changes`, from the shares at the current values.
  [[nodiscard]] Eigen::MatrixXd jacobian(const Eigen::VectorXd& residuals, const Eigen::VectorXd& changes,
                                         const Eigen::MatrixXd& shares) const;
  /// Updates the values and their residuals.
  void run_pass(const Model& model, const std::vector<Probe>& probes, Eigen::VectorXd& current,
                const Eigen::MatrixXd& measured_shares);
  [[nodiscard]] double row_weight(Eigen::Index rows) const;

  std::vector<Parameter> parameters_;
  Workers workers_;
  Eigen::VectorXd changes_;
  /// 1 where more takes longer, otherwise -1.
  Eigen::VectorXd directions_;
  Eigen::VectorXd prior_deviations_;
  double scale_;
};

}  // namespace collsim
