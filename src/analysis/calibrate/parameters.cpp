#include "analysis/calibrate/parameters.hpp"

#include <algorithm>
#include <cmath>

namespace collsim {
namespace {

/// A value further from its start than so many prior deviations is a sign of a wrong start, not a finding.
constexpr double most_deviations = 3;

}  // namespace

Parameter::Parameter(const PlatformKey& key, const Platform& platform)
    : key_(key.name),
      unit_(key.field.unit),
      fitting_(key.fitting.value_or(Fitting())),
      start_(key.field.number(platform)) {
  if (start_ <= 0 || !std::isfinite(start_)) start_ = fitting_.usual(platform);
}

bool Parameter::affects(const Experiment& experiment) const {
  switch (fitting_.affects) {
    case Fitting::Affects::SharedNodes: return experiment.layout.ranks > experiment.nodes;
    case Fitting::Affects::Network: return experiment.nodes > 1;
    case Fitting::Affects::Uplinks: return experiment.spans_switches;
    case Fitting::Affects::Reductions: return traits(experiment.collective).reduces;
    default: return true;
  }
}

double Parameter::prior_deviation() const { return std::log(fitting_.prior_spread); }

double Parameter::least_change() const { return -most_deviations * prior_deviation(); }

double Parameter::most_change() const { return is_share() ? -std::log(start_) : most_deviations * prior_deviation(); }

std::string Parameter::text(double change) const {
  const double value = start_ * std::exp(change);
  switch (unit_) {
    case KeyUnit::Time:
      return value < 1e-6 ? fmt::format("{:.4g}ns", value * 1e9) : fmt::format("{:.4g}us", value * 1e6);
    case KeyUnit::Bandwidth: return fmt::format("{:.4g}GB/s", value / 1e9);
    case KeyUnit::Share: return fmt::format("{:.4g}%", std::clamp(100 * value, 0.1, 100.0));
    case KeyUnit::Other: return fmt::format("{:.4g}", value);
    default: return value < MiB.real() ? fmt::format("{:.0f}B", value) : fmt::format("{:.0f}KiB", value / KiB.real());
  }
}

std::vector<Parameter> parameters_of(const Platform& platform, const Machine& machine) {
  std::vector<Parameter> all;
  for (const PlatformKey& key : platform_keys()) {
    if (key.is_fitted_on(machine)) all.emplace_back(key, platform);
  }
  return all;
}

}  // namespace collsim
