#include "analysis/fit/line_fit.hpp"

#include <Eigen/Core>
#include <Eigen/LU>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>

#include "core/lists.hpp"
#include "core/statistics.hpp"

namespace collsim {
namespace {

/// Weighted least squares for x · (α, β) = y.
struct NormalEquations {
  Eigen::Matrix2d gram = Eigen::Matrix2d::Zero();
  Eigen::Vector2d moment = Eigen::Vector2d::Zero();

  void add(const Eigen::Vector2d& x, double y, double weight) {
    gram += weight * x * x.transpose();
    moment += weight * y * x;
  }
  [[nodiscard]] bool is_regular() const { return gram.determinant() > 1e-12 * gram(0, 0) * gram(1, 1); }
  [[nodiscard]] Eigen::Vector2d solve() const {
    return is_regular() ? Eigen::Vector2d(gram.inverse() * moment) : best_on_an_axis();
  }
  [[nodiscard]] Eigen::Vector2d solve_non_negative() const {
    return solve().minCoeff() >= 0 ? solve() : best_on_an_axis();
  }
  /// With two unknowns, a constrained optimum has one of them at zero.
  [[nodiscard]] Eigen::Vector2d best_on_an_axis() const {
    const Eigen::Vector2d alone(moment[0] / gram(0, 0), gram(1, 1) > 0 ? moment[1] / gram(1, 1) : 0);
    return alone[0] * moment[0] >= alone[1] * moment[1] ? Eigen::Vector2d(alone[0], 0) : Eigen::Vector2d(0, alone[1]);
  }
};

/// Dividing a point's equation by its time makes its residual the relative error.
Eigen::Vector2d relative_row(const FitPoint& point) {
  return Eigen::Vector2d(point.alphas, point.betas) / point.time.value();
}

HockneyLine to_line(std::span<const FitPoint> points, const Eigen::Vector2d& solution) {
  return {.from = points.front().size, .alpha = Seconds(solution[0]), .beta = ByteTime(solution[1])};
}

/// The standard deviation that the median residual implies; outliers do not move it.
double typical_error(std::span<const FitPoint> points, const HockneyLine& line) {
  std::vector<double> errors = mapped(points, [&](const FitPoint& point) { return std::abs(point.error(line)); });
  return deviations_per_mad * median(errors);
}

/// This multiple of the standard deviation makes Cauchy's loss 95% as efficient as least squares on clean data.
double cauchy_scale(std::span<const FitPoint> points, const HockneyLine& line) {
  return std::max(0.02, 2.385 * typical_error(points, line));
}

double cauchy_weight(double error, double scale) { return 1 / (1 + error * error / (scale * scale)); }

/// A start that no single point can drag away: the best of the lines through some pairs of points.
HockneyLine sturdy_start(std::span<const FitPoint> points) {
  constexpr std::size_t most_anchors = 7;
  const std::size_t anchors = std::min(points.size(), most_anchors);
  const auto anchor = [&](std::size_t nth) {
    return relative_row(points[nth * (points.size() - 1) / std::max<std::size_t>(1, anchors - 1)]);
  };
  HockneyLine best;
  double least = std::numeric_limits<double>::infinity();
  for (std::size_t first = 0; first < anchors; ++first) {
    for (std::size_t second = first; second < anchors; ++second) {
      NormalEquations pair;
      pair.add(anchor(first), 1, 1);
      pair.add(anchor(second), 1, 1);
      const HockneyLine line = to_line(points, pair.solve_non_negative());
      double loss = 0;
      for (const FitPoint& point : points) loss += std::min(1.0, std::abs(point.error(line)));
      if (loss < least) best = line;
      least = std::min(least, loss);
    }
  }
  return best;
}

}  // namespace

double robust_loss(double error, double scale) { return scale * scale * std::log1p(error * error / (scale * scale)); }

HockneyLine fit_robustly(std::span<const FitPoint> points, std::optional<double> scale) {
  HockneyLine line = sturdy_start(points);
  const double width = scale ? *scale : cauchy_scale(points, line);
  for (int round = 0; round < 20; ++round) {
    NormalEquations equations;
    for (const FitPoint& point : points) equations.add(relative_row(point), 1, cauchy_weight(point.error(line), width));
    line = to_line(points, equations.solve_non_negative());
  }
  return line;
}

LineFit with_intervals(std::span<const FitPoint> points, const HockneyLine& line) {
  const double scale = cauchy_scale(points, line);
  NormalEquations equations;
  double squares = 0;
  for (const FitPoint& point : points) {
    const double weight = cauchy_weight(point.error(line), scale);
    equations.add(relative_row(point), 1, weight);
    squares += weight * point.error(line) * point.error(line);
  }
  if (points.size() <= 2 || !equations.is_regular()) return {line};
  const double freedom = static_cast<double>(points.size() - 2);
  const double reach = boost::math::quantile(boost::math::students_t(freedom), 0.975);
  const Eigen::Vector2d margin = reach * (squares / freedom * equations.gram.inverse().diagonal()).cwiseSqrt();
  return {.line = line,
          .alpha = Interval{std::max(Seconds(0), line.alpha - Seconds(margin[0])), line.alpha + Seconds(margin[0])},
          .beta = Interval{std::max(ByteTime(0), line.beta - ByteTime(margin[1])), line.beta + ByteTime(margin[1])}};
}

HockneyLine fit_ordinarily(std::span<const FitPoint> points) {
  NormalEquations equations;
  for (const FitPoint& point : points) equations.add({point.alphas, point.betas}, point.time.value(), 1);
  return to_line(points, equations.solve());
}

}  // namespace collsim
