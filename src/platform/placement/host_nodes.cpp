#include "platform/placement/host_nodes.hpp"

#include <map>
#include <set>
#include <string_view>

#include "core/text.hpp"
#include "platform/placement/host_list.hpp"

namespace collsim {
namespace {

/// Absent unless all names are one stem and a number, and no two names have the same number.
std::optional<std::vector<NodeId>> numbers_in_names(const std::vector<std::string>& hosts) {
  std::vector<NodeId> nodes;
  std::map<std::int64_t, std::string_view> named;
  std::optional<std::string_view> common_stem;
  for (const std::string& host : hosts) {
    const std::string_view name = without_domain(host);
    const std::string_view stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
    const std::int64_t number = to_integer(name.substr(stem.size())).value_or(max_nodes);
    const bool is_address = stem.ends_with('.') || stem.ends_with(':');
    if (is_address || number >= max_nodes || stem != common_stem.value_or(stem) ||
        named.try_emplace(number, host).first->second != host)
      return std::nullopt;
    common_stem = stem;
    nodes.push_back(static_cast<NodeId>(number));
  }
  return nodes;
}

using NodesByShortName = std::multimap<std::string_view, NodeId>;

/// A host is the fabric's node of the same name or else, if only one side gives a domain, of the same short name.
NodeId find_host(const std::string& host, const FabricSpec& fabric, const NodesByShortName& known) {
  const std::string_view short_name = without_domain(host);
  std::vector<NodeId> similar;
  for (auto [entry, end] = known.equal_range(short_name); entry != end; ++entry) {
    const std::string& name = fabric.hosts[index(entry->second)];
    if (name == host) return entry->second;
    if (name == short_name || host == short_name) similar.push_back(entry->second);
  }
  if (similar.size() > 1) {
    throw InputError("{} could be {} or {}; give its whole name", quote(host), quote(fabric.hosts[index(similar[0])]),
                     quote(fabric.hosts[index(similar[1])]));
  }
  if (similar.empty()) {
    throw InputError("the fabric has no host {}. Its hosts have names like {}", quote(host),
                     printable(fabric.hosts[index(known.rbegin()->second)]));
  }
  return similar.front();
}

std::vector<NodeId> imported_nodes(const std::vector<std::string>& hosts, const FabricSpec& fabric) {
  NodesByShortName known;
  for (int node = 0; node < std::ssize(fabric.hosts); ++node)
    known.emplace(without_domain(fabric.hosts[node]), NodeId{node});
  std::map<NodeId, std::string_view> named;
  std::vector<NodeId> nodes;
  for (const std::string& host : hosts) {
    const NodeId node = nodes.emplace_back(find_host(host, fabric, known));
    if (const std::string_view first = named.try_emplace(node, host).first->second; first != host) {
      throw InputError("{} and {} would both be the fabric's node {}; use one name for each node", quote(first),
                       quote(host), quote(fabric.hosts[index(node)]));
    }
  }
  return nodes;
}

}  // namespace

std::vector<NodeId> nodes_named(const std::vector<std::string>& hosts, const FabricSpec& fabric) {
  if (fabric.topology == Topology::Imported) return imported_nodes(hosts, fabric);
  std::optional<std::vector<NodeId>> nodes = numbers_in_names(hosts);
  if (!nodes) throw InputError("the nodes of a generated fabric are named by their positions, as in node[0-7]");
  if (const int highest = static_cast<int>(std::ranges::max(*nodes)); highest >= fabric.nodes.value_or(max_nodes))
    throw InputError("the hosts reach node {}, counting from 0, so fabric.nodes must be at least {}", highest,
                     highest + 1);
  return std::move(*nodes);
}

std::vector<NodeId> nodes_of_hosts(const Platform& platform) {
  std::vector<std::string> hosts = name_of_each_slot(platform.placement.hosts);
  if (note_on_hosts(platform)) {
    std::map<std::string, std::size_t> seen;
    for (std::string& host : hosts) host = std::to_string(seen.try_emplace(host, seen.size()).first->second);
  }
  try {
    return hosts.empty() ? std::vector<NodeId>() : nodes_named(hosts, platform.fabric);
  } catch (const InputError& error) {
    platform.origins.fail("placement.hosts", error.what());
  }
}

std::vector<NodeId> compute_nodes(const Platform& platform) {
  if (platform.fabric.topology != Topology::Imported) return {};
  std::set<std::string_view> service;
  for (const HostSlots& host : platform.placement.service_hosts) service.insert(host.name);
  std::vector<NodeId> nodes;
  for (int node = 0; node < std::ssize(platform.fabric.hosts); ++node) {
    if (service.erase(platform.fabric.hosts[node]) == 0) nodes.push_back(NodeId{node});
  }
  if (!service.empty())
    platform.origins.fail("placement.service_hosts", fmt::format("the fabric has no host {}", quote(*service.begin())));
  return nodes;
}

std::optional<std::string> note_on_hosts(const Platform& platform) {
  if (platform.fabric.topology == Topology::Imported || numbers_in_names(name_of_each_slot(platform.placement.hosts)))
    return std::nullopt;
  return "The host names cannot be mapped to positions in a generated fabric, so the hosts are placed on consecutive "
         "nodes, in the order given. To use their real positions, import your fabric with 'collsim topology --import'.";
}

}  // namespace collsim
