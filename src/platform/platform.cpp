#include "platform/platform.hpp"

#include <map>

#include "core/files.hpp"
#include "core/quantity.hpp"
#include "core/text.hpp"
#include "core/yaml.hpp"
#include "platform/faults.hpp"
#include "platform/host_list.hpp"

namespace collsim {
namespace {

Bytes parse_memory(std::string_view text) {
  if (to_real(text)) throw InputError("{} has no unit: write it like 64GiB", quote(text));
  return parse_size(text);
}

NodeSpec read_node(const Setting& section) {
  section.allow_keys({"cores", "memory", "adapter_efficiency", "adapter_bandwidth", "memory_bandwidth",
                      "copy_bandwidth", "reduce_bandwidth", "noise", "cache", "cache_bandwidth"});
  NodeSpec node;
  node.cores = section.at("cores").as_count(1, max_cores);
  section.read("memory", node.memory, parse_memory);
  section.read("adapter_efficiency", node.adapter_efficiency, parse_efficiency);
  section.read("adapter_bandwidth", node.adapter_bandwidth, parse_rate);
  section.read("memory_bandwidth", node.memory_bandwidth, parse_rate);
  if (section.find("cache") != nullptr || section.find("cache_bandwidth") != nullptr) {
    node.cache = section.at("cache").as(parse_size);
    node.cache_bandwidth = section.at("cache_bandwidth").as(parse_rate);
  }
  section.read("copy_bandwidth", node.copy_bandwidth, parse_rate);
  section.read("reduce_bandwidth", node.reduce_bandwidth, parse_rate);
  section.read("noise", node.noise, parse_time);
  return node;
}

void read_hosts(const Setting& hosts, PlacementSpec& spec) {
  std::map<std::string, int> slots_of;
  for (const Setting* item : hosts.items()) {
    for (const HostSlots& host : item->as(expand_hosts_with_slots)) {
      spec.hosts.insert(spec.hosts.end(), host.slots.value_or(1), host.name);
      if (spec.hosts.size() > max_hosts_listed)
        hosts.fail(fmt::format("that is more than the limit of {} slots", max_hosts_listed));
      const int slots = slots_of[host.name] += host.slots.value_or(1);
      if (host.slots || slots > 1) spec.most_slots = std::max(spec.most_slots, slots);
    }
  }
}

PlacementSpec read_placement(const Setting& section) {
  section.allow_keys({"policy", "hosts", "background_load", "spread", "ppn"});
  PlacementSpec spec;
  section.read("policy", spec.policy, [](std::string_view text) {
    return static_cast<PlacementPolicy>(find_name(text, {"block", "cyclic", "scattered"}, "placement"));
  });
  section.read("spread", spec.spread, [](std::string_view text) {
    const double spread = to_real(text).value_or(0);
    if (spread < 1 || spread > 1000) throw InputError("{} is not a number from 1 to 1000", quote(text));
    return spread;
  });
  if (const Setting* ranks = section.find("ppn")) spec.ranks_a_node = ranks->as_count(1, max_cores);
  if (const Setting* hosts = section.find("hosts")) {
    // A spread stands for hosts that are not known.
    if (spec.spread && spec.policy == PlacementPolicy::Scattered) spec.policy = PlacementPolicy::Block;
    read_hosts(*hosts, spec);
    if (spec.policy == PlacementPolicy::Scattered)
      hosts->fail("a scattered placement picks its own nodes; leave one of the two out");
  }
  section.read("background_load", spec.background_load, parse_fraction);
  if (spec.background_load > 1) section.at("background_load").fail("it cannot be above 100%");
  return spec;
}

Prices read_prices(const Setting& section) {
  section.allow_keys({"switch", "cable", "adapter", "node"});
  const auto parse_price = [](std::string_view text) {
    const double price = to_real(text).value_or(-1);
    if (price < 0 || price > 1e15) throw InputError("{} is not a plain number, such as 12000", quote(text));
    return price;
  };
  Prices prices;
  section.read("switch", prices.per_switch, parse_price);
  section.read("cable", prices.per_cable, parse_price);
  section.read("adapter", prices.per_adapter, parse_price);
  section.read("node", prices.per_node, parse_price);
  return prices;
}

}  // namespace

bool Platform::is_random() const {
  return fabric.routing == RoutingRule::Random || placement.policy == PlacementPolicy::Scattered ||
         placement.background_load > 0 || node.noise > Seconds(0) || has_random_faults(faults);
}

Override parse_override(const std::string& text) {
  const std::size_t equals = text.find('=');
  const std::string key(trim(std::string_view(text).substr(0, equals)));
  if (equals == std::string::npos || key.empty()) {
    throw InputError("--set: {} is not KEY=VALUE, such as fabric.nodes=64", quote(text));
  }
  const std::string value(trim(std::string_view(text).substr(equals + 1)));
  return {key, parse_flag_value("--set " + printable(key), value)};
}

Platform read_platform(Setting source, const std::vector<Override>& overrides) {
  source.require_format_version(platform_format_version);
  const std::vector<std::string> keys{"format_version", "name",   "description", "fabric", "node",       "messages",
                                      "placement",      "faults", "prices",      "seed",   "calibration"};
  source.allow_keys(keys);
  for (const Override& change : overrides) source.assign(change.key, change.value);
  source.allow_keys(keys);

  Platform platform;
  if (const Setting* name = source.find("name")) platform.name = printable(name->as_text());
  if (const Setting* description = source.find("description")) platform.description = description->text;
  platform.fabric = read_fabric_spec(source.at("fabric"));
  platform.node = read_node(source.at("node"));
  const Setting& messages = source.at("messages");
  messages.allow_keys({"one_at_a_time", "inter_node", "intra_node"});
  messages.read("one_at_a_time", platform.one_at_a_time, parse_switch);
  platform.inter_node = read_transport(messages.at("inter_node"));
  platform.intra_node = read_transport(messages.at("intra_node"));
  if (const Setting* placement = source.find("placement")) platform.placement = read_placement(*placement);
  if (const Setting* faults = source.find("faults")) platform.faults = *faults;
  check_faults(platform.faults);
  if (const Setting* calibration = source.find("calibration")) platform.calibration = *calibration;
  if (const Setting* prices = source.find("prices")) platform.prices = read_prices(*prices);
  if (const Setting* seed = source.find("seed")) platform.seed = seed->as_count(0, std::numeric_limits<int>::max());
  platform.source = std::move(source);
  return platform;
}

Platform load_platform(const std::string& name, const std::vector<Override>& overrides) {
  const std::filesystem::path file = shipped_platforms.find(name);
  Platform platform = read_platform(load_yaml(file), overrides);
  if (platform.name.empty()) platform.name = printable(file.stem().string());
  return platform;
}

}  // namespace collsim
