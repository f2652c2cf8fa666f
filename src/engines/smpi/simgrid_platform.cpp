#include "engines/smpi/simgrid_platform.hpp"

#include <absl/container/flat_hash_map.h>
#include <fmt/core.h>
#include <smpi/smpi.h>

#include <algorithm>
#include <list>
#include <map>
#include <simgrid/kernel/routing/NetPoint.hpp>
#include <simgrid/simix.hpp>
#include <span>
#include <tuple>

#include "engines/smpi/batched_starts.hpp"
#include "engines/smpi/send_queues.hpp"
#include "engines/smpi/simgrid_versions.hpp"
#include "platform/working_sets.hpp"

namespace collsim::smpi {
namespace {

namespace s4u = simgrid::s4u;
namespace routing = simgrid::kernel::routing;

/// The default of 1 ns merges distinct events.
constexpr Seconds precision{1e-12};
/// More than all messages of a rank can ever take of a link.
constexpr double unlimited_bandwidth = 1e24;
/// Only for a program that calls smpi_execute_flops.
constexpr double flops_per_second = 1e9;

/// Hosts are made in rank order.
Rank rank_of(const routing::NetPoint* point) { return static_cast<Rank>(point->id()); }
Rank rank_of(const s4u::Host* host) { return rank_of(host->get_netpoint()); }

/// A rate that no message reaches.
Rate ceiling_of(const Machine& machine) {
  Rate fastest;
  for (int link = 0; link < machine.link_count(); ++link)
    fastest = std::max(fastest, machine.capacity(static_cast<LinkId>(link)));
  for (const Rank leader : machine.placement().leaders()) {
    if (machine.uses_cache()) fastest = std::max(fastest, machine.memory_rates(leader, no_bytes).front().rate);
  }
  return 2.0 * machine.most_rails() * fastest;
}

/// SimGrid's callbacks get only a message's size and its two ends. So a sender leaves word of how it sends.
class Announcements {
 public:
  void add(Rank from, Rank to, Bytes size, Delivery delivery) {
    latest_[from] = delivery;
    unstarted_[{from, to, size.value()}].push_back(delivery);
  }
  void add_next(Rank from, Rank to, Bytes size, Delivery delivery) {
    unstarted_[{from, to, size.value()}].push_front(delivery);
  }
  /// Of the send that the rank is making.
  [[nodiscard]] Delivery latest(Rank from) const {
    const auto found = latest_.find(from);
    return found != latest_.end() ? found->second : Delivery{};
  }
  /// Of the message that starts now.
  Delivery take(Rank from, Rank to, Bytes size) {
    const auto found = unstarted_.find({from, to, size.value()});
    if (found == unstarted_.end()) return {};
    const Delivery delivery = found->second.front();
    found->second.pop_front();
    if (found->second.empty()) unstarted_.erase(found);
    return delivery;
  }

 private:
  absl::flat_hash_map<Rank, Delivery> latest_;
  absl::flat_hash_map<std::tuple<Rank, Rank, std::int64_t>, std::list<Delivery>> unstarted_;
};

Announcements announcements;

struct Wait {
  /// Since when the rank has had nothing to do but wait for a message.
  Seconds since;
  /// Of the receive that it waits for.
  Weight weight;
};

std::vector<Wait> waits;

simgrid::kernel::resource::Model& network_model() {
  const std::vector<simgrid::kernel::resource::Model*>& models = s4u::Engine::get_instance()->get_all_models();
  return **std::ranges::find_if(
      models, [](const simgrid::kernel::resource::Model* model) { return model->get_name().starts_with("Network"); });
}

int weight_of(const Hops& hops) {
  int sum = 0;
  for (const Hop hop : hops) sum += hop.subflows;
  return sum;
}

/// Asks the machine for each route when a message needs it, so there is no table of routes.
///
/// SimGrid weights sharing by a route's latency and caps a flow at TCP-gamma / (2 x latency), as TCP would. So routes
/// report a nominal latency, and the true one comes back through the latency factor. Between nodes it is always 1,
/// which makes sharing fair. Inside a node it is chosen so that the cap is one core's copy rate.
class MachineZone final : public SoleZone {
 public:
  MachineZone(const Machine& machine, Rate ceiling)
      : machine_(machine),
        ceiling_(ceiling),
        queues_(network_model(), [this](Seconds time, const Hops& hops) { note_start(time, hops); }) {
    // SMPI deals ranks to hosts in the order of their names.
    for (int rank = 0; rank < machine.placement().ranks(); ++rank)
      make_host(fmt::format("rank{:08}", rank), flops_per_second);
    for (int link = 0; link < machine.link_count(); ++link) {
      links_.push_back(make_link(fmt::format("link{}", link),
                                 machine.capacity(static_cast<LinkId>(link)).value() * machine.subflows()));
    }
    if (machine.most_rails() == 1 && !machine.platform().fabric.sharp.is_on) return;
    for (int rank = 0; rank < machine.placement().ranks(); ++rank)
      fillers_.push_back(make_link(fmt::format("filler{}", rank), unlimited_bandwidth));
  }

