#include "engines/flow/sharing.hpp"

#include <algorithm>

namespace collsim::flow {
namespace {

constexpr std::size_t idle_bundles_kept = 1 << 14;
constexpr double unsolved = -1;

}  // namespace

Sharing::Sharing(const Machine& machine)
    : machine_(machine),
      inside_node_(machine.placement().node_count(), BundleId::None),
      forget_at_(idle_bundles_kept),
      links_(machine.link_count()) {
  for (std::size_t link = 0; link < links_.size(); ++link)
    links_[link].capacity = machine.capacity(static_cast<LinkId>(link)).value() * machine.strands();
}

BundleId Sharing::make_bundle(Rank from, Rank to) {
  const BundleId id = bundles_.take();
  paths_.resize(std::max(paths_.size(), index(id) + 1));
  const Path& path = paths_[index(id)] = machine_.path(from, to);
  Bundle& bundle = bundles_[id];
  bundle.crossings.clear();
  if (machine_.share_a_node(from, to)) {
    bundle.own_capacity = machine_.capacity(path.hops.front().link).value();
  } else {
    for (const Hop hop : path.hops) bundle.crossings.push_back({hop.link, hop.strands, 0});
  }
  return id;
}

void Sharing::forget_idle_bundles() {
  absl::erase_if(between_nodes_, [this](const std::pair<const std::uint64_t, BundleId>& entry) {
    const Bundle& bundle = bundles_[entry.second];
    const bool idle = bundle.reserved == 0 && !bundle.affected;
    if (idle) bundles_.release(entry.second);
    return idle;
  });
  forget_at_ = 2 * between_nodes_.size() + idle_bundles_kept;
}

BundleId Sharing::reserve(Rank from, Rank to) {
  BundleId* known = nullptr;
  if (machine_.share_a_node(from, to)) {
    known = &inside_node_[machine_.placement().group_of(from)];
  } else {
    if (between_nodes_.size() >= forget_at_) forget_idle_bundles();
    known = &between_nodes_
                 .try_emplace(index(machine_.adapter_of(from)) << 32 | index(machine_.adapter_of(to)), BundleId::None)
                 .first->second;
  }
  if (*known == BundleId::None) *known = make_bundle(from, to);
  ++bundles_[*known].reserved;
  return *known;
}

void Sharing::mark_changed(BundleId id, Seconds now) {
  Bundle& bundle = bundles_[id];
  if (bundle.affected) return;
  bundle.affected = true;
  changed_.push_back(id);
  bundle.served = bundle.flows.empty() ? 0 : bundle.served + bundle.rate * (now - bundle.served_until).value();
  bundle.served_until = now;
}

void Sharing::start(BundleId id, MessageId message, double bytes, Seconds now) {
  mark_changed(id, now);
  Bundle& bundle = bundles_[id];
  bundle.flows.push_back({bundle.served + bytes, message});
  std::ranges::push_heap(bundle.flows, std::greater<>());
}

void Sharing::collect_ended(Seconds now, std::vector<MessageId>& ended) {
  const auto collect = [&](std::size_t slot) {
    const BundleId id = static_cast<BundleId>(slot);
    mark_changed(id, now);
    Bundle& bundle = bundles_[id];
    // The first is due whatever the rounding.
    const double reached = std::max(bundle.flows.front().mark, bundle.served + bundle.rate * instant.value());
    while (!bundle.flows.empty() && bundle.flows.front().mark <= reached) {
      ended.push_back(bundle.flows.front().message);
      std::ranges::pop_heap(bundle.flows, std::greater<>());
      bundle.flows.pop_back();
      --bundle.reserved;
    }
  };
  ends_.pop_until(now + instant, collect);
}

void Sharing::schedule(BundleId id) {
  const Bundle& bundle = bundles_[id];
  ends_.set(index(id), bundle.flows.empty()
                           ? never
                           : bundle.served_until +
                                 Seconds(std::max(0.0, bundle.flows.front().mark - bundle.served) / bundle.rate));
}

/// A bundle is in its links' lists while it has flows.
void Sharing::update_lists(BundleId id) {
  Bundle& bundle = bundles_[id];
  if (bundle.listed != bundle.flows.empty()) return;
  bundle.listed = !bundle.listed;
  for (Crossing& crossing : bundle.crossings) {
    std::vector<BundleId>& list = links_[index(crossing.link)].bundles;
    if (bundle.listed) {
      crossing.position = static_cast<std::int32_t>(list.size());
      list.push_back(id);
      continue;
    }
    list[crossing.position] = list.back();
    std::ranges::find(bundles_[list.back()].crossings, crossing.link, &Crossing::link)->position = crossing.position;
    list.pop_back();
  }
}

/// Makes every bundle on the link affected.
void Sharing::open(Link& link) {
  link.opened = true;
  for (const BundleId id : link.bundles) {
    if (!std::exchange(bundles_[id].affected, true)) affected_.push_back(id);
  }
}

/// Enters the affected bundles from position `from` on into their links' sums, and follows their bottlenecks.
void Sharing::spread(std::size_t from) {
  for (std::size_t next = from; next < affected_.size(); ++next) {
    const Bundle& bundle = bundles_[affected_[next]];
    for (const Crossing& crossing : bundle.crossings) {
      Link& link = links_[index(crossing.link)];
      if (!std::exchange(link.touched, true)) {
        touched_.push_back(crossing.link);
        if (link.is_bottleneck) open(link);
      }
      link.affected_load += bundle.load * crossing.strands;
      link.affected_flows += std::ssize(bundle.flows) * crossing.strands;
      link.affected_bundles += bundle.listed ? 1 : 0;
    }
  }
}

/// Progressive filling: the link that offers the least to each flow fixes the rate of all that cross it, and so on.
/// False if the affected bundles turned out not to be enough, and more were added.
bool Sharing::fill() {
  for (const BundleId id : affected_) bundles_[id].new_rate = unsolved;
  levels_.clear();
  for (const LinkId id : touched_) {
    Link& link = links_[index(id)];
    if (link.affected_bundles == std::ssize(link.bundles)) link.opened = true;
    link.spare = link.opened ? link.capacity : link.capacity - (link.load - link.affected_load);
    link.unserved = link.affected_flows;
    link.is_bottleneck = false;
    if (link.unserved > 0) levels_.push_back({link.spare / static_cast<double>(link.unserved), id});
  }
  std::ranges::make_heap(levels_, std::greater<>());
  std::size_t unsolved_bundles = std::ranges::count_if(affected_, [this](BundleId id) { return bundles_[id].listed; });
  while (unsolved_bundles > 0) {
    std::ranges::pop_heap(levels_, std::greater<>());
    Link& link = links_[index(levels_.back().link)];
    // A level only rises as others are served, so one that is out of date goes back into the heap.
    const double rate = link.unserved > 0 ? link.spare / static_cast<double>(link.unserved) : 0;
    if (link.unserved > 0 && levels_.size() > 1 && rate > levels_.front().rate) {
      levels_.back().rate = rate;
      std::ranges::push_heap(levels_, std::greater<>());
      continue;
    }
    levels_.pop_back();
    if (link.unserved == 0) continue;
    link.is_bottleneck = true;
    for (const BundleId id : link.bundles) {
      Bundle& bundle = bundles_[id];
      if (!bundle.affected || bundle.new_rate != unsolved) continue;
      bundle.new_rate = std::max(0.0, rate);
      --unsolved_bundles;
      for (const Crossing& crossing : bundle.crossings) {
        const std::int64_t flows = std::ssize(bundle.flows) * crossing.strands;
        links_[index(crossing.link)].spare -= bundle.new_rate * static_cast<double>(flows);
        links_[index(crossing.link)].unserved -= flows;
      }
    }
  }
  const std::size_t solved = affected_.size();
  for (const LinkId id : touched_) {
    if (links_[index(id)].is_bottleneck && !links_[index(id)].opened) open(links_[index(id)]);
  }
  spread(solved);
  return affected_.size() == solved;
}

void Sharing::apply(Seconds now) {
  for (const BundleId id : affected_) {
    Bundle& bundle = bundles_[id];
    bundle.affected = false;
    if (bundle.new_rate == bundle.rate && bundle.served_until != now) continue;
    bundle.served += bundle.rate * (now - bundle.served_until).value();
    bundle.served_until = now;
    bundle.rate = std::max(0.0, bundle.new_rate);
    bundle.load = bundle.rate * static_cast<double>(bundle.flows.size());
    schedule(id);
  }
  for (const LinkId id : touched_) {
    Link& link = links_[index(id)];
    link.load = link.capacity - link.spare;
    link.affected_load = 0;
    link.affected_flows = link.affected_bundles = 0;
    link.touched = link.opened = false;
  }
  affected_.clear();
  touched_.clear();
}

void Sharing::settle(Seconds now) {
  for (const BundleId id : changed_) {
    Bundle& bundle = bundles_[id];
    if (bundle.crossings.empty()) {
      const double flows = static_cast<double>(std::max<std::size_t>(1, bundle.flows.size()));
      bundle.rate = std::min(path(id).lone_rate.value(), bundle.own_capacity / flows);
      bundle.affected = false;
      schedule(id);
    } else {
      update_lists(id);
      affected_.push_back(id);
    }
  }
  changed_.clear();
  if (affected_.empty()) return;
  spread(0);
  while (!fill()) {
  }
  apply(now);
}

}  // namespace collsim::flow
