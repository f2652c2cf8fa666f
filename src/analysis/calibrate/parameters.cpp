#include "analysis/calibrate/parameters.hpp"

#include <cmath>

namespace collsim {

bool Parameter::affects(const Experiment& experiment) const {
  switch (reach) {
    case Reach::SharedNodes: return experiment.layout.ranks > experiment.nodes;
    case Reach::Network: return experiment.nodes > 1;
    case Reach::Uplinks: return experiment.spans_switches;
    case Reach::Reductions: return traits(experiment.collective).reduces;
    default: return true;
  }
}

double Parameter::least_change() const { return -3 * std::log(prior_spread); }

double Parameter::most_change() const { return unit == Unit::Share ? -std::log(start) : 3 * std::log(prior_spread); }

std::string Parameter::text(double change) const {
  const double value = start * std::exp(change);
  switch (unit) {
    case Unit::Time: return value < 1e-6 ? fmt::format("{:.4g}ns", value * 1e9) : fmt::format("{:.4g}us", value * 1e6);
    case Unit::Bandwidth: return fmt::format("{:.4g}GB/s", value / 1e9);
    case Unit::Share: return fmt::format("{:.4g}%", std::clamp(100 * value, 0.1, 100.0));
    default: return value < MiB.real() ? fmt::format("{:.0f}B", value) : fmt::format("{:.0f}KiB", value / KiB.real());
  }
}

std::vector<Parameter> parameters_of(const Platform& platform) {
  std::vector<Parameter> all;
  for (const PlatformKey& key : platform_keys()) {
    if (!key.fitting) continue;
    const double value = key.field.number(platform);
    all.push_back({.key = key.name,
                   .unit = key.field.unit,
                   .reach = key.fitting->affects,
                   .start = value > 0 && std::isfinite(value) ? value : key.fitting->usual(platform),
                   .prior_spread = key.fitting->prior_spread,
                   .direction = static_cast<double>(key.fitting->direction)});
  }
  return all;
}

}  // namespace collsim
