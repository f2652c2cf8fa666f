#include <algorithm>
#include <array>
#include <span>
#include "core/text.hpp"
#include "platform/based_on.hpp"
#include "platform/keys/keys.hpp"
#include "platform/platform_file.hpp"

namespace collsim {
namespace {

Setting* child_of(Setting& section, std::string_view key) {
  const auto found = std::ranges::find(section.children, key, &Setting::key);
  return found != section.children.end() ? &*found : nullptr;
}

/// What a correction without `measured` stood for: the platform's ranks per node and method, and an eighth of its nodes
/// if it has a trend.
Setting implied_runs(const Setting& correction, const Setting& file) {
  constexpr std::array pair_tests{"pingpong", "pingping", "osu_latency", "osu_bw", "osu_bibw"};
  const int nodes = correction.at("nodes").as_count(1, max_nodes);
  const Setting* stated = file.find_dotted("placement.ppn");
  int ranks_per_node = (stated != nullptr ? *stated : file.at("node").at("cores")).as_count(1, max_cores);
  if (contains(pair_tests, correction.at("collective").as_text())) ranks_per_node = nodes == 1 ? 2 : 1;
  Setting runs{.origin = correction.origin};
  runs.put("least_nodes", correction.find("trend") != nullptr ? std::max(1, nodes / 8) : nodes);
  runs.put("least_ppn", ranks_per_node);
  runs.put("most_ppn", ranks_per_node);
  runs.assign("methods", file.at("calibration").at("method"));
  return runs;
}

void upgrade_calibration(Setting& calibration, const Setting& file) {
  if (Setting* ranges = child_of(calibration, "ranges")) {
    for (Setting& range : ranges->children) {
      if (Setting* growth = child_of(range, "a_doubling")) growth->key = "error_per_doubling";
    }
  }
  if (Setting* corrections = child_of(calibration, "corrections")) {
    const bool is_list = corrections->kind == Setting::Kind::List;
    for (Setting& correction : is_list ? std::span(corrections->children) : std::span(corrections, 1)) {
      if (correction.find("measured") == nullptr) correction.assign("measured", implied_runs(correction, file));
    }
  }
}

bool is_an_effect(const PlatformKey& key) {
  return (key.field.unit != KeyUnit::Other && key.field.unit != KeyUnit::Size) || key.name.starts_with("messages.") ||
         key.name == "node.message_rate";
}

}  // namespace

Setting upgrade(Setting file) {
  if (const Setting* base = file.find("based_on")) base->fail("this needs format_version: 2");
  file.put("format_version", platform_format_version);
  file.put("based_on", no_base);
  if (Setting* calibration = child_of(file, "calibration")) upgrade_calibration(*calibration, file);
  return file;
}

std::string note_on_upgrade(const Setting& file, const Setting& typical) {
  std::vector<std::string> missing;
  for (const PlatformKey& key : platform_keys()) {
    const bool is_replaced =
        key.name == "node.stream_bandwidth" && file.find_dotted("node.memory_bandwidth") != nullptr;
    if (is_an_effect(key) && !is_replaced && typical.find_dotted(key.name) != nullptr &&
        file.find_dotted(key.name) == nullptr)
      missing.push_back(key.name);
  }
  if (missing.empty()) return "";
  return fmt::format("{}: with format_version 1, these effects are left out: {}. {}",
                     file.origin.substr(0, file.origin.rfind(':')), join(missing, ", "),
                     file.find("calibration") != nullptr
                         ? "The calibration allows for that; calibrate again to add them."
                         : "With format_version 2, they get typical values.");
}

}  // namespace collsim
