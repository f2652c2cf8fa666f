#include <algorithm>
#include <map>

#include "core/quantity.hpp"
#include "core/text.hpp"
#include "output/documents/phrases.hpp"
#include "output/documents/pieces.hpp"
#include "output/html/charts.hpp"
#include "output/html/page.hpp"

namespace collsim::report {
namespace {

constexpr std::size_t most_lines = 8;

const Job& job_of(const StudyRow* row) { return row->prediction.job; }

/// All of them or, if they are too many, those that come nearest to the best at some size. Each has its least
/// ratio to the best.
std::map<std::string, double> lines_to_draw(const RowGroup& group) {
  std::map<std::size_t, Seconds> best;
  for (const StudyRow* row : group) {
    if (row->is_best) best[row->point] = row->prediction.timing.max;
  }
  std::map<std::string, double> nearest;
  for (const StudyRow* row : group) {
    const double ratio = best[row->point] > Seconds(0) ? row->prediction.timing.max / best[row->point] : 1e9;
    double& least = nearest.try_emplace(row->requested(), ratio).first->second;
    least = std::min(least, ratio);
  }
  while (nearest.size() > most_lines)
    nearest.erase(std::ranges::max_element(nearest, {}, [](const auto& entry) { return entry.second; }));
  return nearest;
}

Json chart_of_group(RowGroup group, const Study& study) {
  std::ranges::stable_sort(group, {}, [](const StudyRow* row) { return job_of(row).loop().operation.bytes; });
  if (group.front()->point == group.back()->point || job_of(group.back()).loop().operation.bytes == no_bytes) {
    std::vector<Bar> bars;
    for (const StudyRow* row : group)
      bars.push_back({.label = to_string(row->prediction.job.loop().decision().actual) +
                               (study.compares && row->is_library_choice ? " *" : ""),
                      .value = row->prediction.timing.max / microsecond,
                      .note = row->is_library_choice ? "the library's choice" : ""});
    if (!study.compares)
      bars.push_back({.label = "Hockney's model", .value = group.front()->prediction.simulated.hockney / microsecond});
    std::ranges::stable_sort(bars, {}, &Bar::value);
    return bar_chart(call_title(job_of(group.front())), plain_time_axis, bars);
  }
  Plot plot("Time against size", size_axis, time_axis);
  const std::map<std::string, double> drawn = lines_to_draw(group);
  for (const StudyRow* row : group) {
    const Prediction& prediction = row->prediction;
    if (drawn.contains(row->requested()))
      plot.add_simulated(study.compares ? row->requested() : "simulated", prediction, prediction.timing.max);
    if (study.compares) continue;
    plot.add("Hockney", Mark::Dashed, prediction.job.loop().operation.bytes, prediction.simulated.hockney);
    plot.note_algorithm(prediction.job.loop().operation.bytes,
                        std::string(prediction.job.loop().decision().actual.algorithm->name));
  }
  if (drawn.size() == most_lines)
    plot.set_caption(fmt::format("The {} algorithms that come nearest to the best.", most_lines));
  return plot.json();
}

void add_overview(Page& page, const Study& study) {
  std::map<std::pair<Collective, int>, std::pair<ScalingPlot, Json>> kinds;
  for (const StudyRow& row : study.rows) {
    if (!row.is_best) continue;
    const Job& job = row.prediction.job;
    const Layout& layout = job.machine->layout();
    auto& [scaling, cells] = kinds[{job.loop().operation.collective, layout.ranks_per_node}];
    scaling.add(job.loop().operation.bytes, layout.ranks, row.prediction.timing.max, Mark::Line);
    if (row.prediction.timing.max > Seconds(0))
      cells.push_back({job.loop().operation.bytes.value(), layout.ranks,
                       to_string(row.prediction.job.loop().decision().actual), format_time(row.prediction.timing.max)});
  }
  for (std::size_t shown = 0; const auto& [kind, charts] : kinds) {
    const Json scaling = charts.first.json(study.compares ? "Scaling of the best algorithm" : "Scaling with ranks");
    const bool has_grid = charts.second.size() > 1 && (study.compares || !scaling.is_null());
    if (!has_grid && scaling.is_null()) continue;
    page.section(fmt::format("{} at {} per node: overview", traits(kind.first).title, counted(kind.second, "rank")),
                 shown++ < sections_open);
    if (has_grid)
      page.chart({{"kind", "grid"},
                  {"title", study.compares ? "The best algorithm" : "The algorithm that runs"},
                  {"cells", charts.second},
                  {"x", Axis{.title = "size (bytes)", .unit = "bytes"}.json()},
                  {"y", Axis{.title = "ranks", .unit = "count"}.json()}});
    if (!scaling.is_null()) page.chart(scaling);
  }
}

void add_explanation(Page& page, const Explanation& explanation, bool is_open) {
  const Prediction& prediction = explanation.row->prediction;
  if (prediction.timing.max == Seconds(0)) return;
  page.section(explanation_title(explanation), is_open);
  page.paragraph(explanation.verdict);
  page.paragraph(describe_choice(explanation), "Algorithm.");
  page.paragraph(describe_hockney(explanation), "Hockney's model.");
  page.paragraph(describe_bound(explanation), "Lower bound.");
  std::vector<Bar> parts;
  for (std::size_t part = 0; part < path_part_names.size(); ++part) {
    const Seconds time = explanation.parts.times[part];
    parts.push_back({.label = std::string(path_part_names[part]),
                     .value = time / microsecond,
                     .note = format_percent(time / prediction.timing.max) + " of the call"});
  }
  page.chart(bar_chart("The critical path", {"time", "us"}, parts));
  std::vector<Bar> levers = mapped(explanation.sensitivities, [&](const Sensitivity& sensitivity) {
    return Bar{.label = std::string(sensitivity.lever->name),
               .value = std::round(1000 * sensitivity.change) / 1000,
               .note = std::string(sensitivity.lever->keys)};
  });
  page.chart(
      bar_chart("The effect of raising each by 10%", {.title = "change of the time", .unit = "percent"}, levers));
  page.chart(fabric_chart(*prediction.job.machine, explanation.loads));
  page.table(busiest_table(explanation));
}

Page page_by_phase(const Study& study) {
  constexpr std::size_t most_steps_drawn = 40;
  const StudyRow& last = study.rows.back();
  Page page(workload_title(last.prediction), workload_verdict(last));
  page.paragraphs(study_notes(study));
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
    if (study.rows.size() > 1) page.paragraph(workload_verdict(run));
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
  page.paragraph(workload_legend(*last.prediction.job.program));
  return page;
}

}  // namespace

Page page_of(const RunResult& result) {
  if (!result.study->is_of_calls()) return page_by_phase(*result.study);
  const Study& study = *result.study;
  const std::vector<Explanation>& explanations = result.explanations;
  const Job& first = study.rows.front().prediction.job;
  std::vector<std::string> titles;
  for (const StudyRow& row : study.rows)
    add_once(titles, std::string(traits(row.prediction.job.loop().operation.collective).title));
  Page page(fmt::format("{} on {}", join(titles, ", "), first.machine->platform().name),
            answer_of(study) + (explanations.empty()
                                    ? ""
                                    : fmt::format(" {}: {}", call_title(explanations.back().row->prediction.job),
                                                  explanations.back().verdict)));
  if (!first.machine->platform().calibration && !first.machine->platform().ranges)
    page.paragraph("The platform is uncalibrated, and has no 80% ranges.");
  page.paragraphs(study_notes(study));
  add_overview(page, study);
  for (std::size_t shown = 0; const RowGroup& group : group_rows(study, false)) {
    page.section(group_title(group), shown++ < sections_open);
    page.paragraph(job_of(group.front()).machine->summary() + ".");
    page.chart(chart_of_group(group, study));
    page.folded_table("The values", group_table(group, study));
  }
  for (const Explanation& explanation : explanations)
    add_explanation(page, explanation, &explanation == &explanations.back());
  return page;
}

}  // namespace collsim::report
