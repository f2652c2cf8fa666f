// The table of a platform's keys. A new key is a member of Platform, a row here, and the code that uses it.

#include "platform/keys/keys.hpp"

#include <limits>

#include "platform/keys/key_table.hpp"

namespace collsim {
namespace key_table {
namespace {

constexpr int most_adapters = 16;
/// A rank counts its peers no further than 8191.
constexpr int most_cached_connections = 8000;
constexpr double widest_stretch = 1000;
/// Where a fit starts for a platform that does not say: a current node's, to an order of magnitude.
constexpr double usual_memory_bandwidth = 5e10;

constexpr PlatformKey::Condition generated{
    .applies = [](const Platform& platform) { return platform.fabric.topology != Topology::Imported; },
    .words = "a generated fabric, not an imported one"};
constexpr PlatformKey::Condition imported{
    .applies = [](const Platform& platform) { return platform.fabric.topology == Topology::Imported; },
    .words = "an imported fabric"};
constexpr PlatformKey::Condition torus{
    .applies = [](const Platform& platform) { return platform.fabric.topology == Topology::Torus; },
    .words = "a torus"};
constexpr PlatformKey::Condition dragonfly{
    .applies = [](const Platform& platform) { return platform.fabric.is_dragonfly(); },
    .words = "a dragonfly or dragonfly+"};

Fitting fitted_efficiency(Affects affects) {
  return {.affects = affects, .direction = Fitting::Direction::Faster, .prior_spread = 2};
}

Fitting also_on_gpus(Fitting fitting) {
  fitting.is_for_gpus = true;
  return fitting;
}

Keys fabric_keys() {
  const auto in = [](const auto& format, auto member) { return as::field(format, &Platform::fabric, member); };
  return {
      {.name = "fabric.topology",
       .field = in(as::one_of<Topology>(topology_names(), "topology"), &FabricSpec::topology),
       .help =
           "how the switches are wired; [`topology --import`](platforms.md#your-own-fabric) writes an imported fabric"},
      {.name = "fabric.nodes",
       .field = in(as::count(1, max_nodes), &FabricSpec::nodes),
       .help = "the size of the cluster",
       .if_absent = "as many as the job needs",
       .only_for = generated},
      {.name = "fabric.radix",
       .field = in(as::count(4, max_radix), &FabricSpec::radix),
       .help = "ports per switch",
       .only_for = generated},
      {.name = "fabric.oversubscription",
       .field = in(as::oversubscription(), &FabricSpec::oversubscription),
       .help =
           "at the leaves: a ratio (`3` or `3:1`), or ports down:up (`26:10`). A list gives one for each level upward",
       .if_absent = "1",
       .only_for = generated},
      {.name = "fabric.adapters",
       .field = in(as::count(1, most_adapters), &FabricSpec::adapters_per_node),
       .help = "ports per node, each with its own cable. The ranks of a node take them in turn, and the library's "
               "transport may split a large message over several. A GPU takes the nearest",
       .only_for = generated},
      {.name = "fabric.dimensions",
       .field = in(as::torus_shape(), &FabricSpec::dimensions),
       .help = "the number of dimensions, or the switches along each, as `[4, 4, 8]`",
       .only_for = torus},
      {.name = "fabric.group_size",
       .field = in(as::count(1, max_radix), &FabricSpec::group_size),
       .help = "switches per group; in a dragonfly+, leaf switches per group",
       .if_absent = "balanced",
       .only_for = dragonfly},
      {.name = "fabric.routing",
       .field = in(as::one_of<RoutingRule>(routing_names(), "routing"), &FabricSpec::routing),
       .help = "see [routing](platforms.md#routing); `auto` is the topology's default"},
      {.name = "fabric.link",
       .field = in(as::link(), &FabricSpec::link),
       .help = "`SDR`, `DDR`, `QDR`, `FDR10`, `FDR`, `EDR`, `HDR`, `NDR` or `XDR`, with four lanes or as in `1xSDR`; "
               "`HDR100` or `NDR200`, two of which share a switch port; `100GbE`, `200GbE`, `400GbE` or `800GbE` "
               "(RoCE); `OPA100`; or a data rate",
       .is_required = true},
      {.name = "fabric.queue_pairs",
       .field = in(as::count(1, most_queue_pairs), &FabricSpec::queue_pairs),
       .help = "of each connection, as `NCCL_IB_QPS_PER_CONNECTION` sets them. Each takes a path of its own",
       .only_for = {.applies = [](const Platform& platform) { return platform.fabric.routes_by_hash(); },
                    .words = "`ecmp` routing"}},
      {.name = "fabric.efficiency",
       .field = in(as::share(least_efficiency), &FabricSpec::efficiency),
       .help = "the share of its data rate that a cable between switches reaches",
       .fitting = also_on_gpus(fitted_efficiency(Affects::Uplinks))},
      {.name = "fabric.congestion_spreading",
       .field = in(as::yes_or_no(), &FabricSpec::spreads_congestion),
       .help =
           "[a lossless fabric](model.md#a-lossless-fabric) without congestion control: switches serve their inputs in "
           "turn, and a full link holds up all that share a cable before it. Only the `flow` engine has it"},
      {.name = "fabric.switch_latency",
       .field = in(as::time(), &FabricSpec::switch_latency),
       .help = "the latency of each switch on a route"},
      {.name = "fabric.cable_latency",
       .field = in(as::time(), &FabricSpec::cable_latency),
       .help = "the latency of each cable on a route"},
      {.name = "fabric.sharp",
       .field = as::field(as::yes_or_no(), &Platform::fabric, &FabricSpec::sharp, &SharpSpec::is_on),
       .help = "the switches can reduce and broadcast ([SHARP](libraries.md#sharp)). The library must ask for it too"},
      {.name = "fabric.sharp_latency",
       .field = as::field(as::time(), &Platform::fabric, &FabricSpec::sharp, &SharpSpec::latency),
       .help = "the latency that each level of switches adds to a SHARP operation, on the way up and again on the way "
               "down; the default is assumed"},
      {.name = "fabric.sharp_below",
       .field = as::field(as::size(), &Platform::fabric, &FabricSpec::sharp, &SharpSpec::below),
       .help = "SHARP is used only for data smaller than this",
       .if_absent = "any size"},
      {.name = "fabric.switches",
       .field = in(as::device_names(), &FabricSpec::switches),
       .help = "all switches",
       .is_required = true,
       .only_for = imported},
      {.name = "fabric.hosts",
       .field = in(as::device_names(), &FabricSpec::hosts),
       .help = "all nodes",
       .is_required = true,
       .only_for = imported},
      {.name = "fabric.cables",
       .field = in(as::cables(), &FabricSpec::cables),
       .help = "each is `[host or switch, switch]`, and a link if it is not `fabric.link`",
       .is_required = true,
       .only_for = imported},
      {.name = "fabric.ports",
       .field = in(as::port_numbers(), &FabricSpec::ports),
       .help = "for each cable, the ports at its two ends, as in `1-7`. `locate` names them",
       .if_absent = "not known",
       .only_for = imported},
      {.name = "fabric.tables",
       .field = in(as::forwarding_tables(), &FabricSpec::tables),
       .help =
           "for each switch, an entry for each adapter: the number of the cable to leave by, counted from 0, or `-`",
       .if_absent = "`min-hop` routes",
       .only_for = imported}};
}

Keys node_keys() {
  const auto in = [](const auto& format, auto member) { return as::field(format, &Platform::node, member); };
  // A key that is left out starts from what follows from STREAM's rate, or else from what follows from a usual one.
  const auto start_of = [](const Platform& platform) {
    NodeSpec node = platform.node;
    const Rate memory = node.memory_system().bandwidth;
    node.memory_bandwidth = memory < unlimited ? memory : Rate(usual_memory_bandwidth);
    node.stream_bandwidth = node.stream_bandwidth.value_or(unlimited);
    node.cache.reset();
    node.cache_bandwidth.reset();
    return node.memory_system();
  };
  const auto fitted_memory = [=](auto member, double prior_spread = Fitting().prior_spread) {
    return Fitting{.affects = Affects::SharedNodes,
                   .direction = Fitting::Direction::Faster,
                   .prior_spread = prior_spread,
                   .usual = [=](const Platform& platform) { return (start_of(platform).*member).real(); }};
  };
  return {
      {.name = "node.cores",
       .field = in(as::count(1, max_cores), &NodeSpec::cores),
       .help = "the most ranks per node, and the default of `--ppn`",
       .is_required = true},
      {.name = "node.sockets",
       .field = in(as::count(1, max_sockets), &NodeSpec::sockets),
       .help = "the number of sockets or NUMA domains. Each has an equal share of the cores, the memory's bandwidth "
               "and the cache. Ranks fill them in order"},
      {.name = "node.gpus",
       .field = in(as::count(0, max_gpus), &NodeSpec::gpus),
       .help = "GPUs per node. If there are any, the library is [`nccl`](gpus.md) unless you name another, and this is "
               "the default of `--ppn`"},
      {.name = "node.stream_bandwidth",
       .field = in(as::rate(), &NodeSpec::stream_bandwidth),
       .help = "the STREAM Triad bandwidth with all cores. `memory_bandwidth`, `cache` and `cache_bandwidth` follow "
               "from it unless they are set",
       .if_absent = "unknown"},
      {.name = "node.memory",
       .field = in(as::memory(), &NodeSpec::memory),
       .help = "memory per node, used for warnings about buffers that do not fit",
       .if_absent = "unknown"},
      {.name = "node.adapter_efficiency",
       .field = in(as::share(least_efficiency), &NodeSpec::adapter_efficiency),
       .help = "the share of the link's data rate that an adapter reaches",
       .fitting = also_on_gpus(fitted_efficiency(Affects::Network))},
      {.name = "node.adapter_bandwidth",
       .field = in(as::rate(), &NodeSpec::adapter_bandwidth),
       .help = "a limit on an adapter's bandwidth, such as that of its PCIe slot"},
      {.name = "node.duplex_efficiency",
       .field = in(as::share(least_efficiency), &NodeSpec::duplex_efficiency),
       .help = "the share of its rate that a message between nodes keeps while its sender receives too",
       .fitting = fitted_efficiency(Affects::Network)},
      {.name = "node.message_rate",
       .field = in(as::message_rate(), &NodeSpec::message_rate),
       .help = "the most messages per second that an adapter sends, or receives. One core's limit is the inverse of "
               "its overhead per message",
       .if_absent = "unlimited"},
      {.name = "node.peer_switch_time",
       .field = in(as::time(), &NodeSpec::peer_switch_time),
       .help = "the minimum time that a message occupies an adapter if its sender's previous message went to another "
               "rank, since the adapter must fetch the connection's state",
       .fitting = fitted_time(Affects::Network, 1e-8)},
      {.name = "node.connection_miss_time",
       .field = in(as::time(), &NodeSpec::connection_miss_time),
       .help = "the adapter's time per message once its ranks [exchange with more "
               "peers](model.md#adapters-with-many-peers) than `cached_connections`",
       .fitting = fitted_time(Affects::Network, 1e-8)},
      {.name = "node.cached_connections",
       .field = in(as::count(1, most_cached_connections), &NodeSpec::cached_connections),
       .help = "the connections whose state an adapter keeps; the default is recalled, for a cache of 2 MB"},
      {.name = "node.memory_bandwidth",
       .field = in(as::rate(), &NodeSpec::memory_bandwidth),
       .help = "the total payload bandwidth of all messages inside the node",
       .if_absent = "a third of `stream_bandwidth`, or unlimited",
       .fitting = fitted_memory(&MemorySystem::bandwidth)},
      {.name = "node.cache",
       .field = in(as::size(), &NodeSpec::cache),
       .help = "the node's cache size. The share of a call's buffers on the node that fits in it moves at "
               "`cache_bandwidth`",
       .if_absent = "2 MiB per core with `stream_bandwidth`, or none",
       .fitting = fitted_memory(&MemorySystem::cache, 3)},
      {.name = "node.cache_bandwidth",
       .field = in(as::rate(), &NodeSpec::cache_bandwidth),
       .help = "replaces `memory_bandwidth` for data that fits in `cache`",
       .if_absent = "twice `memory_bandwidth`",
       .fitting = fitted_memory(&MemorySystem::cache_bandwidth)},
      {.name = "node.socket_bandwidth",
       .field = in(as::rate(), &NodeSpec::socket_bandwidth),
       .help = "the bandwidth of the link into a socket from all others",
       .if_absent = "1.5 times a socket's share of `memory_bandwidth`"},
      {.name = "node.socket_latency",
       .field = in(as::time(), &NodeSpec::socket_latency),
       .help = "the extra latency of a message between sockets; the default is assumed"},
      {.name = "node.copy_bandwidth",
       .field = in(as::rate(), &NodeSpec::copy_bandwidth),
       .help = "the copy bandwidth of one core; also the limit on each message inside the node",
       .fitting = fitted_rate(Affects::All, 1e10)},
      {.name = "node.reduce_bandwidth",
       .field = in(as::rate(), &NodeSpec::reduce_bandwidth),
       .help = "the reduction bandwidth of one core, in bytes of result",
       .fitting = fitted_rate(Affects::Reductions, 5e9)},
      {.name = "node.pack_overhead",
       .field = in(as::time(), &NodeSpec::pack_overhead),
       .help = "the time per block where an algorithm packs or reorders blocks one by one, as Bruck's all-to-all does",
       .fitting = fitted_time(Affects::All, 1e-9)},
      {.name = "node.noise",
       .field = in(as::time(), &NodeSpec::noise),
       .help = "the mean of a random pause before each send, exponentially distributed"},
      {.name = "node.detour",
       .field = in(as::time(), &NodeSpec::detour),
       .help =
           "how long the operating system interrupts a rank. A collective [waits for the unluckiest](model.md#noise)"},
      {.name = "node.detour_interval",
       .field = in(as::time(), &NodeSpec::detour_interval),
       .help = "the mean time between those interruptions, on each rank"},
      {.name = "node.classes",
       .field = in(as::node_classes(), &NodeSpec::classes),
       .help = "[nodes that differ](platforms.md#nodes-that-differ) in their cores, speed or adapters",
       .if_absent = "all are alike"}};
}

Keys placement_keys() {
  const auto in = [](const auto& format, auto member) { return as::field(format, &Platform::placement, member); };
  return {
      {.name = "placement.policy",
       .field = in(as::one_of<PlacementPolicy>({"block", "cyclic", "scattered"}, "placement"), &PlacementSpec::policy),
       .help =
           "or `--placement`. `block` fills one node after another, and `cyclic` assigns ranks to nodes round-robin. "
           "`scattered` fills nodes drawn from all `fabric.nodes`; if the job has them all, it shuffles their order"},
      {.name = "placement.spread",
       .field = in(as::number(1, widest_stretch), &PlacementSpec::spread),
       .help = "a `scattered` job is picked from a range of nodes this many times the job's size, which starts halfway "
               "along the first leaf. `hosts` then override it",
       .if_absent = "all nodes"},
      {.name = "placement.ppn",
       .field = in(as::count(1, max_cores), &PlacementSpec::ranks_per_node),
       .help = "the default of `--ppn`",
       .if_absent = "`node.cores`"},
      {.name = "placement.hosts",
       .field = in(as::hosts(), &PlacementSpec::hosts),
       .help = "or `--hosts`, `--hostfile`: [the job's nodes](platforms.md#hosts)",
       .if_absent = "by `policy`"},
      {.name = "placement.service_hosts",
       .field = in(as::hosts(), &PlacementSpec::service_hosts),
       .help =
           "hosts of an imported fabric that run no jobs, such as login and storage nodes. `hosts` may still name them",
       .if_absent = "none"},
      {.name = "placement.background_load",
       .field = in(as::share(0), &PlacementSpec::background_load),
       .help = "each idle node sends steadily to another at this share of its adapter's rate. A link is divided "
               "between those flows and the job in proportion to what they ask for"},
      {.name = "placement.production",
       .field = in(as::yes_or_no(), &PlacementSpec::is_in_production),
       .help = "a job with more nodes than a leaf has [neighbours](model.md#other-peoples-jobs). `--empty-machine` "
               "turns this off"},
      {.name = "placement.neighbour_load",
       .field = in(as::share(0), &PlacementSpec::neighbour_load),
       .help = "the share of each cable between switches that those neighbours take"},
      {.name = "placement.neighbour_delay",
       .field = in(as::time(), &PlacementSpec::neighbour_delay),
       .help = "how long a message queues behind their packets at each such cable"}};
}

Keys fault_keys() {
  const auto in = [](FaultyParts FaultSpec::* member) {
    return as::field(as::faulty_parts(), &Platform::faults, member);
  };
  return {
      {.name = "faults.dead_cables",
       .field = in(&FaultSpec::dead_cables),
       .help = "the failed cables, named by their ends: `leaf0~spine1`, and `leaf0~spine1~2` for the second between "
               "them. A count picks that many at random among the cables between switches"},
      {.name = "faults.slow_cables",
       .field = in(&FaultSpec::slow_cables),
       .help = "given in the same way as `dead_cables`"},
      {.name = "faults.dead_switches",
       .field = in(&FaultSpec::dead_switches),
       .help = "the failed switches, which lose all their cables. A count picks that many at random among the switches "
               "without nodes, if there are any"},
      {.name = "faults.slow_switches",
       .field = in(&FaultSpec::slow_switches),
       .help = "given in the same way as `dead_switches`"},
      {.name = "faults.slow_nodes",
       .field = in(&FaultSpec::slow_nodes),
       .help = "nodes with slower overheads, copies, reductions and memory. Their adapters move no more than that "
               "memory does"},
      {.name = "faults.speed",
       .field = as::field(as::share(least_efficiency), &Platform::faults, &FaultSpec::speed),
       .help = "the share of their speed that the slow parts keep; the default is that of four lanes dropping to one"}};
}

Keys price_keys() {
  const as::Format<Price> by_link{
      .kind = "a number, or a map from links to numbers",
      .read = [](const Setting& setting, const Platform& /*platform*/) { return Price::read(setting); },
      .write = [](const Price& price) { return price.written(); }};
  const auto in = [&](std::optional<Price> Prices::* member) { return as::field(by_link, &Platform::prices, member); };
  return {{.name = "prices.switch",
           .field = in(&Prices::per_switch),
           .help = "the price of one switch; see [prices](platforms.md#prices)",
           .if_absent = "none"},
          {.name = "prices.cable",
           .field = in(&Prices::per_cable),
           .help = "the price of one cable. For `HDR100` or `NDR200`, that is a splitter cable for two nodes",
           .if_absent = "none"},
          {.name = "prices.adapter",
           .field = in(&Prices::per_adapter),
           .help = "the price of one adapter",
           .if_absent = "none"},
          {.name = "prices.node",
           .field = as::field(as::number(0, highest_price), &Platform::prices, &Prices::per_node),
           .help = "the price of one node",
           .if_absent = "none"},
          {.name = "prices.fixed",
           .field = as::field(as::number(0, highest_price), &Platform::prices, &Prices::fixed),
           .help = "a sum that is added to those, such as a vendor's whole quote",
           .if_absent = "none"},
          {.name = "prices.currency",
           .field = as::field(as::text(), &Platform::prices, &Prices::currency),
           .help = "what to write after each sum, such as `EUR`",
           .if_absent = "none"}};
}

Keys all_keys() {
  const Keys naming{{.name = "name",
                     .field = as::field(as::text(), &Platform::name),
                     .help = "the name shown in the output",
                     .if_absent = "the file's name"},
                    {.name = "description",
                     .field = as::field(as::text(), &Platform::description),
                     .help = "a one-line description",
                     .if_absent = "none"}};
  const Keys last{
      {.name = "solver.exact",
       .field = as::field(as::yes_or_no(), &Platform::is_solved_exactly),
       .help = "or `--exact`. `no` allows [shortcuts](performance.md#shortcuts) that change a time by up to about 1%"},
      {.name = "seed",
       .field = as::field(as::count(0, std::numeric_limits<int>::max()), &Platform::seed),
       .help = "or `--seed`: the seed of every random choice"},
      {.name = "ranges",
       .field = as::field(as::section(), &Platform::ranges),
       .help = "[how far off](accuracy.md#ranges) predictions may be without a calibration",
       .if_absent = "no ranges"},
      {.name = "calibration",
       .field = as::field(as::section(), &Platform::calibration),
       .help = "written by [`calibrate`](calibration.md#the-calibration-section)",
       .if_absent = "none"}};
  Keys all;
  for (const Keys& some : {naming, fabric_keys(), node_keys(), gpu_keys(), message_keys(), placement_keys(),
                           fault_keys(), price_keys(), last})
    append(all, some);
  return all;
}

}  // namespace
}  // namespace key_table

std::string PlatformKey::default_text() const {
  static const Platform defaults;
  return field.write(defaults).value_or(Setting()).text;
}

const std::vector<PlatformKey>& platform_keys() {
  static const std::vector<PlatformKey> keys = key_table::all_keys();
  return keys;
}

}  // namespace collsim
