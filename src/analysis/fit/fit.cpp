#include "analysis/fit/fit.hpp"

#include <cmath>

#include "analysis/validate/series.hpp"
#include "core/quantity.hpp"
#include "core/statistics.hpp"
#include "core/text.hpp"
#include "measurements/read.hpp"

namespace collsim {
namespace {

Series pick_series(const std::vector<MeasuredTable>& tables) {
  std::vector<Series> all = combine_runs(tables);
  if (all.size() == 1) return std::move(all.front());
  std::erase_if(all, [](const Series& series) {
    const std::optional<Collective> kind = series.table.collective();
    return kind != Collective::PingPong && kind != Collective::OsuLatency &&
           !(kind == Collective::OsuMultiLatency && series.table.is_one_pair());
  });
  if (all.size() == 1) return std::move(all.front());
  throw InputError("there are several kinds of table; pick one with --benchmark and --ranks, or give fewer files: {}",
                   list_titles(tables));
}

/// How a table's time is made of α and β at each size.
class ClosedForm {
 public:
  ClosedForm(const MeasuredTable& table, const FitOptions& options, Fit& fit)
      : table_(table), collective_(table.collective()) {
    if (!collective_ || traits(*collective_).two_ranks || traits(*collective_).paired) {
      if (options.algorithm)
        throw InputError("--algorithm: {} is not a collective that collsim has algorithms for", table.title());
      if (!collective_)
        fit.assumptions.emplace_back(
            "Each time was treated as the time of one message. If the benchmark sends more, α and β describe the whole "
            "operation.");
      if (collective_ && !table.is_one_pair())
        fit.assumptions.emplace_back("α and β are those that one pair saw while the others were running.");
      collective_.reset();
      return;
    }
    if (!table.ranks)
      throw InputError("{}:{}: the file does not say how many ranks ran {}; give --ranks", table.file, table.line,
                       table.benchmark);
    const std::string library =
        options.library.value_or(recorded_library(table, options.installation).value_or(std::string(default_library)));
    library_ = std::make_shared<const Library>(Library::load(library, options.installation));
    world_ = std::make_shared<const Communicator>(
        std::make_shared<const Placement>(Placement::block(*table.ranks, table.run->ranks_per_node.value_or(1))));
    is_vector_ = sizes_are_vectors(table, recorded_method(table).value_or(Method::Imb));
    const std::string algorithm = options.algorithm.value_or(table.algorithm.empty() ? "auto" : table.algorithm);
    if (!same_name(algorithm, "auto")) choice_ = parse_choice(*collective_, algorithm);
    fit.assumptions.push_back(
        choice_ ? fmt::format("α and β follow from the formula of {}.", to_string(*choice_))
                : fmt::format("α and β follow from the formulas of the algorithms that {} chooses{}.", library_->name(),
                              options.library ? "" : "; set --library or --algorithm if that is not what ran"));
    fit.assumptions.emplace_back("They are effective values: contention and reduction time end up in them.");
  }

  [[nodiscard]] FitPoint at(Bytes size, Seconds time) const {
    if (!collective_) return {.size = size, .time = time, .alphas = 1, .betas = size.real()};
    const Shape shape = operation_of(table_, size, is_vector_).shape(*world_, *library_);
    const Cost cost = cost_of(choice_ ? *choice_ : library_->choose(shape), shape);
    return {.size = size, .time = time, .alphas = cost.alphas(), .betas = cost.betas()};
  }

