#include <algorithm>
#include <nlohmann/json.hpp>
#include <sstream>

#include "core/files.hpp"
#include "core/quantity.hpp"
#include "core/text.hpp"
#include "output/documents/documents.hpp"
#include "output/documents/phrases.hpp"
#include "output/documents/pieces.hpp"
#include "output/formats.hpp"
#include "output/settings.hpp"
#include "output/text_table.hpp"

namespace collsim {
namespace {

constexpr std::size_t most_layouts_shown = 10;

const SweepRun& first_run(const SweepPlan& plan, const SweepRow& row) { return plan.runs[row.line->runs.front()]; }

std::string as_clause(const std::string& sentence) { return lower_case(sentence.substr(0, 1)) + sentence.substr(1); }

bool has_one_algorithm(std::span<const SweepRow> rows) {
  return std::ranges::all_of(rows,
                             [&](const SweepRow& row) { return row.mean.algorithm == rows.front().mean.algorithm; });
}

/// The columns that follow those of the axes, each with its value.
std::vector<std::pair<std::string, Cell>> named_cells(const SweepResult& result, const SweepRow& row) {
  const SweepLine& line = *row.line;
  const SweepRun& run = first_run(*result.plan, row);
  const Scenario& scenario = result.plan->scenarios[run.scenario];
  const bool is_workload = row.mean.communication_share.has_value();
  std::vector<std::pair<std::string, Cell>> cells{
      {"collective", cell(is_workload ? "workload" : traits(run.operation.collective).name)},
      {"algorithm", cell(row.mean.algorithm)},
      {"requested", cell(line.requested)},
      {"ranks", cell(run.layout.ranks)},
      {"ppn", cell(run.layout.ranks_per_node)},
      {"bytes", is_workload ? Cell() : cell(run.operation.bytes)},
      {"engine", cell(to_string(scenario.engine))},
      {"seeds", cell(std::ssize(line.runs))},
      {"t_min_us", cell(row.mean.t_min)},
      {"t_max_us", cell(row.mean.t_max)},
      {"t_avg_us", cell(row.mean.t_avg)},
      {"t_max_least_us", cell(row.least)},
      {"t_max_most_us", cell(row.most)},
      {"t_max_sd_us", cell(row.deviation)},
      {"baseline", line.is_baseline},
      {"time_ratio", cell(row.time_ratio)},
      {"bound_us", cell(row.mean.bound)},
      {"adaptive_us", cell(row.mean.spread)},
      {"bottleneck", cell(row.mean.bottleneck)},
      {"nodes", cell(line.inventory.nodes)},
      {"switches", cell(line.inventory.switches)},
      {"cables", cell(line.inventory.cables)},
      {"cost", cell(line.inventory.cost)},
      {"cost_ratio", cell(row.cost_ratio)},
      {"best_for_cost", row.is_best_for_cost ? Cell(*row.is_best_for_cost) : Cell()},
      {"format_version", cell(sweep_format_version)},
      {"communication_share", cell(row.mean.communication_share)},
      {"compared_uncorrected", row.is_compared_uncorrected},
      {"t_low_us", cell(row.mean.t_low)},
      {"t_high_us", cell(row.mean.t_high)},
      {"correction", row.mean.t_low && scenario.platform.calibration ? Cell(row.mean.correction) : Cell()},
      {"time_ratio_low", cell(row.time_ratio_low)},
      {"time_ratio_high", cell(row.time_ratio_high)},
      {"draws", cell(std::ssize(row.mean.draws))},
      {"recommended", result.recommendation.of_points[line.point].variant == line.variant},
      {"longest_step", cell(row.mean.longest_step)}};
  if (result.plan->stated.find("training") != nullptr)
    std::ranges::move(training_cells(line.training ? &*line.training : nullptr, row.mean.t_max),
                      std::back_inserter(cells));
  return cells;
}

std::vector<std::string> outcome_cells(const SweepRow& row, bool is_whole) {
  const std::optional<double>& cost = row.line->inventory.cost;
  return {format_time(row.mean.t_max),
          format_range(row.mean.t_low, row.mean.t_high),
          row.line->runs.size() > 1 ? format_time(row.least) + " to " + format_time(row.most) : "",
          row.line->is_baseline ? "base" : (row.time_ratio ? fmt::format("{:.2f}x", *row.time_ratio) : ""),
          row.time_ratio_low && row.time_ratio_high && !row.line->is_baseline
              ? fmt::format("{:.2f}-{:.2f}", *row.time_ratio_low, *row.time_ratio_high)
              : "",
          row.mean.communication_share ? format_percent(*row.mean.communication_share) : "",
          is_whole && row.mean.bound ? format_time(*row.mean.bound) : "",
          is_whole && row.mean.spread ? format_time(*row.mean.spread) : "",
          printable(row.mean.bottleneck),
          cost ? Prices().format(*cost) : "",
          is_whole && row.is_best_for_cost.value_or(false) ? "*" : ""};
}

Sheet sweep_sheet(const SweepResult& result) {
  std::vector<std::string> columns;
  for (const auto& [name, value] : named_cells(result, result.rows.front())) columns.push_back(name);
  const std::vector<std::string> axes = texts_of(
      result.plan->axes, [&](const std::string& axis) { return contains(columns, axis) ? "sweep." + axis : axis; });
  columns.insert(columns.begin(), axes.begin(), axes.end());
  return {.columns = columns, .rows = [&result](const Sheet::Sink& sink) {
            for (const SweepRow& row : result.rows) {
              std::vector<Cell> cells(row.line->values.begin(), row.line->values.end());
              for (const auto& [name, value] : named_cells(result, row)) cells.push_back(value);
              sink(cells);
            }
          }};
}

}  // namespace

std::string cost_title(const SweepPlan& plan) {
  const std::string& currency = plan.scenarios.front().platform.prices.currency;
  return currency.empty() ? "cost" : "cost, " + printable(currency);
}

std::string point_title(const SweepPlan& plan, std::span<const SweepRow> rows) {
  const SweepRun& run = first_run(plan, rows.front());
  const std::string& algorithm = rows.front().mean.algorithm;
  const bool one_algorithm = has_one_algorithm(rows);
  const bool one_layout = std::ranges::all_of(rows, [&](const SweepRow& row) {
    return first_run(plan, row).layout.ranks_per_node == run.layout.ranks_per_node;
  });
  const std::string where = one_layout ? layout_title(run.layout) : counted(run.layout.ranks, "rank");
  if (rows.front().mean.communication_share)
    return rows.front().line->training ? fmt::format("Training step on {} of {}", counted(run.layout.ranks, "GPU"),
                                                     plan.scenarios[run.scenario].platform.name)
                                       : "Workload on " + where;
  return fmt::format("{} on {}{}", run.operation.title(), where, one_algorithm ? " (" + algorithm + ")" : "");
}

TextTable point_table(const SweepResult& result, std::span<const SweepRow> rows, bool is_in_full) {
  const SweepPlan& plan = *result.plan;
  const bool one_algorithm = has_one_algorithm(rows);
  std::vector<std::string> headings = plan.axes;
  for (std::string& heading : headings)
    heading =
        "<" + (heading == "fabric.oversubscription" ? "oversub." : printable(heading.substr(heading.rfind('.') + 1)));
  headings.insert(headings.end(),
                  {"DP", "MFU", "GiB", "<runs as", "t_max", "80% range", "over seeds", "vs base", "<its range", "comm.",
                   "bound", "adaptive", "<bottleneck", cost_title(plan), "<", "<"});
  headings.insert(headings.begin(), "<work");
  TextTable table(headings);
  for (const SweepRow& row : rows) {
    std::vector<std::string> cells = texts_of(row.line->values, printable);
    cells.insert(cells.begin(),
                 rows.front().line->point != rows.back().line->point ? point_title(plan, {&row, 1}) : "");
    const std::optional<TrainingFigures>& step = row.line->training;
    if (step)
      cells.insert(cells.end(),
                   {std::to_string(step->data), format_percent(step->time_at_peak / row.mean.t_max),
                    fmt::format("{}{:.0f}", step->fits_easily() ? "" : "tight ", step->memory.real() / GiB.real())});
    else
      cells.resize(cells.size() + 3);
    cells.push_back(one_algorithm ? "" : row.mean.algorithm);
    append(cells, outcome_cells(row, is_in_full));
    const Recommendation& chosen = result.recommendation;
    cells.emplace_back(
        (plan.within ? chosen.overall : chosen.of_points[row.line->point]).variant == row.line->variant ? "<-" : "");
    table.add(cells);
  }
  return table;
}

std::vector<std::string> sweep_legend(const SweepPlan& plan, const std::vector<SweepRow>& rows) {
  std::vector<std::string> lines;
  if (const std::size_t draws = rows.front().mean.draws.size(); draws > 0) {
    lines.push_back(
        fmt::format("its range: the 80% range of 'vs base', from {} with other seeds, placements and model parameters. "
                    "All variants get the same reruns, so errors that they share cancel. The range does not cover "
                    "effects that the model leaves out.",
                    counted(static_cast<std::int64_t>(draws), "rerun")));
  }
  if (rows.front().mean.communication_share)
    lines.emplace_back(
        "comm.: the share of the time in communication. bottleneck: what limits that, or 'computation' if it is "
        "little.");
  if (std::ranges::any_of(rows, [](const SweepRow& row) { return row.mean.bound.has_value(); })) {
    lines.emplace_back(
        "bound: a lower bound on the time with any routing: the bytes that must cross the busiest resource, divided by "
        "its bandwidth, or any computation if that takes longer.");
  }
  if (std::ranges::any_of(rows, [](const SweepRow& row) { return row.mean.spread.has_value(); })) {
    lines.emplace_back(
        "adaptive: t_max with adaptive routing. Where that is much lower, the routes are to blame and not the "
        "topology.");
  }
  if (std::ranges::any_of(rows, [](const SweepRow& row) { return row.is_best_for_cost.has_value(); }))
    lines.emplace_back("*: best for its cost; every faster variant costs more. <-: the choice.");
  if (std::ranges::any_of(rows, &SweepRow::is_compared_uncorrected))
    lines.emplace_back(
        "The calibration measured only some of the variants, so they are compared without its correction factors.");
  for (const Scenario& scenario : plan.scenarios)
    add_once(lines, trust_caveat(scenario.platform, scenario.engine, scenario.is_training));
  return lines;
}

std::string sweep_verdict(const SweepResult& result) {
  const std::vector<std::span<const SweepRow>> points = points_of(std::span(result.rows));
  const std::span<const SweepRow> telling = points[result.recommendation.telling_point];
  const std::string& sentence = result.recommendation.overall.sentence;
  const std::string work = point_title(*result.plan, telling);
  if (sentence.empty()) return fmt::format("{}: {}.", work, format_time(telling.front().mean.t_max));
  if (result.plan->within) return sentence;
  return fmt::format("For {}, {}", telling.front().mean.communication_share ? "the " + as_clause(work) : work,
                     as_clause(sentence));
}

Document document_of(const SweepResult& result) {
  const SweepPlan& plan = *result.plan;
  const Recommendation& recommendation = result.recommendation;
  const std::vector<std::span<const SweepRow>> points = points_of(std::span(result.rows));
  const std::span<const SweepRow> telling = points[recommendation.telling_point];
  // Without variants, the points are what the user compares.
  const std::span<const SweepRow> shown = points.size() == result.rows.size() ? std::span(result.rows)
                                          : plan.ranks_layouts
                                              ? telling.first(std::min(telling.size(), most_layouts_shown))
                                              : telling;
  const auto prose = [&, shown](Prose& out) {
    out.paragraph(sweep_verdict(result));
    out.gap();
    out.table(point_table(result, shown, out.is_in_full));
  };
  const auto details = [&, points, shown](Prose& out) {
    for (const std::span<const SweepRow> point : points) {
      if (shown.size() == result.rows.size()) break;
      out.paragraph(point_title(plan, point));
      out.table(point_table(result, point));
      if (points.size() > 1 && point.size() > 1)
        out.paragraph(recommendation.of_points[point.front().line->point].in_full(), "  ");
      out.gap();
    }
    out.paragraphs(sweep_legend(plan, result.rows));
    out.paragraphs(plan.notes);
  };
  const auto fields = [&] {
    Json conclusions = Json::array();
    for (const std::span<const SweepRow> point : points_of(std::span(result.rows))) {
      const Conclusion& conclusion = recommendation.of_points[point.front().line->point];
      conclusions.push_back({{"work", point_title(plan, point)},
                             {"variant", to_json(cell(conclusion.label))},
                             {"sentence", conclusion.in_full()}});
    }
    return Json{{"format_version", sweep_format_version},
                {"version", COLLSIM_VERSION},
                {"axes", plan.axes},
                {"notes", plan.notes},
                {"recommendation",
                 {{"variant", to_json(cell(recommendation.overall.label))},
                  {"sentence",
                   Conclusion{.sentence = sweep_verdict(result), .doubt = recommendation.overall.doubt}.in_full()}}},
                {"conclusions", conclusions}};
  };
  const Scenario& first = plan.scenarios.front();
  std::string legend = recommendation.overall.doubt;
  if (shown.size() < result.rows.size())
    legend += points.size() > 1 ? fmt::format(" Of {} cases, the variants differ most in this one.", points.size())
                                : fmt::format(" Not shown: {} slower.", result.rows.size() - shown.size());
  return {.prose = prose,
          .legend = legend,
          .caveats = plan.caveats,
          .trust = trust_caveat(first.platform, first.engine, first.is_training),
          .details = details,
          .sheet = sweep_sheet(result),
          .fields = fields};
}

void save_tables(const SweepResult& result, const std::string& command) {
  Document document = document_of(result);
  document.settings = [&] { return settings_of(provenance_of(result), command); };
  for (const auto& [file, format] : {std::pair(result.csv_file, "csv"), std::pair(result.json_file, "json")}) {
    std::ostringstream text;
    find_format(format).write(text, document, {});
    replace_file(file, text.view());
  }
}

}  // namespace collsim
