#include "commands/commands.hpp"

namespace collsim::commands {
namespace {

ExitStatus write_workload(const Arguments& arguments) {
  const Destination output(arguments, "output");
  const WorkloadResult result = perform(WorkloadRequest{.sources = arguments.operands,
                                                        .scaling = arguments.text("scaling"),
                                                        .keeps_jitter = !arguments.is_on("no-jitter")},
                                        arguments);
  output.write([&](std::ostream& out) { out << result.workload.to_text(); });
  if (output.is_file()) arguments.show(document_of(result).notes);
  return ExitStatus::Done;
}

}  // namespace

Command workload_command() {
  return {.name = "workload",
          .summary = "Turns recordings, or a profile of mpiP or IPM, into a workload for any rank count",
          .example = "collsim workload melt --scaling strong -o melt.yaml",
          .operand = "SOURCE",
          .least_operands = 1,
          .most_operands = many_files,
          .flags = with_common_flags(
              {{.name = "scaling",
                .value = "NAME",
                .help = "weak (default) or strong. Several recordings show it themselves"},
               {.name = "no-jitter", .value = "", .help = "Keeps only lasting imbalance; for ranks that shared cores"}},
              {"output"}),
          .run = write_workload};
}

}  // namespace collsim::commands
