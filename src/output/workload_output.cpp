#include "output/workload_output.hpp"

#include <nlohmann/json.hpp>

#include "core/quantity.hpp"
#include "core/text.hpp"
#include "engines/workload.hpp"
#include "output/run_output.hpp"
#include "output/titles.hpp"

namespace collsim {
namespace {

struct PhaseRow {
  const Phase& phase;
  Seconds time;
  double share;
  std::string algorithm;
};

std::vector<PhaseRow> phase_rows(const Outcome& outcome) {
  const Workload& workload = *outcome.job.workload;
  const std::vector<Seconds> times = workload.times_of_phases(outcome.timing.laps);
  std::vector<PhaseRow> rows;
  for (const Phase& phase : workload.phases()) {
    const Seconds time = times[rows.size()];
    const std::optional<Decision> decision = workload.decision_of(phase);
    rows.push_back({phase, time, outcome.timing.mean > Seconds(0) ? time / outcome.timing.mean : 0,
                    decision ? to_string(decision->actual) : ""});
  }
  return rows;
}

double share_of(const Outcome& outcome) { return outcome.job.workload->communication_share(outcome.timing.laps); }

Sheet phase_sheet(const Study& study) {
  return {
      {"ranks", "ppn", "engine", "t_min_us", "t_max_us", "t_avg_us", "hockney_us", "messages", "communication_share",
       "step", "calls", "step_us", "step_share", "collective", "algorithm", "bytes", "group", "stride"},
      [&study](const Sheet::Sink& sink) {
        for (const Outcome* outcome : outcomes_of(study)) {
          const Layout& layout = outcome->job.machine->layout();
          const Timing& timing = outcome->timing;
          const double share = share_of(*outcome);
          for (const PhaseRow& row : phase_rows(*outcome)) {
            const std::optional<Operation>& call = row.phase.operation;
            sink({cell(layout.ranks), cell(layout.ranks_per_node), cell(to_string(outcome->engine)), cell(timing.min),
                  cell(timing.max), cell(timing.mean), cell(outcome->hockney), cell(timing.messages), cell(share),
                  cell(row.phase.name), cell(row.phase.calls), cell(row.time), cell(row.share),
                  call ? cell(traits(call->collective).name) : Cell(), cell(row.algorithm),
                  call ? cell(call->bytes) : Cell(), call ? cell(row.phase.grid.size) : Cell(),
                  call ? cell(row.phase.grid.stride) : Cell()});
          }
        }
      }};
}

std::string describe_grid(Grid grid, int ranks) {
  if (grid.size == ranks) return "all";
  return fmt::format("{} x {}{}", ranks / grid.size, grid.size,
                     grid.stride > 1 ? fmt::format(", {} apart", grid.stride) : "");
}

}  // namespace

std::string workload_title(const Outcome& outcome) {
  return fmt::format("Workload on {}; library {}", layout_title(outcome.job.machine->layout()),
                     outcome.job.library->name());
}

std::string workload_verdict(const Outcome& outcome) {
  return fmt::format("It takes {}, and {} of the time is communication.", format_time(outcome.timing.max),
                     format_percent(share_of(outcome)));
}

TextTable phase_table(const Outcome& outcome) {
  TextTable table({"<step", "calls", "<collective", "size", "<groups", "<algorithm", "time", "share"});
  for (const PhaseRow& row : phase_rows(outcome)) {
    const std::optional<Operation>& call = row.phase.operation;
    table.add({row.phase.name, std::to_string(row.phase.calls), call ? std::string(traits(call->collective).name) : "",
               call && call->bytes > no_bytes ? format_size(call->bytes) : "",
               call ? describe_grid(row.phase.grid, outcome.job.machine->layout().ranks) : "", row.algorithm,
               format_time(row.time), format_percent(row.share)});
  }
  return table;
}

void write_workloads(std::ostream& out, const Study& study, Format format) {
  const std::vector<const Outcome*> outcomes = outcomes_of(study);
  if (format == Format::Csv) {
    write_csv(out, phase_sheet(study));
  } else if (format == Format::Json) {
    Json summary = Json::array();
    for (const Outcome* outcome : outcomes) {
      summary.push_back({{"ranks", outcome->job.machine->layout().ranks},
                         {"ppn", outcome->job.machine->layout().ranks_per_node},
                         {"built", outcome->job.machine->summary()},
                         {"t_max_us", outcome->timing.max / microsecond},
                         {"communication_share", share_of(*outcome)}});
    }
    write_json(out, phase_sheet(study),
               {{"version", COLLSIM_VERSION},
                {"platform", outcomes.front()->job.machine->platform().name},
                {"largest_engine_difference", to_json(cell(largest_engine_difference(outcomes)))},
                {"summary", summary},
                {"notes", study.notes}});
  } else {
    for (const Outcome* outcome : outcomes) {
      write_paragraph(out, workload_title(*outcome));
      write_paragraph(out, machine_title(*outcome->job.machine));
      out << '\n';
      phase_table(*outcome).write(out);
      out << '\n' << workload_verdict(*outcome) << "\n\n";
    }
    write_paragraph(
        out, "A step's time is that of all its calls, as a mean over the ranks. It includes waiting for others.");
    for (const std::string& note : study.notes) write_paragraph(out, note);
    write_paragraph(out, describe_engines(outcomes));
  }
}

}  // namespace collsim
