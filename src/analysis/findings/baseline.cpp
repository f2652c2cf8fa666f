#include <algorithm>

#include "analysis/findings/rules.hpp"
#include "core/quantity.hpp"
#include "core/text.hpp"
#include "measurements/caption.hpp"

namespace collsim {
namespace {

/// How much the same IMB point varied between jobs on Summit, as the median coefficient of variation.
constexpr double typical_spread = 0.086;
constexpr double faulty_ratio = 1.8;
/// One end of a table has few rows, so it must be further beyond the tolerance than the whole.
constexpr double slower_at_one_end = 1.15;
/// Two sizes in a row, or one alone, count from these ratios.
constexpr double slower_at_two_sizes = 1.9;
constexpr double slower_at_one_size = 3;

/// By how much two sets of runs may differ without that being news. Few runs understate their own spread.
double tolerance(const Point& old, const Point& now) {
  const std::size_t runs = std::max(old.times.size(), now.times.size());
  const double spread = runs > 1 ? std::max(old.spread().value_or(0), now.spread().value_or(0)) : typical_spread;
  return std::max(runs > 2 ? 0.05 : 0.1, 2.5 * spread);
}

std::map<Bytes, const Point*> earlier_points(const MeasuredTable& table, const std::vector<Series>& baseline) {
  std::map<Bytes, const Point*> earlier;
  for (const Series& series : baseline) {
    if (!names_same_benchmark(series.table.benchmark, table.benchmark) ||
        (series.table.tool == Tool::Nccl) != (table.tool == Tool::Nccl) ||
        (series.table.ranks && table.ranks && series.table.ranks != table.ranks) || series.table.groups != table.groups)
      continue;
    for (const Point& point : series.points) {
      if (point.sample.time() > Seconds(0)) earlier.try_emplace(point.sample.bytes, &point);
    }
  }
  return earlier;
}

class BaselineComparison {
 public:
  BaselineComparison(const ComparedTable& table, const std::vector<Series>& baseline)
      : title_(table.title()), earlier_(earlier_points(table.table, baseline)), shared_(measured_rows(table)) {
    std::erase_if(shared_, [&](const ComparedRow* row) { return !earlier_.contains(row->bytes()); });
    const TableMedians excesses = medians_of(shared_, [&](const ComparedRow& row) { return excess(row, true); });
    const TableMedians ratios = medians_of(shared_, [&](const ComparedRow& row) { return ratio(row); });
    factor_ = std::max({ratios.all, ratios.smallest, ratios.largest});
    has_slowed_ = excesses.all > 1 || std::max(excesses.smallest, excesses.largest) > slower_at_one_end;
  }

  /// Above 1 if the row has changed by more than noise.
  [[nodiscard]] double excess(const ComparedRow& row, bool slower) const {
    if (!earlier_.contains(row.bytes())) return 0;
    return (slower ? ratio(row) : 1 / ratio(row)) / (1 + tolerance(*earlier_.at(row.bytes()), row.measured));
  }

  [[nodiscard]] Symptom describe(const std::string& sizes, const ComparedRow& worst, bool slower) const {
    const Point& old = *earlier_.at(worst.bytes());
    const double shown = has_slowed_ ? factor_ : ratio(worst);
    const Severity alarm =
        shown > (has_slowed_ ? faulty_ratio : slower_at_one_size) ? Severity::Fault : Severity::Warning;
    return {.kind = slower ? "slower-than-baseline" : "faster-than-baseline",
            .severity = slower && (has_slowed_ || has_collapsed(worst)) ? alarm : Severity::Note,
            .summary = fmt::format("{} is {:.1f}x slower than its baseline{}", title_, shown,
                                   has_slowed_ ? "" : " at " + format_size(worst.bytes())),
            .evidence = fmt::format("{} the time changed by {:+.0f}% from the baseline, to {} from {} in {}; "
                                    "measurement noise explains up to {:.0f}%.",
                                    sizes, 100 * (ratio(worst) - 1), measured_text(worst),
                                    format_time(old.sample.time().value_or(Seconds(0))),
                                    counted(std::ssize(old.times), "run"), 100 * tolerance(old, worst.measured)),
            .factor = ratio(worst)};
  }

 private:
  /// The slowest rank's time is not held against a mean.
  [[nodiscard]] double ratio(const ComparedRow& row) const {
    const Sample& old = earlier_.at(row.bytes())->sample;
    const Sample& now = row.measured.sample;
    if (old.max && now.max) return *now.max / *old.max;
    return old.mean && now.mean && std::min(*old.mean, *now.mean) > Seconds(0) ? *now.mean / *old.mean : 1.0;
  }

  [[nodiscard]] bool has_collapsed(const ComparedRow& row) const {
    const auto is_slower = [&](const ComparedRow* other, double least) {
      return ratio(*other) > least && excess(*other, true) > 1;
    };
    const auto place = std::ranges::lower_bound(shared_, &row);
    if (place == shared_.end() || *place != &row || !is_slower(&row, slower_at_two_sizes)) return false;
    return is_slower(&row, slower_at_one_size) ||
           (place != shared_.begin() && is_slower(place[-1], slower_at_two_sizes)) ||
           (place + 1 != shared_.end() && is_slower(place[1], slower_at_two_sizes));
  }

  std::string title_;
  std::map<Bytes, const Point*> earlier_;
  std::vector<const ComparedRow*> shared_;
  double factor_ = 1;
  bool has_slowed_ = false;
};

}  // namespace

bool has_baseline(const ComparedTable& table, const Inquiry& inquiry) {
  const std::map<Bytes, const Point*> earlier = earlier_points(table.table, inquiry.baseline);
  return std::ranges::any_of(measured_rows(table),
                             [&](const ComparedRow* row) { return earlier.contains(row->bytes()); });
}

void test_baseline(const Examination& examination) {
  const BaselineComparison comparison(examination.compared(), examination.inquiry().baseline);
  for (const bool slower : {true, false}) {
    examination.report_runs(
        [&](const ComparedRow& row) { return comparison.excess(row, slower); },
        [&](const std::string& sizes, const ComparedRow& worst) { return comparison.describe(sizes, worst, slower); },
        Examination::Needs::Time);
  }
}

}  // namespace collsim
