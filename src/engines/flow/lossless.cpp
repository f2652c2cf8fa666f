#include "engines/flow/lossless.hpp"

#include <algorithm>
#include <cmath>

namespace collsim::flow {
namespace {

/// A larger step makes the rates swing for ever.
constexpr double damping = 0.25;
constexpr int most_sweeps = 400;
constexpr double rate_tolerance = 1e-4;
/// Rates that should be equal differ by that tolerance, so messages end together if this share of their bytes is left.
constexpr double end_tolerance = 1e-3;

// The fabric's routes have the odd numbers.
bool is_in_fabric(BundleId id) { return index(id) % 2 == 1; }
BundleId halved(BundleId id) { return static_cast<BundleId>(index(id) / 2); }

}  // namespace

LosslessSharing::LosslessSharing(const Machine& machine)
    : machine_(machine), inside_nodes_(machine), links_(machine.link_count()) {}

BundleId LosslessSharing::reserve(Rank from, Rank to, PathType path_type) {
  if (!machine_.use_fabric(from, to))
    return static_cast<BundleId>(2 * index(inside_nodes_.reserve(from, to, path_type)));
  const auto [known, is_new] =
      route_between_.try_emplace(machine_.adapters_between(from, to, path_type), routes_.size());
  if (is_new) {
    const Path path = machine_.path(from, to, path_type);
    Route& route = routes_.emplace_back(Route{.transit = path, .first = path.hops.front().link});
    for (std::size_t hop = 1; hop < path.hops.size(); ++hop) {
      const Turn turn{.in = path.hops[hop - 1].link, .out = path.hops[hop].link};
      route.turns.push_back(turn_between_.try_emplace({turn.in, turn.out}, turns_.size()).first->second);
      if (route.turns.back() == turns_.size()) turns_.push_back(turn);
    }
  }
  return static_cast<BundleId>(2 * known->second + 1);
}

const Transit& LosslessSharing::transit(BundleId id) const {
  return is_in_fabric(id) ? routes_[index(halved(id))].transit : inside_nodes_.transit(halved(id));
}

void LosslessSharing::wind_clocks(Seconds now) {
  const double passed = (now - std::exchange(wound_at_, now)).value();
  if (passed == 0) return;
  for (const LinkId id : busy_senders_) links_[index(id)].clock += links_[index(id)].rate_of_each * passed;
}

void LosslessSharing::start(BundleId id, MessageId message, double bytes, Seconds now) {
  if (!is_in_fabric(id)) return inside_nodes_.start(halved(id), message, bytes, now);
  wind_clocks(now);
  const std::size_t nth = index(halved(id));
  Route& route = routes_[nth];
  Link& sender = links_[index(route.first)];
  if (route.flows++ == 0) busy_routes_.push_back(nth);
  if (sender.flows.empty()) {
    busy_senders_.push_back(route.first);
    sender.clock = sender.rate_of_each = 0;
  }
  sender.flows.push({.mark = sender.clock + bytes,
                     .earliest = sender.clock + bytes * (1 - end_tolerance),
                     .message = message,
                     .route = nth});
  has_changed_ = true;
}

void LosslessSharing::collect_ended(Seconds now, std::vector<MessageId>& ended) {
  inside_nodes_.collect_ended(now, ended);
  if (now < next_end_) return;
  wind_clocks(now);
  for (const LinkId id : busy_senders_) {
    Link& sender = links_[index(id)];
    // Late in a long run, the time is too coarse to reach a short message's mark.
    const double reached =
        sender.clock + sender.rate_of_each * (std::nextafter(now.value(), never.value()) - now.value());
    for (; !sender.flows.empty() && sender.flows.top().earliest <= reached; sender.flows.pop()) {
      ended.push_back(sender.flows.top().message);
      --routes_[sender.flows.top().route].flows;
    }
  }
  std::erase_if(busy_senders_, [this](LinkId id) { return links_[index(id)].flows.empty(); });
  std::erase_if(busy_routes_, [this](std::size_t route) { return routes_[route].flows == 0; });
  has_changed_ = true;
}

void LosslessSharing::list_busy_turns() {
  for (const std::size_t turn : busy_turns_) {
    links_[index(turns_[turn].in)].outputs.clear();
    links_[index(turns_[turn].out)].inputs.clear();
    turns_[turn].rate = 0;
  }
  busy_turns_.clear();
  for (const std::size_t route : busy_routes_) {
    for (const std::size_t turn : routes_[route].turns) {
      if (std::exchange(turns_[turn].rate, 1) > 0) continue;
      busy_turns_.push_back(turn);
      links_[index(turns_[turn].in)].outputs.push_back(turn);
      links_[index(turns_[turn].out)].inputs.push_back(turn);
    }
  }
}

/// The most that the turn could get of its output, which gives no other input more than that.
double LosslessSharing::share_of(std::size_t turn) {
  double left = allowed_on(turns_[turn].out);
  const std::vector<std::size_t>& inputs = links_[index(turns_[turn].out)].inputs;
  double claims = static_cast<double>(inputs.size());
  for (const std::size_t other : inputs) {
    if (other == turn) continue;
    if (turns_[other].rate * claims >= left) break;
    left -= turns_[other].rate;
    --claims;
  }
  return left / claims;
}

/// Where routes form a cycle, the link at which it closes counts with its capacity.
double LosslessSharing::allowed_on(LinkId id) {
  Link& link = links_[index(id)];
  if (std::exchange(link.allowed_in_sweep, sweeps_) == sweeps_) return link.allowed;
  std::ranges::sort(link.inputs, {}, [this](std::size_t turn) { return turns_[turn].rate; });
  double allowed = link.allowed = machine_.capacity(id).value();
  double load = 0;
  for (const std::size_t turn : link.outputs) load += turns_[turn].rate;
  for (const std::size_t turn : link.outputs) allowed = std::min(allowed, share_of(turn) * load / turns_[turn].rate);
  return link.allowed = allowed;
}

double LosslessSharing::sweep() {
  ++sweeps_;
  for (const std::size_t turn : busy_turns_) turns_[turn].rate = 0;
  for (const std::size_t nth : busy_routes_) {
    const Route& route = routes_[nth];
    for (const std::size_t turn : route.turns)
      turns_[turn].rate += route.flows * links_[index(route.first)].rate_of_each;
  }
  double worst = 0;
  for (const LinkId id : busy_senders_) {
    Link& sender = links_[index(id)];
    const double growth = allowed_on(id) / (sender.rate_of_each * static_cast<double>(sender.flows.size()));
    sender.rate_of_each *= std::pow(growth, damping);
    worst = std::max(worst, std::abs(growth - 1));
  }
  rate_updates_ += std::ssize(busy_senders_);
  return worst;
}

void LosslessSharing::settle(Seconds now) {
  inside_nodes_.settle(now);
  if (!std::exchange(has_changed_, false)) return;
  list_busy_turns();
  for (const LinkId id : busy_senders_) {
    Link& sender = links_[index(id)];
    const double most = machine_.capacity(id).value() / static_cast<double>(sender.flows.size());
    sender.rate_of_each = sender.rate_of_each > 0 ? std::min(sender.rate_of_each, most) : most;
  }
  for (int sweeps = 0; sweeps < most_sweeps; ++sweeps) {
    if (sweep() < rate_tolerance) break;
  }
  next_end_ = never;
  for (const LinkId id : busy_senders_) {
    const Link& sender = links_[index(id)];
    next_end_ =
        std::min(next_end_, now + Seconds(std::max(0.0, sender.flows.top().mark - sender.clock) / sender.rate_of_each));
  }
}

SolverCounts LosslessSharing::counts() const {
  SolverCounts counts = inside_nodes_.counts();
  counts.rate_updates += rate_updates_;
  return counts;
}

}  // namespace collsim::flow
