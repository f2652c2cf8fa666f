// Sizes that are far slower than their neighbours, and tables that are neither clearly slow nor clearly sound.

#include <cmath>
#include <limits>

#include "analysis/findings/rules.hpp"
#include "core/statistics.hpp"
#include "core/text.hpp"

namespace collsim {
namespace {

/// The factors from which a stretch is an alarm. Pairs and NCCL have smooth curves; MPI's collectives have real steps.
struct StretchLimits {
  double three_sizes = 0;
  double fewer_sizes = 0;
  double last_size = 0;
};
constexpr StretchLimits smooth_limits{.three_sizes = 1.6, .fewer_sizes = 3.3, .last_size = 1.58};
constexpr StretchLimits stepped_limits{.three_sizes = 4, .fewer_sizes = 6, .last_size = 4};
constexpr double faulty_stretch = 10;
/// Sound collectives reach these now and then, and those with a fivefold fault always reach one.
constexpr double doubtful_stretch = 2.6;
constexpr double doubtful_blip = 3.5;
constexpr std::size_t rows_of_short_table = 8;
constexpr double doubtful_slow_stretch = 1.8;
constexpr double slow_in_stretch = 4;
constexpr double doubtful_last_size = 2.2;
constexpr double doubtful_median = 2.5;
constexpr double doubtful_row = 7;
constexpr double alarming_excess = 6;

using SizeRows = std::vector<const ComparedRow*>;

struct SlowStretch {
  std::size_t first = 0;
  std::size_t last = 0;
  double factor = 1;
};

struct WorstStretches {
  std::optional<SlowStretch> alarm;
  std::optional<SlowStretch> doubt;

