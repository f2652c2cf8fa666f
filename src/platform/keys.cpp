// The table of a platform's keys. A new key is a member of Platform, a row here, and the code that uses it.

#include "platform/keys.hpp"

#include <limits>

#include "core/quantity.hpp"
#include "platform/key_formats.hpp"

namespace collsim {
namespace {

namespace as = key_format;
using Affects = Fitting::Affects;
using Keys = std::vector<PlatformKey>;

constexpr double least_efficiency = 0.001;
constexpr int most_adapters = 16;
constexpr double widest_stretch = 1000;
constexpr double highest_price = 1e15;
/// Where fits start for a platform that does not say: a current node's, to an order of magnitude.
constexpr double usual_software_time = 1e-7;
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
    .applies = [](const Platform& platform) { return platform.fabric.topology == Topology::Dragonfly; },
    .words = "a dragonfly"};

Fitting fitted_time(Affects affects) {
  return {.affects = affects, .usual = [](const Platform& /*platform*/) { return usual_software_time; }};
}

Fitting fitted_rate(Affects affects, double usual) {
  return {.affects = affects, .direction = Fitting::Direction::Faster, .usual = [=](const Platform& /*platform*/) {
            return usual;
          }};
}

Fitting fitted_efficiency(Affects affects) {
  return {.affects = affects, .direction = Fitting::Direction::Faster, .prior_spread = 2};
}

Keys fabric_keys() {
  const auto in = [](const auto& format, auto member) { return as::field(format, &Platform::fabric, member); };
  return {
      {.name = "fabric.topology",
       .field = in(as::one_of<Topology>(topology_names(), "topology"), &FabricSpec::topology),
       .help =
           "how the switches are wired; [`topology --import`](topology.md#your-own-fabric) writes an imported fabric"},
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
       .help = "ports per node, each with its own cable. The ranks of a node take them in turn; one message uses one",
       .only_for = generated},
      {.name = "fabric.dimensions",
       .field = in(as::torus_shape(), &FabricSpec::dimensions),
       .help = "how many, or the switches along each, as `[4, 4, 8]`",
       .only_for = torus},
      {.name = "fabric.group_size",
       .field = in(as::count(1, max_radix), &FabricSpec::group_size),
       .help = "switches in a group",
       .if_absent = "balanced",
       .only_for = dragonfly},
      {.name = "fabric.routing",
       .field = in(as::routing(), &FabricSpec::routing),
       .help = "see [routing](platforms.md#routing); `auto` is the topology's own"},
      {.name = "fabric.link",
       .field = in(as::link(), &FabricSpec::link),
       .help = "`SDR`, `DDR`, `QDR`, `FDR10`, `FDR`, `EDR`, `HDR`, `NDR` or `XDR`, with four lanes or as in `1xSDR`; "
               "or a data rate",
       .is_required = true},
      {.name = "fabric.efficiency",
       .field = in(as::share(least_efficiency), &FabricSpec::efficiency),
       .help = "the share of its data rate that a cable between switches reaches",
       .fitting = fitted_efficiency(Affects::Uplinks)},
      {.name = "fabric.switch_latency",
       .field = in(as::time(), &FabricSpec::switch_latency),
       .help = "of each switch on a route"},
      {.name = "fabric.cable_latency",
       .field = in(as::time(), &FabricSpec::cable_latency),
       .help = "of each cable on a route"},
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
      {.name = "fabric.tables",
       .field = in(as::forwarding_tables(), &FabricSpec::tables),
       .help =
           "for each switch, an entry for each adapter: the number of the cable to leave by, counted from 0, or `-`",
       .if_absent = "`min-hop` routes",
       .only_for = imported}};
}

