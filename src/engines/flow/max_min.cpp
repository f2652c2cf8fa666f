#include "engines/flow/max_min.hpp"

#include <algorithm>
#include <span>

namespace collsim::flow {
namespace {

constexpr std::size_t idle_bundles_kept = 1 << 13;
constexpr int adapter_bits = 29;

}  // namespace

MaxMinSharing::MaxMinSharing(const Machine& machine)
    : machine_(machine),
      router_(machine.make_router()),
      endpoints_(machine.placement().ranks()),
      forget_at_(idle_bundles_kept),
      keeps_bundles_(machine.platform().is_solved_exactly || !machine.platform().in_order ||
                     machine.subflows() > (router_ ? LoadAdaptiveRouter::subflows : 1) ||
                     !machine.ranks_share_links() || machine.placement().most_ranks_per_node() > 1),
      links_(machine.link_count()),
      users_(machine.platform().is_solved_exactly ? 0 : links_.size(), BundleId::None),
      ends_(machine.link_count()),
      crowd_(machine.platform().is_solved_exactly ? endless : machine.subflows() / slack) {
  for (std::size_t link = 0; link < links_.size(); ++link)
    links_[link].alarm = links_[link].capacity =
        machine.capacity(static_cast<LinkId>(link)).value() * machine.subflows();
  const Placement& placement = machine.placement();
  // A rank that has links of its own counts as a node with one adapter.
  for (int rank = 0; !machine.ranks_share_links() && rank < placement.ranks(); ++rank)
    endpoints_[rank] = {.adapter = AdapterId{rank}, .node = NodeId{rank}};
  for (int group = 0; machine.ranks_share_links() && group < placement.node_count(); ++group) {
    const std::span<const Rank> members = placement.members(group);
    BundleId inside = BundleId::None;
    for (const Rank* rank = members.data(); rank != members.data() + members.size(); ++rank) {
      // The ranks of a node fill its sockets in order.
      if (rank == members.data() || machine.locality(rank[-1], *rank) != Locality::Socket) {
        inside = add_bundle_inside_node(*rank, *rank);
        const Rank other = rank == members.data() ? members.back() : members.front();
        if (machine.locality(other, *rank) != Locality::Socket) {
          const BundleId from_others = add_bundle_inside_node(other, *rank);
          bundles_[from_others].sibling = inside;
          bundles_[inside].sibling = from_others;
        }
      }
      endpoints_[index(*rank)] = {
          .adapter = machine.adapter_of(*rank), .node = placement.node_of(*rank), .inside_socket = inside};
    }
  }
  recent_.resize(index(std::ranges::max(endpoints_, {}, &Endpoint::adapter).adapter) + 1);
}

/// Its home is the socket's memory, or the link into the socket.
BundleId MaxMinSharing::add_bundle_inside_node(Rank from, Rank to) {
  const Path path = machine_.path(from, to);
  const BundleId id = bundles_.take();
  bundles_[id] = {.transit = path, .home = path.hops.back().link, .is_from_other_sockets = path.hops.size() > 1};
  Link& home = links_[index(bundles_[id].home)];
  home.capacity /= machine_.subflows();
  home.bundles = {id};
  home.members = 1;
  return id;
}

void MaxMinSharing::set_memory_rate(NewCapacity memory, Rate copy_rate) {
  Link& link = links_[index(memory.link)];
  if (link.bundles.empty()) return;
  link.capacity = memory.rate.value();
  Bundle& local = mark_changed(link.bundles.front());
  local.transit.lone_rate = std::min(copy_rate, memory.rate);
  if (local.sibling == BundleId::None) return;
  Bundle& remote = bundles_[local.sibling];
  remote.transit.lone_rate = std::min(local.transit.lone_rate, Rate(links_[index(remote.home)].capacity));
}

void MaxMinSharing::forget_idle_bundles() {
  absl::erase_if(between_nodes_, [this](const std::pair<const std::uint64_t, BundleId>& entry) {
    const Bundle& bundle = bundles_[entry.second];
    if (bundle.reserved > 0 || bundle.changed) return false;
    bundles_.release(entry.second);
    recent_[entry.first >> 32] = {};
    return true;
  });
  forget_at_ = 2 * between_nodes_.size() + idle_bundles_kept;
}

void MaxMinSharing::take_path(Bundle& bundle, const Path& path) {
  bundle.transit = path;
  bundle.crossings.resize(path.hops.size());
  std::ranges::transform(path.hops, bundle.crossings.begin(), [](Hop hop) {
    return Crossing{.link = hop.link, .position = 0, .subflows = static_cast<float>(hop.subflows)};
  });
}

BundleId MaxMinSharing::add_bundle(Rank from, Rank to, PathType path_type) {
  const BundleId id = bundles_.take();
  take_path(bundles_[id], machine_.path(from, to, path_type));
  bundles_[id].is_abandoned = false;
  if (router_) {
    ends_of_bundles_.resize(std::max(ends_of_bundles_.size(), index(id) + 1));
    ends_of_bundles_[index(id)] = {.from = from, .to = to, .path_type = path_type};
  }
  return id;
}

/// A bundle that starts to flow keeps its last path if that has room. Those get their links before any other chooses.
void MaxMinSharing::route_by_load() {
  const float per_subflow = 1.0F / static_cast<float>(machine_.subflows());
  const auto load = [&](const Bundle& bundle, float flows) {
    for (const Crossing& crossing : bundle.crossings)
      router_->add_load(crossing.link, flows * crossing.subflows * per_subflow);
  };
  for (const BundleId id : changed_) {
    if (bundles_[id].home != no_link && bundles_[id].flows == 0) load(bundles_[id], -1);
  }
  displaced_.clear();
  for (const BundleId id : changed_) {
    const Bundle& bundle = bundles_[id];
    if (bundle.home != no_link || bundle.flows == 0) continue;
    const auto has_room = [&](const Crossing& crossing) {
      return router_->has_room(crossing.link, crossing.subflows * per_subflow);
    };
    std::ranges::all_of(bundle.crossings, has_room) ? load(bundle, 1) : displaced_.push_back(id);
  }
  for (const BundleId id : displaced_) {
    const Ends ends = ends_of_bundles_[index(id)];
    take_path(bundles_[id], machine_.path(ends.from, ends.to, ends.path_type, router_.get()));
    load(bundles_[id], 1);
  }
}

BundleId MaxMinSharing::find_bundle(Rank from, Rank to, PathType path_type) {
  const AdapterId source = endpoints_[index(from)].adapter;
  const AdapterId target = endpoints_[index(to)].adapter;
  BundleId id = recent_[index(source)].bundle;
  if (keeps_bundles_) {
    if (between_nodes_.size() >= forget_at_) forget_idle_bundles();
    const std::uint64_t key = index(source) << 32 | index(path_type) << adapter_bits | index(target);
    BundleId& known = between_nodes_.try_emplace(key, BundleId::None).first->second;
    id = known = known != BundleId::None ? known : add_bundle(from, to, path_type);
  } else {
    if (id != BundleId::None) {
      bundles_[id].is_abandoned = true;
      if (bundles_[id].reserved == 0 && !bundles_[id].changed) bundles_.release(id);
    }
    id = add_bundle(from, to, path_type);
  }
  recent_[index(source)] = {.to = target, .path_type = path_type, .bundle = id};
  return id;
}

void MaxMinSharing::collect_ended(Seconds now, std::vector<MessageId>& ended) {
  ends_.visit_until(now + instant, [&](std::size_t slot) {
    const Link& link = links_[slot];
    const std::span<const BundleId> members = std::span(link.bundles).first(link.members);
    // The first is due whatever the rounding.
    const double reached = std::max(link.finish, link.clock_at(now + instant));
    // A link that has one bundle to itself does not count flows.
    const double subflows = link.flows > 0 ? link.flows : 1.0 * bundles_[members.front()].flows * machine_.subflows();
    const double early = subflows >= crowd_ ? slack : 0;
    queue_if_crowded(static_cast<LinkId>(slot));
    for (const BundleId id : members) {
      const double last = reached + early * bundles_[id].least_bytes;
      if (bundles_[id].finish > last) continue;
      Bundle& bundle = mark_changed(id);
      do {
        ended.push_back(heaps_.pop(bundle.heap));
        --bundle.flows;
        --bundle.reserved;
      } while (!bundle.heap.empty() && heaps_.least_mark(bundle.heap) + bundle.offset <= last);
    }
  });
}

}  // namespace collsim::flow
