#include "analysis/validate/setup.hpp"

#include <algorithm>

#include <absl/strings/ascii.h>
#include "collectives/registry.hpp"
#include "core/text.hpp"
#include "platform/platform_file.hpp"

namespace collsim {
namespace {

bool is_from_nccl_tests(const MeasuredTable& table) { return table.tool == Tool::Nccl; }

struct NearestGpu {
  GpuModel model;
  bool is_exact = false;
  bool has_nvlink = false;
};

/// A device that no model names is taken as the default one, on PCIe.
NearestGpu nearest_gpu(const std::string& device_name, const Installation& installation) {
  const std::string device = upper_case(device_name) + " ";
  // An RTX A1000 is no A100, and a GB200 no B200.
  const auto is_named = [&](const std::string& part) {
    const std::size_t place = device.find(part);
    return place != std::string::npos && !absl::ascii_isdigit(device[place + part.size()]) &&
           (place == 0 || !absl::ascii_isalpha(device[place - 1]));
  };
  const bool is_card = contains(device, "PCIE") || contains(device, "NVL ");
  const std::vector<GpuModel> models = GpuModel::shipped(installation);
  for (const bool is_exact : {true, false}) {
    for (const GpuModel& model : models) {
      if (std::ranges::any_of(is_exact ? model.names : model.nearest_to, is_named))
        return {.model = model, .is_exact = is_exact, .has_nvlink = !is_card};
    }
  }
  return {.model = *std::ranges::find(models, default_gpu_model, &GpuModel::name)};
}

std::string describe_assumed_nodes(const Platform& platform) {
  return fmt::format(
      "The nodes are assumed to be like those of {}: {} for {}, {}. If yours differ, give --set fabric.link=, "
      "fabric.adapters=, node.gpus= or gpu.nvlink=.",
      platform.name, counted(platform.fabric.adapters_per_node, platform.fabric.link.name() + " adapter"),
      counted(platform.node.gpus, "GPU"), platform.gpu.nvlink == Nvlink::None ? "without NVLink" : "with NVLink");
}

int most_gpus_on_a_node(const std::vector<MeasuredTable>& tables, const ValidateOptions& options) {
  int gpus = options.ranks_per_node.value_or(0);
  for (const MeasuredTable& table : tables) {
    if (is_from_nccl_tests(table)) gpus = std::max(gpus, table.run->ranks_per_node.value_or(0));
    if (!options.platform_is_named) gpus = std::max(gpus, table.run->gpus.devices);
  }
  return gpus;
}

/// The most that any log shows to share an NVLink domain. 0 unless one shows that its hosts lie in several.
int hosts_per_domain(const std::vector<MeasuredTable>& tables) {
  int most = 0;
  bool is_divided = false;
  for (const MeasuredTable& table : tables) {
    const GpuRun& log = table.run->gpus;
    const int hosts = divide_up(table.ranks.value_or(1), table.run->ranks_per_node.value_or(table.ranks.value_or(1)));
    const int domains = log.has_nvlink_between_hosts == false ? hosts : log.nvlink_domains.value_or(0);
    is_divided = is_divided || domains > 1;
    if (domains > 0) most = std::max(most, divide_up(hosts, domains));
  }
  return is_divided ? std::min(most, max_domain_nodes) : 0;
}

bool has_stated_gpu(const ValidateOptions& options) {
  const Platform& platform = options.platform;
  return platform.calibration || (options.platform_is_named && platform.origins.has("gpu.model")) ||
         (options.hardware && KnownHardware(platform.installation).gpu(*options.hardware));
}

}  // namespace

bool is_for_gpus(const std::vector<MeasuredTable>& tables, const ValidateOptions& options) {
  const bool has_only_nccl = std::ranges::all_of(tables, is_from_nccl_tests) && !tables.empty();
  return options.platform.has_gpus() && (has_only_nccl || !options.platform.origins.has("messages"));
}

std::string platform_for_gpu(const std::string& device_name, const Installation& installation) {
  return nearest_gpu(device_name, installation).model.platform;
}

std::string usual_platform_for(const std::vector<MeasuredTable>& tables, const Installation& installation) {
  if (!std::ranges::all_of(tables, is_from_nccl_tests) || tables.empty()) return std::string(default_platform);
  return platform_for_gpu(tables.front().run->gpus.device_name, installation);
}

std::string reason_to_skip_on_gpus(const Series& series) {
  const MeasuredTable& table = series.table;
  const std::optional<Collective> collective = simulated_collective(table);
  if (table.benchmark.empty() || (!collective && contains(table.benchmark, " or ")))
    return "the log does not say which test it is; give --benchmark";
  if (!collective || gpu_algorithms_for(*collective).empty())
    return "collsim does not simulate this test of nccl-tests";
  if (!table.ranks) return "nothing in the log shows how many GPUs ran it; give --ranks";
  if (table.ranks == 1) return "it ran on one GPU, so it sent nothing";
  return series.points.back().sample.bytes == no_bytes ? "it has no size above 0" : "";
}

Platform gpu_platform_for(const std::vector<MeasuredTable>& tables, const ValidateOptions& options,
                          std::vector<std::string>& assumptions) {
  const Platform& start = options.platform;
  std::vector<std::string> devices;
  for (const MeasuredTable& table : tables) {
    if (!table.run->gpus.device_name.empty()) add_once(devices, table.run->gpus.device_name);
  }
  const int gpus = most_gpus_on_a_node(tables, options);
  std::vector<Override> changes;
  const auto change = [&](const std::string& key, const std::string& value) {
    if (!start.origins.is_from_flag(key)) changes.push_back({key, flag_setting("the log's list of devices", value)});
  };
  if (gpus > (options.platform_is_named ? start.node.gpus : 0)) change("node.gpus", std::to_string(gpus));
  if (gpus > 0 && gpus < start.node.gpus && !options.platform_is_named && !start.origins.is_from_flag("node.gpus"))
    change("fabric.adapters", std::to_string(divide_up(gpus * start.fabric.adapters_per_node, start.node.gpus)));
  if (const int hosts = hosts_per_domain(tables); hosts > 0 && start.gpu.domain_nodes > 1)
    change("gpu.domain_nodes", std::to_string(hosts));
  if (!devices.empty() && !has_stated_gpu(options)) {
    const NearestGpu known = nearest_gpu(devices.front(), start.installation);
    const std::string& model = known.model.name;
    if (known.is_exact || !options.platform_is_named) change("gpu.model", model);
    if (!known.has_nvlink && !options.platform_is_named) change("gpu.nvlink", "none");
    if ((!known.is_exact && !options.platform_is_named) || devices.size() > 1)
      assumptions.push_back(
          fmt::format("The GPUs ({}) are modelled as {}, so expect larger errors. See --set gpu.model.",
                      join(devices, ", "), model));
  }
  Platform platform = with_overrides(start, changes);
  platform.name = start.name;
  if (!devices.empty() && options.platform_is_named &&
      nearest_gpu(devices.front(), start.installation).model.name != platform.gpu.model.name)
    assumptions.push_back(
        fmt::format("The GPUs are those of {}, although the log lists {}.", platform.name, devices.front()));
  if (!options.platform_is_named && !tables.empty()) assumptions.push_back(describe_assumed_nodes(platform));
  return platform;
}

Layout layout_on_gpus(const MeasuredTable& table, const Platform& platform, std::optional<int> ranks_per_node,
                      std::vector<std::string>& assumptions) {
  Layout layout{.ranks = table.ranks.value_or(1),
                .ranks_per_node = ranks_per_node.value_or(platform.usual_ranks_per_node())};
  if (!ranks_per_node)
    add_once(assumptions, fmt::format("{} per node, since the log has no list of devices. Set --ppn.",
                                      counted(layout.ranks_per_node, "GPU")));
  const std::vector<NodeId>& nodes = table.run->gpus.nodes;
  if (std::ssize(nodes) != layout.ranks || table.run->is_placed_by_user || ranks_per_node != table.run->ranks_per_node)
    return layout;
  for (int rank = 0; rank < layout.ranks; ++rank) {
    if (nodes[rank] != NodeId{rank / layout.ranks_per_node})
      return {.ranks = layout.ranks, .ranks_per_node = layout.ranks_per_node, .nodes = nodes};
  }
  return layout;
}

}  // namespace collsim
