#include <filesystem>

#include "commands/commands.hpp"
#include "commands/interruption.hpp"
#include "core/text.hpp"
#include "measurements/imb_limits.hpp"
#include "output/documents/documents.hpp"
#include "output/formats.hpp"

namespace collsim::commands {
namespace {

double parse_imb_version(std::string_view text) {
  const std::optional<double> version = to_real(text);
  if (!version || *version < 3) throw InputError("{} is not a version such as 3.2, 2018 or 2021", quote(text));
  return *version;
}

RunRequest run_request(const Arguments& arguments, const Format& format) {
  RunRequest request{.scenario = arguments.scenario(),
                     .explain = arguments.is_on("explain"),
                     .for_report = arguments.has("report"),
                     .trace = arguments.has("trace"),
                     .trace_ranks = arguments.text("trace-ranks"),
                     .traffic = arguments.has("traffic"),
                     .nccl_tests = format.name == "nccl-tests"};
  if (format.name == "imb") {
    request.imb = ImbSettings{.version = arguments.get("imb-version", parse_imb_version),
                              .memory_limit = arguments.get("mem", parse_memory_limit).value_or(GiB)};
  } else if (arguments.has("mem") || arguments.has("imb-version")) {
    throw InputError("--mem and --imb-version need --format imb");
  }
  if (request.explain && format.holds == Format::Holds::Rows)
    throw InputError("--explain needs --format table or json");
  return request;
}

/// They must not take the place of a whole result, so they go to standard output if the file exists.
void print_finished_rows(const RunResult& result, const Arguments& arguments, const Destination& output) {
  const bool spares_file = output.is_file() && std::filesystem::exists(arguments.text("output").value_or(""));
  if (spares_file)
    arguments.show(Note{.text = "The output file is left as it was, and the finished rows go to standard output."});
  (spares_file ? Destination(arguments) : output).print(result);
}

ExitStatus run_scenario(const Arguments& arguments) {
  const Format& format = arguments.format();
  RunRequest request = run_request(arguments, format);
  const Destination output(arguments, "output");
  const Destination traffic(arguments, "traffic");
  const Destination trace(arguments, "trace");
  const ReportFile report(arguments);
  const RequestContext context = arguments.context({"output", "report", "trace", "traffic"});
  request.keeps_finished_rows = !context.stop.stop_possible();
  const RunResult result = until_interrupted(
      context, [&](const RequestContext& stoppable) { return perform(request, arguments, stoppable); });
  if (result.was_stopped) print_finished_rows(result, arguments, output);
  Interruption::pass_on();

  report.write(result);
  if (request.trace) trace.write([&](std::ostream& out) { write_trace(out, result); });
  if (request.traffic) traffic.write([&](std::ostream& out) { write_csv(out, traffic_sheet(result)); });
  const Document document = document_of(result);
  if (output.is_file() || !(traffic.names_standard_output() || trace.names_standard_output())) {
    output.print(result, document);
  } else {
    arguments.show(notes_beside(document, format));
  }
  return ExitStatus::Done;
}

}  // namespace

Command run_command() {
  return {
      .name = "run",
      .summary = "Simulates collectives, a workload or a recording; flags override the scenario",
      .example = "collsim run --collective allgather --ranks 1024 --sizes 8:64KiB",
      .operand = "SCENARIO",
      .most_operands = 1,
      .usual_flags = {"collective", "ranks", "sizes", "platform", "ppn", "algorithm", "set", "training", "explain",
                      "report"},
      .flags = with_common_flags(
          {{.name = "collective",
            .value = "NAMES",
            .help = "MPI's or IMB's names, such as allgather,bcast",
            .aliases = "--benchmark"},
           {.name = "ranks", .value = "COUNTS", .help = "A list, or a doubling range such as 64:1024 (default 1024)"},
           {.name = "ppn", .value = "COUNTS", .help = "Ranks per node (default: the node's cores, or its GPUs)"},
           {.name = "sizes", .value = "SIZES", .help = "A list or a doubling range: 8,30,1KiB:4MiB (default: IMB's)"},
           {.name = "counts", .value = "SIZES", .help = "For the v forms: the size of each rank's block"},
           {.name = "root", .value = "RANK", .help = "The root of a rooted collective (default 0)"},
           {.name = "algorithm", .value = "NAMES", .help = "auto (the library's choice; default), all, or names"},
           {.name = "segment", .value = "SIZE", .help = "The segment size of pipelined algorithms"},
           {.name = "radix", .value = "N", .help = "The radix of a k-nomial tree"},
           {.name = "fanout", .value = "N", .help = "The number of chains in the chain algorithm"},
           {.name = "window", .value = "N", .help = "Messages in flight in a throttled all-to-all"},
           {.name = "allow-fallback",
            .value = "",
            .help = "If the rank count does not suit the algorithm, runs its fallback"},
           {.name = "explain", .value = "", .help = "Says why each row takes as long as it does"},
           {.name = "trace", .value = "FILE", .help = "Writes a timeline of one row, for Perfetto"},
           {.name = "trace-ranks",
            .value = "LIST",
            .help = "The ranks to trace, such as 0-15,512 (default: the first 32)"},
           {.name = "traffic",
            .value = "FILE",
            .help = "Writes src,dst,messages,bytes of one call, or a recording, as CSV"},
           format_flag("run"),
           {.name = "mem", .value = "GIB", .help = "With --format imb: IMB's -mem (default 1)", .aliases = "--imb-mem"},
           {.name = "imb-version",
            .value = "YEAR",
            .help = "With --format imb: the IMB release to imitate (default 2019)"}},
          {"workload",
           "training",
           "compute",
           "platform",
           "set",
           "placement",
           "hosts",
           "hostfile",
           "empty-machine",
           "seed",
           "library",
           "method",
           "reduce-scatter-size",
           "engine",
           "alpha",
           "beta",
           "gamma",
           "fit",
           "notes",
           "output",
           "jobs",
           "force",
           "approximate",
           "exact",
           "report"}),
      .run = run_scenario};
}

}  // namespace collsim::commands
