#include "analysis/sweep/recommendation.hpp"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "core/text.hpp"

namespace collsim {
namespace {

using PointRows = std::span<const SweepRow>;

/// Two variants cannot be told apart if the range of their ratio comes this near to 1.
constexpr double least_difference = 1.01;

std::string times_as_long(const TimeRatio& ratio, const std::string& other) {
  return fmt::format("{:.2f} times as long as {}{}", ratio.value, other,
                     ratio.has_range ? fmt::format(" (80% range: {:.2f} to {:.2f})", ratio.low, ratio.high) : "");
}

/// Empty without prices.
std::string and_costs(double cost, double other) {
  if (cost <= 0 || other <= 0) return "";
  const double percent = 100 * std::abs(cost / other - 1);
  if (percent < 0.5) return ", and costs the same";
  return fmt::format(", and costs {:.0f}% {} ({:.0f} against {:.0f})", percent, cost < other ? "less" : "more", cost,
                     other);
}

const SweepRow& fastest_of(PointRows rows) { return *std::ranges::min_element(rows, {}, &SweepRow::compared_time); }

double contrast_of(PointRows rows) {
  return ratio_of(*std::ranges::max_element(rows, {}, &SweepRow::compared_time), fastest_of(rows)).value;
}

std::string quoted_label(const SweepPlan& plan, const SweepRow& row) { return "'" + label_of(plan, row) + "'"; }

/// The time and the cost of one row beside those of another at its point.
std::string against(const SweepPlan& plan, const SweepRow& row, const SweepRow& other) {
  return times_as_long(ratio_of(row, other), quoted_label(plan, other)) + and_costs(row.cost(), other.cost());
}

/// A tie can hide a large ratio, which some draws reverse or cancel. The table shows that ratio, so the sentence must
/// too.
std::string describe_tie(const SweepPlan& plan, const SweepRow& choice, std::vector<const SweepRow*> tied) {
  std::erase(tied, &choice);
  const SweepRow& slowest = *std::ranges::max(tied, {}, &SweepRow::compared_time);
  const TimeRatio ratio = ratio_of(slowest, choice);
  if (ratio.value > least_difference)
    return fmt::format("Its lead over {} is uncertain: that variant takes {}.", quoted_label(plan, slowest),
                       times_as_long(ratio, "it does"));
  return fmt::format("It cannot be told apart from {}{}.", quoted_label(plan, slowest),
                     tied.size() > 1 ? fmt::format(" and {} more", tied.size() - 1) : "");
}

Conclusion conclude_point(const SweepPlan& plan, PointRows rows) {
  if (rows.size() == 1) return {};
  const SweepRow& fastest = fastest_of(rows);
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
    const double highest_cost = std::ranges::max(rows, {}, &SweepRow::cost).cost();
    const std::string tie = fmt::format("The variants cannot be told apart: {} takes {}.", quoted_label(plan, slowest),
                                        times_as_long(ratio_of(slowest, fastest), quoted_label(plan, fastest)));
    if (choice.cost() == highest_cost) return {.sentence = tie};
    conclusion.sentence = fmt::format("{} Choose the cheapest, {}, which costs {:.0f} compared with up to {:.0f}.", tie,
                                      name, choice.cost(), highest_cost);
    return conclusion;
  }
  // What a reader would weigh the choice against: the next cheaper one, or else the baseline, or else the next fastest.
  const SweepRow& rival = *std::ranges::min(slower, {}, [&](const SweepRow* row) {
    const bool is_cheaper = row->cost() < choice.cost();
    return std::tuple(!is_cheaper, !is_cheaper && !row->line->is_baseline, row->compared_time());
  });
  conclusion.sentence =
      fmt::format("{} {}: it takes {}.", choice.cost() > rival.cost() ? "For speed, choose" : "Choose", name,
                  against(plan, choice, rival));
  if (&choice != &fastest) {
    conclusion.sentence += fmt::format(
        " It cannot be told apart from the fastest, {}, which costs {:.0f}: it takes {}.", quoted_label(plan, fastest),
        fastest.cost(), times_as_long(ratio_of(choice, fastest), "that variant"));
  } else if (tied.size() > 1) {
    conclusion.sentence += " " + describe_tie(plan, choice, tied);
  }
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
  const std::string limit =
      fmt::format("within {:.3g}% of the {}{}", 100 * slowdown, plan.names_baseline() ? "baseline" : "fastest",
                  points.size() > 1 ? " in every simulated case" : "");
  const auto choice =
      std::ranges::find_if(candidates, [&](const Candidate& one) { return one.ratio.value <= 1 + slowdown; });
  if (choice == candidates.end()) return {.sentence = fmt::format("No variant stays {}.", limit)};
  std::string sentence = fmt::format("Choose {}, the cheapest that stays {}", quoted_label(plan, *choice->row), limit);
  if (choice->row != choice->reference) {
    sentence += fmt::format(": it takes {}.", against(plan, *choice->row, *choice->reference));
  } else {
    sentence += fmt::format(". It costs {:.0f}.", choice->row->cost());
    if (choice != candidates.begin()) {
      const Candidate& next = *std::ranges::min_element(candidates.begin(), choice, {},
                                                        [](const Candidate& one) { return one.ratio.value; });
      sentence += fmt::format(" The best of the cheaper ones, {}, takes {}.", quoted_label(plan, *next.row),
                              against(plan, *next.row, *next.reference));
    }
  }
  const auto safe =
      std::ranges::find_if(candidates, [&](const Candidate& one) { return one.highest_ratio <= 1 + slowdown; });
  if (safe != choice) {
    sentence +=
        safe == candidates.end()
            ? " The 80% range of every variant exceeds the limit."
            : fmt::format(" Its 80% range exceeds the limit. The cheapest whose range does not is {}, at {:.0f}.",
                          quoted_label(plan, *safe->row), safe->row->cost());
  }
  return {.variant = choice->row->line->variant, .label = label_of(plan, *choice->row), .sentence = sentence};
}

}  // namespace

std::string label_of(const SweepPlan& plan, const SweepRow& row) {
  if (plan.axes.empty()) return row.mean.algorithm;
  std::vector<std::string> parts;
  for (std::size_t nth = 0; nth < plan.axes.size(); ++nth) {
    const std::string& value = row.line->values[nth];
    const bool speaks_for_itself =
        !value.empty() && absl::ascii_isalpha(static_cast<unsigned char>(value.front())) && value != "none";
    parts.push_back(speaks_for_itself ? value : plan.axes[nth].substr(plan.axes[nth].rfind('.') + 1) + " " + value);
  }
  return printable(join(parts, ", "));
}

Recommendation recommend(const SweepPlan& plan, const std::vector<SweepRow>& rows) {
  const std::vector<PointRows> points = points_of(std::span(rows));
  Recommendation result;
  for (const PointRows point : points)
    result.of_points.push_back(plan.within && point.size() > 1 ? cheapest_within(plan, {point}, *plan.within)
                                                               : conclude_point(plan, point));
  result.telling_point = std::ranges::max_element(points, {}, contrast_of) - points.begin();
  result.overall = plan.within ? cheapest_within(plan, points, *plan.within) : result.of_points[result.telling_point];
  return result;
}

}  // namespace collsim
