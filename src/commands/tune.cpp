#include <algorithm>

#include "commands/commands.hpp"
#include "core/quantity.hpp"
#include "output/mpi_settings/export.hpp"

namespace collsim::commands {
namespace {

ExitStatus run_tune(const Arguments& arguments) {
  const Destination output(arguments, "output");
  const TuneRequest request{.scenario = arguments.scenario(),
                            .margin = arguments.get("margin", parse_fraction),
                            .export_library = arguments.text("export"),
                            .export_file = output.is_file() ? arguments.text("output") : std::nullopt};
  const bool prints_table = !request.export_library || output.is_file();
  if (!prints_table && arguments.has("format"))
    throw InputError("--format is for the table of gains, which --export prints only with -o FILE");
  const TuneResult result = perform(request, arguments);

  if (const std::optional<std::string>& path = result.export_path)
    output.write([&](std::ostream& out) { write_export(out, result.tuned, *path); });
  const Document document = document_of(result);
  if (prints_table) {
    (result.export_path ? Destination(arguments) : output).print(result, document);
  } else {
    arguments.show(document.notes);
  }
  return ExitStatus::Done;
}

}  // namespace

Command tune_command() {
  return {
      .name = "tune",
      .summary = "Finds the best algorithms, and writes them as a library's settings",
      .example = "collsim tune --ranks 256 --export openmpi -o rules.conf",
      .usual_flags = {"collective", "ranks", "sizes", "platform", "export", "output"},
      .flags = with_common_flags(
          {{.name = "export", .value = "LIBRARY", .help = "openmpi, mpich, intel or nccl"},
           {.name = "output",
            .value = "FILE",
            .help = "The file for the exported settings, or else for the table",
            .aliases = "-o"},
           {.name = "collective",
            .value = "NAMES",
            .help = "Default: allgather,allreduce,alltoall,bcast",
            .aliases = "--benchmark"},
           {.name = "ranks", .value = "COUNTS", .help = "A list, or a doubling range such as 64:1024 (default 1024)"},
           {.name = "ppn", .value = "N", .help = "Ranks per node (default: the node's cores)"},
           {.name = "sizes", .value = "SIZES", .help = "A list or a doubling range (default 4:1MiB)"},
           {.name = "margin",
            .value = "SHARE",
            .help = "The least gain for which an algorithm is changed (default 30%)"},
           {.name = "library", .value = "NAME", .help = "The library to improve on (default: the exported one)"},
           {.name = "engine", .value = "NAME", .help = "flow (default), smpi or hockney"}},
          {"workload", "platform", "set", "placement", "hosts", "hostfile", "empty-machine", "seed", "method",
           "reduce-scatter-size", "notes", "format", "jobs", "force", "approximate", "exact"}),
      .run = run_tune};
}

}  // namespace collsim::commands
