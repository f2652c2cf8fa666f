#include "platform/working_sets.hpp"

#include <utility>

namespace collsim {
namespace {

constexpr Bytes none_named{-1};

}  // namespace

WorkingSets::WorkingSets(const Machine& machine)
    : machine_(machine),
      of_rank_(machine.uses_cache() ? machine.placement().ranks() : 0, none_named),
      on_node_(machine.uses_cache() ? machine.placement().node_count() : 0) {}

std::vector<NewCapacity> WorkingSets::use(Rank rank, Bytes buffers) {
  if (!machine_.uses_cache()) return {};
  std::map<Bytes, int>& sizes = on_node_[machine_.placement().group_of(rank)];
  const Bytes largest = sizes.empty() ? none_named : sizes.rbegin()->first;
  ++sizes[buffers];
  const Bytes before = std::exchange(of_rank_[index(rank)], buffers);
  if (before != none_named && --sizes[before] == 0) sizes.erase(before);
  if (sizes.rbegin()->first == largest) return {};
  return machine_.memory_rates(rank, sizes.rbegin()->first);
}

}  // namespace collsim
