#pragma once

#include <Eigen/Core>
#include <functional>

namespace collsim {

/// The task of minimising half the sum of squares of `terms`, between bounds.
struct LeastSquares {
  std::function<Eigen::VectorXd(const Eigen::VectorXd& point)> terms;
  /// A row for each term.
  std::function<Eigen::MatrixXd(const Eigen::VectorXd& point)> jacobian;
  Eigen::VectorXd lower;
  Eigen::VectorXd upper;
  /// Each tries one new point.
  int most_iterations = 50;
};

/// By Ceres' Levenberg-Marquardt trust region. The result is `start`, or a point with a smaller sum.
[[nodiscard]] Eigen::VectorXd solve(const LeastSquares& problem, const Eigen::VectorXd& start);

}  // namespace collsim
