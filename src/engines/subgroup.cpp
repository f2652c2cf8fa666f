#include "engines/subgroup.hpp"

#include <map>

namespace collsim {
namespace {

Placement placement_among(const Placement& job, std::span<const Rank> members) {
  std::map<NodeId, NodeId> numbers;
  std::vector<NodeId> nodes;
  nodes.reserve(members.size());
  for (const Rank member : members)
    nodes.push_back(numbers.try_emplace(job.node_of(member), static_cast<NodeId>(numbers.size())).first->second);
  return Placement(nodes);
}

}  // namespace

Subgroup::Subgroup(const Placement& job, std::vector<Rank> members)
    : members_(std::move(members)), placement_(placement_among(job, members_)) {}

Steps Subgroup::in_job(Steps steps) const {
  while (const Step* next = steps.next()) {
    Step step = *next;
    step.to = members_[index(step.to)];
    step.from = members_[index(step.from)];
    co_yield step;
    next->send_ended = step.send_ended;
  }
}

}  // namespace collsim
