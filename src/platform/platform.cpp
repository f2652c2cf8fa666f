#include "platform/platform.hpp"

#include "core/files.hpp"
#include "core/quantity.hpp"
#include "core/text.hpp"
#include "core/yaml.hpp"

namespace collsim {
namespace {

constexpr int platform_format_version = 1;

Bytes parse_memory(std::string_view text) {
  if (to_real(text)) throw InputError("{} has no unit: write it like 64GiB", quote(text));
  return parse_size(text);
}

NodeSpec read_node(const Setting& section) {
  section.allow_keys({"cores", "memory", "adapter_efficiency", "adapter_bandwidth", "memory_bandwidth",
                      "copy_bandwidth", "reduce_bandwidth"});
  NodeSpec node;
  node.cores = section.at("cores").as_count(1, max_cores);
  section.read("memory", node.memory, parse_memory);
  section.read("adapter_efficiency", node.adapter_efficiency, parse_efficiency);
  section.read("adapter_bandwidth", node.adapter_bandwidth, parse_rate);
  section.read("memory_bandwidth", node.memory_bandwidth, parse_rate);
  section.read("copy_bandwidth", node.copy_bandwidth, parse_rate);
  section.read("reduce_bandwidth", node.reduce_bandwidth, parse_rate);
  return node;
}

}  // namespace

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
  const std::vector<std::string> keys{"format_version", "name", "description", "fabric", "node", "messages"};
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
