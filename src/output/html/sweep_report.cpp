#include <algorithm>

#include "core/quantity.hpp"
#include "core/text.hpp"
#include "output/documents/sweep.hpp"
#include "output/html/charts.hpp"
#include "output/html/reports.hpp"

namespace collsim::report {
namespace {

using Variants = std::span<const SweepRow>;

constexpr std::size_t most_bars = 40;
constexpr std::size_t most_variant_lines = 8;

std::string label_of(const SweepPlan& plan, const SweepRow& row) {
  std::vector<std::string> parts;
  for (std::size_t nth = 0; nth < plan.axes.size(); ++nth) {
    const std::string& value = row.line->values[nth];
    const bool speaks_for_itself =
        !value.empty() && std::isalpha(static_cast<unsigned char>(value.front())) != 0 && value != "none";
    parts.push_back(speaks_for_itself ? value : plan.axes[nth].substr(plan.axes[nth].rfind('.') + 1) + " " + value);
  }
  return parts.empty() ? row.mean.algorithm : join(parts, ", ");
}

Seconds time_of(const SweepRow& row) { return row.mean.t_max; }

double contrast_of(Variants rows) {
  const auto [fastest, slowest] = std::ranges::minmax_element(rows, {}, time_of);
  return time_of(*fastest) > Seconds(0) ? time_of(*slowest) / time_of(*fastest) : 1;
}

std::string verdict_of(const SweepPlan& plan, Variants rows, std::size_t points) {
  const std::string work = point_title(plan, rows);
  if (rows.size() == 1) return fmt::format("{}: {}.", work, format_time(time_of(rows.front())));
  if (contrast_of(rows) < 1.02) return "The variants make no difference: all are within 2% of each other.";
  const auto [fastest, slowest] = std::ranges::minmax_element(rows, {}, time_of);
  return fmt::format("{}{}. The fastest is {}, at {}. The slowest is {}, {:.2f} times as long; its bottleneck: {}.",
                     points > 1 ? "The variants differ most for " : "", work, label_of(plan, *fastest),
                     format_time(time_of(*fastest)), label_of(plan, *slowest), contrast_of(rows),
                     slowest->mean.bottleneck);
}

void add_point_charts(Page& page, const SweepPlan& plan, Variants rows) {
  std::vector<Bar> bars;
  Plot costs("Cost against time", {"cost, in the platform's prices", "count"}, plain_time_axis);
  for (const SweepRow& row : rows) {
    const std::string label = label_of(plan, row);
    bars.push_back({.label = label + (row.line->is_baseline && rows.size() > 1 ? " (base)" : ""),
                    .value = time_of(row) / microsecond,
                    .note = "bottleneck: " + row.mean.bottleneck});
    if (const std::optional<double> cost = row.line->inventory.cost) {
      const bool is_best = row.is_best_for_cost.value_or(false);
      costs.add(rows.size() <= most_variant_lines ? label
                : is_best                         ? "best for its cost"
                                                  : "others",
                Mark::Points, *cost, time_of(row) / microsecond, label + (is_best ? "\nbest for its cost" : ""));
    }
  }
  if (bars.size() > most_bars) std::ranges::stable_sort(bars, {}, &Bar::value);
  page.chart(bar_chart(bars.size() > most_bars ? fmt::format("{} of the {} variants, from the fastest to the slowest",
                                                             most_bars, bars.size())
                                               : "The variants",
                       plain_time_axis, a_few(bars, most_bars)));
  if (!costs.json()["series"].empty()) page.chart(costs.json());
}

std::string trends_title(const SweepRow& row, Collective collective, const std::string& algorithm) {
  return fmt::format("{}{}: trends", row.mean.communication_share ? "Workload" : traits(collective).title,
                     algorithm.empty() || algorithm == "auto" ? "" : ", " + algorithm);
}

/// Time against size at the most ranks, and against ranks at the largest size, where the sweep has several.
void add_trends(Page& page, const SweepPlan& plan, const std::vector<SweepRow>& rows) {
  std::map<std::pair<Collective, std::string>, std::vector<const SweepRow*>> collectives;
  const auto run_of = [&](const SweepRow* row) -> const SweepRun& { return plan.runs[row->line->runs.front()]; };
  const bool sweeps_algorithms = std::ranges::count(plan.axes, "algorithm") > 0;
  for (const SweepRow& row : rows)
    collectives[{run_of(&row).operation.collective, sweeps_algorithms ? "" : row.line->requested}].push_back(&row);
  const auto size_of = [&](const SweepRow* row) { return run_of(row).operation.bytes; };
  const auto ranks_of = [&](const SweepRow* row) { return run_of(row).layout.ranks; };
  for (std::size_t shown = 0; const auto& [kind, own] : collectives) {
    const auto [smallest, largest] = std::ranges::minmax(own, {}, size_of);
    const auto [fewest, most] = std::ranges::minmax(own, {}, ranks_of);
    if (size_of(smallest) == size_of(largest) && ranks_of(fewest) == ranks_of(most)) continue;
    std::vector<std::string> labels;
    for (const SweepRow* row : own) add_once(labels, label_of(plan, *row));
    const std::vector<std::string> drawn = a_few(labels, most_variant_lines);
    Plot by_size(fmt::format("Against size, on {}", counted(ranks_of(most), "rank")), size_axis, time_axis);
    Plot by_ranks(fmt::format("Against ranks, at {}", format_size(size_of(largest))), ranks_axis, time_axis);
    for (const SweepRow* row : own) {
      const std::string label = label_of(plan, *row);
      if (std::ranges::count(drawn, label) == 0) continue;
      if (ranks_of(row) == ranks_of(most))
        by_size.add(label, Mark::Line, size_of(row), time_of(*row), row->mean.algorithm);
      if (size_of(row) == size_of(largest))
        by_ranks.add(label, Mark::Line, ranks_of(row), time_of(*row) / microsecond, row->mean.algorithm);
    }
    page.section(trends_title(*most, kind.first, kind.second), shown++ < sections_open);
    if (drawn.size() < labels.size())
      page.paragraph(fmt::format("{} of the {} variants are drawn.", drawn.size(), labels.size()));
    if (size_of(smallest) < size_of(largest)) page.chart(by_size.json());
    if (ranks_of(fewest) < ranks_of(most)) page.chart(by_ranks.json());
  }
}

}  // namespace

Page page_of(const SweepResult& result) {
  const SweepPlan& plan = *result.plan;
  const std::vector<SweepRow>& rows = result.rows;
  const std::vector<Variants> points = points_of(std::span(rows));
  const Variants telling = std::ranges::max(points, {}, contrast_of);
  Page page(plan.axes.empty() ? "A sweep" : "What " + join(plan.axes, " and ") + " would change",
            verdict_of(plan, telling, points.size()), &plan.scenarios.front().platform);
  for (const std::string& note : plan.notes) page.paragraph(note);
  add_trends(page, plan, rows);
  for (const Variants point : points) {
    page.section(point_title(plan, point), points.size() <= sections_open || point.data() == telling.data());
    add_point_charts(page, plan, point);
    page.table(point_table(plan, point));
  }
  page.section("What the columns mean");
  for (const std::string& line : sweep_legend(plan, rows)) page.paragraph(line);
  return page;
}

}  // namespace collsim::report
