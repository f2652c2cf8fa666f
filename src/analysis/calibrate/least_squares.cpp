#include "analysis/calibrate/least_squares.hpp"

#include <ceres/tiny_solver.h>

namespace collsim {
namespace {

/// The inverse of the first damping. Ceres' default suits exact derivatives, and would waste iterations on ours.
constexpr double initial_trust_radius = 100;

/// The problem in the form of ceres::TinySolver, which has no bounds of its own. That solver is all in its header: the
/// full library would load two dozen others at each start of the program.
struct BoundedFunction {
  // NOLINTBEGIN(readability-identifier-naming): Ceres' names.
  using Scalar = double;
  static constexpr int NUM_RESIDUALS = Eigen::Dynamic;
  static constexpr int NUM_PARAMETERS = Eigen::Dynamic;
  [[nodiscard]] int NumResiduals() const { return term_count; }
  [[nodiscard]] int NumParameters() const { return static_cast<int>(problem.lower.size()); }
  // NOLINTEND(readability-identifier-naming)

  [[nodiscard]] Eigen::VectorXd clamped(const double* point) const {
    return Eigen::Map<const Eigen::VectorXd>(point, NumParameters()).cwiseMax(problem.lower).cwiseMin(problem.upper);
  }

  bool operator()(const double* unbounded, double* terms_out, double* jacobian_out) const {
    const Eigen::VectorXd point = clamped(unbounded);
    Eigen::Map<Eigen::VectorXd> terms(terms_out, term_count);
    terms = problem.terms(point);
    if (jacobian_out == nullptr) return true;
    Eigen::Map<Eigen::MatrixXd> jacobian(jacobian_out, term_count, NumParameters());
    jacobian = problem.jacobian(point);
    // A variable that presses against its bound is held there, so that the others do not count on its moving.
    for (Eigen::Index nth = 0; nth < point.size(); ++nth) {
      const double gradient = jacobian.col(nth).dot(terms);
      if (gradient > 0 ? point[nth] <= problem.lower[nth] : point[nth] >= problem.upper[nth])
        jacobian.col(nth).setZero();
    }
    return true;
  }

  const LeastSquares& problem;
  int term_count;
};

}  // namespace

Eigen::VectorXd solve(const LeastSquares& problem, const Eigen::VectorXd& start) {
  const BoundedFunction function{.problem = problem, .term_count = static_cast<int>(problem.terms(start).size())};
  ceres::TinySolver<BoundedFunction> solver;
  // It counts the start as an iteration.
  solver.options.max_num_iterations = problem.most_iterations + 1;
  solver.options.initial_trust_region_radius = initial_trust_radius;
  Eigen::VectorXd point = start;
  solver.Solve(function, &point);
  return function.clamped(point.data());
}

}  // namespace collsim
