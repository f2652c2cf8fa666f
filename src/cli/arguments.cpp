#include "cli/arguments.hpp"

#include "analysis/fit/fit_file.hpp"
#include "analysis/scenario.hpp"
#include "cli/terminal.hpp"
#include "core/files.hpp"
#include "core/quantity.hpp"
#include "core/text.hpp"
#include "core/yaml.hpp"
#include "platform/placement/host_list.hpp"
#include "platform/placement/host_nodes.hpp"
#include "platform/platform_file.hpp"

namespace collsim::cli {

std::vector<std::string> Arguments::all(std::string_view flag) const {
  return has(flag) ? flags.find(flag)->second : std::vector<std::string>();
}

std::optional<std::string> Arguments::text(std::string_view flag) const {
  return has(flag) ? std::optional(all(flag).back()) : std::nullopt;
}

std::optional<int> Arguments::count(std::string_view flag, int least, int most) const {
  return get(flag, [=](std::string_view value) { return parse_count(value, least, most); });
}

std::vector<int> Arguments::counts(std::string_view flag, int most) const {
  return get(flag, [=](std::string_view value) { return parse_counts(value, most); }).value_or(std::vector<int>());
}

std::vector<std::string> Arguments::names(std::string_view flag) const {
  const auto to_names = [](std::string_view value) {
    const std::vector<std::string_view> pieces = split(value, ',');
    return std::vector<std::string>(pieces.begin(), pieces.end());
  };
  return get(flag, to_names).value_or(std::vector<std::string>());
}

Format Arguments::format(bool with_imb) const {
  std::vector<std::string> known{"table", "csv", "json"};
  if (with_imb) known.emplace_back("imb");
  return get("format", [&](std::string_view name) { return static_cast<Format>(find_name(name, known, "format")); })
      .value_or(Format::Table);
}

Setting Arguments::scenario_flags() const {
  Setting given;
  for (const std::string& key : scenario_keys()) {
    std::string flag = key;
    std::ranges::replace(flag, '_', '-');
    if (const std::optional<std::string> value = text(flag)) given.assign(key, parse_flag_value("--" + flag, *value));
  }
  return given;
}

std::vector<Override> Arguments::overrides() const {
  std::vector<Override> changes;
  for (const std::string& change : all("set")) changes.push_back(parse_override(change));
  if (has("hosts") && has("hostfile")) throw InputError("--hosts and --hostfile both name the job's nodes; give one");
  for (const auto& [flag, key] :
       {std::pair("placement", "placement.policy"), std::pair("hosts", "placement.hosts"), std::pair("seed", "seed")}) {
    if (const std::optional<std::string> value = text(flag))
      changes.push_back({key, flag_setting(fmt::format("--{}", flag), *value)});
  }
  if (const std::optional<std::string> file = text("hostfile")) {
    Setting hosts{.kind = Setting::Kind::List, .origin = printable(*file)};
    for (const std::string& host : read_host_file(*file)) hosts.children.push_back(flag_setting(hosts.origin, host));
    changes.push_back({"placement.hosts", std::move(hosts)});
  }
  return changes;
}

Platform Arguments::platform() const {
  Platform loaded = load_platform(text("platform").value_or(std::string(default_platform)), overrides());
  if (const std::optional<std::string> remark = note_on_hosts(loaded)) note(*remark);
  return loaded;
}

std::optional<std::string> Arguments::library() const {
  return get("library", [](const std::string& name) { return shipped_libraries.find(name).string(); });
}

Workers Arguments::workers() const { return {count("jobs", 1, 4096).value_or(available_cores()), progress_display()}; }

ValidateOptions Arguments::run_settings() const {
  const HockneyOverrides hockney{get("fit", load_fit).value_or(std::vector<HockneyLine>()), get("alpha", parse_time),
                                 get("beta", parse_byte_time), get("gamma", parse_byte_time)};
  return {platform(),
          count("ppn", 1, max_cores),
          library(),
          get("method", parse_method),
          text("algorithm"),
          get("reduce-scatter-size", parse_size_meaning),
          {get("engine", parse_engine).value_or(Engine::Auto), hockney, workers(), has("force"), has("approximate")}};
}

Measurements Arguments::measurements(const std::vector<std::string>& files) const {
  const std::vector<std::string> benchmarks = names("benchmark");
  Measurements read = read_measurements(files, benchmarks.size() == 1 ? benchmarks.front() : "");
  for (const std::string& warning : read.warnings) warn(warning);
  TableFilter{benchmarks, counts("ranks", max_ranks)}.apply(read.tables);
  return read;
}

}  // namespace collsim::cli
