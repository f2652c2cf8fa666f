#include "platform/placement/host_nodes.hpp"

#include <map>
#include <set>
#include <string_view>

#include "core/text.hpp"
#include "platform/fabric/fabric.hpp"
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

/// A host is the fabric's node of the same name or else, if only one side gives a domain, of the same short name.
class NodesByName {
 public:
  NodesByName(const Platform& platform, const Fabric& fabric) : platform_(platform), fabric_(fabric) {
    for (int node = 0; node < fabric.node_count(); ++node)
      by_short_name_.emplace(without_domain(fabric.node(NodeId{node}).name), NodeId{node});
  }

  [[nodiscard]] NodeId find(const std::string& host) const {
    const std::string_view short_name = without_domain(host);
    std::vector<NodeId> similar;
    for (auto [entry, end] = by_short_name_.equal_range(short_name); entry != end; ++entry) {
      const std::string& name = fabric_.node(entry->second).name;
      if (name == host) return entry->second;
      if (name == short_name || host == short_name) similar.push_back(entry->second);
    }
    if (similar.size() > 1) {
      refuse_hosts(platform_, fmt::format("{} could be {} or {}; give its whole name", quote(host),
                                          quote(fabric_.node(similar[0]).name), quote(fabric_.node(similar[1]).name)));
    }
    if (similar.empty()) {
      refuse_hosts(platform_, fmt::format("the fabric has no host {}. Its hosts have names like {}", quote(host),
                                          printable(fabric_.node(by_short_name_.rbegin()->second).name)));
    }
    return similar.front();
  }

 private:
  const Platform& platform_;
  const Fabric& fabric_;
  std::multimap<std::string_view, NodeId> by_short_name_;
};

}  // namespace

std::vector<NodeId> positions_of_hosts(const PlacementSpec& placement) {
  const std::vector<std::string> hosts = name_of_each_slot(placement.hosts);
  if (std::optional<std::vector<NodeId>> numbered = numbers_in_names(hosts)) return std::move(*numbered);
  std::vector<NodeId> nodes;
  nodes.reserve(hosts.size());
  std::map<std::string_view, NodeId> seen;
  for (const std::string& host : hosts)
    nodes.push_back(seen.try_emplace(host, static_cast<NodeId>(seen.size())).first->second);
  return nodes;
}

std::vector<NodeId> nodes_of_hosts(const Platform& platform, const Fabric& fabric) {
  if (platform.fabric.topology != Topology::Imported) return positions_of_hosts(platform.placement);
  const NodesByName known(platform, fabric);
  std::map<NodeId, std::string_view> named;
  std::vector<NodeId> nodes;
  const std::vector<std::string> hosts = name_of_each_slot(platform.placement.hosts);
  for (const std::string& host : hosts) {
    const NodeId node = nodes.emplace_back(known.find(host));
    if (const std::string_view first = named.try_emplace(node, host).first->second; first != host) {
      refuse_hosts(platform, fmt::format("{} and {} would both be the fabric's node {}; use one name for each node",
                                         quote(first), quote(host), quote(fabric.node(node).name)));
    }
  }
  return nodes;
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

void refuse_hosts(const Platform& platform, const std::string& cause) {
  platform.origins.fail("placement.hosts", cause);
}

}  // namespace collsim
