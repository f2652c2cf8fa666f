#include "analysis/sweep/recommendation.hpp"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "core/quantity.hpp"
#include "core/text.hpp"

namespace collsim {
namespace {

using PointRows = std::span<const SweepRow>;

/// Two variants cannot be told apart if the range of their ratio comes this near to 1.
constexpr double least_difference = 1.01;

/// "3% longer (80% range: +1% to +5%)"
std::string change_of_time(const TimeRatio& ratio) {
  if (ratio.value >= 2) {
    return fmt::format("{:.1f} times as long{}", ratio.value,
                       ratio.has_range ? fmt::format(" (80% range: {:.1f} to {:.1f})", ratio.low, ratio.high) : "");
  }
  const auto percent = [](double factor) { return std::lround(100 * (factor - 1)); };
  const long change = percent(ratio.value);
  return (change == 0 ? "the same time"
                      : fmt::format("{}% {}", std::abs(change), change > 0 ? "longer" : "less time")) +
         (ratio.has_range ? fmt::format(" (80% range: {:+}% to {:+}%)", percent(ratio.low), percent(ratio.high)) : "");
}

const SweepRow& fastest_of(PointRows rows) { return *std::ranges::min_element(rows, {}, &SweepRow::compared_time); }

double contrast_of(PointRows rows) {
  return ratio_of(*std::ranges::max_element(rows, {}, &SweepRow::compared_time), fastest_of(rows)).value;
}

std::string quoted_label(const SweepPlan& plan, const SweepRow& row) { return "'" + label_of(plan, row) + "'"; }

/// The cost and the time of one row beside those of another at its point: "saves 5 (2%), and takes 3% longer".
std::string trade(const SweepPlan& plan, const SweepRow& row, const SweepRow& other) {
  std::string time = "takes " + change_of_time(ratio_of(row, other));
  if (row.cost() <= 0 || other.cost() <= 0) return time;
  if (row.cost() == other.cost()) return "costs the same, and " + time;
  const double difference = std::abs(row.cost() - other.cost());
  const std::string sum = fmt::format("{} ({:.0f}%)", format_cost(plan, difference), 100 * difference / other.cost());
  return fmt::format("{}, and {}", row.cost() < other.cost() ? "saves " + sum : "costs " + sum + " more", time);
}

std::string against(const SweepPlan& plan, const SweepRow& row, const SweepRow& other) {
  return fmt::format("Against {}, it {}.", quoted_label(plan, other), trade(plan, row, other));
}

/// A tie can hide a large ratio, which some draws reverse or cancel. The table shows that ratio, so the sentence must
/// too.
std::string describe_tie(const SweepPlan& plan, const SweepRow& choice, std::vector<const SweepRow*> tied) {
  std::erase(tied, &choice);
  const SweepRow& slowest = *std::ranges::max(tied, {}, &SweepRow::compared_time);
  const TimeRatio ratio = ratio_of(slowest, choice);
  if (ratio.value > least_difference)
    return fmt::format("Its lead over {} is uncertain: that variant takes {}.", quoted_label(plan, slowest),
                       change_of_time(ratio));
  return fmt::format("It cannot be told apart from {}{}.", quoted_label(plan, slowest),
                     tied.size() > 1 ? fmt::format(" and {} more", tied.size() - 1) : "");
}

std::string describe_step(const SweepRow& row) {
  if (!row.line->training) return "";
  const std::optional<Seconds>& low = row.mean.t_low;
  const std::optional<Seconds>& high = row.mean.t_high;
  return fmt::format(" (DP {}), whose step takes {}{}, at {} tokens a second", row.line->training->data,
                     format_time(row.mean.t_max),
                     low && high ? fmt::format(" (80% range: {} to {})", format_time(*low), format_time(*high)) : "",
                     in_words(row.line->training->tokens / row.mean.t_max.value()));
}

bool is_tight_layout(const SweepPlan& plan, const SweepRow& row) {
  return plan.ranks_layouts && row.line->training && !row.line->training->fits_easily();
}

/// Those that surely fit in memory, if there are such among a training step's.
std::vector<SweepRow> safe_rows(PointRows rows) {
  return filtered(rows, [](const SweepRow& row) { return row.line->training && row.line->training->fits_easily(); });
}

Conclusion conclude_point(const SweepPlan& plan, PointRows rows) {
  if (rows.size() == 1) return {};
  const SweepRow& fastest = fastest_of(rows);
  if (const std::vector<SweepRow> safe = safe_rows(rows); !safe.empty() && is_tight_layout(plan, fastest)) {
    const SweepRow& choice = fastest_of(safe);
    return {.variant = choice.line->variant,
            .label = label_of(plan, choice),
            .sentence = fmt::format(
                "Choose {}{}. It is the fastest that leaves a tenth of the memory for buffers, and against {} it {}.",
                quoted_label(plan, choice), describe_step(choice), quoted_label(plan, fastest),
                trade(plan, choice, fastest))};
  }
  std::vector<const SweepRow*> tied;
  std::vector<const SweepRow*> slower;
  for (const SweepRow& row : rows) (ratio_of(row, fastest).low > least_difference ? slower : tied).push_back(&row);
  const SweepRow& choice =
      *std::ranges::min(tied, {}, [](const SweepRow* row) { return std::pair(row->cost(), row->compared_time()); });
  Conclusion conclusion{.variant = choice.line->variant, .label = label_of(plan, choice)};
  const std::string name = quoted_label(plan, choice);
  if (slower.empty()) {
    // Among equal times this is the last, and so not the fastest again.
    const SweepRow& slowest = *std::ranges::minmax_element(rows, {}, &SweepRow::compared_time).max;
    const SweepRow& dearest = *std::ranges::max_element(rows, {}, &SweepRow::cost);
    const std::string tie =
        fmt::format("The variants cannot be told apart in time: against {}, {} takes {}.", quoted_label(plan, fastest),
                    quoted_label(plan, slowest), change_of_time(ratio_of(slowest, fastest)));
    if (choice.cost() == dearest.cost()) return {.sentence = tie};
    conclusion.sentence = fmt::format("Choose the cheapest, {}. {}", name, against(plan, choice, dearest));
    conclusion.doubt = "The variants cannot be told apart in time.";
    return conclusion;
  }
  if (&choice != &fastest) {
    conclusion.sentence = fmt::format("Choose {}. {}", name, against(plan, choice, fastest));
    conclusion.doubt = fmt::format("It cannot be told apart from {}, the fastest.", quoted_label(plan, fastest));
    return conclusion;
  }
  // What a reader would weigh the choice against: the next cheaper one, or else the baseline, or else the next fastest.
  // A layout that may run out of memory is no alternative.
  const SweepRow& rival = *std::ranges::min(slower, {}, [&](const SweepRow* row) {
    const bool is_cheaper = row->cost() < choice.cost();
    return std::tuple(is_tight_layout(plan, *row), !is_cheaper, !is_cheaper && !row->line->is_baseline,
                      row->compared_time());
  });
  const std::string tie = tied.size() > 1 ? describe_tie(plan, choice, tied) : "";
  // Layouts cost the same, so one that is as fast matters more than one that is slower.
  const bool leads_with_tie = plan.ranks_layouts && !tie.empty();
  conclusion.sentence = fmt::format("Choose {}{}{}. {}", name, choice.cost() > rival.cost() ? " if speed counts" : "",
                                    describe_step(choice), leads_with_tie ? tie : against(plan, choice, rival));
  if (!leads_with_tie) conclusion.doubt = tie;
  return conclusion;
}

/// A variant at the point where it falls furthest behind.
struct Candidate {
  const SweepRow* row = nullptr;
  const SweepRow* reference = nullptr;
  TimeRatio ratio;
  /// The highest at any point.
  double highest_ratio = 0;
};

Conclusion cheapest_within(const SweepPlan& plan, const std::vector<PointRows>& points, double slowdown) {
  std::map<std::size_t, Candidate> by_variant;
  for (const PointRows rows : points) {
    const auto baseline = std::ranges::find_if(rows, [](const SweepRow& row) { return row.line->is_baseline; });
    const SweepRow& reference = plan.names_baseline() && baseline != rows.end() ? *baseline : fastest_of(rows);
    for (const SweepRow& row : rows) {
      Candidate& worst = by_variant[row.line->variant];
      const TimeRatio ratio = ratio_of(row, reference);
      const double highest = std::max(worst.highest_ratio, ratio.high);
      if (worst.row == nullptr || ratio.value > worst.ratio.value)
        worst = {.row = &row, .reference = &reference, .ratio = ratio};
      worst.highest_ratio = highest;
    }
  }
  std::vector<Candidate> candidates;
  candidates.reserve(by_variant.size());
  for (const auto& [variant, candidate] : by_variant) candidates.push_back(candidate);
  std::ranges::stable_sort(candidates, {},
                           [](const Candidate& one) { return std::pair(one.row->cost(), one.ratio.value); });
  const std::string_view yardstick = plan.names_baseline() ? "baseline" : "fastest";
  const std::string_view where = points.size() > 1 ? " in every simulated case" : "";
  const std::string limit = fmt::format("within {:.3g}% of the {}{}", 100 * slowdown, yardstick, where);
  const auto choice =
      std::ranges::find_if(candidates, [&](const Candidate& one) { return one.ratio.value <= 1 + slowdown; });
  if (choice == candidates.end()) return {.sentence = fmt::format("No variant stays {}.", limit)};
  Conclusion conclusion{
      .variant = choice->row->line->variant,
      .label = label_of(plan, *choice->row),
      .sentence = fmt::format("Choose {}, the cheapest that stays {}. ", quoted_label(plan, *choice->row), limit)};
  if (choice->row != choice->reference) {
    conclusion.sentence += against(plan, *choice->row, *choice->reference);
  } else if (choice != candidates.begin()) {
    const auto ratio = [](const Candidate& one) { return one.ratio.value; };
    const double as_good = ratio(*std::ranges::min_element(candidates.begin(), choice, {}, ratio)) * least_difference;
    const Candidate& next =
        *std::ranges::find_if(candidates, [&](const Candidate& one) { return ratio(one) <= as_good; });
    conclusion.sentence = fmt::format(
        "Choose {}, the {}, since nothing cheaper stays within {:.3g}% of it{}. The best of the cheaper ones, {}, {}.",
        quoted_label(plan, *choice->row), yardstick, 100 * slowdown, where, quoted_label(plan, *next.row),
        trade(plan, *next.row, *next.reference));
  } else {
    const PointRows rows =
        *std::ranges::find(points, choice->row->line->point, [](PointRows some) { return some.front().line->point; });
    const SweepRow& dearest = *std::ranges::max_element(rows, {}, &SweepRow::cost);
    conclusion.sentence += dearest.cost() > choice->row->cost()
                               ? against(plan, *choice->row, dearest)
                               : fmt::format("All cost {}.", format_cost(plan, dearest.cost()));
  }
  const auto safe =
      std::ranges::find_if(candidates, [&](const Candidate& one) { return one.highest_ratio <= 1 + slowdown; });
  if (safe != choice) {
    conclusion.doubt =
        safe == candidates.end()
            ? "The 80% range of every variant exceeds the limit."
            : fmt::format("At the top of its range it is {:.0f}% slower. For {} more, {} keeps the limit even then.",
                          100 * (choice->highest_ratio - 1), format_cost(plan, safe->row->cost() - choice->row->cost()),
                          quoted_label(plan, *safe->row));
  }
  return conclusion;
}

Recommendation conclude_all(const SweepPlan& plan, const std::vector<SweepRow>& rows) {
  const std::vector<PointRows> points = points_of(std::span(rows));
  Recommendation result;
  for (const PointRows point : points)
    result.of_points.push_back(plan.within && point.size() > 1 ? cheapest_within(plan, {point}, *plan.within)
                                                               : conclude_point(plan, point));
  result.telling_point = std::ranges::max_element(points, {}, contrast_of) - points.begin();
  result.overall = plan.within ? cheapest_within(plan, points, *plan.within) : result.of_points[result.telling_point];
  return result;
}

/// A spread hides some of a fabric's effect, and may be no more than the noise of the computer that recorded it.
std::string doubt_about_spread(const SweepPlan& plan, std::vector<SweepRow> rows, const Recommendation& result) {
  // Both choices are made without ranges, so that only the spread tells them apart.
  for (SweepRow& row : rows) row.mean.draws.clear();
  const std::optional<std::size_t> with_spread = conclude_all(plan, rows).overall.variant;
  for (SweepRow& row : rows) row.mean.t_max = row.mean.t_balanced.value_or(row.mean.t_max);
  const std::optional<std::size_t> without = conclude_all(plan, rows).overall.variant;
  const PointRows point = points_of(std::span<const SweepRow>(rows))[result.telling_point];
  const auto variant = [](const SweepRow& row) { return std::optional(row.line->variant); };
  const auto chosen = std::ranges::find(point, result.overall.variant, variant);
  const auto other = std::ranges::find(point, without, variant);
  if (without == with_spread || chosen == other || chosen == point.end() || other == point.end()) return "";
  return fmt::format(
      "The choice rests on the workload's 'spread', which may be a recording's noise. Without it, choose {}: against "
      "that, {} takes {}.",
      quoted_label(plan, *other), quoted_label(plan, *chosen), change_of_time(ratio_of(*chosen, *other)));
}

}  // namespace

std::string format_cost(const SweepPlan& plan, double cost) {
  return plan.scenarios.front().platform.prices.format(cost);
}

std::string label_of(const SweepPlan& plan, const SweepRow& row) {
  if (plan.axes.empty()) return row.mean.algorithm;
  std::vector<std::string> parts;
  for (std::size_t nth = 0; nth < plan.axes.size(); ++nth) {
    const std::string& value = row.line->values[nth];
    const auto is_letter = [](unsigned char letter) { return absl::ascii_isalpha(letter); };
    const bool speaks_for_itself =
        !value.empty() && value != "none" &&
        (is_letter(value.front()) || (contains(value, " ") && std::ranges::any_of(value, is_letter)));
    parts.push_back(speaks_for_itself ? value : plan.axes[nth].substr(plan.axes[nth].rfind('.') + 1) + " " + value);
  }
  return printable(join(parts, ", "));
}

Recommendation recommend(const SweepPlan& plan, const std::vector<SweepRow>& rows) {
  Recommendation result = conclude_all(plan, rows);
  if (std::string doubt = doubt_about_spread(plan, rows, result); !doubt.empty())
    result.overall.doubt = std::move(doubt);
  return result;
}

}  // namespace collsim
