#pragma once

#include <vector>

namespace collsim {

/// The value below which `share` of a non-empty sample lies, interpolated between neighbours.
[[nodiscard]] double quantile(std::vector<double> sample, double share);
[[nodiscard]] double median(std::vector<double> sample);
[[nodiscard]] double mean(const std::vector<double>& sample);
/// Of a sample of two or more.
[[nodiscard]] double standard_deviation(const std::vector<double>& sample);
/// A normal distribution's standard deviation over its median absolute deviation.
inline constexpr double deviations_per_mad = 1.4826;

}  // namespace collsim
