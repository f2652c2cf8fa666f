#include "analysis/hardware/known_hardware.hpp"

#include <boost/algorithm/string/split.hpp>

#include "core/quantity.hpp"
#include "core/text.hpp"
#include "core/yaml.hpp"
#include "platform/placement/placement.hpp"
#include "platform/platform_file.hpp"

namespace collsim {
namespace {

KnownFabric read_known_fabric(const Setting& entry) {
  entry.allow_keys({"name", "aliases", "providers", "by_rate", "platform", "nodes_of", "link", "latency", "bandwidth"});
  const bool is_simulated = entry.find("platform") != nullptr;
  KnownFabric fabric{.name = entry.at("name").as_text(),
                     .aliases = entry.texts_at("aliases"),
                     .providers = entry.texts_at("providers"),
                     .platform = entry.at(is_simulated ? "platform" : "nodes_of").as_text(),
                     .is_simulated = is_simulated,
                     .link = entry.at("link").as([](const std::string& name) { return LinkType(name); }),
                     .latency = entry.at("latency").as(parse_time),
                     .bandwidth = entry.at("bandwidth").as(parse_rate)};
  entry.read("by_rate", fabric.is_told_by_rate, parse_switch);
  return fabric;
}

KnownGpu read_known_gpu(const Setting& entry) {
  entry.allow_keys({"name", "aliases", "allreduce", "nodes_of", "ring", "half_rate_size", "latency", "direct"});
  KnownGpu gpu{.name = entry.at("name").as_text(), .aliases = entry.texts_at("aliases")};
  gpu.platform = entry.at("nodes_of").as_text();
  gpu.allreduce = entry.at("allreduce").as(parse_rate);
  gpu.ring = entry.at("ring").as(parse_rate);
  gpu.half_rate_size = entry.at("half_rate_size").as(parse_size);
  gpu.latency = entry.at("latency").as(parse_time);

  entry.read("direct", gpu.has_direct_links, parse_switch);
  return gpu;
}

template <typename Known>
std::optional<Known> find_known(const std::vector<Known>& all, std::string_view name) {
  const auto is_it = [&](const std::string& other) { return same_name(other, name); };
  const auto found = std::ranges::find_if(
      all, [&](const Known& known) { return is_it(known.name) || std::ranges::any_of(known.aliases, is_it); });
  return found == all.end() ? std::nullopt : std::optional(*found);
}

}  // namespace

KnownHardware::KnownHardware(Installation installation) : installation_(std::move(installation)) {
  const Setting fabrics = load_yaml(installation_.hardware().folder / "fabrics.yaml");
  std::ranges::transform(fabrics.at("fabrics").children, std::back_inserter(fabrics_), read_known_fabric);
  for (const GpuModel& model : GpuModel::shipped(installation_)) {
    for (const std::string& name : model.names)
      gpus_.push_back({.name = name, .platform = model.platform, .is_simulated = true});
  }
  const Setting gpus = load_yaml(installation_.hardware().folder / "gpus.yaml");
  std::ranges::transform(gpus.at("gpus").children, std::back_inserter(gpus_), read_known_gpu);
}

std::optional<KnownFabric> KnownHardware::fabric(std::string_view name) const { return find_known(fabrics_, name); }

std::optional<KnownGpu> KnownHardware::gpu(std::string_view name) const {
  std::vector<std::string_view> words;
  boost::split(words, name, [](char letter) { return contains(" \t-_,;\"", {&letter, 1}); });
  for (const std::string_view word : words) {
    if (std::optional<KnownGpu> found = find_known(gpus_, word)) return found;
  }
  return std::nullopt;
}

void KnownHardware::require(std::string_view name) const {
  std::vector<std::string> names = names_of(fabrics_);
  for (const KnownGpu& known : gpus_) names.push_back(known.name);
  if (!fabric(name) && !gpu(name)) throw InputError("unknown hardware {}. {}", quote(name), suggest(name, names));
}

Platform KnownHardware::platform_of(const KnownFabric& fabric, int rails, const std::vector<Override>& changes) const {
  const Platform typical = load_platform(fabric.platform, {}, installation_);
  std::vector<Override> all;
  const auto set = [&](const std::string& key, const std::string& value) { all.push_back({key, text_setting(value)}); };
  if (!fabric.link.is_same_as(typical.fabric.link)) set("fabric.link", fabric.link.name());
  if (rails > 1) set("fabric.adapters", std::to_string(rails));
  if (!fabric.is_simulated) {
    const SizeClass& costs = typical.inter_node.smallest;
    const Seconds more = std::max(Seconds(0), fabric.latency - nearest_network_latency(typical));
    set("node.adapter_efficiency", fmt::format("{}%", 100 * (fabric.bandwidth / fabric.link.rate())));
    set("messages.inter_node.latency", fmt::format("{}s", (costs.latency + more).value()));
    set("messages.inter_node.handshake", fmt::format("{}s", (costs.handshake + 2.0 * more).value()));
  }
  const bool is_typical = all.empty();
  append(all, changes);
  Platform platform = load_platform(fabric.platform, all, installation_);
  if (!is_typical) platform.name = rails > 1 ? fmt::format("{} x {}", rails, fabric.name) : fabric.name;
  return platform;
}

Seconds nearest_network_latency(const Platform& platform) {
  const MessageCost empty = platform.inter_node.cost(no_bytes, {.eager_below = Bytes(1)});
  return empty.send_overhead + empty.latency + empty.receive_overhead + platform.fabric.switch_latency +
         2.0 * platform.fabric.cable_latency;
}

}  // namespace collsim
