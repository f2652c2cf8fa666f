#include <algorithm>

#include "core/quantity.hpp"
#include "core/text.hpp"
#include "output/documents/phrases.hpp"
#include "output/documents/pieces.hpp"
#include "output/html/charts.hpp"
#include "output/html/page.hpp"

namespace collsim::report {
namespace {

using Variants = std::span<const SweepRow>;

constexpr std::size_t most_bars = 40;
constexpr std::size_t most_variant_lines = 8;

Seconds time_of(const SweepRow& row) { return row.mean.t_max; }

void add_cost_chart(Page& page, const SweepPlan& plan, Variants rows) {
  constexpr std::size_t most_named = 12;
  if (!rows.front().line->inventory.cost) return;
  Plot costs("Time against cost", {cost_title(plan), "count"}, {"time", "us"});
  for (const SweepRow& row : rows) {
    const std::string label = label_of(plan, row);
    const bool is_best = row.is_best_for_cost.value_or(false);
    const std::string series = rows.size() <= most_named ? label : is_best ? "best for its cost" : "others";
    const double time = time_of(row) / microsecond;
    if (row.mean.t_low && row.mean.t_high)
      costs.add_range(series, Mark::ThinRange, row.cost(), *row.mean.t_low / microsecond,
                      *row.mean.t_high / microsecond);
    if (row.time_ratio && row.time_ratio_low && row.time_ratio_high)
      costs.add_range(series, Mark::Range, row.cost(), time * *row.time_ratio_low / *row.time_ratio,
                      time * *row.time_ratio_high / *row.time_ratio);
    costs.add(series, Mark::Points, row.cost(), time, label + (is_best ? "\nbest for its cost" : ""));
  }
  if (rows.front().mean.t_low)
    costs.set_caption(rows.front().time_ratio_low ? "80% ranges. Thick: of the ratio to the baseline. Thin: of the "
                                                    "time itself, whose error is much the same for all variants."
                                                  : "Lines: the 80% range of each time.");
  page.chart(costs.json());
}

void add_bars(Page& page, const SweepPlan& plan, Variants rows) {
  std::vector<Bar> bars = mapped(rows, [&](const SweepRow& row) {
    return Bar{.label = label_of(plan, row) + (row.line->is_baseline && rows.size() > 1 ? " (base)" : ""),
               .value = time_of(row) / microsecond,
               .note = "bottleneck: " + row.mean.bottleneck};
  });
  if (bars.size() > most_bars) std::ranges::stable_sort(bars, {}, &Bar::value);
  page.chart(bar_chart(bars.size() > most_bars ? fmt::format("{} of the {} variants, from the fastest to the slowest",
                                                             most_bars, bars.size())
                                               : "The variants",
                       plain_time_axis, a_few(bars, most_bars)));
}

std::string trends_title(const SweepRow& row, Collective collective, const std::string& algorithm) {
  return fmt::format("{}{}: trends", row.mean.communication_share ? "Workload" : traits(collective).title,
                     algorithm.empty() || algorithm == "auto" ? "" : ", " + algorithm);
}

/// Time against size at the most ranks, and against ranks at the largest size, where the sweep has several.
void add_trends(Page& page, const SweepPlan& plan, const std::vector<SweepRow>& rows) {
  std::map<std::pair<Collective, std::string>, std::vector<const SweepRow*>> collectives;
  const auto run_of = [&](const SweepRow* row) -> const SweepRun& { return plan.runs[row->line->runs.front()]; };
  const bool sweeps_algorithms = contains(plan.axes, "algorithm");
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
      if (!contains(drawn, label)) continue;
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

std::string describe_certainty(const SweepResult& result) {
  const Scenario& first = result.plan->scenarios.front();
  const std::string& doubt = result.recommendation.overall.doubt;
  const std::size_t draws = result.rows.front().mean.draws.size();
  return fmt::format(
      "{}{}{}{}", doubt, doubt.empty() ? "" : " ",
      draws > 0 ? fmt::format("The range of a difference comes from {} with other placements and model parameters, and "
                              "has not been checked against pairs of real clusters. Each time has a range too. ",
                              counted(static_cast<std::int64_t>(draws), "rerun"))
                : "",
      trust_caveat(first.platform, first.engine, first.is_training));
}

std::string describe_assumptions(const SweepPlan& plan, Variants rows) {
  const Platform& platform = plan.scenarios.front().platform;
  const std::optional<double>& cost = rows.front().line->inventory.cost;
  return fmt::format("{}. The variants start from the platform {}, with {} and the library {}.{} {}",
                     point_title(plan, rows), platform.name, counted(rows.front().line->inventory.nodes, "node"),
                     plan.library->name(),
                     cost ? fmt::format(" A cost is the sum of the prices that the scenario gives{}.",
                                        platform.prices.currency.empty() ? ", in no stated currency" : "")
                          : "",
                     join(plan.caveats, " "));
}

}  // namespace

Page page_of(const SweepResult& result) {
  const SweepPlan& plan = *result.plan;
  const std::vector<SweepRow>& rows = result.rows;
  const std::vector<Variants> points = points_of(std::span(rows));
  const Variants telling = points[result.recommendation.telling_point];
  const Setting* description = plan.stated.find("description");
  Page page(description != nullptr ? description->text + (plan.ranks_layouts ? ": which layout?" : "")
            : plan.ranks_layouts   ? "Which layout is fastest?"
            : plan.axes.empty()    ? "A sweep"
                                   : "What " + join(plan.axes, " and ") + " would change",
            sweep_verdict(result));
  const bool has_costs = telling.front().line->inventory.cost.has_value();
  page.paragraph(describe_certainty(result), "How sure:");
  (has_costs ? add_cost_chart : add_bars)(page, plan, telling);
  page.paragraph(describe_assumptions(plan, telling), "Assumptions:");
  page.end_first_page();
  const auto add_point = [&](Variants point, bool is_open) {
    page.section(point_title(plan, point), is_open);
    if (points.size() > 1) page.paragraph(result.recommendation.of_points[point.front().line->point].in_full());
    if (point.data() != telling.data()) add_cost_chart(page, plan, point);
    if (point.data() != telling.data() || has_costs) add_bars(page, plan, point);
    page.table(point_table(result, point));
  };
  add_point(telling, true);
  page.paragraphs(filtered(plan.notes, [&](const std::string& note) { return !contains(plan.caveats, note); }));

  add_trends(page, plan, rows);
  for (const Variants point : points) {
    if (point.data() != telling.data()) add_point(point, points.size() <= sections_open);
  }
  page.section("What the columns mean");
  page.paragraphs(sweep_legend(plan, rows));
  return page;
}

}  // namespace collsim::report
