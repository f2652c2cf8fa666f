
#include "cli/commands.hpp"
#include "cli/file_guard.hpp"
#include "cli/terminal.hpp"
#include "collectives/library.hpp"
#include "core/files.hpp"
#include "core/process.hpp"
#include "core/text.hpp"
#include "core/yaml.hpp"
#include "output/simgrid_export.hpp"
#include "output/topology_output.hpp"
#include "platform/import/import.hpp"
#include "platform/placement/allocation.hpp"
#include "platform/placement/host_nodes.hpp"
#include "platform/platform_file.hpp"
#include "prediction/calibration.hpp"

namespace collsim::cli {
namespace {

/// Without `--ranks`, the job fills the fabric.
Layout layout_of(const Arguments& arguments, const Platform& platform) {
  const int ranks_per_node = arguments.count("ppn", 1, max_cores).value_or(platform.usual_ranks_per_node());
  return {arguments.count("ranks", 1, max_ranks).value_or(default_ranks(platform, ranks_per_node)), ranks_per_node};
}

/// In the format that the file's name asks for.
std::string drawing_of(const Fabric& fabric, const std::filesystem::path& file) {
  const std::string kind = lower_case(file.extension().string());
  if (kind == ".dot" || kind == ".gv") return to_dot(fabric);
  if (kind != ".svg" && kind != ".png" && kind != ".pdf")
    throw InputError("--draw: {} should end in .svg, .png, .pdf or .dot", quote(file.string()));
  constexpr int most_switches_laid_out = 300;
  if (fabric.switch_count() > most_switches_laid_out)
    throw InputError("--draw: laying out {} switches would take long (the limit is {}); write a .dot file",
                     fabric.switch_count(), most_switches_laid_out);
  const ProcessResult drawn = run_process({"dot", "-T" + kind.substr(1)}, to_dot(fabric));
  if (drawn.status != 0) throw InputError("--draw: Graphviz's dot failed: {}", quote(drawn.errors));
  return drawn.output;
}

std::filesystem::path host_file_beside(const std::filesystem::path& xml) {
  std::filesystem::path hosts = std::filesystem::path(xml).replace_extension(".hosts");
  if (hosts == xml) throw InputError("--export: name the XML file, such as cluster.xml; the host file goes beside it");
  return hosts;
}

void export_platform(const Platform& platform, const Layout& layout, const std::filesystem::path& file) {
  const std::filesystem::path hosts = host_file_beside(file);
  const Machine machine(std::make_shared<const Platform>(platform), layout,
                        Library::load(std::string(default_library)).eager_limits());
  const SimgridExport files = export_to_simgrid(machine);
  require_writable(hosts);
  replace_file(file, files.xml);
  replace_file(hosts, files.hosts);
  note(
      fmt::format("Every message costs there what an empty one does here, plus its bytes. Run: smpirun -np {} "
                  "-platform {} -hostfile {} PROGRAM",
                  layout.ranks, file.string(), hosts.string()));
}

ExitStatus describe_topology(const Arguments& arguments) {
  const Format format = arguments.format();
  const Destination result(arguments, "output");
  const Destination drawing(arguments, "draw");
  FileGuard files(arguments);
  if (const std::optional<std::string> xml = arguments.text("export")) {
    files.add_output("export", *xml);
    files.add_output("export", host_file_beside(*xml));
  }
  const std::optional<std::string> survey = arguments.text("import");
  if (!survey && arguments.has("tables"))
    throw InputError("--tables goes with --import, whose fabric the tables route");
  // An imported fabric's names are not known yet, so what refers to them is applied afterwards.
  std::vector<Override> early;
  std::vector<Override> late;
  for (const Override& change : arguments.overrides()) {
    const bool names_parts =
        change.key.starts_with("faults") || change.key.starts_with("placement") || change.key == "fabric.routing";
    (survey && names_parts ? late : early).push_back(change);
  }
  Platform platform = load_platform(arguments.text("platform").value_or(std::string(default_platform)), early);
  // Nothing here uses the section, but a mistake in it is still one.
  static_cast<void>(read_calibration(platform));
  if (survey) {
    const ImportedPlatform imported = import_fabric(platform, *survey, arguments.text("tables"));
    files.add_inputs(imported.files);
    for (const std::string& text : imported.notes) note(text);
    platform = with_overrides(imported.platform, late);
  }

  if (const std::optional<std::string> text = note_on_hosts(platform)) note(*text);
  const Layout layout = layout_of(arguments, platform);
  const std::shared_ptr<const Network> network = build_network(platform, nodes_to_build(platform, layout));
  if (const std::optional<std::string> file = arguments.text("draw"))
    drawing.write([&](std::ostream& out) { out << drawing_of(network->fabric, *file); });
  if (const std::optional<std::string> file = arguments.text("export")) export_platform(platform, layout, *file);
  const auto describe = [&](std::ostream& out) { write_topology(out, platform, *network, format); };
  if (survey && result.is_file()) {
    result.write([&](std::ostream& out) { out << to_yaml(to_setting(platform)); });
    Destination().write(describe);
  } else {
    result.write(describe);
  }
  return ExitStatus::Done;
}

}  // namespace

Command topology_command() {
  return {"topology",
          "Describes, draws, imports and exports a fabric",
          "collsim topology --set fabric.nodes=216 --set fabric.oversubscription=3",
          "",
          0,
          0,
          with_common_flags({{"ranks", "N", "Sizes a fabric without fabric.nodes for such a job (default 1024)"},
                             {"ppn", "N", "Ranks a node (default: the node's cores)"},
                             {"import", "FILE", "The fabric, from ibnetdiscover, iblinkinfo or Slurm's topology"},
                             {"tables", "FILE", "With --import: OpenSM's opensm-lfts.dump, or the output of dump_fts"},
                             {"draw", "FILE", "Writes a drawing: .svg, .png, .pdf or .dot"},
                             {"export", "FILE", "Writes SimGrid XML, and a host file beside it"},
                             {"format", "NAME", "table (default), json, or csv for the list of cables"},
                             {"output", "FILE", "Writes the result to a file; with --import, the platform", "-o"}},
                            {"platform", "set", "placement", "hosts", "hostfile", "seed"}),
          describe_topology};
}

}  // namespace collsim::cli