Keys node_keys() {
  const auto in = [](const auto& format, auto member) { return as::field(format, &Platform::node, member); };
  // A last-level cache has about 2 MiB for each core, and twice the memory's bandwidth.
  const Fitting cache{.affects = Affects::SharedNodes,
                      .direction = Fitting::Direction::Faster,
                      .prior_spread = 3,
                      .usual = [](const Platform& platform) { return 2 * MiB.real() * platform.node.cores; }};
  const Fitting cache_bandwidth{
      .affects = Affects::SharedNodes, .direction = Fitting::Direction::Faster, .usual = [](const Platform& platform) {
        const Rate memory = platform.node.memory_bandwidth;
        return 2 * (memory < unlimited ? memory.value() : usual_memory_bandwidth);
      }};
  return {{.name = "node.cores",
           .field = in(as::count(1, max_cores), &NodeSpec::cores),
           .help = "the most ranks per node, and the default of `--ppn`",
           .is_required = true},
          {.name = "node.memory",
           .field = in(as::memory(), &NodeSpec::memory),
           .help = "for warnings about buffers that do not fit",
           .if_absent = "unknown"},
          {.name = "node.adapter_efficiency",
           .field = in(as::share(least_efficiency), &NodeSpec::adapter_efficiency),
           .help = "the share of the link's data rate that an adapter reaches",
           .fitting = fitted_efficiency(Affects::Network)},
          {.name = "node.adapter_bandwidth",
           .field = in(as::rate(), &NodeSpec::adapter_bandwidth),
           .help = "a ceiling, such as a PCIe slot's"},
          {.name = "node.memory_bandwidth",
           .field = in(as::rate(), &NodeSpec::memory_bandwidth),
           .help = "the payload that all messages inside the node move together: a third to a half of STREAM's rate",
           .fitting = fitted_rate(Affects::SharedNodes, usual_memory_bandwidth)},
          {.name = "node.cache",
           .field = in(as::size(), &NodeSpec::cache),
           .help = "the share of a call's buffers on the node that fits in it moves at `cache_bandwidth`",
           .fitting = cache},
          {.name = "node.cache_bandwidth",
           .field = in(as::rate(), &NodeSpec::cache_bandwidth),
           .help = "goes with `cache`",
           .fitting = cache_bandwidth},
          {.name = "node.copy_bandwidth",
           .field = in(as::rate(), &NodeSpec::copy_bandwidth),
           .help = "one core copying; also the cap on each message inside the node",
           .fitting = fitted_rate(Affects::All, 1e10)},
          {.name = "node.reduce_bandwidth",
           .field = in(as::rate(), &NodeSpec::reduce_bandwidth),
           .help = "one core reducing, in bytes of result",
           .fitting = fitted_rate(Affects::Reductions, 5e9)},
          {.name = "node.noise",
           .field = in(as::time(), &NodeSpec::noise),
           .help = "the mean of a random pause before each send, exponentially distributed"}};
}

/// Those that `by_size` can change too, named without their section.
Keys cost_keys(Transport Platform::* transport) {
  const auto in = [=](const auto& format, auto member) {
    return as::field(format, transport, &Transport::smallest, member);
  };
  const bool is_network = transport == &Platform::inter_node;
  const Affects affects = is_network ? Affects::Network : Affects::SharedNodes;
  const auto on_network = [=](const Fitting& fitting) { return is_network ? std::optional(fitting) : std::nullopt; };
  // InfiniBand's own headers and an MPI library's come to about 64 bytes.
  const Fitting header{
      .affects = affects, .prior_spread = 4, .usual = [](const Platform& /*platform*/) { return 64.0; }};
  return {{.name = "send_overhead",
           .field = in(as::time(), &SizeClass::send_overhead),
           .help = "for which the sender is busy",
           .fitting = fitted_time(affects)},
          {.name = "receive_overhead",
           .field = in(as::time(), &SizeClass::receive_overhead),
           .help = "for which the receiver is busy",
           .fitting = fitted_time(affects)},
          {.name = "latency",
           .field = in(as::time(), &SizeClass::latency),
           .help = "apart from overheads, switches and cables",
           .is_required = true,
           .fitting = fitted_time(affects)},
          {.name = "handshake",
           .field = in(as::time(), &SizeClass::handshake),
           .help = "what a rendezvous adds",
           .fitting = fitted_time(affects)},
          {.name = "eager_copy_in",
           .field = in(as::rate(), &SizeClass::eager_copy_in),
           .help = "of the sender's copy of an eager message",
           .fitting = fitted_rate(affects, 2e10)},
          {.name = "eager_copy_out",
           .field = in(as::rate(), &SizeClass::eager_copy_out),
           .help = "of the receiver's copy",
           .fitting = on_network(fitted_rate(affects, 2e10))},
          {.name = "efficiency",
           .field = in(as::share(least_efficiency), &SizeClass::efficiency),
           .help = "the share of a message's bandwidth that carries payload"},
          {.name = "header",
           .field = in(as::size(), &SizeClass::header),
           .help = "what each message takes of a link beside that. It limits the message rate: 200 B on 6 GB/s allow "
                   "30 million per second. A lone message is no slower, while the header's time is below its latency",
           .fitting = on_network(header)}};
}

