#include "core/text.hpp"
#include "output/documents/run.hpp"
#include "output/documents/workload.hpp"
#include "output/html/charts.hpp"
#include "output/html/reports.hpp"

namespace collsim::report {

Page page_by_phase(const Study& study) {
  constexpr std::size_t most_steps_drawn = 40;
  const StudyRow& last = study.rows.back();
  Page page(workload_title(last.prediction), workload_verdict(last));
  for (const std::string& note : study_notes(study)) page.paragraph(note);
  for (std::size_t shown = 0; const StudyRow& run : study.rows) {
    const Prediction& prediction = run.prediction;
    const std::vector<Seconds>& times = prediction.timing.phases;
    std::vector<Bar> bars;
    for (const Phase& phase : prediction.job.program->phases()) {
      bars.push_back({.label = fmt::format("{}. {}", bars.size() + 1, phase.name),
                      .value = times[bars.size()] / microsecond,
                      .note = counted(phase.repeats, "call")});
    }
    if (bars.size() > most_steps_drawn) {
      std::ranges::stable_sort(bars, std::greater(), &Bar::value);
      bars.resize(most_steps_drawn);
    }
    page.section(workload_title(prediction), shown++ < sections_open);
    page.paragraph(workload_verdict(run));
    page.chart(bar_chart("Where the time goes", plain_time_axis, bars));
    if (const std::optional<Seconds> hidden = run.hidden; hidden && has_overlap(*prediction.job.program)) {
      const Seconds exposed = prediction.job.program->communication_time(prediction.timing);
      page.chart(
          bar_chart("Exposed and hidden communication", plain_time_axis,
                    {{.label = "computation", .value = (prediction.timing.mean - exposed) / microsecond},
                     {.label = "exposed communication", .value = exposed / microsecond},
                     {.label = "hidden communication", .value = *hidden / microsecond, .note = "what overlap saves"}}));
    }
    page.table(phase_table(run));
  }
  page.paragraph(std::string(workload_legend));
  return page;
}

}  // namespace collsim::report
