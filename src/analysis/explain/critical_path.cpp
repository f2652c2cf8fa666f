#include "analysis/explain/critical_path.hpp"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <tuple>

#include "platform/routing/load_adaptive.hpp"
#include "simulation/simulate.hpp"

namespace collsim {
namespace {

using flow::Activity;
using flow::MessageId;

/// The longest chain of events that leads to a point of the run.
struct Chain {
  PathParts parts;
  /// Since the start of the call, had nothing been shared.
  Seconds uncontended;
};

/// Carries a chain forward with each rank and message, so that no history has to be kept.
class PathTracker final : public flow::Observer {
 public:
  explicit PathTracker(const Machine& machine) : machine_(machine), ranks_(machine.placement().ranks()) {}

  void worked(Rank rank, Activity activity, flow::Interval interval) override {
    using enum PathPart;
    const bool is_idle = activity == Activity::Compute || activity == Activity::HeldBack;
    Chain& chain = ranks_[index(rank)].chain;
    // A channel's copy is how a GPU moves its data.
    const PathPart busy = activity == Activity::Copy && machine_.is_on_gpus() ? Transfer : Overhead;
    chain.parts[activity == Activity::Reduce ? Reduction : is_idle ? Waiting : busy] += interval.length();
    if (!is_idle) chain.uncontended += interval.length();
  }

  void sent(MessageId id, const flow::Sending& sending) override {
    tracked(id).sending = sending;
    tracked(id).chain = ranks_[index(sending.sender)].chain;
    if (!sending.is_clocked) return;
    const bool is_inside = !machine_.use_fabric(sending.from, sending.to);
    const auto end_at = [&](Rank rank) {
      if (machine_.is_on_gpus()) return End{NodeId{}, static_cast<int>(rank)};
      const Location& location = machine_.placement().location_of(rank);
      return is_inside ? End{location.host, -1 - location.part(Locality::Socket)}
                       : End{location.host, static_cast<int>(machine_.adapter_of(rank))};
    };
    Traffic& traffic = traffic_[{end_at(sending.from), end_at(sending.to), sending.cost.path_type}];
    traffic = {.from = sending.from, .to = sending.to, .bytes = traffic.bytes + sending.cost.wire_bytes(sending.size)};
  }

  void posted_receive(MessageId id, Rank rank, Seconds time) override {
    tracked(id).receiver = ranks_[index(rank)].chain;
    tracked(id).receive_posted = time;
  }

  void arrived(MessageId id, Seconds time) override {
    Tracked& message = tracked(id);
    const flow::Sending& sending = message.sending;
    Chain& chain = message.chain;
    Seconds launched = sending.time;
    if (!sending.is_eager) {
      if (message.receive_posted > launched) chain.parts = message.receiver.parts;
      launched = std::max(launched, message.receive_posted);
      chain.uncontended = std::max(chain.uncontended, message.receiver.uncontended);
    }
    const double rate = sending.transit.lone_rate.value();
    const Seconds alone = sending.transit.delay(sending.cost) + Seconds(sending.cost.wire_bytes(sending.size) / rate);
    const Seconds transfer(sending.size.real() / sending.cost.efficiency / rate);
    chain.parts[PathPart::Latency] += alone - transfer;
    chain.parts[PathPart::Transfer] += transfer;
    if (const Seconds extra = time - launched - alone; extra > flow::instant)
      chain.parts[PathPart::Contention] += extra;
    chain.uncontended += alone;
  }

  void waited(Rank rank, MessageId id, flow::Interval interval) override {
    Chain& chain = ranks_[index(rank)].chain;
    if (interval.length() > Seconds(0)) chain.parts = tracked(id).chain.parts;
    chain.uncontended = std::max(chain.uncontended, tracked(id).chain.uncontended);
  }

  /// All before a call counts as waiting. What is left of that at its end is how much later the chain's first rank
  /// began.
  void switched_clock(Rank rank, bool is_running, Seconds time) override {
    RankRecord& record = ranks_[index(rank)];
    if (is_running) {
      record.chain = {};
      record.chain.parts[PathPart::Waiting] = record.started = time;
      return;
    }
    PathParts parts = record.chain.parts;
    parts[PathPart::Waiting] = std::max(Seconds(0), parts[PathPart::Waiting] - record.started);
    if (parts.total() > Seconds(0)) parts = parts.scaled((time - record.started) / parts.total());
    std::ranges::transform(record.clocked.times, parts.times, record.clocked.times.begin(), std::plus<>());
    uncontended_ = std::max(uncontended_, record.chain.uncontended);
  }

