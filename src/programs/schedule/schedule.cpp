#include "programs/schedule/schedule.hpp"

#include <algorithm>
#include <bit>

#include "core/random.hpp"
#include "core/text.hpp"

namespace collsim {

std::uint16_t Schedule::phase_named(std::string_view name) {
  add_once(phases, std::string(name));
  return static_cast<std::uint16_t>(index_of(phases, name));
}

int Schedule::number_of(const ScheduledCall& call) {
  const auto [known, is_new] = call_numbers_.try_emplace(call, calls.size());
  if (is_new) calls.push_back(call);
  return known->second;
}

int Schedule::add_block(std::vector<Action> actions) {
  blocks.push_back(std::move(actions));
  return static_cast<int>(blocks.size()) - 1;
}

std::uint64_t Schedule::digest() const {
  std::uint64_t all = mix(steps, std::bit_cast<std::uint64_t>(compute_doubt));
  for (const ScheduledCall& call : calls) {
    all = mix(mix(all, index(call.collective)), call.size.value());
    for (const Rank rank : divisions[call.division].front()) all = mix(all, index(rank));
  }
  for (const std::vector<Action>& block : blocks) {
    for (const Action& action : block)
      all = mix(mix(mix(all, index(action.kind)), action.call), std::bit_cast<std::uint64_t>(action.duration.value()));
  }
  for (const std::vector<int>& role : roles) {
    for (const int block : role) all = mix(all, block);
  }
  return all;
}

}  // namespace collsim
