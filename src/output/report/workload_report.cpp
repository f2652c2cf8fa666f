#include "core/text.hpp"
#include "engines/workload.hpp"
#include "output/report/charts.hpp"
#include "output/report/reports.hpp"
#include "output/workload_output.hpp"

namespace collsim::report {

Page of_workloads(const Study& study) {
  constexpr std::size_t most_steps_drawn = 40;
  const Outcome& last = study.rows.back().outcome;
  Page page(workload_title(last), workload_verdict(last));
  for (const std::string& note : study.notes) page.paragraph(note);
  for (std::size_t shown = 0; const StudyRow& row : study.rows) {
    const Outcome& outcome = row.outcome;
    const Workload& workload = *outcome.job.workload;
    const std::vector<Seconds> times = workload.times_of_phases(outcome.timing.laps);
    std::vector<Bar> bars;
    for (const Phase& phase : workload.phases()) {
      bars.push_back({fmt::format("{}. {}", bars.size() + 1, phase.name), times[bars.size()] / microsecond,
                      counted(phase.calls, "call")});
    }
    if (bars.size() > most_steps_drawn) {
      std::ranges::stable_sort(bars, std::greater(), &Bar::value);
      bars.resize(most_steps_drawn);
    }
    page.section(workload_title(outcome), shown++ < sections_open);
    page.paragraph(workload_verdict(outcome));
    page.chart(bar_chart("Where the time goes", plain_time_axis, bars));
    page.table(phase_table(outcome));
  }
  return page;
}

}  // namespace collsim::report
