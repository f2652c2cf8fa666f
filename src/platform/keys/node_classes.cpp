// The value of `node.classes`.

#include <set>

#include "core/quantity.hpp"
#include "platform/keys/key_formats.hpp"
#include "platform/placement/host_nodes.hpp"

namespace collsim::key_format {
namespace {

constexpr std::size_t most_classes = 64;
constexpr double most_speed = 100;

double parse_speed(std::string_view text) {
  const double speed = parse_fraction(text);
  if (speed < 1 / most_speed || speed > most_speed)
    throw InputError("{} is not a speed from 1% to 10000%, such as 80% or 150%", quote(text));
  return speed;
}

NodeClass read_class(const Setting& entry, const Platform& platform) {
  entry.allow_keys({"hosts", "cores", "speed", "adapters"});
  if (entry.children.size() == 1) entry.fail("a class has 'hosts', and any of 'cores', 'speed' and 'adapters'");
  const Setting& hosts = entry.at("hosts");
  NodeClass nodes{.hosts = join(entry.texts_at("hosts"), ",")};
  nodes.nodes = hosts.blame([&] { return nodes_named(expand_host_list(nodes.hosts), platform.fabric); });
  std::ranges::sort(nodes.nodes);
  entry.read("speed", nodes.speed, parse_speed);
  if (const Setting* cores = entry.find("cores")) {
    if (platform.has_gpus()) cores->fail("nodes with GPUs cannot differ in their cores");
    nodes.cores = cores->as_count(1, max_cores);
  }
  if (const Setting* adapters = entry.find("adapters")) {
    if (platform.fabric.topology == Topology::Imported)
      adapters->fail("the nodes of an imported fabric have the adapters that its cables give them");
    nodes.adapters = adapters->as_count(1, max_radix);
    if (nodes.adapters > platform.fabric.adapters_per_node)
      adapters->fail("set fabric.adapters to the most that any node has, and make a class of the nodes with fewer");
  }
  return nodes;
}

std::vector<NodeClass> read_classes(const Setting& list, const Platform& platform) {
  if (list.kind == Setting::Kind::List && list.children.empty()) return {};
  if (list.items().size() > most_classes)
    list.fail(fmt::format("that is more than the limit of {} classes", most_classes));
  std::vector<NodeClass> classes;
  std::set<NodeId> taken;
  for (const Setting* entry : list.items()) {
    for (const NodeId node : classes.emplace_back(read_class(*entry, platform)).nodes) {
      if (!taken.insert(node).second) entry->at("hosts").fail("a node is named twice, and can be of only one class");
    }
  }
  return classes;
}

std::optional<Setting> write_classes(const std::vector<NodeClass>& classes) {
  Setting list{.kind = Setting::Kind::List};
  for (const NodeClass& nodes : classes) {
    Setting& entry = list.children.emplace_back();
    entry.put("hosts", nodes.hosts);
    if (nodes.cores) entry.put("cores", *nodes.cores);
    if (nodes.adapters) entry.put("adapters", *nodes.adapters);
    entry.put("speed", fmt::format("{}%", 100 * nodes.speed));
  }
  return classes.empty() ? std::nullopt : std::optional(list);
}

}  // namespace

Format<std::vector<NodeClass>> node_classes() { return {.kind = "list", .read = read_classes, .write = write_classes}; }

}  // namespace collsim::key_format
