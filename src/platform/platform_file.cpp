#include "platform/platform_file.hpp"

#include <boost/crc.hpp>
#include <map>

#include "core/text.hpp"
#include "core/yaml.hpp"
#include "platform/keys/keys.hpp"
#include "platform/placement/host_nodes.hpp"

namespace collsim {
namespace {

/// For each section by its dotted path, the names directly under it. The file itself is the empty path.
const std::map<std::string, std::vector<std::string>>& sections() {
  static const std::map<std::string, std::vector<std::string>> all = [] {
    std::map<std::string, std::vector<std::string>> names{{"", {"format_version", "based_on"}}};
    for (const PlatformKey& key : platform_keys()) {
      std::string path;
      for (const std::string_view name : split(key.name, '.')) {
        add_once(names[path], std::string(name));
        path += fmt::format("{}{}", path.empty() ? "" : ".", name);
      }
    }
    return names;
  }();
  return all;
}

/// Refuses unknown keys, and records where the others are.
void survey_section(const Setting& section, const std::string& path, Origins& origins) {
  section.allow_keys(sections().at(path));
  for (const Setting& entry : section.children) {
    const std::string key = path.empty() ? entry.key : path + "." + entry.key;
    origins.record(key, entry);
    if (sections().contains(key)) survey_section(entry, key, origins);
  }
}

/// Fails at the first section on the way that lacks the next name.
void require_key(const Setting& file, std::string_view key) {
  const Setting* section = &file;
  for (const std::string_view name : split(key, '.')) section = &section->at(name);
}

/// A platform with GPUs needs the costs of MPI's messages only once an MPI library runs on it.
bool is_needed(const PlatformKey& key, const Platform& platform) {
  return key.is_required && (!platform.has_gpus() || !key.name.starts_with("messages."));
}

void add_keys(const std::string& key, const Setting& value, std::vector<Override>& into) {
  if (value.kind != Setting::Kind::Map || !sections().contains(key))
    return into.push_back({.key = key, .value = value});
  for (const Setting& child : value.children) add_keys(key + "." + child.key, child, into);
}

void check_keys_together(const Setting& file, const Platform& platform) {
  if (!platform.node.stream_bandwidth) {
    if (platform.node.cache) require_key(file, "node.cache_bandwidth");
    if (platform.node.cache_bandwidth) require_key(file, "node.cache");
  }
  if (platform.gpu.nvlink == Nvlink::Direct && platform.node.gpus > max_gpus_wired_directly)
    platform.origins.fail(
        "gpu.nvlink",
        fmt::format("at most {} GPUs are wired directly; for a cube mesh of 8, use 'switch'", max_gpus_wired_directly));
  if (platform.has_gpus() && platform.one_at_a_time)
    platform.origins.fail("node.gpus", "GPUs cannot be used with messages.one_at_a_time");
  const PlacementSpec& placement = platform.placement;
  if (placement.neighbour_load >= 1)
    platform.origins.fail("placement.neighbour_load", "this must leave something for the job");
  if (placement.policy == PlacementPolicy::Scattered && !placement.spread && !placement.hosts.empty())
    platform.origins.fail("placement.hosts", "a scattered placement picks its own nodes; leave one of the two out");
  if (!placement.service_hosts.empty() && compute_nodes(platform).empty() &&
      platform.fabric.topology == Topology::Imported)
    platform.origins.fail("placement.service_hosts", "no host is left for jobs");
}

}  // namespace

Override parse_override(const std::string& text) {
  const std::size_t equals = text.find('=');
  const std::string key(trim(std::string_view(text).substr(0, equals)));
  if (equals == std::string::npos || key.empty()) {
    throw InputError("--set: {} is not KEY=VALUE, such as fabric.nodes=64", quote(text));
  }
  const std::string value(trim(std::string_view(text).substr(equals + 1)));
  return {.key = key, .value = parse_flag_value("--set " + printable(key), value)};
}

std::vector<Override> key_by_key(const std::vector<Override>& overrides) {
  std::vector<Override> single;
  for (const Override& change : overrides) add_keys(change.key, change.value, single);
  return single;
}

Setting as_section(const std::vector<Override>& overrides) {
  Setting section;
  for (const Override& change : key_by_key(overrides)) {
    Setting both;
    if (const Setting* earlier = section.find(change.key)) both.assign("value", *earlier);
    both.merge("value", change.value);
    section.remove(change.key);
    section.children.emplace_back(both.at("value")).key = change.key;
  }
  return section;
}

void require_known_keys(const Setting& file) {
  Origins unused;
  survey_section(file, "", unused);
}

Platform read_platform(PlatformFile file, const std::vector<Override>& overrides, const Installation& installation) {
  Setting& content = file.content;
  Platform platform{
      .overrides = key_by_key(overrides), .files = file.files, .notes = file.notes, .installation = installation};
  for (const Override& change : platform.overrides) {
    content.merge(change.key, change.value);
    file.inherited.erase(change.key);
    if (change.key == "based_on" || change.key == "format_version")
      change.value.fail("only a platform file can say this; --platform names another");
  }
  survey_section(content, "", platform.origins);
  for (const PlatformKey& key : platform_keys()) {
    const bool applies = key.applies_to(platform);
    if (applies && is_needed(key, platform)) require_key(content, key.name);
    const Setting* value = content.find_dotted(key.name);
    if (value == nullptr || (!applies && file.inherited.contains(key.name))) continue;
    if (!applies) value->fail(fmt::format("this is only for {}", key.only_for.words));
    key.field.read(*value, platform);
  }
  if (platform.has_gpus() && platform.gpu.model.name.empty())
    platform.gpu.model = GpuModel::read(text_setting(std::string(default_gpu_model)), installation);
  if (!platform.gpu.model.file.empty()) platform.files.push_back(platform.gpu.model.file);
  check_keys_together(content, platform);
  return platform;
}

Platform load_platform(const std::string& name, const std::vector<Override>& overrides,
                       const Installation& installation) {
  return read_platform(read_platform_file(installation.platforms().find(name), installation), overrides, installation);
}

Setting to_setting(const Platform& platform) {
  Setting file{.origin = platform.name};
  file.put("format_version", platform_format_version);
  file.put("based_on", no_base);
  for (const PlatformKey& key : platform_keys()) {
    std::optional<Setting> value = key.field.write(platform);
    if (!value || !key.applies_to(platform)) continue;
    const bool is_default = value->kind == Setting::Kind::Text && value->text == key.default_text();
    if (is_default && !is_needed(key, platform) && !platform.origins.has(key.name)) continue;
    if (value->origin.empty()) value->origin = platform.origins.place_of(key.name);
    file.assign(key.name, std::move(*value));
  }
  return file;
}

std::string checksum_of(const Platform& platform) {
  Setting values = to_setting(platform);
  for (const std::string_view key : {"name", "description", "prices", "ranges", "calibration"}) values.remove(key);
  const std::string text = to_yaml(values);
  boost::crc_32_type sum;
  sum.process_bytes(text.data(), text.size());
  return fmt::format("x{:08x}", sum.checksum());
}

Platform with_overrides(const Platform& platform, const std::vector<Override>& overrides) {
  Platform changed = read_platform({.content = to_setting(platform), .files = platform.files, .notes = platform.notes},
                                   overrides, platform.installation);
  changed.as_calibrated = platform.as_calibrated;
  changed.overrides.insert(changed.overrides.begin(), platform.overrides.begin(), platform.overrides.end());
  return changed;
}

}  // namespace collsim