/// Each entry of `by_size` has the cost keys that differ from the sizes below. They are read and written by the same
/// rows as those of the smallest messages, through a scratch platform.
PlatformKey::Field by_size_field(Transport Platform::* transport) {
  const Keys costs = cost_keys(transport);
  const auto read = [=](const Setting& list, Platform& platform) {
    std::vector<std::string> known = names_of(costs);
    known.emplace_back("from");
    Platform scratch;
    SizeClass& current = (scratch.*transport).smallest = (platform.*transport).smallest;
    for (const Setting* entry : list.items()) {
      entry->allow_keys(known);
      const Bytes from = entry->at("from").as(parse_size);
      if (from <= current.from) entry->at("from").fail("sizes must ascend, starting above 0");
      current.from = from;
      for (const PlatformKey& key : costs) {
        if (const Setting* value = entry->find(key.name)) key.field.read(*value, scratch);
      }
      (platform.*transport).by_size.push_back(current);
    }
  };
  const auto write = [=](const Platform& platform) -> std::optional<Setting> {
    if ((platform.*transport).by_size.empty()) return std::nullopt;
    Setting list{.kind = Setting::Kind::List};
    Platform below;
    (below.*transport).smallest = (platform.*transport).smallest;
    for (const SizeClass& larger : (platform.*transport).by_size) {
      Platform above;
      (above.*transport).smallest = larger;
      Setting& entry = list.children.emplace_back();
      entry.assign("from", text_setting(format_size_tightly(larger.from)));
      for (const PlatformKey& key : costs) {
        if (key.field.number(above) != key.field.number(below))
          entry.assign(key.name, key.field.write(above).value_or(Setting()));
      }
      below = above;
    }
    return list;
  };
  return {.kind = "list", .read = read, .write = write};
}

Keys transport_keys(std::string_view section, Transport Platform::* transport) {
  Keys keys = cost_keys(transport);
  keys.push_back({.name = "by_size",
                  .field = by_size_field(transport),
                  .help = "changes to the keys above, each `from` a size upward",
                  .if_absent = "none"});
  keys.push_back({.name = "eager_below",
                  .field = as::field(as::size(), transport, &Transport::eager_below),
                  .help = "smaller messages are sent eagerly",
                  .if_absent = "the library's"});
  for (PlatformKey& key : keys) key.name = fmt::format("messages.{}.{}", section, key.name);
  return keys;
}

Keys placement_keys() {
  const auto in = [](const auto& format, auto member) { return as::field(format, &Platform::placement, member); };
  return {
      {.name = "placement.policy",
       .field = in(as::one_of<PlacementPolicy>({"block", "cyclic", "scattered"}, "placement"), &PlacementSpec::policy),
       .help =
           "or `--placement`. `block` fills one node after another, and `cyclic` deals ranks to them in turn. "
           "`scattered` fills nodes drawn from all `fabric.nodes`; if the job has them all, it shuffles their order"},
      {.name = "placement.spread",
       .field = in(as::number(1, widest_stretch), &PlacementSpec::spread),
       .help = "a `scattered` job is drawn from a stretch of this many times its nodes, which starts halfway along the "
               "first leaf. `hosts` then override it",
       .if_absent = "all nodes"},
      {.name = "placement.ppn",
       .field = in(as::count(1, max_cores), &PlacementSpec::ranks_per_node),
       .help = "the default of `--ppn`",
       .if_absent = "`node.cores`"},
      {.name = "placement.hosts",
       .field = in(as::hosts(), &PlacementSpec::hosts),
       .help = "or `--hosts`, `--hostfile`: [the job's nodes](platforms.md#hosts)",
       .if_absent = "by `policy`"},
      {.name = "placement.background_load",
       .field = in(as::share(0), &PlacementSpec::background_load),
       .help = "each idle node sends steadily to another at this share of its adapter's rate. The job gets what is "
               "left of a link, and at least the share of one flow"}};
}

