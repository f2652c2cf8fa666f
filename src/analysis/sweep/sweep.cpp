#include "analysis/sweep/sweep.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <span>

#include "core/statistics.hpp"

namespace collsim {
namespace {

SweepRow summarise_line(const SweepLine& line, const std::vector<RunRecord>& records) {
  const std::vector<RunRecord> seeds = mapped(line.runs, [&](std::size_t run) { return records[run]; });
  const double count = static_cast<double>(seeds.size());
  SweepRow row{.line = &line, .mean = seeds.front()};
  for (Seconds RunRecord::* time : {&RunRecord::t_min, &RunRecord::t_max, &RunRecord::t_avg})
    row.mean.*time = sum_of(seeds, time) / count;
  const auto average = [&]<typename Value>(std::optional<Value> RunRecord::* field) {
    if (row.mean.*field)
      row.mean.*field = sum_of(seeds, [&](const RunRecord& seed) { return (seed.*field).value_or(Value()); }) / count;
  };
  std::ranges::for_each(std::array{&RunRecord::t_low, &RunRecord::t_high, &RunRecord::t_balanced, &RunRecord::bound},
                        average);
  average(&RunRecord::communication_share);
  if (std::ranges::any_of(seeds, [](const RunRecord& seed) { return seed.spread.has_value(); }))
    row.mean.spread = sum_of(seeds, [](const RunRecord& seed) { return seed.spread.value_or(seed.t_max); }) / count;
  std::map<std::string, int> bottlenecks;
  for (const RunRecord& seed : seeds) ++bottlenecks[seed.bottleneck];
  row.mean.bottleneck =
      std::ranges::max_element(bottlenecks, {}, [](const auto& entry) { return entry.second; })->first;
  row.least = std::ranges::min_element(seeds, {}, &RunRecord::t_max)->t_max;
  row.most = std::ranges::max_element(seeds, {}, &RunRecord::t_max)->t_max;
  if (row.least < row.most)
    row.deviation =
        Seconds(standard_deviation(mapped(seeds, [](const RunRecord& seed) { return seed.t_max.value(); })));
  return row;
}

void compare(std::span<SweepRow> rows, bool is_first_the_baseline) {
  // Times this close are the same time.
  constexpr double tie = 1.001;
  const auto baseline = is_first_the_baseline
                            ? rows.begin()
                            : std::ranges::find_if(rows, [](const SweepRow& row) { return row.line->is_baseline; });
  const bool are_corrected_alike =
      std::ranges::all_of(rows, [&](const SweepRow& row) { return row.mean.evidence == rows.front().mean.evidence; });
  for (SweepRow& row : rows) row.is_compared_uncorrected = !are_corrected_alike;
  std::vector<SweepRow*> priced;
  for (SweepRow& row : rows) {
    if (row.line->inventory.cost) priced.push_back(&row);
    if (baseline == rows.end()) continue;
    if (row.line->inventory.cost && baseline->cost() > 0) row.cost_ratio = row.cost() / baseline->cost();
    if (baseline->mean.t_max == Seconds(0)) continue;
    const TimeRatio ratio = ratio_of(row, *baseline);
    row.time_ratio = ratio.value;
    if (!ratio.has_range) continue;
    row.time_ratio_low = ratio.low;
    row.time_ratio_high = ratio.high;
  }
  std::ranges::sort(priced, {}, [](const SweepRow* row) { return std::pair(row->cost(), row->compared_time()); });
  const SweepRow* leader = nullptr;
  for (SweepRow* row : priced) {
    if (leader == nullptr || row->compared_time() * tie < leader->compared_time()) leader = row;
    row->is_best_for_cost = row->cost() == leader->cost() && row->compared_time() <= leader->compared_time() * tie;
  }
}

}  // namespace

TimeRatio ratio_of(const SweepRow& row, const SweepRow& reference) {
  if (reference.mean.t_max == Seconds(0)) return {};
  const double value = row.compared_time() / reference.compared_time();
  std::vector<double> samples{value};
  for (std::size_t nth = 0; nth < std::min(row.mean.draws.size(), reference.mean.draws.size()); ++nth) {
    const Seconds own = row.mean.draws[nth] / row.unshared_correction();
    const Seconds other = reference.mean.draws[nth] / reference.unshared_correction();
    if (own > Seconds(0) && other > Seconds(0)) samples.push_back(own / other);
  }
  if (row.mean.t_balanced && reference.mean.t_balanced && samples.size() > 1)
    samples.push_back((*row.mean.t_balanced / row.unshared_correction()) /
                      (*reference.mean.t_balanced / reference.unshared_correction()));
  // On average, the kth of n samples has k / (n + 1) of all values below it.
  const double count = static_cast<double>(samples.size());
  const double tail = std::max(0.0, 0.1 * (count + 1) - 1) / std::max(1.0, count - 1);
  return {.value = value,
          .low = std::min(value, quantile(samples, tail)),
          .high = std::max(value, quantile(samples, 1 - tail)),
          .has_range = samples.size() > 1};
}

std::vector<SweepRow> summarise_sweep(const SweepPlan& plan, const std::vector<RunRecord>& records) {
  std::vector<SweepRow> rows = mapped(plan.lines, [&](const SweepLine& line) { return summarise_line(line, records); });
  for (const std::span<SweepRow> point : points_of(std::span(rows))) {
    if (plan.ranks_layouts) std::ranges::stable_sort(point, {}, &SweepRow::compared_time);
    compare(point, plan.ranks_layouts);
  }
  return rows;
}

}  // namespace collsim
