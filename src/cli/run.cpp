#include "cli/commands.hpp"
#include "cli/file_guard.hpp"
#include "cli/report_file.hpp"
#include "cli/terminal.hpp"
#include "core/quantity.hpp"
#include "core/text.hpp"
#include "measurements/imb_limits.hpp"
#include "output/run_output.hpp"
#include "output/trace_output.hpp"
#include "output/workload_output.hpp"

namespace collsim::cli {
namespace {

constexpr double most_traffic_pairs = 1e8;
constexpr int usual_ranks_traced = 32;
constexpr std::size_t most_rows_explained = 100;
constexpr Seconds longest_unasked_explanation{10};

double parse_imb_version(std::string_view text) {
  const std::optional<double> version = to_real(text);
  if (!version || *version < 3) throw InputError("{} is not a version such as 3.2, 2018 or 2021", quote(text));
  return *version;
}

void require_one_row(const Study& study, std::string_view flag) {
  if (study.rows.size() > 1) {
    throw InputError(
        "--{} describes one call, but this run has {} rows. Give one collective, algorithm, rank count and size", flag,
        study.rows.size());
  }
}

void require_listable_traffic(const Study& study) {
  require_one_row(study, "traffic");
  const CollectiveJob& job = study.rows.front().prediction.job;
  const Work work = estimate_work(job.program.choice, job.program.shape());
  if (work.distinct_pairs > most_traffic_pairs || work.messages > 100 * most_traffic_pairs) {
    throw InputError("--traffic: about {:.0f} messages between {:.0f} pairs is too many to list; use fewer ranks",
                     work.messages, work.distinct_pairs);
  }
}

std::vector<Rank> ranks_to_trace(const Arguments& arguments, const Study& study) {
  if (!arguments.has("trace")) {
    if (arguments.has("trace-ranks")) throw InputError("--trace-ranks goes with --trace");
    return {};
  }
  require_one_row(study, "trace");
  const int ranks = study.rows.front().prediction.job.machine->placement().ranks();
  return arguments.get("trace-ranks", [ranks](std::string_view text) { return parse_rank_ranges(text, ranks); })
      .value_or(parse_rank_ranges(fmt::format("0-{}", std::min(ranks, usual_ranks_traced) - 1), ranks));
}

void write_timeline(const Destination& file, const CollectiveJob& job, const std::vector<Rank>& ranks) {
  const Timeline timeline = record_timeline(job, ranks);
  file.write([&](std::ostream& out) { write_trace(out, timeline, job); });
  if (const int all = job.machine->placement().ranks(); std::ssize(ranks) < all)
    note(fmt::format("The trace shows {} of the {} ranks; --trace-ranks chooses them.", ranks.size(), all));
  if (timeline.cut_at)
    note(fmt::format("The trace ends at {}, at its limit of {} entries. Choose fewer ranks to see more.",
                     format_time(*timeline.cut_at), most_timeline_entries));
}

void require_explainable(const Arguments& arguments, const Scenario& scenario, const Study& study, Format format) {
  for (const std::string_view flag : {"explain", "trace"}) {
    if (arguments.has(flag) && scenario.engine == Engine::Hockney)
      throw InputError("--{} needs a simulation, and the hockney engine is a formula; use --engine flow", flag);
  }
  if (!arguments.has("explain")) return;
  if (format == Format::Csv || format == Format::Imb) throw InputError("--explain goes with --format table or json");
  if (study.rows.size() > most_rows_explained)
    throw InputError("--explain: {} rows are more than the limit of {}; list fewer sizes", study.rows.size(),
                     most_rows_explained);
}

/// All of them with --explain. A report gets its leading row, if that is quick.
std::vector<const StudyRow*> rows_to_explain(const Arguments& arguments, const Study& study) {
  std::vector<const StudyRow*> rows;
  if (arguments.has("explain")) {
    for (const StudyRow& row : study.rows) rows.push_back(&row);
  } else if (const StudyRow& row = leading_row(study);
             arguments.has("report") && row.prediction.simulated.engine != Engine::Hockney) {
    if (effort_to_explain(row) < longest_unasked_explanation) {
      rows.push_back(&row);
    } else {
      note("The report has no explanation, since that would take long; --explain adds it.");
    }
  }
  return rows;
}

void require_workload_output(const Arguments& arguments, Format format) {
  for (const std::string_view flag : {"explain", "trace", "traffic"}) {
    if (arguments.has(flag))
      throw InputError("--{} describes one collective; run that step of the workload alone", flag);
  }
  if (format == Format::Imb) throw InputError("--format: IMB has no table for a workload; use table, csv or json");
}

ExitStatus run_scenario(const Arguments& arguments) {
  const Format format = arguments.format(true);
  const ImbSettings imb{arguments.get("imb-version", parse_imb_version),
                        arguments.get("mem", parse_memory_limit).value_or(GiB)};
  if (format != Format::Imb && (arguments.has("mem") || arguments.has("imb-version")))
    throw InputError("--mem and --imb-version go with --format imb");
  const Destination result(arguments, "output");
  const Destination traffic(arguments, "traffic");
  const Destination trace(arguments, "trace");
  const ReportFile report(arguments);
  const std::optional<std::string> file =
      arguments.operands.empty() ? std::nullopt : std::optional(arguments.operands.front());
  const Scenario scenario = read_scenario(file, arguments.scenario_flags(), arguments.overrides());
  FileGuard(arguments).add_inputs(scenario.files);

  const SimulationOptions options = scenario.options(arguments.workers(), arguments.has("force"));
  if (scenario.workload) {
    require_workload_output(arguments, format);
    WorkloadStudy workloads = plan_workloads(scenario, *scenario.workload);
    run_study(workloads, options);
    if (format == Format::Csv) std::ranges::for_each(study_notes(workloads), note);
    if (report.is_wanted()) report.write(report::of_workloads(workloads), &scenario.platform);
    result.write([&](std::ostream& out) { write_workloads(out, workloads, format); });
    return ExitStatus::Done;
  }
  Study study = plan_study(scenario);
  if (traffic.is_given()) require_listable_traffic(study);
  require_explainable(arguments, scenario, study, format);
  const std::vector<Rank> traced = ranks_to_trace(arguments, study);
  run_study(study, options);
  if (format == Format::Csv || format == Format::Imb) {
    for (const std::string& text : study_notes(study)) note(text);
  }
  std::vector<Explanation> explanations = explain(rows_to_explain(arguments, study), options);

  const CollectiveJob& first = study.rows.front().prediction.job;
  if (report.is_wanted()) report.write(report::of_study(study, explanations), &scenario.platform);
  if (trace.is_given()) write_timeline(trace, first, traced);
  if (traffic.is_given())
    traffic.write(
        [&](std::ostream& out) { write_traffic(out, traffic_of(first.program.choice, first.program.shape())); });
  const auto takes_standard_output = [](const Destination& other) { return other.is_given() && !other.is_file(); };
  if (!result.is_file() && (takes_standard_output(traffic) || takes_standard_output(trace))) return ExitStatus::Done;
  if (!arguments.has("explain")) explanations.clear();
  result.write([&](std::ostream& out) { write_study(out, study, format, imb, explanations); });
  return ExitStatus::Done;
}

}  // namespace

Command run_command() {
  return {"run",
          "Simulates collectives; flags override the scenario",
          "collsim run --collective allgather --ranks 1024 --sizes 8:64KiB",
          "SCENARIO",
          0,
          1,
          with_common_flags({{"collective", "NAMES", "MPI's or IMB's names, such as allgather,bcast", "--benchmark"},
                             {"ranks", "COUNTS", "A list, or a doubling range such as 64:1024 (default 1024)"},
                             {"ppn", "COUNTS", "Ranks a node (default: the node's cores)"},
                             {"sizes", "SIZES", "A list or a doubling range: 8,30,1KiB:4MiB (default: IMB's)"},
                             {"counts", "SIZES", "For the v forms: the size of each rank's block"},
                             {"root", "RANK", "The root of a rooted collective (default 0)"},
                             {"algorithm", "NAMES", "auto (the library's choice; default), all, or names"},
                             {"segment", "SIZE", "The segment of algorithms that pipeline"},
                             {"radix", "N", "The radix of a k-nomial tree"},
                             {"fanout", "N", "The number of chains"},
                             {"window", "N", "Messages in flight in a throttled all-to-all"},
                             {"allow-fallback", "", "Where the algorithm does not fit the ranks, does as MPI does"},
                             {"explain", "", "Says why each row takes as long as it does"},
                             {"trace", "FILE", "Writes a timeline of one row, for Perfetto"},
                             {"trace-ranks", "LIST", "The ranks in it, such as 0-15,512 (default: the first 32)"},
                             {"traffic", "FILE", "Writes src,dst,messages,bytes of one call as CSV"},
                             {"format", "NAME", "table (default), imb, csv or json"},
                             {"mem", "GIB", "With --format imb: IMB's -mem (default 1)", "--imb-mem"},
                             {"imb-version", "YEAR", "With --format imb: whose checks to apply (default 2019)"}},
                            {"workload", "platform", "set",     "placement",   "hosts",
                             "hostfile", "seed",     "library", "method",      "reduce-scatter-size",
                             "engine",   "alpha",    "beta",    "gamma",       "fit",
                             "output",   "jobs",     "force",   "approximate", "report"}),
          run_scenario};
}

}  // namespace collsim::cli
