#include <algorithm>

#include "analysis/validate/validate.hpp"
#include "core/quantity.hpp"
#include "core/statistics.hpp"
#include "core/text.hpp"
#include "output/documents/pieces.hpp"
#include "output/html/charts.hpp"
#include "output/html/page.hpp"

namespace collsim::report {
namespace {

constexpr std::size_t worst_tables_shown = 2;
constexpr Axis slowdown_axis{.title = "longer than expected", .unit = "percent"};

void add_charts(Page& page, const ComparedTable& table) {
  const std::string title = table.title();
  if (table.expectation != Expectation::Simulated) {
    Plot times(title, size_axis, time_axis);
    for (const ComparedRow& row : table.rows) {
      if (table.expectation == Expectation::Published)
        times.add("published", Mark::Line, row.bytes(), row.simulated_time());
      if (const std::optional<Seconds> measured = row.measured_time())
        times.add("measured", Mark::Points, row.bytes(), *measured);
    }
    return page.chart(times.json());
  }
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
  Plot errors("Measured against expected", size_axis, slowdown_axis);
  for (const ComparedRow& row : table.rows) {
    times.add_simulated("simulated", row.prediction, row.simulated_time());
    times.add("Hockney", Mark::Dashed, row.bytes(), row.prediction.simulated.hockney);
    if (!traits(table.setup.collective).pattern)
      times.note_algorithm(row.bytes(), std::string(row.prediction.job.loop().decision().actual.algorithm->name));
    if (const std::optional<Seconds> measured = row.measured_time())
      times.add("measured", Mark::Points, row.bytes(), *measured);
    if (!row.is_comparable()) continue;
    errors.add("measured", Mark::Line, row.bytes().real(), row.slowdown() - 1,
               describe_slowdown(row.slowdown(), " than expected"));
    errors.add("top of the range", Mark::Dashed, row.bytes().real(), row.highest_slowdown() - 1);
  }
  page.chart(times.json());
  page.chart(errors.json());
}

double median_slowdown(const ComparedTable& table) {
  std::vector<double> slowdowns;
  for (const ComparedRow& row : table.rows) {
    if (row.is_comparable()) slowdowns.push_back(row.slowdown());
  }
  return slowdowns.empty() ? 1 : median(slowdowns);
}

void add_table(Page& page, const ComparedTable& table, std::string_view lead, bool is_open) {
  page.section(fmt::format("{}{}: {}", lead, table.title(),
                           table.expectation == Expectation::None
                               ? "nothing is expected"
                               : describe_slowdown(median_slowdown(table), " than expected") + " at the median"),
               is_open);
  page.paragraph(fmt::format("{}. {}From {}.", compared_title(table),
                             table.expectation == Expectation::Simulated ? table.machine().summary() + ". " : "",
                             table.table.file));
  add_charts(page, table);
  page.folded_table("The values", compared_table(table));
}

void add_findings(Page& page, std::string_view heading, std::span<const Finding> findings, bool is_open) {
  if (findings.empty()) return;
  page.section(fmt::format("{} ({})", heading, findings.size()), is_open);
  for (const Finding& finding : findings) {
    page.paragraph(fmt::format("{} Rows: {}.", finding.message, describe_rows(finding)), finding_title(finding) + ".");
    if (!finding.command.empty()) page.verbatim(finding.command);
  }
}

void add_scaling(Page& page, const Validation& validation) {
  std::map<std::string, ScalingPlot> benchmarks;
  for (const ComparedTable& table : validation.tables) {
    ScalingPlot& plot =
        benchmarks[fmt::format("{}, {} per node", table.table.benchmark, table.machine().layout().ranks_per_node)];
    for (const ComparedRow& row : table.rows) {
      if (table.expectation != Expectation::None)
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
  for (const Finding& finding : validation.findings)
    add_once(files, std::filesystem::path(finding.file).filename().string());
  Page page(fmt::format("{} against {}", files.size() <= 2 ? join(files, " and ") : counted(std::ssize(files), "file"),
                        validation.verdict.judged_as),
            validation.verdict);
  const std::vector<Finding> findings = joined_findings(validation);
  const auto first_note = std::ranges::find(findings, Severity::Note, &Finding::severity);
  add_findings(page, "Findings", {findings.begin(), first_note}, true);
  add_findings(page, "Observations that did not affect the verdict", {first_note, findings.end()}, false);
  if (!validation.assumptions.empty() || !validation.skipped.empty()) page.section("What was assumed or skipped");
  page.paragraphs(validation.assumptions, "Assumed.");
  for (const std::string& skipped : validation.skipped) page.paragraph(skipped + ".", "Skipped.");
  if (validation.tables.empty()) return page;
  const bool are_few = validation.tables.size() <= sections_open;
  // Of many tables, the slowest come first.
  std::vector<const ComparedTable*> first =
      mapped(validation.tables, [&](const ComparedTable& table) { return &table; });
  if (!are_few) {
    std::ranges::stable_sort(first, std::greater<>(),
                             [](const ComparedTable* table) { return median_slowdown(*table); });
    first.resize(worst_tables_shown);
  }
  for (const ComparedTable* table : first) add_table(page, *table, are_few ? "" : "Among the slowest: ", true);
  if (validation.tables.front().expectation == Expectation::Simulated) {
    page.section("Absolute errors of the simulation", are_few);
    page.paragraph(describe_kind_of_error(validation));
    page.table(summary_table(validation));
  }
  add_scaling(page, validation);
  for (const ComparedTable& table : validation.tables) {
    if (!contains(first, &table)) add_table(page, table, "", false);
  }
  return page;
}

}  // namespace collsim::report
