#include "analysis/sweep/draws.hpp"

#include <boost/math/special_functions/erf.hpp>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>

#include "analysis/calibrate/parameters.hpp"
#include "core/random.hpp"

namespace collsim {
namespace {

/// In a larger cluster, a scattered job is drawn from this many times its nodes.
constexpr int widest_spread = 4;

/// A standard normal value. A key's draws take evenly spaced quantiles, in an order of that key's own.
double normal_for(const std::string& key, int draw, int draws) {
  std::vector<int> ranks(draws);
  std::iota(ranks.begin(), ranks.end(), 0);
  const std::uint64_t order = std::accumulate(key.begin(), key.end(), seed_for(0, Purpose::Draws), mix);
  return std::numbers::sqrt2 * boost::math::erf_inv((2.0 * shuffled(ranks, order)[draw] + 1) / draws - 1);
}

/// A cost that the platform leaves out stays out. The memory's values may follow from STREAM's rate.
bool is_in_model(const PlatformKey& key, const Platform& platform) {
  const double value = key.field.number(platform);
  return (value > 0 && std::isfinite(value)) || (value == 0 && platform.node.stream_bandwidth &&
                                                 key.field.unit != KeyUnit::Time && key.name.starts_with("node."));
}

void draw_values(Platform& platform, const Machine& machine, int draw, int draws) {
  const Platform& stated = machine.platform();
  for (const PlatformKey& key : platform_keys()) {
    if (!key.is_fitted_on(machine) || !is_in_model(key, stated)) continue;
    const Parameter parameter(key, stated);
    // The factor by which a real machine may well differ is taken as two standard deviations.
    double change = normal_for(key.name, draw, draws) * parameter.prior_deviation() / 2;
    if (key.field.unit == KeyUnit::Share) {
      // What is uncertain about an efficiency is its loss.
      const double share = key.field.number(stated);
      change = std::log(1 / (share + (1 - share) * std::exp(change)));
    }
    key.field.read(text_setting(parameter.text(change)), platform);
  }
}

}  // namespace

Platform drawn_platform(const Machine& machine, int draw, int draws, bool keeps_placement) {
  Platform platform = machine.platform();
  platform.seed =
      static_cast<int>(mix(seed_for(platform.seed, Purpose::Draws), draw) % std::numeric_limits<int>::max());
  const bool has_placement = keeps_placement || platform.origins.has("placement.policy") ||
                             platform.placement.is_scattered() || !platform.placement.hosts.empty();
  if (!has_placement && draw % 2 == 1) {
    platform.placement.policy = PlacementPolicy::Scattered;
    if (platform.fabric.node_count().value_or(0) > widest_spread * machine.placement().node_count())
      platform.placement.spread = widest_spread;
  }
  draw_values(platform, machine, draw, draws);
  return platform;
}

}  // namespace collsim
