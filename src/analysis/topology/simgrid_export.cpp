#include "analysis/topology/simgrid_export.hpp"

#include <algorithm>
#include <cctype>

#include "platform/fabric/network.hpp"

namespace collsim {
namespace {

/// The file lists a route for each pair of nodes.
constexpr int most_nodes = 1024;

/// SimGrid's own corrections were fitted to Ethernet, so they are turned off.
constexpr std::string_view opening = R"(<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
<config>
  <prop id="smpi/bw-factor" value="0:1"/>
  <prop id="smpi/lat-factor" value="0:1"/>
  <prop id="network/crosstraffic" value="0"/>
  <prop id="network/weight-S" value="0"/>
  <prop id="smpi/async-small-thresh" value="0"/>
  <prop id="smpi/send-is-detached-thresh" value="0"/>
</config>
<zone id="cluster" routing="Full">
)";

/// A host file has no quoting, so a name with other signs than these is replaced.
std::string host_name(const Fabric& fabric, NodeId node) {
  const std::string& name = fabric.node(node).name;
  const bool is_plain = std::ranges::all_of(name, [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '-' || letter == '.' || letter == '_';
  });
  return is_plain ? name : fmt::format("_node{}", index(node));
}

/// All that an empty message takes from call to return, less its envelope's time, which SMPI adds.
Seconds software_time(const Machine& machine, const Transport& transport, const Protocols& protocols, Rate rate) {
  const MessageCost cost = transport.cost(no_bytes, protocols);
  return cost.send_overhead + cost.latency + machine.polling(Rank{0}) + cost.receive_overhead - envelope / rate;
}

std::string link_element(const std::string& name, Rate rate, Seconds latency, std::string_view sharing = "SHARED") {
  return fmt::format("<link id=\"{}\" bandwidth=\"{}Bps\" latency=\"{}s\" sharing_policy=\"{}\"/>\n", name,
                     rate.value(), std::max(0.0, latency.value()), sharing);
}

std::string fabric_link(const Machine& machine, LinkId link) {
  const Platform& platform = machine.platform();
  const Fabric& fabric = machine.network().fabric;
  const Seconds before =
      fabric.device(fabric.start_of(link)).is_switch
          ? platform.fabric.switch_latency
          : software_time(machine, platform.inter_node, machine.transport().inter_node, machine.capacity(link));
  return link_element(fmt::format("l{}", index(link)), machine.capacity(link), before + platform.fabric.cable_latency);
}

}  // namespace

SimgridExport export_to_simgrid(const Machine& machine) {
  const Placement& placement = machine.placement();
  const Fabric& fabric = machine.network().fabric;
  if (machine.network().routing->subflows() > 1)
    throw InputError("--export: SimGrid's XML has one route for each pair, so it cannot hold adaptive routing");
  if (placement.node_count() > most_nodes)
    throw InputError("--export: {} nodes are more than the limit of {}; lower --ranks", placement.node_count(),
                     most_nodes);
  const auto host_of = [&](Rank rank) { return host_name(fabric, placement.node_of(rank)); };

  SimgridExport files{std::string(opening)};
  std::string links;
  std::string routes;
  std::vector<bool> is_written(machine.link_count());
  for (const Rank from : placement.leaders()) {
    const std::string host = host_of(from);
    files.xml += fmt::format("<host id=\"{}\" speed=\"1Gf\" core=\"{}\"/>\n", host,
                             machine.platform().node.cores_of(placement.node_of(from)));
    const Path inside = machine.path(from, from);
    // The file has one host for a node, so its sockets become one.
    const double sockets = machine.platform().node.sockets;
    links += link_element("memory-" + host, sockets * machine.capacity(inside.hops.front().link), Seconds(0));
    links += link_element(
        "copy-" + host, inside.lone_rate,
        software_time(machine, machine.platform().intra_node, machine.transport().intra_node, inside.lone_rate),
        "FATPIPE");
    for (const Rank to : placement.leaders()) {
      routes += fmt::format(R"(<route src="{}" dst="{}" symmetrical="NO">)", host, host_of(to));
      if (from == to) routes += fmt::format(R"(<link_ctn id="memory-{0}"/><link_ctn id="copy-{0}"/>)", host);
      for (const Hop hop : from == to ? Hops() : machine.path(from, to).hops) {
        if (!is_written[index(hop.link)]) links += fabric_link(machine, hop.link);
        is_written[index(hop.link)] = true;
        routes += fmt::format(R"(<link_ctn id="l{}"/>)", index(hop.link));
      }
      routes += "</route>\n";
    }
  }
  files.xml += links + routes + "</zone>\n</platform>\n";
  for (int rank = 0; rank < placement.ranks(); ++rank) files.hosts += host_of(Rank{rank}) + '\n';
  return files;
}

}  // namespace collsim
