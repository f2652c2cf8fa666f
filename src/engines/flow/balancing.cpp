// The part of MaxMinSharing that keeps rates max-min fair.

#include <algorithm>
#include <cmath>
#include <span>

#include "engines/flow/max_min.hpp"

namespace collsim::flow {
namespace {

constexpr double usual_tolerance = 1e-11;
constexpr int many_members = 8;

}  // namespace

/// For a bundle that has its home to itself.
void MaxMinSharing::set_own_level(Bundle& bundle, double level, Seconds now) {
  Link& home = links_[index(bundle.home)];
  if (bundle.flows == 0) {
    home.level = home.clock = 0;
    ends_.set(index(bundle.home), never);
    return;
  }
  home.wind(now);
  home.level = level;
  home.finish = bundle.finish = heaps_.least_mark(bundle.heap);
  ends_.set(index(bundle.home), now + Seconds(std::max(0.0, bundle.finish - home.clock) / level));
}

/// Both bundles of a socket share its memory, and only one crosses the link into it. So that one is the slower.
void MaxMinSharing::settle_inside_node(Bundle& bundle, Seconds now) {
  Bundle& local = bundle.is_from_other_sockets ? bundles_[bundle.sibling] : bundle;
  double memory = links_[index(local.home)].capacity;
  if (local.sibling != BundleId::None) {
    Bundle& remote = bundles_[local.sibling];
    const double level =
        remote.flows == 0
            ? 0
            : std::min({remote.transit.lone_rate.value(), links_[index(remote.home)].capacity / remote.flows,
                        memory / (local.flows + remote.flows)});
    set_own_level(remote, level, now);
    memory -= level * remote.flows;
  }
  set_own_level(local, std::min(local.transit.lone_rate.value(), memory / std::max(1, local.flows)), now);
}

/// True if the bundle is now lone. Otherwise the lone bundles in its way have become ordinary ones.
bool MaxMinSharing::claim_links(BundleId id, Seconds now) {
  if (users_.empty()) return false;
  Bundle& bundle = bundles_[id];
  bundle.is_lone = true;
  for (const Crossing& crossing : bundle.crossings) {
    const BundleId user = users_[index(crossing.link)];
    if (user == BundleId::None) continue;
    bundle.is_lone = false;
    if (user == shared) continue;
    Bundle& other = bundles_[user];
    other.offset = other.flows == 0 ? 0 : -links_[index(other.home)].clock_at(now);
    give_up_claim(other);
    if (other.flows > 0) enter(user, now);
  }
  if (!bundle.is_lone) return false;
  for (const Crossing& crossing : bundle.crossings) users_[index(crossing.link)] = id;
  bundle.home = bundle.crossings.front().link;
  Link& home = links_[index(bundle.home)];
  home.bundles.push_back(id);
  home.members = 1;
  home.level = home.clock = 0;
  return true;
}

void MaxMinSharing::give_up_claim(Bundle& bundle) {
  for (const Crossing& crossing : bundle.crossings) users_[index(crossing.link)] = BundleId::None;
  ends_.set(index(bundle.home), never);
  Link& home = links_[index(std::exchange(bundle.home, no_link))];
  home.bundles.pop_back();
  home.members = 0;
  bundle.is_lone = false;
}

void MaxMinSharing::settle_lone(Bundle& bundle, Seconds now) {
  if (bundle.flows == 0) return give_up_claim(bundle);
  set_own_level(bundle, bundle.transit.lone_rate.value() / bundle.flows, now);
}

void MaxMinSharing::enter(BundleId id, Seconds now) {
  list(id);
  double level = 0;
  const LinkId home = likely_bottleneck(bundles_[id], level);
  join(bundles_[id], home, level, now);
}

void MaxMinSharing::list(BundleId id) {
  for (Crossing& crossing : bundles_[id].crossings) {
    Listed& listed = links_[index(crossing.link)].bundles;
    crossing.position = static_cast<std::int32_t>(listed.size());
    listed.push_back(id);
    if (!users_.empty()) users_[index(crossing.link)] = shared;
  }
}

void MaxMinSharing::unlist(BundleId id) {
  for (const Crossing& crossing : bundles_[id].crossings) {
    Link& link = links_[index(crossing.link)];
    swap_places(crossing.link, crossing.position, static_cast<std::int32_t>(link.bundles.size()) - 1);
    link.bundles.pop_back();
    if (!link.bundles.empty()) continue;
    // Rounding errors end here.
    link.load = link.fastest_cross_flow = 0;
    if (!users_.empty()) users_[index(crossing.link)] = BundleId::None;
  }
}

void MaxMinSharing::swap_places(LinkId id, std::int32_t first, std::int32_t second) {
  if (first == second) return;
  Listed& listed = links_[index(id)].bundles;
  std::swap(listed[first], listed[second]);
  for (const std::int32_t position : {first, second})
    std::ranges::find(bundles_[listed[position]].crossings, id, &Crossing::link)->position = position;
}

/// A guess, which balancing corrects.
LinkId MaxMinSharing::likely_bottleneck(const Bundle& bundle, double& level) const {
  LinkId likely = no_link;
  level = endless;
  for (const Crossing& crossing : bundle.crossings) {
    const Link& link = links_[index(crossing.link)];
    const double flows = bundle.flows * double{crossing.subflows};
    const double spare = link.capacity - link.load + link.level * link.member_flows;
    const double offer = std::max(spare / (link.member_flows + flows), link.capacity / (link.flows + flows));
    if (offer >= level) continue;
    level = offer;
    likely = crossing.link;
  }
  return likely;
}

void MaxMinSharing::queue(LinkId id) {
  Link& link = links_[index(id)];
  link.alarm = link.cross_flow_alarm = endless;
  link.low_alarm = -endless;
  unbalanced_.push_back({link.members > 0 ? link.level : link.fastest_cross_flow, id});
  std::ranges::push_heap(unbalanced_, std::greater<>());
}

/// For messages that now flow at `rate`.
void MaxMinSharing::add_load(LinkId id, double load, double rate) {
  Link& link = links_[index(id)];
  link.load += load;
  link.fastest_cross_flow = std::max(link.fastest_cross_flow, rate);
  if (link.load > link.alarm || link.load < link.low_alarm || rate > link.cross_flow_alarm) [[unlikely]]
    queue(id);
}

const std::vector<MaxMinSharing::Share>& MaxMinSharing::footprint_of(LinkId id) {
  footprints_.resize(links_.size());
  places_.resize(links_.size());
  Link& link = links_[index(id)];
  std::vector<Share>& footprint = footprints_[index(id)];
  if (std::exchange(link.has_footprint, true)) return footprint;
  footprint.clear();
  for (const BundleId member : std::span(link.bundles).first(link.members)) {
    for (const Crossing& crossing : bundles_[member].crossings) {
      std::int32_t& place = places_[index(crossing.link)];
      if (place >= std::ssize(footprint) || footprint[place].link != crossing.link) {
        place = static_cast<std::int32_t>(footprint.size());
        footprint.push_back({crossing.link, 0});
      }
      footprint[place].flows += bundles_[member].entered * crossing.subflows;
    }
  }
  return footprint;
}

void MaxMinSharing::raise(LinkId id, double level) {
  Link& link = links_[index(id)];
  const double rise = level - std::exchange(link.level, level);
  const double fastest_cross_flow = link.fastest_cross_flow;
  if (link.members >= many_members && !link.members_changed) {
    for (const Share share : footprint_of(id)) add_load(share.link, rise * share.flows, level);
  } else {
    for (const BundleId member : std::span(link.bundles).first(link.members)) {
      const double load = rise * bundles_[member].entered;
      for (const Crossing& crossing : bundles_[member].crossings)
        add_load(crossing.link, load * crossing.subflows, level);
    }
  }
  link.fastest_cross_flow = fastest_cross_flow;
}

void MaxMinSharing::add_flows(Bundle& bundle, double flows) {
  bundle.entered += flows;
  Link& home = links_[index(bundle.home)];
  const double level = home.level;
  const double fastest_cross_flow = home.fastest_cross_flow;
  double subflows_at_home = 0;
  for (const Crossing& crossing : bundle.crossings) {
    links_[index(crossing.link)].flows += flows * crossing.subflows;
    subflows_at_home += crossing.subflows * static_cast<double>(crossing.link == bundle.home);
    add_load(crossing.link, flows * crossing.subflows * level, level);
  }
  home.member_flows += flows * subflows_at_home;
  home.fastest_cross_flow = fastest_cross_flow;
  home.members_changed = true;
  home.has_footprint = false;
}

/// `level` counts only if the link has no members yet.
void MaxMinSharing::join(Bundle& bundle, LinkId id, double level, Seconds now) {
  Link& link = links_[index(id)];
  swap_places(id, std::ranges::find(bundle.crossings, id, &Crossing::link)->position, link.members);
  if (link.members++ == 0) {
    link.level = level;
    link.clock = 0;
    link.clock_read = now;
    if (link.alarm != endless) queue(id);
  }
  queue_if_crowded(id);
  bundle.home = id;
  bundle.offset += link.clock_at(now);
  bundle.finish = heaps_.least_mark(bundle.heap) + bundle.offset;
  add_flows(bundle, bundle.flows);
}

void MaxMinSharing::leave(Bundle& bundle, Seconds now) {
  Link& link = links_[index(bundle.home)];
  add_flows(bundle, -bundle.entered);
  queue_if_crowded(bundle.home);
  swap_places(bundle.home, std::ranges::find(bundle.crossings, bundle.home, &Crossing::link)->position, --link.members);
  bundle.offset = bundle.flows == 0 ? 0 : bundle.offset - link.clock_at(now);
  bundle.home = no_link;
}

void MaxMinSharing::change_flows(Bundle& bundle, Seconds now) {
  bundle.finish = heaps_.least_mark(bundle.heap) + bundle.offset;
  add_flows(bundle, bundle.flows - bundle.entered);
  // A crowded home may not get balanced.
  if (Link& home = links_[index(bundle.home)]; home.alarm != endless && bundle.finish < home.finish) {
    home.finish = bundle.finish;
    ends_.set(index(bundle.home), now + Seconds(std::max(0.0, home.finish - home.clock_at(now)) / home.level));
  }
}

/// The level at which the link is full, and in `too_fast_` the cross flows that have to become members for it. Endless
/// for a link with room to spare and no members.
double MaxMinSharing::fair_level(LinkId id, double tolerance) {
  Link& link = links_[index(id)];
  double flows = link.member_flows;
  double spare = link.capacity - link.load + link.level * flows;
  if (link.members == 0 && spare >= -tolerance * link.capacity) return endless;
  double level = link.members > 0 ? spare / flows : 0;
  if (link.fastest_cross_flow <= level * (1 + tolerance)) return level;

  const double surely_fair = std::max(level, link.capacity / link.flows) * (1 + tolerance);
  link.fastest_cross_flow = 0;
  for (const BundleId cross_flow : std::span(link.bundles).subspan(link.members)) {
    const double rate = links_[index(bundles_[cross_flow].home)].level;
    if (rate > surely_fair) {
      too_fast_.push_back({rate, cross_flow});
    } else {
      link.fastest_cross_flow = std::max(link.fastest_cross_flow, rate);
    }
  }
  if (too_fast_.size() > 1) std::ranges::sort(too_fast_, std::greater<>());
  for (std::size_t taken = 0; taken < too_fast_.size(); ++taken) {
    const auto [rate, cross_flow] = too_fast_[taken];
    if (rate <= level * (1 + tolerance)) {
      link.fastest_cross_flow = rate;
      too_fast_.resize(taken);
      break;
    }
    const Bundle& bundle = bundles_[cross_flow];
    const double more = bundle.entered * std::ranges::find(bundle.crossings, id, &Crossing::link)->subflows;
    flows += more;
    spare += more * rate;
    level = spare / flows;
  }
  return flows > 0 ? level : endless;
}

void MaxMinSharing::balance(LinkId id, Seconds now) {
  Link& link = links_[index(id)];
  if (!users_.empty() && users_[index(id)] > BundleId::None) {
    // A lone bundle has taken it since it was queued.
    link.alarm = link.capacity;
    if (link.members == 0) ends_.set(index(id), never);
    return;
  }
  const bool is_crowded = link.flows >= crowd_;
  const double tolerance = is_crowded ? std::max(tolerance_, rate_slack_ / 2) : tolerance_;
  counts_ += {.rate_updates = 1, .used_tolerance = tolerance >= slack / 2};
  const double level = fair_level(id, tolerance);
  if (level == endless) {
    link.alarm = link.capacity * (1 + 2 * tolerance);
    ends_.set(index(id), never);
    return;
  }
  link.wind(now);
  // Cross flows must get slower as they join, or two links could take them from each other for ever.
  const double unnoticed = tolerance * (is_crowded && too_fast_.empty() ? 1.5 : 0.25);
  if (std::abs(level - link.level) > level * unnoticed) raise(id, level);
  if (!too_fast_.empty()) {
    const double fastest_cross_flow = link.fastest_cross_flow;
    for (const Rated<BundleId> cross_flow : too_fast_) {
      leave(bundles_[cross_flow.id], now);
      join(bundles_[cross_flow.id], id, level, now);
    }
    link.fastest_cross_flow = fastest_cross_flow;
    too_fast_.clear();
  }
  link.alarm = -endless;
  if (is_crowded) {
    const double band = 2 * tolerance * level * link.member_flows;
    link.alarm = link.capacity + band;
    link.low_alarm = link.capacity - band;
    link.cross_flow_alarm = level * (1 + 2 * tolerance);
  }
  if (std::exchange(link.members_changed, false)) {
    double finish = endless;
    for (const BundleId member : std::span(link.bundles).first(link.members))
      finish = std::min(finish, bundles_[member].finish);
    link.finish = finish;
  }
  ends_.set(index(id), now + Seconds(std::max(0.0, link.finish - link.clock) / link.level));
}

[[gnu::flatten]] void MaxMinSharing::settle(Seconds now) {
  if (router_) route_by_load();
  for (const BundleId id : changed_) {
    Bundle& bundle = bundles_[id];
    bundle.changed = false;
    ++counts_.rate_updates;
    if (bundle.crossings.empty()) {
      settle_inside_node(bundle, now);
    } else if (bundle.is_lone || (bundle.home == no_link && bundle.flows > 0 && claim_links(id, now))) {
      settle_lone(bundle, now);
    } else if (bundle.home == no_link) {
      if (bundle.flows > 0) enter(id, now);
    } else if (bundle.flows == 0) {
      leave(bundle, now);
      unlist(id);
    } else {
      change_flows(bundle, now);
    }
    if (bundle.is_abandoned && bundle.reserved == 0) bundles_.release(id);
  }
  changed_.clear();
  // Split flows tie many links together, and the smallest change would spread over all of them.
  tolerance_ = router_ && crowd_ != endless ? slack : usual_tolerance;
  for (std::size_t balanced = 1; !unbalanced_.empty(); ++balanced) {
    // In exact arithmetic balancing ends. This makes sure that rounding errors cannot keep it going.
    if (balanced >= 1024 && balanced % (256 * links_.size()) == 0) tolerance_ *= 10;
    std::ranges::pop_heap(unbalanced_, std::greater<>());
    const LinkId id = unbalanced_.back().id;
    unbalanced_.pop_back();
    balance(id, now);
  }
}

}  // namespace collsim::flow
