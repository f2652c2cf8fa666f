#include <algorithm>

#include "analysis/validate/validate.hpp"
#include "core/quantity.hpp"
#include "core/text.hpp"
#include "output/documents/validate.hpp"
#include "output/html/charts.hpp"
#include "output/html/reports.hpp"

namespace collsim::report {
namespace {

constexpr std::size_t findings_unfolded = 20;
constexpr std::size_t worst_tables_shown = 2;

std::string verdict_of(const Validation& validation) {
  const std::optional<ErrorSummary> summary = summarise_errors(validation.tables);
  std::vector<std::string> kinds;
  for (const Finding& finding : validation.findings) add_once(kinds, finding.kind);
  const std::string findings =
      kinds.empty() ? "Nothing in the measurements looks odd."
                    : fmt::format("The measurements have {}: {}.", counted(std::ssize(validation.findings), "finding"),
                                  join(kinds, ", "));
  if (!summary) return "No row has a time to compare. " + findings;
  return fmt::format("The simulation is {} off at the median of {}, and Hockney's model {}. {}",
                     format_percent(summary->median), counted(static_cast<std::int64_t>(summary->rows), "row"),
                     format_percent(summary->hockney_median), findings);
}

void add_charts(Page& page, const ComparedTable& table) {
  const std::string title = table.table.title();
  if (table.rows.size() == 1) {
    const ComparedRow& row = table.rows.front();
    std::vector<Bar> bars{{"simulated", row.simulated_time() / microsecond},
                          {"Hockney", row.prediction.simulated.hockney / microsecond}};
    if (const std::optional<Seconds> measured = row.measured_time())
      bars.insert(bars.begin(), {"measured", *measured / microsecond});
    page.chart(bar_chart(title, plain_time_axis, bars));
    return;
  }
  Plot times(title, size_axis, time_axis);
  Plot errors("Error against the measurement", size_axis, error_axis);
  for (const ComparedRow& row : table.rows) {
    times.add_simulated("simulated", row.prediction, row.simulated_time());
    times.add("Hockney", Mark::Dashed, row.bytes(), row.prediction.simulated.hockney);
    if (!traits(table.setup.collective).pattern)
      times.note_algorithm(row.bytes(), std::string(row.prediction.job.program.decision().actual.algorithm->name));
    if (const std::optional<Seconds> measured = row.measured_time())
      times.add("measured", Mark::Points, row.bytes(), *measured);
    if (const std::optional<double> error = row.error())
      errors.add("simulated", Mark::Line, row.bytes().real(), *error);
    if (const std::optional<double> error = row.hockney_error())
      errors.add("Hockney", Mark::Dashed, row.bytes().real(), *error);
  }
  page.chart(times.json());
  page.chart(errors.json());
}

double median_error_of(const ComparedTable& table) {
  return summarise_errors({&table, 1}).value_or(ErrorSummary()).median;
}

void add_table(Page& page, const ComparedTable& table, std::string_view lead, bool is_open) {
  page.section(
      fmt::format("{}{}, {} off at the median", lead, table.table.title(), format_percent(median_error_of(table))),
      is_open);
  page.paragraph(fmt::format("{}. {}. From {}.", compared_title(table), table.machine().summary(), table.table.file));
  add_charts(page, table);
  page.folded_table("The values", compared_table(table));
}

void add_findings(Page& page, const Validation& validation) {
  if (validation.findings.empty()) return;
  page.section(fmt::format("Findings ({})", validation.findings.size()),
               validation.findings.size() <= findings_unfolded);
  for (const Finding& finding : validation.findings) page.paragraph(finding.message, finding_title(finding) + ".");
}

void add_scaling(Page& page, const Validation& validation) {
  std::map<std::string, ScalingPlot> benchmarks;
  for (const ComparedTable& table : validation.tables) {
    ScalingPlot& plot =
        benchmarks[fmt::format("{}, {} a node", table.table.benchmark, table.machine().layout().ranks_per_node)];
    for (const ComparedRow& row : table.rows) {
      plot.add(row.bytes(), table.setup.layout.ranks, row.simulated_time(), Mark::Line);
      if (const std::optional<Seconds> measured = row.measured_time())
        plot.add(row.bytes(), table.setup.layout.ranks, *measured, Mark::Points);
    }
  }
  std::vector<Json> charts;
  for (const auto& [title, plot] : benchmarks) {
    if (Json chart = plot.json(title); !chart.is_null()) charts.push_back(std::move(chart));
  }
  if (!charts.empty()) page.section("Scaling with ranks", charts.size() <= sections_open);
  for (const Json& chart : charts) page.chart(chart);
}

}  // namespace

Page page_of(const ValidateResult& result) {
  const Validation& validation = result.validation;
  std::vector<std::string> files;
  for (const ComparedTable& table : validation.tables)
    add_once(files, std::filesystem::path(table.table.file).filename().string());
  Page page(fmt::format("{} against {}", files.size() <= 2 ? join(files, " and ") : counted(std::ssize(files), "file"),
                        validation.tables.front().machine().platform().name),
            verdict_of(validation), &validation.tables.front().machine().platform());
  page.paragraph(describe_kind_of_error(validation));
  for (const std::string& assumption : validation.assumptions) page.paragraph(assumption, "Assumed.");
  for (const std::string& skipped : validation.skipped) page.paragraph(skipped + ".", "Skipped.");
  const bool are_few = validation.tables.size() <= sections_open;
  page.section("Absolute errors", are_few);
  page.table(summary_table(validation));
  // Of many tables, those that fit worst come first.
  std::vector<const ComparedTable*> first;
  first.reserve(validation.tables.size());
  for (const ComparedTable& table : validation.tables) first.push_back(&table);
  if (!are_few) {
    std::ranges::stable_sort(first, std::greater<>(),
                             [](const ComparedTable* table) { return median_error_of(*table); });
    first.resize(worst_tables_shown);
  }
  for (const ComparedTable* table : first) add_table(page, *table, are_few ? "" : "Among the worst: ", true);
  add_findings(page, validation);
  add_scaling(page, validation);
  for (const ComparedTable& table : validation.tables) {
    if (std::ranges::count(first, &table) == 0) add_table(page, table, "", false);
  }
  return page;
}

}  // namespace collsim::report
