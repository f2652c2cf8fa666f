#include "core/statistics.hpp"

#include <algorithm>
#include <cmath>

namespace collsim {

double quantile(std::vector<double> sample, double share) {
  std::ranges::sort(sample);
  const double position = share * static_cast<double>(sample.size() - 1);
  const std::size_t below = static_cast<std::size_t>(position);
  return std::lerp(sample.at(below), sample[std::min(below + 1, sample.size() - 1)], position - std::floor(position));
}

double median(std::vector<double> sample) { return quantile(std::move(sample), 0.5); }

}  // namespace collsim
