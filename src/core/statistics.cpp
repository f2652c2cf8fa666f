#include "core/statistics.hpp"

#include <algorithm>
#include <cmath>

#include "core/lists.hpp"

namespace collsim {

double quantile(std::vector<double> sample, double share) {
  std::ranges::sort(sample);
  const double position = share * static_cast<double>(sample.size() - 1);
  const std::size_t below = static_cast<std::size_t>(position);
  return std::lerp(sample.at(below), sample[std::min(below + 1, sample.size() - 1)], position - std::floor(position));
}

double median(std::vector<double> sample) { return quantile(std::move(sample), 0.5); }

double mean(const std::vector<double>& sample) { return sum_of(sample) / static_cast<double>(sample.size()); }

double standard_deviation(const std::vector<double>& sample) {
  const double centre = mean(sample);
  return std::sqrt(sum_of(sample, [&](double value) { return std::pow(value - centre, 2); }) /
                   static_cast<double>(sample.size() - 1));
}

}  // namespace collsim
