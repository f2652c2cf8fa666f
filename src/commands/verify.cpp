#include "commands/commands.hpp"

namespace collsim::commands {
namespace {

ExitStatus verify_algorithms(const Arguments& arguments) {
  const VerifyRequest request{.collectives = arguments.names("collective"),
                              .algorithm = arguments.text("algorithm"),
                              .library = arguments.text("library"),
                              .ranks = arguments.counts("ranks", max_verify_ranks),
                              .ppn = arguments.integer("ppn"),
                              .root = arguments.integer("root"),
                              .count = arguments.integer("count"),
                              .op = arguments.text("op"),
                              .type = arguments.text("type"),
                              .values = arguments.text("values")};
  const Destination output(arguments, "output");
  const VerifyResult result = perform(request, arguments);
  output.print(result);
  return result.all_passed ? ExitStatus::Done : ExitStatus::CheckFailed;
}

}  // namespace

Command verify_command() {
  return {
      .name = "verify",
      .summary = "Runs algorithms on real data under SMPI, and checks the results",
      .example = "collsim verify --collective reduce --op prod --values 1,2,3,4,5",
      .usual_flags = {"collective", "algorithm", "op", "values"},
      .flags = with_common_flags(
          {{.name = "collective", .value = "NAMES", .help = "Default: all of them", .aliases = "--benchmark"},
           {.name = "algorithm", .value = "NAME", .help = "all (default), auto (default with --values), or a name"},
           {.name = "values", .value = "LIST", .help = "One value per rank: 1,2,3. Or an array each: '1,2;3,4'"},
           {.name = "op",
            .value = "NAME",
            .help = "max, min, sum, prod, land, band, lor, bor, lxor, bxor, maxloc,\nminloc, concat (which does not "
                    "commute), or all"},
           {.name = "type",
            .value = "NAME",
            .help = "int, double, double-int, ... (default: all that the operation takes)",
            .aliases = "--datatype"},
           {.name = "ranks", .value = "COUNTS", .help = "Default: several, from 1 to 13"},
           {.name = "ppn", .value = "N", .help = "Ranks per node, for two-level algorithms (default 3)"},
           {.name = "root", .value = "RANK", .help = "Default: several"},
           {.name = "count", .value = "N", .help = "Elements in a block or vector (default: several)"}},
          {"library", "format", "output", "jobs"}),
      .run = verify_algorithms};
}

}  // namespace collsim::commands
