#pragma once

#include <Eigen/Core>
#include <functional>

namespace collsim {

/// The task of minimising half the sum of squares of `terms`, between bounds.
struct LeastSquares {
  std::function<Eigen::VectorXd(const Eigen::VectorXd& point)> terms;
  /// A row for each term. It is asked for only at the point of the latest `terms`.
  std::function<Eigen::MatrixXd(const Eigen::VectorXd& point)> jacobian;
  Eigen::VectorXd lower;
  Eigen::VectorXd upper;
  /// Each tries one new point.
  int most_iterations = 50;
  /// It stops at a step that changes the sum by less than this share of the start's.
  double tolerance = 1e-9;
};

/// By Ceres' Levenberg-Marquardt trust region. The result is `start`, or a point with a smaller sum.
[[nodiscard]] Eigen::VectorXd solve(const LeastSquares& problem, const Eigen::VectorXd& start);

}  // namespace collsim
