#pragma once

#include <vector>

namespace collsim {

/// The value below which `share` of a non-empty sample lies, interpolated between neighbours.
[[nodiscard]] double quantile(std::vector<double> sample, double share);
[[nodiscard]] double median(std::vector<double> sample);

}  // namespace collsim