  void consider(const SlowStretch& stretch, double alarming, double doubtful) {
    std::optional<SlowStretch>& kept = stretch.factor > alarming ? alarm : doubt;
    if (stretch.factor > std::min(alarming, doubtful) && (!kept || stretch.factor > kept->factor)) kept = stretch;
  }
};

double log_time(const ComparedRow* row) { return std::log(row->time().value()); }

/// For each step from one size to the next, the logarithm of how much more the time grows than in the steps around it.
/// A sound time never falls, and at most grows with the size.
std::vector<double> surprises_of(const SizeRows& rows) {
  const std::size_t steps = rows.size() - 1;
  std::vector<double> widths;
  std::vector<double> slopes;
  for (std::size_t step = 0; step < steps; ++step) {
    widths.push_back(std::log(rows[step + 1]->bytes().real() / rows[step]->bytes().real()));
    slopes.push_back((log_time(rows[step + 1]) - log_time(rows[step])) / widths.back());
  }
  std::vector<double> surprises;
  for (std::size_t step = 0; step < steps; ++step) {
    std::vector<double> around;
    for (std::size_t other = step - std::min<std::size_t>(2, step); other < std::min(steps, step + 3); ++other) {
      if (other != step) around.push_back(std::clamp(slopes[other], 0.0, 1.0));
    }
    surprises.push_back((slopes[step] - (step + 1 < steps ? median(around) : 1)) * widths[step]);
  }
  return surprises;
}

/// Those that the curve steps up to and then down from. A real step beside one may hide a part of that edge.
std::vector<SlowStretch> humps_of(const SizeRows& rows, bool is_smooth) {
  const double edge_allowance = is_smooth ? 1.8 : 1;
  const std::vector<double> surprises = surprises_of(rows);
  std::vector<SlowStretch> humps;
  for (std::size_t up = 0, down = 1; down < surprises.size(); ++down) {
    const double height =
        std::min(edge_allowance * std::min(surprises[up], -surprises[down]), (surprises[up] - surprises[down]) / 2);
    if (height > 0) humps.push_back({up + 1, down, std::exp(height)});
    if (surprises[down] > surprises[up]) up = down;
  }
  return humps;
}

/// The same against the model, for sizes so far apart that the curve has no steps to compare.
std::vector<SlowStretch> humps_against_model(const SizeRows& rows) {
  std::vector<SlowStretch> humps;
  for (std::size_t before = 0; before + 2 < rows.size(); ++before) {
    const double level = rows[before]->slowdown();
    std::size_t after = before + 1;
    double least = std::numeric_limits<double>::infinity();
    for (; after < rows.size() && rows[after]->slowdown() > doubtful_stretch * level; ++after)
      least = std::min(least, rows[after]->slowdown());
    if (after > before + 1 && after < rows.size())
      humps.push_back({before + 1, after - 1, least / std::max(level, rows[after]->slowdown())});
    before = after - 1;
  }
  return humps;
}

double last_jump_of(const SizeRows& rows, bool is_smooth) {
  const double measured = std::exp(surprises_of(rows).back());
  const ComparedRow& before = *rows[rows.size() - 2];
  if (!before.is_comparable() || !rows.back()->is_comparable()) return measured;
  const double against_model = rows.back()->slowdown() / before.slowdown();
  return is_smooth ? std::min(against_model, std::max(measured, rows.back()->slowdown() * 1.15))
                   : std::max(measured, against_model);
}

/// The deepest stretch of large sizes that are far below the rate of a smaller one. Links do not slow down; caches do.
SlowStretch deepest_dip_of(const SizeRows& rows, Bytes from) {
  SlowStretch deepest;
  SlowStretch dip;
  Rate peak;
  for (std::size_t nth = 0; nth < rows.size(); ++nth) {
    const Rate rate = rows[nth]->bytes() / rows[nth]->time();
    peak = std::max(peak, rate);
    const bool is_low = peak / rate > smooth_limits.three_sizes && rows[nth]->bytes() >= from;
    dip =
        is_low ? SlowStretch{dip.factor > 1 ? dip.first : nth, nth, std::max(dip.factor, peak / rate)} : SlowStretch();
    if (dip.factor >= deepest.factor) deepest = dip;
  }
  return deepest;
}

std::string sizes_of(const SizeRows& rows, const SlowStretch& stretch) {
  if (stretch.first == stretch.last) return "at " + format_size(rows[stretch.first]->bytes());
  return fmt::format("from {} to {}", format_size(rows[stretch.first]->bytes()),
                     format_size(rows[stretch.last]->bytes()));
}

void report_stretch(const Examination& examination, const SizeRows& rows, const SlowStretch& stretch,
                    Severity severity) {
  const ComparedRow& before = *rows[stretch.first - 1];
  const std::string summary = fmt::format("{} is {:.1f}x slower {} than its other sizes suggest",
                                          examination.compared().title(), stretch.factor, sizes_of(rows, stretch));
  examination.report(
      {.kind = "slow-sizes",
       .severity = severity,
       .summary = summary + (severity == Severity::Unknown ? ", which a library's change of algorithm can also cause"
                                                           : ", for no known cause"),
       .evidence =
           fmt::format("{}: {} takes {}, where {} takes {}. A slow link would slow all large sizes alike, so the "
                       "cause is unknown. It may be a protocol, an algorithm, retransmissions or another job.",
                       summary, format_size(rows[stretch.first]->bytes()), measured_text(*rows[stretch.first]),
                       format_size(before.bytes()), measured_text(before)),
       .advice = severity == Severity::Unknown ? std::string(rule_of("inconclusive").advice) : "",
       .factor = stretch.factor},
      rows[stretch.first]->bytes(), rows[stretch.last]->bytes());
  examination.inquiry().cases.back().finding.is_in_doubt = severity == Severity::Unknown;
}

}  // namespace

void test_sizes(const Examination& examination) {
  const ComparedTable& compared = examination.compared();
  const SizeRows rows = measured_rows(compared);
  if (rows.size() < 2 || compared.table.checks_results) return;
  const bool is_on_gpus = compared.table.tool == Tool::Nccl;
  const bool is_smooth = is_on_gpus || (compared.table.is_one_pair() && !compared.table.run->uses_gpu_buffers);
  const StretchLimits& limits = is_smooth ? smooth_limits : stepped_limits;
  const bool has_job = rows.front()->prediction.job.machine != nullptr;
  const bool is_bound_by_links = is_on_gpus || (is_smooth && has_job && compared.node_count() > 1);

  WorstStretches worst;
  const auto is_slow = [](const ComparedRow* row) { return row->is_comparable() && row->slowdown() > slow_in_stretch; };
  const bool has_slow_row =
      !is_smooth && !examination.inquiry().hardware.is_guess && std::any_of(rows.begin() + 1, rows.end(), is_slow);
  for (const SlowStretch& hump : humps_of(rows, is_smooth)) {
    const bool is_blip = hump.first == hump.last && rows.size() > rows_of_short_table;
    worst.consider(hump, hump.last - hump.first >= 2 ? limits.three_sizes : limits.fewer_sizes,
                   is_blip        ? doubtful_blip
                   : has_slow_row ? doubtful_slow_stretch
                                  : doubtful_stretch);
  }
  if (rows.size() <= 2 * rows_of_short_table && std::ranges::all_of(rows, &ComparedRow::is_comparable)) {
    for (const SlowStretch& hump : humps_against_model(rows))
      worst.consider(hump, stepped_limits.fewer_sizes, doubtful_stretch);
  }
  if (is_bound_by_links)
    worst.consider(deepest_dip_of(rows, is_on_gpus ? 16 * MiB : 256 * KiB), limits.three_sizes, limits.three_sizes);
  if (!worst.alarm)
    worst.consider({rows.size() - 1, rows.size() - 1, last_jump_of(rows, is_smooth)}, limits.last_size,
                   doubtful_last_size);
  if (worst.alarm) {
    report_stretch(examination, rows, *worst.alarm,
                   worst.alarm->factor > faulty_stretch ? Severity::Fault : Severity::Warning);
  } else if (worst.doubt) {
    report_stretch(examination, rows, *worst.doubt, Severity::Unknown);
  }
}

void test_evidence(const Examination& examination) {
  const ComparedTable& compared = examination.compared();
  const SizeRows rows = timed_rows(compared);
  if (rows.empty() || examination.inquiry().has_finding(compared, Severity::Warning)) return;
  // The first size may include the start of the run.
  const std::span<const ComparedRow* const> later = std::span(rows).subspan(rows.size() > 2 ? 1 : 0);
  const ComparedRow& worst = *std::ranges::max(later, {}, &ComparedRow::slowdown);
  const double typical = medians_of(rows, &ComparedRow::slowdown).all;
  // NCCL's small calls are known to be slower than the model.
  const bool has_large_rows_in_range =
      compared.table.tool == Tool::Nccl && rows.back()->bytes() >= 64 * MiB && rows.back()->excess() <= 1;
  const bool is_slow_throughout =
      typical > doubtful_median || (medians_of(rows, &ComparedRow::excess).all > 1 && !has_large_rows_in_range);
  if (!is_slow_throughout && worst.slowdown() < doubtful_row) return;
  const auto is_far_out = [](const ComparedRow* row) { return row->excess() > alarming_excess; };
  const bool is_alarming = compared.has_plain_times() && std::ranges::count_if(later, is_far_out) > 1;
  if (!is_alarming && examination.inquiry().has_finding(compared, Severity::Unknown)) return;
  const double factor = is_slow_throughout ? typical : worst.slowdown();
  const std::string summary = fmt::format("{} is {:.1f}x slower than expected {}", compared.title(), factor,
                                          is_slow_throughout ? "at the median" : "at " + format_size(worst.bytes()));
  examination.report(
      {.kind = is_alarming ? "too-slow" : "inconclusive",
       .summary = summary + (is_alarming ? ", for no known cause"
                                         : ", which is too slow to call healthy and not enough for an alarm"),
       .evidence =
           fmt::format("{}. {} of its {} above the range. {}", summary,
                       std::ranges::count_if(rows, [](const ComparedRow* row) { return row->excess() > 1; }),
                       counted(std::ssize(rows), "time") + (rows.size() == 1 ? " is" : " are"),
                       is_alarming ? "The cause is unknown." : "A library's choices can do that, and so can a fault."),
       .factor = factor},
      is_slow_throughout ? rows.front()->bytes() : worst.bytes(),
      is_slow_throughout ? rows.back()->bytes() : worst.bytes());
}

}  // namespace collsim