  // For each message, SimGrid asks for its route, then for the first of these, and then for the second.
  [[nodiscard]] double bandwidth_factor(Bytes size, Rank from, Rank to) {
    cost_ = machine_.cost(size, from, to, announcements.take(from, to, size));
    if (cost_.path_type != PathType::Direct) {
      path_ = machine_.path(from, to, cost_.path_type);
      write_route(from);
    }
    wire_bytes_ = cost_.wire_bytes_of_copies(size);
    return (size + envelope).real() / wire_bytes_;
  }
  [[nodiscard]] double latency_factor(Rank from, Rank to) {
    const Seconds delay = starts_.delay(simulated_time(), path_.delay(cost_), path_.hops.front(), wire_bytes_);
    if (!cost_.in_order) {
      note_start(simulated_time() + delay, path_.hops);
    } else if (!queues_.admit(from, to, simulated_time() + delay, std::move(path_.hops))) {
      return SendQueues::endless.value() / nominal_latency_;
    }
    return delay.value() / nominal_latency_;
  }

  /// SimGrid's kernel does it, so that no other rank runs between the decision and the change.
  void use_buffers(Rank rank, Bytes on_node) {
    simgrid::kernel::actor::simcall_answered([&] {
      for (const auto [link, rate] : working_sets_.use(rank, on_node))
        links_[index(link)]->set_bandwidth(rate.value() * machine_.subflows());
    });
  }

  [[nodiscard]] bool has_batched_starts() const { return starts_.has_delayed(); }
  void note_end(const void* action) { queues_.release(action, simulated_time()); }

  /// SimGrid 3.32 solves sharing again only around what has changed, and finds that by following a starting message's
  /// first link. If another event of the same instant has marked that link already, it stops there, and the message's
  /// other links can end up carrying more than their bandwidth. Setting their bandwidth anew marks them too.
  void mark_links_of_starting_messages() {
    const Seconds now = simulated_time();
    const auto due = starting_.upper_bound(now + 2.0 * precision);
    ++instants_;
    for (auto message = starting_.begin(); message != due; ++message) {
      for (const auto [id, subflows] : std::span(message->second).subspan(1)) {
        s4u::Link* link = links_[index(id)];
        if (std::exchange(marked_in_[index(id)], instants_) != instants_) link->set_bandwidth(link->get_bandwidth());
      }
    }
    starting_.erase(starting_.begin(), starting_.upper_bound(now + precision / 2.0));
  }

 private:
  void note_start(Seconds time, const Hops& hops) {
    if (hops.size() > 1) starting_.emplace(time, hops);
  }

  /// A link that is in a route several times carries the message that many times.
  void write_route(Rank from) {
    auto place = route_.begin();
    for (const Hop hop : path_.hops) place = std::fill_n(place, hop.subflows, links_[index(hop.link)]->get_impl());
    if (place != route_.end()) std::fill(place, route_.end(), fillers_[index(from)]->get_impl());
  }

  /// A message's way depends on its size, which SimGrid does not tell yet. So the list gets room for the longest way,
  /// and `bandwidth_factor` writes it again. SimGrid moves the list in between, which leaves its elements in place.
  void get_local_route(const routing::NetPoint* source, const routing::NetPoint* target, routing::Route* into,
                       double* latency) override {
    const Rank from = rank_of(source);
    const Rank to = rank_of(target);
    const bool use_fabric = machine_.use_fabric(from, to);
    path_ = machine_.path(from, to);
    nominal_latency_ = 1;
    if (!use_fabric) {
      path_.lone_rate = std::min(ceiling_, machine_.copy_rate(to));
      nominal_latency_ = ceiling_ / path_.lone_rate;
      for (const Hop hop : path_.hops)
        path_.lone_rate =
            std::min(path_.lone_rate, Rate(links_[index(hop.link)]->get_bandwidth() / machine_.subflows()));
    }
    int length = weight_of(path_.hops);
    if (use_fabric && !machine_.rails(from, to).empty())
      length = std::max(length, weight_of(machine_.path(from, to, PathType::Rails).hops));
    into->link_list_.resize(length);
    route_ = into->link_list_;
    write_route(from);
    if (latency != nullptr) *latency += nominal_latency_;
  }

  const Machine& machine_;
  Rate ceiling_;
  std::vector<s4u::Link*> links_;
  /// For each rank, a link that never limits, for the spare room in its routes.
  std::vector<s4u::Link*> fillers_;
  SendQueues queues_;
  BatchedStarts starts_{machine_};