 private:
  const MeasuredTable& table_;
  std::optional<Collective> collective_;
  std::shared_ptr<const Library> library_;
  std::shared_ptr<const Communicator> world_;
  std::optional<Choice> choice_;
  bool is_vector_ = false;
};

std::size_t segment_for(const std::vector<Segment>& segments, Bytes size) {
  std::size_t nth = segments.size() - 1;
  while (segments[nth].fit.line.from > size) --nth;
  return nth;
}

std::vector<HockneyLine> by_message_size(const std::vector<Segment>& segments, const ClosedForm& form) {
  std::vector<HockneyLine> lines;
  for (const Segment& segment : segments) {
    HockneyLine line = segment.fit.line;
    const FitPoint start = form.at(line.from, {});
    line.from = Bytes(start.alphas > 0 ? std::llround(start.betas / start.alphas) : 0);
    // A change of algorithm can make the messages smaller again.
    while (!lines.empty() && lines.back().from >= line.from) lines.pop_back();
    lines.push_back(line);
  }
  return lines;
}

void predict(Fit& fit, const ClosedForm& form, Bytes size) {
  const FitPoint point = form.at(size, {});
  const std::size_t nth = segment_for(fit.segments, size);
  const Segment& segment = fit.segments[nth];
  const Bytes least = fit.segments.front().first_measured;
  const Bytes most = fit.segments.back().last_measured;
  fit.predictions.push_back(
      {size, point.predicted(segment.fit.line), point.predicted(fit.plain.line), size < least || size > most});
  if (fit.predictions.back().extrapolated) {
    fit.warnings.push_back(fmt::format("{} is outside the measured range, {} to {}; its time is extrapolated",
                                       format_size(size), format_size(least), format_size(most)));
  } else if (size < segment.first_measured || size > segment.last_measured) {
    const Seconds other = point.predicted(fit.segments[size < segment.first_measured ? nth - 1 : nth + 1].fit.line);
    if (std::abs(other / fit.predictions.back().time - 1) > 0.03) {
      fit.warnings.push_back(fmt::format(
          "{} lies between two segments, where no size was measured; on the other side of the change it would take {}",
          format_size(size), format_time(other)));
    }
  }
}

}  // namespace

double Fit::error(Seconds Residual::* which, double share) const {
  std::vector<double> errors =
      mapped(residuals, [&](const Residual& residual) { return std::abs(residual.*which / residual.point.time - 1); });
  return quantile(errors, share);
}

std::optional<double> Fit::half_bandwidth_bytes() const {
  if (plain.line.beta == ByteTime(0)) return std::nullopt;
  return plain.line.alpha.value() / plain.line.beta.value();
}

Fit fit_hockney(const std::vector<MeasuredTable>& tables, const FitOptions& options) {
  const Series series = pick_series(tables);
  Fit fit{.title = series.table.title(), .benchmark = series.table.benchmark, .ranks = series.table.ranks};
  const ClosedForm form(series.table, options, fit);
  std::vector<FitPoint> points;
  for (const Point& point : series.points) {
    const FitPoint candidate = form.at(point.sample.bytes, point.sample.time().value_or(Seconds(0)));
    if (candidate.time > Seconds(0) && candidate.alphas > 0) points.push_back(candidate);
  }
  if (const std::string sizes = sizes_with_wrong_data(series.points); !sizes.empty())
    fit.warnings.push_back(
        fmt::format("the benchmark's check found wrong data at {}; those times were left out", sizes));
  if (points.size() < 2) {
    throw InputError("{}:{}: {} has times at {}; α and β need at least two{}", series.table.file, series.table.line,
                     fit.title, counted(std::ssize(points), "size"),
                     fit.warnings.empty() ? "" : ", and " + fit.warnings.front());
  }
  if (points.size() < series.points.size()) {
    fit.assumptions.push_back(fmt::format("Left out: {} with no usable time or no messages.",
                                          counted(std::ssize(series.points) - std::ssize(points), "row")));
  }
  if (series.runs > 1) fit.assumptions.push_back(fmt::format("Each time is the median of up to {} runs.", series.runs));

  fit.plain = with_intervals(points, fit_robustly(points));
  fit.ordinary = fit_ordinarily(points);
  fit.segments = fit_piecewise(points);
  fit.message_lines = by_message_size(fit.segments, form);
  for (const FitPoint& point : points) {
    fit.residuals.push_back({point, point.predicted(fit.plain.line),
                             point.predicted(fit.segments[segment_for(fit.segments, point.size)].fit.line),
                             point.predicted(fit.ordinary)});
  }
  for (const Bytes size : options.predict_at) predict(fit, form, size);
  return fit;
}

}  // namespace collsim