  void forked(Rank rank, Rank branch) override {
    ranks_.resize(std::max(ranks_.size(), index(branch) + 1));
    ranks_[index(branch)].chain = ranks_[index(rank)].chain;
  }

  void ended(Rank rank, Rank branch, Seconds time) override {
    LastBranch& last = last_branches_[rank];
    const Chain& chain = ranks_[index(branch)].chain;
    if (time >= last.ended)
      last = {.ended = time, .chain = {.parts = chain.parts, .uncontended = last.chain.uncontended}};
    last.chain.uncontended = std::max(last.chain.uncontended, chain.uncontended);
  }

  void joined(Rank rank, flow::Interval interval) override {
    Chain& chain = ranks_[index(rank)].chain;
    const LastBranch last = std::exchange(last_branches_[rank], {});
    if (interval.length() > Seconds(0)) chain.parts = last.chain.parts;
    chain.uncontended = std::max(chain.uncontended, last.chain.uncontended);
  }

  [[nodiscard]] Dissection result(double calls, double divisor) const {
    const auto slowest =
        std::ranges::max_element(ranks_, {}, [](const RankRecord& rank) { return rank.clocked.total(); });
    Dissection dissection{.slowest = static_cast<Rank>(slowest - ranks_.begin()),
                          .parts = slowest->clocked.scaled(1 / (calls * divisor)),
                          .uncontended = uncontended_ / divisor,
                          .busy = std::vector<Seconds>(machine_.link_count())};
    // The run does not keep its load-adaptive routes. They are chosen again, as if all pairs sent at once.
    const std::unique_ptr<LoadAdaptiveRouter> router = machine_.make_router();
    // In order, so that rounding is the same on every run.
    for (const auto& [ends, traffic] : std::map(traffic_.begin(), traffic_.end())) {
      for (const Hop hop : machine_.path(traffic.from, traffic.to, std::get<PathType>(ends), router.get()).hops) {
        if (router)
          router->add_load(hop.link, static_cast<float>(hop.subflows) / static_cast<float>(machine_.subflows()));
        dissection.busy[index(hop.link)] += Seconds(traffic.bytes * hop.subflows / machine_.subflows() /
                                                    machine_.capacity(hop.link).value() / (calls * divisor));
      }
    }
    return dissection;
  }

 private:
  struct RankRecord {
    Chain chain;
    Seconds started;
    PathParts clocked;
  };
  struct LastBranch {
    Seconds ended;
    Chain chain;
  };
  struct Tracked {
    flow::Sending sending;
    /// The sender's until it arrives, then its own.
    Chain chain;
    Chain receiver;
    Seconds receive_posted;
  };
  /// A node, and its adapter or, counted down from -1, its socket; or a GPU's rank.
  using End = std::pair<NodeId, int>;
  struct Traffic {
    Rank from{};
    Rank to{};
    double bytes = 0;
  };

  Tracked& tracked(MessageId id) {
    if (index(id) >= messages_.size()) messages_.resize(index(id) + 1);
    return messages_[index(id)];
  }

  const Machine& machine_;
  std::vector<RankRecord> ranks_;
  absl::flat_hash_map<Rank, LastBranch> last_branches_;
  std::vector<Tracked> messages_;
  absl::flat_hash_map<std::tuple<End, End, PathType>, Traffic> traffic_;
  Seconds uncontended_;
};

}  // namespace

Seconds PathParts::total() const { return sum_of(times); }

PathParts PathParts::scaled(double factor) const {
  PathParts parts = *this;
  for (Seconds& time : parts.times) time = time * factor;
  return parts;
}

Dissection dissect(const Job& job, const Monitor& monitor) {
  const Machine machine = job.machine->with_working_set(job.loop().call().working_set());
  PathTracker tracker(machine);
  observe(job, &tracker, monitor);
  return tracker.result(job.loop().calls, traits(job.loop().operation.collective).time_divisor);
}

}  // namespace collsim