Keys fault_keys() {
  const auto in = [](FaultyParts FaultSpec::* member) {
    return as::field(as::faulty_parts(), &Platform::faults, member);
  };
  return {{.name = "faults.dead_cables",
           .field = in(&FaultSpec::dead_cables),
           .help = "named by their ends: `leaf0~spine1`, and `leaf0~spine1~2` for the second between them. A count "
                   "picks among those between switches"},
          {.name = "faults.slow_cables", .field = in(&FaultSpec::slow_cables), .help = "as `dead_cables`"},
          {.name = "faults.dead_switches",
           .field = in(&FaultSpec::dead_switches),
           .help = "all cables of each. A count picks among those without nodes, if there are any"},
          {.name = "faults.slow_switches", .field = in(&FaultSpec::slow_switches), .help = "as `dead_switches`"},
          {.name = "faults.slow_nodes",
           .field = in(&FaultSpec::slow_nodes),
           .help = "with slower overheads, copies, reductions and memory"},
          {.name = "faults.speed",
           .field = as::field(as::share(least_efficiency), &Platform::faults, &FaultSpec::speed),
           .help = "what the slow parts keep; the default is that of four lanes dropping to one"}};
}

Keys price_keys() {
  const auto in = [](std::optional<double> Prices::* member) {
    return as::field(as::number(0, highest_price), &Platform::prices, member);
  };
  return {{.name = "prices.switch",
           .field = in(&Prices::per_switch),
           .help = "of one, in any currency",
           .if_absent = "none"},
          {.name = "prices.cable", .field = in(&Prices::per_cable), .help = "of one", .if_absent = "none"},
          {.name = "prices.adapter", .field = in(&Prices::per_adapter), .help = "of one", .if_absent = "none"},
          {.name = "prices.node", .field = in(&Prices::per_node), .help = "of one", .if_absent = "none"}};
}

Keys all_keys() {
  const Keys naming{{.name = "name",
                     .field = as::field(as::text(), &Platform::name),
                     .help = "for the output",
                     .if_absent = "the file's"},
                    {.name = "description",
                     .field = as::field(as::text(), &Platform::description),
                     .help = "a line for people",
                     .if_absent = "none"}};
  const Keys sending{{.name = "messages.one_at_a_time",
                      .field = as::field(as::yes_or_no(), &Platform::one_at_a_time),
                      .help = "Hockney's rule, as on `ideal`: every send is synchronous, and a rank sends one message "
                              "at a time and receives one at a time, in the order of its steps"}};
  const Keys last{{.name = "seed",
                   .field = as::field(as::count(0, std::numeric_limits<int>::max()), &Platform::seed),
                   .help = "or `--seed`: behind every random choice"},
                  {.name = "calibration",
                   .field = as::field(as::section(), &Platform::calibration),
                   .help = "written by [`calibrate`](calibration.md#the-calibration-section)",
                   .if_absent = "none"}};
  Keys all;
  for (const Keys& some :
       {naming, fabric_keys(), node_keys(), sending, transport_keys("inter_node", &Platform::inter_node),
        transport_keys("intra_node", &Platform::intra_node), placement_keys(), fault_keys(), price_keys(), last})
    all.insert(all.end(), some.begin(), some.end());
  return all;
}

}  // namespace

std::string PlatformKey::default_text() const {
  static const Platform defaults;
  return field.write(defaults).value_or(Setting()).text;
}

const std::vector<PlatformKey>& platform_keys() {
  static const Keys keys = all_keys();
  return keys;
}

}  // namespace collsim
