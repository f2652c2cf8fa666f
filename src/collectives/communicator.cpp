#include "collectives/communicator.hpp"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "core/error.hpp"

namespace collsim {
namespace {

// Every rank must find the same context without asking another, so a context spells out how it came about: the number
// of its group of the world, then a digit for each split. Groups of one split share no rank, and so share a context.
constexpr std::uint32_t digit_base = 1 + 2 * locality_count;
/// Room for five splits.
constexpr std::uint32_t contexts_per_group = digit_base * digit_base * digit_base * digit_base * digit_base;

Context context_below(Context parent, Locality locality, bool is_across_groups) {
  const std::uint32_t splits = static_cast<std::uint32_t>(parent) % contexts_per_group;
  const std::uint32_t longer =
      splits * digit_base + 1 + 2 * static_cast<std::uint32_t>(locality) + (is_across_groups ? 1 : 0);
  if (longer >= contexts_per_group) throw InternalError("an algorithm splits its communicator more than five times");
  return static_cast<Context>(static_cast<std::uint32_t>(parent) - splits + longer);
}

}  // namespace

struct Communicator::Level {
  std::shared_ptr<const Partition> partition;
  std::vector<std::unique_ptr<const Communicator>> groups;
  std::unique_ptr<const Communicator> leaders;
  /// For each position from 1, made when the first is asked for.
  mutable std::once_flag has_others;
  mutable std::vector<std::unique_ptr<const Communicator>> others;
};

Communicator::Communicator(std::shared_ptr<const Placement> placement) : placement_(std::move(placement)) {}

Communicator::Communicator(const Communicator& world, const std::vector<Rank>& ranks, int number)
    : Communicator(world, ranks, static_cast<Context>((number + 1) * contexts_per_group), {}) {}

Communicator::Communicator(const Communicator& from, std::span<const Rank> ranks, Context context, Origin origin)
    : context_(context), origin_(origin) {
  std::vector<Location> locations;
  locations.reserve(ranks.size());
  members_.reserve(ranks.size());
  for (const Rank rank : ranks) {
    members_.push_back(from.member(static_cast<int>(rank)));
    locations.push_back(from.placement().location_of(rank));
  }
  placement_ =
      std::make_shared<const Placement>(std::move(locations), from.placement().sharp_below(), from.placement().gpus());
}

Communicator::~Communicator() = default;

const Communicator::Level& Communicator::level(Locality locality) const {
  std::call_once(is_made_[index(locality)], [&] {
    std::unique_ptr<Level> made = std::make_unique<Level>();
    made->partition = locality == Locality::Node ? std::shared_ptr<const Partition>(placement_)
                                                 : std::make_shared<const Partition>(placement_->groups_by(locality));
    const Partition& partition = *made->partition;
    const auto child = [&](std::span<const Rank> ranks, bool is_across_groups) {
      return std::unique_ptr<const Communicator>(
          new Communicator(*this, ranks, context_below(context_, locality, is_across_groups),
                           {.parent = this, .locality = locality, .is_across_groups = is_across_groups}));
    };
    for (int group = 0; group < partition.group_count(); ++group)
      made->groups.push_back(child(partition.members(group), false));
    made->leaders = child(partition.leaders(), true);
    levels_[index(locality)] = std::move(made);
  });
  return *levels_[index(locality)];
}

const Partition& Communicator::groups(Locality locality) const {
  // The placement groups the ranks by node already, so a library's rules can ask about nodes at no cost.
  if (locality == Locality::Node) return *placement_;
  return *level(locality).partition;
}

const Communicator& Communicator::split(Locality locality, int rank) const {
  return *level(locality).groups[groups(locality).group_of(Rank{rank})];
}

const Communicator& Communicator::largest_group(Locality locality) const {
  return *level(locality).groups[groups(locality).largest_group()];
}

const Communicator& Communicator::leaders(Locality locality) const { return *level(locality).leaders; }

const Communicator& Communicator::across(Locality locality, int rank) const {
  const Level& made = level(locality);
  const Partition& partition = *made.partition;
  const int position = partition.position_of(Rank{rank});
  if (position == 0) return *made.leaders;
  if (!partition.has_equal_groups()) throw InternalError("only the leaders can be taken across groups that differ");
  std::call_once(made.has_others, [&] {
    std::vector<Rank> ranks(partition.group_count());
    for (int other = 1; other < partition.largest_size(); ++other) {
      for (int group = 0; group < partition.group_count(); ++group) ranks[group] = partition.members(group)[other];
      made.others.push_back(std::unique_ptr<const Communicator>(
          new Communicator(*this, ranks, made.leaders->context_, made.leaders->origin_)));
    }
  });
  return *made.others[position - 1];
}

bool Communicator::is_divided_by(Locality locality) const {
  const int count = groups(locality).group_count();
  return count > 1 && count < size();
}

int Communicator::rank_from_parent(int rank) const {
  const Partition& partition = origin_.parent->groups(origin_.locality);
  return origin_.is_across_groups ? partition.group_of(Rank{rank}) : partition.position_of(Rank{rank});
}

}  // namespace collsim
