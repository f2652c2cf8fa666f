#include "analysis/validate/gpu_setup.hpp"

#include <algorithm>

#include "collectives/registry.hpp"
#include "core/text.hpp"
#include "platform/platform_file.hpp"

namespace collsim {
namespace {

bool is_from_nccl_tests(const MeasuredTable& table) { return table.tool == Tool::Nccl; }

struct NearestGpu {
  GpuModel model = GpuModel::A100;
  bool is_exact = false;
  bool has_nvlink = false;
};

/// Others are taken as the nearest model: those that follow the H100 as that, and the rest as an A100 on PCIe.
NearestGpu nearest_gpu(const std::string& device_name) {
  const std::string name = upper_case(device_name);
  const auto is = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::any_of(names, [&](std::string_view part) { return contains(name, part); });
  };
  const bool is_card = is({"PCIE", "NVL"});
  if (is({"V100"})) return {.model = GpuModel::V100, .is_exact = true, .has_nvlink = !is_card};
  if (is({"H100", "H200", "H800", "H20", "B200", "B300", "MI300"}))
    return {.model = GpuModel::H100, .is_exact = is({"H100", "H200"}), .has_nvlink = !is_card};
  const bool is_a100 = is({"A100", "A800"}) && !is({"RTX"});
  return {.is_exact = is_a100 && is({"A100"}), .has_nvlink = is_a100 && !is_card};
}

bool is_set_by_flag(const Platform& platform, std::string_view key) {
  return platform.origins.place_of(key).starts_with("--");
}

std::string describe_assumed_nodes(const Platform& platform) {
  return fmt::format(
      "The nodes are assumed to be like those of {}: {} for {}, {}. If yours differ, give --set fabric.link=, "
      "fabric.adapters=, node.gpus= or gpu.nvlink=.",
      platform.name, counted(platform.fabric.adapters_per_node, platform.fabric.link.name() + " adapter"),
      counted(platform.node.gpus, "GPU"), platform.gpu.nvlink == Nvlink::None ? "without NVLink" : "with NVLink");
}

bool has_stated_gpu(const ValidateOptions& options) {
  const Platform& platform = options.platform;
  return platform.calibration || (options.platform_is_named && platform.origins.has("gpu.model")) ||
         (options.hardware && KnownHardware(platform.installation).gpu(*options.hardware));
}

}  // namespace

bool is_for_gpus(const std::vector<MeasuredTable>& tables, const ValidateOptions& options) {
  if (options.platform.has_gpus() && !options.platform.origins.has("messages")) return true;
  const bool has_only_nccl = std::ranges::all_of(tables, is_from_nccl_tests) && !tables.empty();
  return has_only_nccl && options.platform.has_gpus();
}

std::string usual_platform_for(const std::vector<MeasuredTable>& tables) {
  if (!std::ranges::all_of(tables, is_from_nccl_tests) || tables.empty()) return std::string(default_platform);
  return "dgx-" + lower_case(gpu_model_names()[index(nearest_gpu(tables.front().run->gpus.device_name).model)]);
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
  int gpus = options.ranks_per_node.value_or(0);
  for (const MeasuredTable& table : tables) {
    if (!table.run->gpus.device_name.empty()) add_once(devices, table.run->gpus.device_name);
    if (is_from_nccl_tests(table)) gpus = std::max(gpus, table.run->ranks_per_node.value_or(0));
    if (!options.platform_is_named) gpus = std::max(gpus, table.run->gpus.devices);
  }
  std::vector<Override> changes;
  const auto change = [&](const std::string& key, const std::string& value) {
    if (!is_set_by_flag(start, key)) changes.push_back({key, flag_setting("the log's list of devices", value)});
  };
  if (gpus > (options.platform_is_named ? start.node.gpus : 0)) change("node.gpus", std::to_string(gpus));
  if (gpus > 0 && gpus < start.node.gpus && !options.platform_is_named && !is_set_by_flag(start, "node.gpus"))
    change("fabric.adapters", std::to_string(divide_up(gpus * start.fabric.adapters_per_node, start.node.gpus)));
  if (!devices.empty() && !has_stated_gpu(options)) {
    const NearestGpu known = nearest_gpu(devices.front());
    const std::string& model = gpu_model_names()[index(known.model)];
    if (known.is_exact || !options.platform_is_named) change("gpu.model", model);
    if (!known.has_nvlink && !options.platform_is_named) change("gpu.nvlink", "none");
    if ((!known.is_exact && !options.platform_is_named) || devices.size() > 1)
      assumptions.push_back(
          fmt::format("The GPUs ({}) are modelled as {}, so expect larger errors. See --set gpu.model.",
                      join(devices, ", "), model));
  }
  Platform platform = with_overrides(start, changes);
  platform.name = start.name;
  if (!devices.empty() && options.platform_is_named && nearest_gpu(devices.front()).model != platform.gpu.model)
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
