#include "analysis/calibrate/stored_measurements.hpp"
#include "core/lists.hpp"
#include "core/quantity.hpp"
#include "core/text.hpp"
#include "core/yaml.hpp"
#include "platform/placement/host_list.hpp"
#include "simulation/model_version.hpp"

namespace collsim {
namespace {

Setting table_setting(std::span<const FittedRow> rows) {
  const Experiment& experiment = rows.front().observation.experiment;
  Setting table;
  table.put("collective", traits(experiment.collective).name);
  if (experiment.forced) table.put("algorithm", to_string(*experiment.forced));
  table.put("ranks", experiment.layout.ranks);
  table.put("ppn", experiment.layout.ranks_per_node);
  std::vector<std::string> nodes =
      mapped(experiment.layout.nodes, [&](const NodeId node) { return std::to_string(index(node)); });
  if (!nodes.empty()) table.put("nodes_of_ranks", join(nodes, ","));
  if (!experiment.hosts.empty()) table.put("hosts", experiment.hosts);
  table.put("method", to_string(experiment.method));
  if (experiment.iterations != nccl_tests_iterations) table.put("iterations", experiment.iterations);
  if (experiment.gpus_per_thread > 1) table.put("gpus_per_thread", experiment.gpus_per_thread);
  if (experiment.bytes_are_vector) table.put("size", name_of_size_meaning(true));
  for (const FittedRow& row : rows)
    table.put(
        fmt::format("{}.{}", experiment.has_means ? "t_avg" : "t_max", format_size_tightly(row.observation.bytes)),
        fmt::format("{:.6g}us", row.observation.time / microsecond));
  return table;
}

Experiment read_experiment(const Setting& table) {
  table.allow_keys({"collective", "algorithm", "ranks", "ppn", "nodes_of_ranks", "hosts", "method", "iterations",
                    "gpus_per_thread", "size", "t_max", "t_avg"});
  Experiment experiment{.collective = table.at("collective").as(parse_collective),
                        .layout = {table.at("ranks").as_count(2, max_ranks), table.at("ppn").as_count(1, max_cores)},
                        .hosts = join(table.texts_at("hosts"), ","),
                        .method = table.at("method").as(parse_method),
                        .has_means = table.find("t_avg") != nullptr};
  Layout& layout = experiment.layout;
  for (const Setting& node : listed(table.find("nodes_of_ranks")))
    layout.nodes.push_back(NodeId{node.as_count(0, max_nodes - 1)});
  if (!layout.nodes.empty() && std::ssize(layout.nodes) != layout.ranks)
    table.at("nodes_of_ranks").fail("expected a node for each rank");
  if (experiment.has_means && table.find("t_max") != nullptr) table.fail("give either 't_max' or 't_avg'");
  table.read("algorithm", experiment.forced,
             [&](std::string_view name) { return parse_choice(experiment.collective, name); });
  table.read("iterations", experiment.iterations, [](std::string_view text) { return parse_count(text, 1, 1 << 30); });
  if (const Setting* gpus = table.find("gpus_per_thread")) experiment.gpus_per_thread = gpus->as_count(1, max_gpus);
  table.read("size", experiment.bytes_are_vector, parse_size_meaning);
  return experiment;
}

std::vector<Observation> read_observations(const Setting& tables) {
  std::vector<Observation> observations;
  for (int number = 0; const Setting* table : tables.items()) {
    const Experiment experiment = read_experiment(*table);
    const Setting& times = table->at(experiment.has_means ? "t_avg" : "t_max");
    if (times.kind != Setting::Kind::Map || times.children.empty())
      times.fail("expected sizes and times, as in {4KiB: 12us}");
    for (const Setting& time : times.children) {
      if (time.as(parse_time) == Seconds(0)) time.fail("a measured time is above 0");
      observations.push_back(
          {.experiment = experiment, .table = number, .bytes = time.key_as(parse_size), .time = time.as(parse_time)});
    }
    ++number;
  }
  return observations;
}

void follow_model(PlatformFile& file, const Installation& installation, const Workers& workers) {
  const Setting* tables = file.content.find_dotted("calibration.measurements");
  if (tables == nullptr) {
    // Release f5658f6 kept no measurements, and its fitted rates hold these costs already.
    if (file.content.find("calibration") == nullptr || file.content.find("gpu") == nullptr) return;
    if (file.content.find_dotted("gpu.fences") == nullptr) file.content.put("gpu.fences", "no");
    if (file.content.find_dotted("gpu.post_overhead") == nullptr) file.content.put("gpu.post_overhead", "0s");
    return;
  }
  const Setting& section = file.content.at("calibration");
  std::vector<Observation> observations = read_observations(*tables);
  if (section.at("model").as_count(1, std::numeric_limits<int>::max()) == model_version ||
      section.find("corrections") == nullptr)
    return;

  const PlatformFile own =
      file.calibrated_file == file.files.front() ? file : read_platform_file(file.calibrated_file, installation);
  const Platform platform = read_platform(own, {}, installation);
  const std::string name = printable(file.calibrated_file.string());
  if (section.at("checksum").as_text() != checksum_of(platform)) {
    file.notes.push_back(fmt::format(
        "{} was calibrated with another version of the model, and edited since, so its corrections are left as they "
        "are. Calibrate again, and keep your changes in a file that is based_on the result.",
        name));
    return;
  }
  Calibration calibration = read_calibration(platform).value_or(Calibration());
  const Model model(platform, std::make_shared<const Library>(calibration.library, "inferred", installation));
  const std::vector<FittedRow> rows = tables->blame([&] {
    for (Observation& observation : observations)
      observation.experiment.nodes = model.site_for(observation.experiment).machine->placement().node_count();
    return learn_corrections(model, observations, calibration, workers);
  });
  file.content.assign("calibration", calibration_section(calibration, rows, platform));
  file.notes.push_back(fmt::format(
      "{} was calibrated with another version of the model, so its measurements were simulated again for new "
      "corrections. To save that time, calibrate again.",
      name));
}

}  // namespace

Setting calibration_section(const Calibration& calibration, const std::vector<FittedRow>& rows,
                            const Platform& platform) {
  Setting section = to_setting(calibration);
  section.put("model", model_version);
  section.put("checksum", checksum_of(platform));
  Setting tables{.kind = Setting::Kind::List};
  for (const std::span<const FittedRow> table :
       runs_of(std::span(rows), [](const FittedRow& row) { return row.observation.table; }))
    tables.children.push_back(table_setting(table));
  section.assign("measurements", tables);
  return section;
}

Platform open_platform(const std::filesystem::path& file, const std::vector<Override>& overrides,
                       const Installation& installation, FileCache& cache) {
  const auto open = [&](const std::filesystem::path& path) -> const PlatformFile& {
    return cache.platform(path, [&](const Workers& workers) {
      PlatformFile read = read_platform_file(path, installation);
      follow_model(read, installation, workers);
      return read;
    });
  };
  const PlatformFile& content = open(file);
  Platform platform = read_platform(content, overrides, installation);
  if (content.content.find_dotted("calibration.measurements") != nullptr) {
    Platform own = read_platform(open(content.calibrated_file), {}, installation);
    own.calibration.reset();
    platform.as_calibrated = std::make_shared<const Platform>(std::move(own));
  }
  return platform;
}

}  // namespace collsim
