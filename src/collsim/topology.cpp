#include "analysis/topology/drawing.hpp"
#include "analysis/topology/simgrid_export.hpp"
#include "collsim/collsim.hpp"
#include "collsim/inputs.hpp"
#include "core/files.hpp"
#include "platform/import/import.hpp"
#include "platform/placement/allocation.hpp"
#include "platform/placement/host_nodes.hpp"
#include "programs/calibration.hpp"

namespace collsim {
namespace {

std::filesystem::path host_file_beside(const std::filesystem::path& xml) {
  std::filesystem::path hosts = std::filesystem::path(xml).replace_extension(".hosts");
  if (hosts == xml) throw InputError("--export: name the XML file, such as cluster.xml; the host file goes beside it");
  return hosts;
}

Platform platform_to_describe(const TopologyRequest& request, Inputs& inputs) {
  const std::optional<std::string>& survey = request.import_file;
  if (!survey && request.tables)
    throw InputError("--tables needs --import, which gives the fabric that the tables route");
  // An imported fabric's names are not known yet, so what refers to them is applied afterwards.
  std::vector<Override> early;
  std::vector<Override> late;
  for (const Override& change : inputs.overrides(request.platform)) {
    const bool names_parts =
        change.key.starts_with("faults") || change.key.starts_with("placement") || change.key == "fabric.routing";
    (survey && names_parts ? late : early).push_back(change);
  }
  Platform platform = inputs.platform(request.platform.name, early);
  // Nothing here uses the section, but a mistake in it is still one.
  static_cast<void>(read_calibration(platform));
  if (!survey) return platform;

  inputs.add_input(*survey);
  if (request.tables) inputs.add_input(*request.tables);
  const ImportedPlatform imported = import_fabric(platform, *survey, request.tables);
  for (const std::filesystem::path& file : imported.files) inputs.add_input(file);
  for (const std::string& text : imported.notes) inputs.note(text);
  return with_overrides(imported.platform, late);
}

void export_platform(const Platform& platform, const Layout& layout, const std::filesystem::path& file,
                     const Inputs& inputs) {
  const std::filesystem::path hosts = host_file_beside(file);
  const Machine machine(std::make_shared<const Platform>(platform), layout,
                        Library::load(std::string(default_library), inputs.installation()).transport());
  const SimgridExport files = export_to_simgrid(machine);
  require_writable(hosts);
  replace_file(file, files.xml);
  replace_file(hosts, files.hosts);
  inputs.note(
      fmt::format("In the exported platform, every message costs collsim's time for an empty message plus the time to "
                  "transfer its bytes. Run: smpirun -np {} -platform {} -hostfile {} PROGRAM",
                  layout.ranks, file.string(), hosts.string()));
}

}  // namespace

TopologyResult run(const TopologyRequest& request, const RequestContext& context) {
  Inputs inputs(context);
  if (request.draw) {
    inputs.add_output({.flag = "draw", .path = *request.draw});
    require_writable(*request.draw);
  }
  if (request.export_file) {
    inputs.add_output({.flag = "export", .path = *request.export_file});
    inputs.add_output({.flag = "export", .path = host_file_beside(*request.export_file)});
  }
  TopologyResult result{.platform = platform_to_describe(request, inputs)};
  const Platform& platform = result.platform;
  if (const std::optional<std::string> text = note_on_hosts(platform)) inputs.note(*text);

  const int ranks_per_node = ranks_per_node_for(platform, request.ppn);
  const Layout layout{
      .ranks = in_range("--ranks", request.ranks, 1, max_ranks).value_or(default_ranks(platform, ranks_per_node)),
      .ranks_per_node = ranks_per_node};
  result.network = build_network(platform, allocate(platform, layout).cluster_nodes);
  if (request.draw) replace_file(*request.draw, drawing_of(result.network->fabric, *request.draw, context.stop));
  if (request.export_file) export_platform(platform, layout, *request.export_file, inputs);
  result.inventory = inventory_of(result.network->fabric, platform);
  if (request.figures) result.figures = figures_of(*result.network, platform.seed, platform.fabric.link.per_port());
  return result;
}

}  // namespace collsim
