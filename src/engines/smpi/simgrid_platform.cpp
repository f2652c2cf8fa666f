#include "engines/smpi/simgrid_platform.hpp"

#include <fmt/core.h>
#include <smpi/smpi.h>

#include <map>
#include <simgrid/kernel/routing/NetPoint.hpp>

#include "engines/smpi/simgrid_versions.hpp"

namespace collsim::smpi {
namespace {

namespace s4u = simgrid::s4u;
namespace routing = simgrid::kernel::routing;

/// The default of 1 ns merges distinct events.
constexpr Seconds precision{1e-12};
/// Only for a program that calls smpi_execute_flops.
constexpr double flops_per_second = 1e9;

/// Hosts are made in rank order.
Rank rank_of(const routing::NetPoint* point) { return static_cast<Rank>(point->id()); }
Rank rank_of(const s4u::Host* host) { return rank_of(host->get_netpoint()); }

/// A rate that no link reaches.
Rate ceiling_of(const Machine& machine) {
  Rate fastest;
  for (int link = 0; link < machine.link_count(); ++link)
    fastest = std::max(fastest, machine.capacity(static_cast<LinkId>(link)));
  return 2.0 * fastest;
}

/// Asks the machine for each route when a message needs it, so there is no table of routes.
///
/// SimGrid weights sharing by a route's latency and caps a flow at TCP-gamma / (2 x latency), as TCP would. So routes
/// report a nominal latency, and the true one comes back through the latency factor. Between nodes it is always 1,
/// which makes sharing fair. Inside a node it is chosen so that the cap is one core's copy rate.
class MachineZone final : public SoleZone {
 public:
  MachineZone(const Machine& machine, Rate ceiling) : machine_(machine), ceiling_(ceiling) {
    // SMPI deals ranks to hosts in the order of their names.
    for (int rank = 0; rank < machine.placement().ranks(); ++rank)
      make_host(fmt::format("rank{:08}", rank), flops_per_second);
    for (int link = 0; link < machine.link_count(); ++link) {
      links_.push_back(make_link(fmt::format("link{}", link),
                                 machine.capacity(static_cast<LinkId>(link)).value() * machine.subflows()));
    }
  }

  /// For the route that was asked for last: SimGrid asks for a message's factors straight after its route.
  [[nodiscard]] double latency_factor(const MessageCost& cost) {
    const Seconds delay = path_.delay(cost);
    if (path_.hops.size() > 1) starting_.emplace(simulated_time() + delay, std::move(path_.hops));
    return delay.value() / nominal_latency_;
  }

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
  void get_local_route(const routing::NetPoint* source, const routing::NetPoint* target, routing::Route* into,
                       double* latency) override {
    path_ = machine_.path(rank_of(source), rank_of(target));
    nominal_latency_ = machine_.use_fabric(rank_of(source), rank_of(target)) ? 1 : ceiling_ / path_.lone_rate;
    // A link that is in a route several times carries the message that many times.
    for (const Hop hop : path_.hops)
      into->link_list_.insert(into->link_list_.end(), hop.subflows, links_[index(hop.link)]->get_impl());
    if (latency != nullptr) *latency += nominal_latency_;
  }

  const Machine& machine_;
  Rate ceiling_;
  std::vector<s4u::Link*> links_;
  Path path_;
  double nominal_latency_ = 1;
  /// The links of the messages that are in their latency, by when it ends.
  std::multimap<Seconds, Hops> starting_;
  std::vector<std::int64_t> marked_in_ = std::vector<std::int64_t>(machine_.link_count());
  std::int64_t instants_ = 0;
};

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
  MachineZone* zone = new MachineZone(machine, ceiling);
  zone->seal();
  s4u::Engine::on_time_advance_cb([zone](double /*delta*/) { zone->mark_links_of_starting_messages(); });

  const auto cost_of = [&machine](double size, const s4u::Host* from, const s4u::Host* to) {
    return machine.cost(Bytes(static_cast<std::int64_t>(size)), rank_of(from), rank_of(to));
  };
  using Links = std::vector<s4u::Link*>;
  using Zones = std::unordered_set<s4u::NetZone*>;
  zone->set_factors([=](double size, const s4u::Host* from, const s4u::Host* to, const Links&,
                        const Zones&) { return zone->latency_factor(cost_of(size - envelope.real(), from, to)); },
                    [=](double size, const s4u::Host* from, const s4u::Host* to, const Links&, const Zones&) {
                      const double payload = size - envelope.real();
                      return size / cost_of(payload, from, to).wire_bytes(Bytes(static_cast<std::int64_t>(payload)));
                    });
  for (const SmpiOperation operation : {SmpiOperation::SEND, SmpiOperation::ISEND, SmpiOperation::RECV}) {
    smpi_register_op_cost_callback(operation, [=](std::size_t size, const s4u::Host* from, const s4u::Host* to) {
      const MessageCost cost = cost_of(static_cast<double>(size), from, to);
      return (operation == SmpiOperation::RECV ? cost.receive_overhead : cost.send_overhead).value();
    });
  }
}

Rank own_rank() { return rank_of(s4u::this_actor::get_host()); }

Seconds simulated_time() { return Seconds(s4u::Engine::get_clock()); }

void spend(Seconds time) { s4u::this_actor::sleep_for(time.value()); }

void sleep_until_woken() { alarm_of(own_rank()).acquire(); }

void wake(Rank rank) { alarm_of(rank).release(); }

void meet() {
  static const s4u::BarrierPtr barrier =
      s4u::Barrier::create(static_cast<unsigned>(s4u::Engine::get_instance()->get_host_count()));
  barrier->wait();
}

}  // namespace collsim::smpi
