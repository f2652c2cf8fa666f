#include "platform/platform.hpp"

#include <algorithm>

namespace collsim {

int Platform::usual_ranks_per_node(bool may_use_gpus) const {
  const int devices = may_use_gpus && has_gpus() ? node.gpus : node.most_cores();
  const int slots = most_slots(placement.hosts);
  return slots > 0 ? slots : std::min(placement.ranks_per_node.value_or(devices), devices);
}

bool Platform::is_random() const {
  return fabric.routing == RoutingRule::Random || fabric.routes_by_load() || placement.is_scattered() ||
         placement.background_load > 0 || node.noise > Seconds(0) || faults.is_random();
}

}  // namespace collsim
