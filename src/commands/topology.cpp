#include "commands/commands.hpp"
#include "core/yaml.hpp"
#include "platform/platform_file.hpp"

namespace collsim::commands {
namespace {

ExitStatus describe_topology(const Arguments& arguments) {
  const Format& format = arguments.format();
  const TopologyRequest request{.platform = arguments.platform(),
                                .ranks = arguments.integer("ranks"),
                                .ppn = arguments.integer("ppn"),
                                .import_file = arguments.text("import"),
                                .tables = arguments.text("tables"),
                                .draw = arguments.text("draw"),
                                .export_file = arguments.text("export"),
                                .figures = format.holds != Format::Holds::Rows};
  const Destination output(arguments, "output");
  const TopologyResult result = perform(request, arguments);

  const bool saves_platform = request.import_file && output.is_file();
  if (saves_platform) output.write([&](std::ostream& out) { out << to_yaml(to_setting(result.platform)); });
  (saves_platform ? Destination(arguments) : output).print(result);
  return ExitStatus::Done;
}

}  // namespace

Command topology_command() {
  return {
      .name = "topology",
      .summary = "Describes, draws, imports and exports a fabric",
      .example = "collsim topology --set fabric.nodes=216 --set fabric.oversubscription=3",
      .usual_flags = {"platform", "set", "import", "draw"},
      .flags = with_common_flags(
          {{.name = "ranks", .value = "N", .help = "Without fabric.nodes: the job size to build for (default 1024)"},
           {.name = "ppn", .value = "N", .help = "Ranks per node (default: the node's cores)"},
           {.name = "import",
            .value = "FILE",
            .help = "The fabric, from ibnetdiscover, iblinkinfo or Slurm's topology"},
           {.name = "tables",
            .value = "FILE",
            .help = "With --import: OpenSM's opensm-lfts.dump, or the output of dump_fts"},
           {.name = "draw", .value = "FILE", .help = "Writes a drawing: .svg, .png, .pdf or .dot"},
           {.name = "export", .value = "FILE", .help = "Writes SimGrid XML, and a host file beside it"},
           format_flag("topology", "; csv lists the cables"),
           {.name = "output",
            .value = "FILE",
            .help = "Writes the result to a file; with --import, the platform",
            .aliases = "-o"}},
          {"platform", "set", "placement", "hosts", "hostfile", "seed"}),
      .run = describe_topology};
}

}  // namespace collsim::commands