  WorkingSets working_sets_{machine_};
  // Of the message that SimGrid is creating.
  Path path_;
  MessageCost cost_;
  double wire_bytes_ = 0;
  std::span<decltype(routing::Route::link_list_)::value_type> route_;
  double nominal_latency_ = 1;
  /// The links of the messages that are in their latency, by when it ends.
  std::multimap<Seconds, Hops> starting_;
  std::vector<std::int64_t> marked_in_ = std::vector<std::int64_t>(machine_.link_count());
  std::int64_t instants_ = 0;
};

/// SimGrid owns it.
MachineZone* built_zone = nullptr;

void configure(Rate ceiling, Bytes eager_threshold) {
  for (const std::string& setting : std::vector<std::string>{
           // The defaults are tuned for TCP on Ethernet.
           "network/model:CM02", "network/crosstraffic:0", fmt::format("network/TCP-gamma:{}", 2 * ceiling.value()),
           fmt::format("{}:{}", time_precision_option, precision.value()),
           fmt::format("{}:1e-10", work_precision_option),
           // The host's own speed must not enter the result.
           "smpi/simulate-computation:no", "smpi/wtime:0", fmt::format("smpi/host-speed:{}f", flops_per_second),
           fmt::format("smpi/async-small-thresh:{}", eager_threshold.value()),
           fmt::format("smpi/send-is-detached-thresh:{}", eager_threshold.value())}) {
    s4u::Engine::set_config(setting);
  }
}

s4u::Semaphore& alarm_of(Rank rank) {
  static std::map<Rank, s4u::SemaphorePtr> alarms;
  s4u::SemaphorePtr& alarm = alarms[rank];
  if (!alarm) alarm = s4u::Semaphore::create(0);
  return *alarm;
}

}  // namespace

void build_platform(const Machine& machine, Bytes eager_threshold) {
  const Rate ceiling = ceiling_of(machine);
  configure(ceiling, eager_threshold);
  waits.resize(machine.placement().ranks());
  MachineZone* zone = built_zone = new MachineZone(machine, ceiling);
  zone->seal();
  s4u::Engine::on_time_advance_cb([zone](double /*delta*/) { zone->mark_links_of_starting_messages(); });

  s4u::Link::on_communication_state_change_cb(
      [zone](simgrid::kernel::resource::NetworkAction& action, simgrid::kernel::resource::Action::State /*before*/) {
        zone->note_end(&action);
      });

  using Links = std::vector<s4u::Link*>;
  using Zones = std::unordered_set<s4u::NetZone*>;
  zone->set_factors([zone](double /*size*/, const s4u::Host* from, const s4u::Host* to, const Links&,
                           const Zones&) { return zone->latency_factor(rank_of(from), rank_of(to)); },
                    [zone](double size, const s4u::Host* from, const s4u::Host* to, const Links&, const Zones&) {
                      return zone->bandwidth_factor(Bytes(static_cast<std::int64_t>(size)) - envelope, rank_of(from),
                                                    rank_of(to));
                    });
  for (const SmpiOperation operation : {SmpiOperation::SEND, SmpiOperation::ISEND, SmpiOperation::RECV}) {
    smpi_register_op_cost_callback(
        operation, [&machine, operation](std::size_t size, const s4u::Host* from, const s4u::Host* to) {
          const auto cost = [&](Delivery delivery) {
            return machine.cost(Bytes(static_cast<std::int64_t>(size)), rank_of(from), rank_of(to), delivery);
          };
          if (operation != SmpiOperation::RECV) return cost(announcements.latest(rank_of(from))).send_overhead.value();
          // SMPI asks about a receive only if its message was eager, and any that can be is so when its send blocks.
          auto& [since, weight] = waits[index(rank_of(to))];
          const Seconds busy = cost({.is_blocking = true, .weight = weight}).busy_receiving(simulated_time() - since);
          since = simulated_time() + busy;
          return busy.value();
        });
  }
}

void announce_send(Rank to, Bytes size, Delivery delivery) { announcements.add(own_rank(), to, size, delivery); }

void announce_transfer(Rank from, Rank to, Bytes size, Delivery delivery) {
  announcements.add_next(from, to, size, delivery);
}

void announce_wait() { waits[index(own_rank())].since = simulated_time(); }

void announce_receive(Weight weight) { waits[index(own_rank())].weight = weight; }

void use_buffers(Bytes on_node) { built_zone->use_buffers(own_rank(), on_node); }

Rank own_rank() { return rank_of(s4u::this_actor::get_host()); }

Seconds simulated_time() { return Seconds(s4u::Engine::get_clock()); }

void spend(Seconds time) { s4u::this_actor::sleep_for(time.value()); }

void sleep_until_woken() { alarm_of(own_rank()).acquire(); }

void wake(Rank rank) { alarm_of(rank).release(); }

bool has_batched_starts() { return built_zone->has_batched_starts(); }

void meet(std::optional<int> ranks) {
  static const s4u::BarrierPtr barrier =
      s4u::Barrier::create(ranks.value_or(s4u::Engine::get_instance()->get_host_count()));
  barrier->wait();
}

}  // namespace collsim::smpi
