#include "platform/machine.hpp"

#include <cmath>
#include <map>
#include <ranges>
#include "core/random.hpp"
#include "core/text.hpp"
#include "platform/fabric/network.hpp"
#include "platform/placement/allocation.hpp"

namespace collsim {
namespace {

/// Stands in for an unlimited memory bandwidth, since sharing needs a number.
constexpr Rate as_good_as_unlimited{1e16};

Protocols protocols_on(const Platform& platform, const Transport& transport, const Protocols& of_library) {
  Protocols protocols = platform.uses_library_transport ? of_library : Protocols{.eager_below = of_library.eager_below};
  if (platform.one_at_a_time || transport.eager_below) {
    protocols.eager_below = platform.one_at_a_time ? no_bytes : *transport.eager_below;
    protocols.blocking_eager_below = no_bytes;
  }
  // SMPI holds its limits in an int.
  protocols.eager_below = std::min(GiB, protocols.eager_below);
  protocols.blocking_eager_below = std::min(GiB, protocols.blocking_eager_below);
  return protocols;
}

/// An eager message saves the handshake, but moves no faster than its receiver copies it.
Bytes rendezvous_is_faster_from(const SizeClass& costs, Rate wire) {
  const double loss_per_byte = 1 / costs.eager_copy_out.value() - 1 / wire.value();
  return loss_per_byte > 0 ? Bytes(std::llround(std::min(GiB.real(), costs.handshake.value() / loss_per_byte))) : GiB;
}

/// The adapters of a node from which the switch at distance 0 can be reached.
std::vector<AdapterId> reachable_adapters(const Fabric& fabric, NodeId node, const std::vector<int>& distances) {
  std::vector<AdapterId> adapters = fabric.node(node).adapters;
  std::erase_if(adapters,
                [&](AdapterId adapter) { return distances[index(fabric.cable(fabric.cable_of(adapter)).first)] < 0; });
  return adapters;
}

/// From the switch of the node's first working adapter.
std::vector<int> distances_from_node(const Fabric& fabric, NodeId node) {
  const std::vector<AdapterId>& adapters = fabric.node(node).adapters;
  return fabric.distances_from({fabric.switch_of(std::ranges::min(
      adapters, {}, [&](AdapterId adapter) { return fabric.cable(fabric.cable_of(adapter)).is_dead; }))});
}

int most_adapters_of_a_node(const Fabric& fabric) {
  std::size_t most = 0;
  for (int node = 0; node < fabric.node_count(); ++node)
    most = std::max(most, fabric.node(NodeId{node}).adapters.size());
  return static_cast<int>(most);
}

std::shared_ptr<const Network> network_for(const Platform& platform, const NodeAllocation& allocation) {
  std::vector<NodeId> used;
  if (can_build_part(platform, allocation.cluster_nodes)) {
    for (const std::vector<NodeId>& job : allocation.jobs) append(used, job);
    std::ranges::sort(used);
    used.erase(std::ranges::unique(used).begin(), used.end());
  }
  return build_network(platform, allocation.cluster_nodes, std::move(used));
}

/// Noise comes with each slice, so it rules merging out.
std::shared_ptr<const GpuNodes> gpu_nodes_of(const Platform& platform, const Fabric& fabric) {
  return std::make_shared<const GpuNodes>(
      GpuNodes{.spec = platform.gpu,
               .gpus = platform.node.gpus,
               .adapters = most_adapters_of_a_node(fabric),
               .link_rate = platform.fabric.link.rate(),
               .plays_every_slice = platform.is_solved_exactly || platform.node.noise > Seconds(0)});
}

/// The ranks of a node take its cores, or its GPUs, in order. Those are divided evenly among its sockets. The GPUs of
/// an NVLink domain are numbered on, host after host.
std::vector<Location> locate_ranks(const std::vector<NodeId>& nodes, const Network& network, const Platform& platform,
                                   bool is_on_gpus) {
  const Fabric& fabric = network.fabric;
  const NodeSpec& spec = platform.node;
  const int domain_nodes = is_on_gpus ? platform.gpu.nodes_per_domain() : 1;
  std::vector<int> taken(fabric.node_count());
  std::vector<int> first_device(fabric.node_count());
  std::map<int, int> hosts_in_domain;
  std::vector<Location> locations;
  locations.reserve(nodes.size());
  for (const NodeId node : nodes) {
    const int device = taken[index(node)]++;
    const int domain = static_cast<int>(network.position_of(node)) / domain_nodes;
    if (device == 0 && domain_nodes > 1) first_device[index(node)] = spec.gpus * hosts_in_domain[domain]++;
    const int devices = is_on_gpus ? spec.gpus : spec.cores_of(node);
    if (device == devices)
      throw InputError("{} would have more ranks than its {}. {}", printable(fabric.node(node).name),
                       counted(devices, is_on_gpus ? "GPU" : "core"),
                       is_on_gpus             ? "Lower --ppn, or raise node.gpus"
                       : spec.classes.empty() ? "Raise node.cores"
                                              : "Lower --ppn, or raise node.cores or the cores of its class");
    const int number = static_cast<int>(node);
    locations.push_back({.parts = {number * spec.sockets + device * spec.sockets / devices, domain,
                                   static_cast<int>(fabric.switch_of(fabric.node(node).adapters.front()))},
                         .device = first_device[index(node)] + device,
                         .host = node});
  }
  return locations;
}

}  // namespace

Machine::Machine(std::shared_ptr<const Platform> platform, Layout layout, const LibraryTransport& library_transport)
    : Machine(allocate(*platform, layout), platform, layout, library_transport) {}

Machine::Machine(const NodeAllocation& allocation, std::shared_ptr<const Platform>& platform, Layout& layout,
                 const LibraryTransport& library_transport)
    : platform_(std::move(platform)),
      layout_(std::move(layout)),
      network_(network_for(*platform_, allocation)),
      node_graph_(platform_->node, library_transport.is_on_gpus ? &platform_->gpu : nullptr),
      transport_{.intra_node = protocols_on(*platform_, platform_->intra_node, library_transport.intra_node),
                 .inter_node = protocols_on(*platform_, platform_->inter_node, library_transport.inter_node),
                 .is_on_gpus = library_transport.is_on_gpus},
      most_rails_(std::min(transport_.inter_node.rails, most_adapters_of_a_node(network_->fabric))),
      wire_rate_(std::min(platform_->fabric.link.rate() * platform_->node.adapter_efficiency,
                          platform_->node.adapter_bandwidth)) {
  if (const std::optional<double> rate = platform_->node.message_rate)
    least_on_wire_ = Bytes(std::llround(wire_rate_.value() / *rate));
  least_to_new_peer_ =
      std::max(least_on_wire_, Bytes(std::llround(wire_rate_.value() * platform_->node.peer_switch_time.value())));
  crowding_ = allocation.crowding;
  if (Protocols& network = transport_.inter_node; network.is_eager_only_while_faster)
    network.blocking_eager_below =
        std::min(network.blocking_eager_below,
                 rendezvous_is_faster_from(platform_->inter_node.smallest, wire_rate_ * most_rails_));
  std::vector<std::vector<NodeId>> jobs = allocation.jobs;
  for (NodeId& node : std::views::join(jobs)) node = network_->node_at(node);
  jobs_ = std::make_shared<const std::vector<std::vector<NodeId>>>(std::move(jobs));
  add_capacities();
  place(std::span(*jobs_).first(1));
  if (platform_->placement.follows_slots(layout_.ranks_per_node))
    layout_.ranks_per_node = Placement(jobs_->front()).most_ranks_per_node();
  if (platform_->placement.background_load > 0) yield_to_background_job();
  if (platform_->fabric.spreads_congestion && (subflows_ > 1 || is_on_gpus() || platform_->fabric.sharp.is_on))
    platform_->origins.fail(
        "fabric.congestion_spreading",
        "this needs one path for each message: static routes, one rail, and neither GPUs nor SHARP");
}

void Machine::place(std::span<const std::vector<NodeId>> jobs) {
  const Fabric& fabric = network_->fabric;
  std::vector<NodeId> nodes;
  job_ranks_per_node_.clear();
  for (const std::vector<NodeId>& job : jobs) {
    append(nodes, job);
    if (jobs.size() > 1) job_ranks_per_node_.resize(nodes.size(), Placement(job).most_ranks_per_node());
  }
  const std::shared_ptr<const GpuNodes> gpus = placement_     ? placement_->gpus()
                                               : is_on_gpus() ? gpu_nodes_of(*platform_, fabric)
                                                              : nullptr;
  placement_ = std::make_shared<const Placement>(locate_ranks(nodes, *network_, *platform_, is_on_gpus()),
                                                 platform_->fabric.sharp.limit(), gpus);
  uses_cache_ =
      !is_on_gpus() && platform_->node.memory_system().cache > no_bytes && placement_->most_ranks_per_node() > 1;
  const int ranks_per_adapter = divide_up(placement_->most_ranks_per_node(), platform_->fabric.adapters_per_node);
  cached_peers_ = std::max(1, platform_->node.cached_connections / ranks_per_adapter);
  turn_after_miss_ = platform_->node.connection_miss_time * ranks_per_adapter;
  assign_adapters();
  rail_parts_ = count_rail_parts();
  subflows_ = network_->routing->subflows() * rail_parts_;
}

Machine Machine::for_other_job(std::size_t nth) const {
  Machine machine = *this;
  machine.place(std::span(*jobs_).subspan(1 + nth, 1));
  machine.layout_ = {.ranks = machine.placement_->ranks(), .ranks_per_node = machine.placement_->most_ranks_per_node()};
  return machine;
}

Machine Machine::alone() const {
  Machine machine = *this;
  machine.layout_.other_jobs = nullptr;
  return machine;
}

Machine Machine::with_one_rank_of_each(int class_size) const {
  Machine machine = *this;
  std::vector<Location> locations;
  machine.adapters_.clear();
  machine.speeds_.clear();
  for (int rank = 0; rank < placement_->ranks(); rank += class_size) {
    locations.push_back(placement_->location_of(Rank{rank}));
    machine.adapters_.push_back(adapters_[rank]);
    if (!speeds_.empty()) machine.speeds_.push_back(speeds_[rank]);
  }
  machine.placement_ = std::make_shared<const Placement>(std::move(locations), placement_->sharp_below());
  machine.class_size_ = class_size;
  return machine;
}

Machine Machine::for_all_jobs() const {
  Machine machine = *this;
  machine.place(*jobs_);
  return machine;
}

void Machine::add_capacities() {
  const Fabric& fabric = network_->fabric;
  const double share = platform_->fabric.efficiency * (1 - crowding_ * platform_->placement.neighbour_load);
  for (int number = 0; number < fabric.cable_count(); ++number)
    capacities_.insert(capacities_.end(), 2, fabric.cable(CableId{number}).rate * share);
  for (int number = 0; number < fabric.node_count(); ++number) {
    const FabricNode& node = fabric.node(NodeId{number});
    // Only the memory of a slow node is ever too slow for its adapters.
    const Rate memory =
        is_on_gpus() ? platform_->gpu.model.memory
                     : platform_->node.stream_bandwidth.value_or(unlimited) / static_cast<double>(node.adapters.size());
    for (const AdapterId adapter : node.adapters) {
      const CableId cable = fabric.cable_of(adapter);
      capacities_[index(Fabric::forward(cable))] = capacities_[index(Fabric::backward(cable))] =
          std::min({fabric.cable(cable).rate * platform_->node.adapter_efficiency, platform_->node.adapter_bandwidth,
                    is_on_gpus() ? platform_->gpu.adapter_limit() : unlimited,
                    node.speed < 1 ? memory * node.speed : unlimited});
    }
    for (const NodeGraph::Link& link : node_graph_.links())
      capacities_.push_back(std::min(as_good_as_unlimited, link.rate * node.speed));
  }
}

std::vector<AdapterId> Machine::usable_adapters(NodeId node, const std::vector<int>& distances) const {
  const Fabric& fabric = network_->fabric;
  const NodeId first = placement_->node_of(Rank{0});
  std::vector<AdapterId> usable =
      placement_->node_count() > 1 ? reachable_adapters(fabric, node, distances) : fabric.node(node).adapters;
  if (usable.empty()) {
    throw InputError(
        "the fabric is partitioned: {} cannot reach {}{}. Use other faults or another seed, or place the job "
        "elsewhere with --hosts",
        printable(fabric.node(node).name), node == first ? "any other node" : printable(fabric.node(first).name),
        network_->faults.empty() ? "" : " with " + printable(join(network_->faults, ", ").substr(0, 200)));
  }
  return usable;
}

void Machine::assign_adapters() {
  const Fabric& fabric = network_->fabric;
  const std::vector<int> distances = distances_from_node(fabric, placement_->node_of(Rank{0}));
  adapters_.resize(placement_->ranks());
  rails_.clear();
  speeds_.clear();
  for (int group = 0; group < placement_->node_count(); ++group) {
    std::vector<AdapterId> usable;
    if (is_on_gpus()) {
      rails_.push_back(adapters_of_gpus(group, distances));
    } else {
      usable = usable_adapters(placement_->node_of(placement_->leaders()[group]), distances);
      if (most_rails_ > 1) rails_.push_back(choose_rails(usable));
    }
    for (const Rank rank : placement_->members(group)) {
      adapters_[index(rank)] =
          is_on_gpus() ? adapter_near(rank, rank) : usable[placement_->position_of(rank) % usable.size()];
      const double speed = fabric.node(placement_->node_of(rank)).speed;
      if (speed != 1) speeds_.resize(placement_->ranks(), 1);
      if (!speeds_.empty()) speeds_[index(rank)] = speed;
    }
  }
}

Rate Machine::rate_of(AdapterId adapter) const {
  return network_->fabric.cable(network_->fabric.cable_of(adapter)).rate;
}

/// As UCX does, it takes the fastest adapters, and none with less than a quarter of the best one's rate. A message that
/// is not split takes a best one, so only those stay in `usable`.
std::vector<AdapterId> Machine::choose_rails(std::vector<AdapterId>& usable) const {
  std::vector<Rate> rates = mapped(usable, [&](const AdapterId adapter) { return rate_of(adapter); });
  std::ranges::sort(rates, std::greater());
  const Rate least = std::max(rates.front() / 4.0, rates[std::min<std::size_t>(most_rails_, rates.size()) - 1]);
  std::vector<AdapterId> rails = usable;
  std::erase_if(rails, [&](AdapterId adapter) { return rate_of(adapter) < least; });
  std::erase_if(usable, [&](AdapterId adapter) { return rate_of(adapter) < rates.front(); });
  return rails;
}

/// SimGrid has only whole weights on links, so unequal rails need finer parts.
int Machine::count_rail_parts() const {
  constexpr int fine_parts = 60;
  const auto is_even = [this](const std::vector<AdapterId>& rails) {
    return most_rails_ % std::min<int>(most_rails_, static_cast<int>(rails.size())) == 0 &&
           std::ranges::all_of(rails, [&](AdapterId adapter) { return rate_of(adapter) == rate_of(rails.front()); });
  };
  return most_rails_ == 1 || std::ranges::all_of(rails_, is_even) ? most_rails_ : fine_parts;
}

/// Each idle node sends steadily to another. A link is divided between those flows and a job that would fill it, in
/// proportion to what they ask for.
void Machine::yield_to_background_job() {
  const Fabric& fabric = network_->fabric;
  const std::vector<int> distances = distances_from_node(fabric, placement_->node_of(Rank{0}));
  std::vector<bool> is_taken(fabric.node_count());
  for (const NodeId node : std::views::join(*jobs_)) is_taken[index(node)] = true;
  std::vector<AdapterId> idle;
  for (int node = 0; node < fabric.node_count(); ++node) {
    if (!is_taken[node]) append(idle, reachable_adapters(fabric, NodeId{node}, distances));
  }
  if (idle.size() < 2)
    platform_->origins.fail("placement.background_load",
                            "a background job needs idle nodes; raise fabric.nodes above those of the job");
  idle = shuffled(idle, seed_for(platform_->seed, Purpose::Background));
  std::vector<Rate> loads(capacities_.size());

  for (std::size_t nth = 0; nth < idle.size(); ++nth) {
    const Route route = network_->routing->route(idle[nth], idle[(nth + 1) % idle.size()]);
    for (const Hop hop : route.hops) {
      const double share = static_cast<double>(hop.subflows) / network_->routing->subflows();
      loads[index(hop.link)] += capacity(route.hops.front().link) * platform_->placement.background_load * share;
    }
  }
  for (std::size_t link = 0; link < capacities_.size(); ++link) {
    if (loads[link] > Rate(0)) capacities_[link] = capacities_[link] / (1 + loads[link] / capacities_[link]);
  }
}

std::shared_ptr<const Network> Machine::whole_network() const {
  return network_->is_partial() ? build_network(*platform_, network_->nodes) : network_;
}

std::string Machine::summary() const {
  return network_->summary + (has_neighbours() ? "; shared with other jobs" : "");
}

LinkId Machine::link_inside(NodeId node, int shared_link) const {
  return static_cast<LinkId>(2 * network_->fabric.cable_count() + index(node) * node_graph_.links().size() +
                             shared_link);
}

std::optional<NodeId> Machine::node_around(LinkId link) const {
  const int beyond_cables = static_cast<int>(link) - 2 * network_->fabric.cable_count();
  if (beyond_cables < 0) return std::nullopt;
  return static_cast<NodeId>(beyond_cables / std::ssize(node_graph_.links()));
}

NodeGraph::LinkKind Machine::kind_of(LinkId link) const {
  const std::vector<NodeGraph::Link>& shared = node_graph_.links();
  return shared[(static_cast<int>(link) - 2 * network_->fabric.cable_count()) % shared.size()].kind;
}

Machine Machine::with_unlimited_fabric() const {
  Machine machine = *this;
  for (const DeviceId from : network_->fabric.switches()) {
    for (const LinkId link : network_->fabric.links_to_switches(from))
      machine.capacities_[index(link)] = as_good_as_unlimited;
  }
  return machine;
}

Machine Machine::with_capacities(std::span<const NewCapacity> capacities) const {
  Machine machine = *this;
  for (const auto [link, rate] : capacities) machine.capacities_[index(link)] = rate;
  return machine;
}

Machine Machine::with_every_slice() const {
  GpuNodes gpus = *placement_->gpus();
  gpus.plays_every_slice = true;
  Machine machine = *this;
  machine.placement_ = placement_->with(placement_->sharp_below(), std::make_shared<const GpuNodes>(gpus));
  return machine;
}

std::vector<NewCapacity> Machine::memory_rates(Rank rank, Bytes buffers) const {
  const MemorySystem memory = platform_->node.memory_system();
  const int sockets = platform_->node.sockets;
  const int cores = platform_->node.cores_of(placement_->node_of(rank));
  const int ranks = ranks_per_node_around(rank);
  std::vector<int> ranks_on(sockets);
  for (int core = 0; core < std::min(ranks, cores); ++core) ++ranks_on[core * sockets / cores];
  std::vector<NewCapacity> rates;
  for (int socket = 0; socket < sockets; ++socket) {
    const double held = buffers.real() * (static_cast<double>(ranks_on[socket]) / ranks);
    const double hits = std::min(1.0, memory.cache.real() / sockets / std::max(1.0, held));
    const Rate rate = inverse(hits * inverse(memory.cache_bandwidth) + (1 - hits) * inverse(memory.bandwidth));
    rates.push_back({.link = link_inside(placement_->node_of(rank), socket),
                     .rate = std::min(as_good_as_unlimited, rate * (speed_of(rank) / sockets))});
  }
  return rates;
}

Machine Machine::with_working_set(Bytes buffers) const {
  Machine machine = *this;
  if (!uses_cache_) return machine;
  for (const Rank leader : placement_->leaders()) {
    for (const auto [link, rate] : memory_rates(leader, buffers)) machine.capacities_[index(link)] = rate;
  }
  return machine;
}

std::string Machine::name_of_node_links() const {
  if (!is_on_gpus()) return "node memory";
  return platform_->gpu.nvlink == Nvlink::None ? "PCIe links" : "NVLinks";
}

Rate Machine::fastest_node_rate() const {
  const Fabric& fabric = network_->fabric;
  Rate fastest;
  for (const Rank leader : placement_->leaders()) {
    Rate sum;
    for (const AdapterId adapter : fabric.node(placement_->node_of(leader)).adapters)
      sum += fabric.cable(fabric.cable_of(adapter)).is_absent ? Rate(0) : rate_of(adapter);
    fastest = std::max(fastest, sum);
  }
  return fastest;
}

}  // namespace collsim
