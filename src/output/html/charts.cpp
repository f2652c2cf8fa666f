#include "output/html/charts.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/quantity.hpp"
#include "output/documents/phrases.hpp"

namespace collsim::report {

Plot::Plot(std::string title, const Axis& x, const Axis& y)
    : chart_{{"kind", "plot"}, {"title", std::move(title)}, {"x", x.json()},
             {"y", y.json()},  {"series", Json::array()},   {"changes", Json::array()}} {}

Json& Plot::points_of(const std::string& series, Mark mark) {
  const std::string style = std::array{"points", "line", "dashed", "band", "range", "thin-range"}[index(mark)];
  Json& all = chart_["series"];
  for (Json& known : all) {
    if (known["name"] == series && known["style"] == style) return known["points"];
  }
  all.push_back({{"name", series}, {"style", style}, {"points", Json::array()}});
  return all.back()["points"];
}

void Plot::add(const std::string& series, Mark mark, double x, double y, const std::string& note) {
  points_of(series, mark).push_back({to_json(x), to_json(y), note});
}

void Plot::add_simulated(const std::string& series, const Prediction& prediction, Seconds time) {
  const Bytes size = prediction.job.loop().operation.bytes;
  std::string note = to_string(prediction.job.loop().decision().actual);
  if (prediction.adjustment) {
    points_of(series, Mark::Band)
        .push_back({size.real(), to_json(cell(range_end(prediction.adjustment, time, &Adjustment::low))), "",
                    to_json(cell(range_end(prediction.adjustment, time, &Adjustment::high)))});
    note += "\n80% range: " + format_range(prediction.adjustment, time);
    set_caption("Shaded: the 80% range.");
  }
  add(series, Mark::Line, size, time, note);
}

void Plot::note_algorithm(Bytes size, const std::string& algorithm) {
  if (size == no_bytes) return;
  const double place = last_size_ == no_bytes ? 0 : std::sqrt(last_size_.real() * size.real());
  if (std::exchange(algorithm_, algorithm) != algorithm) chart_["changes"].push_back({place, algorithm});
  last_size_ = size;
}

Json bar_chart(const std::string& title, const Axis& axis, const std::vector<Bar>& bars) {
  Json chart{{"kind", "bars"}, {"title", title}, {"x", axis.json()}, {"bars", Json::array()}};
  for (const Bar& bar : bars) chart["bars"].push_back({bar.label, to_json(bar.value), bar.note});
  return chart;
}

Json ScalingPlot::json(const std::string& title) const {
  std::vector<Bytes> sizes;
  for (const auto& [size, points] : points_) {
    const auto [fewest, most] = std::ranges::minmax(points, {}, &Point::ranks);
    if (fewest.ranks < most.ranks && std::ranges::max(points, {}, &Point::time).time > Seconds(0) &&
        (size > no_bytes || points_.size() == 1))
      sizes.push_back(size);
  }
  if (sizes.empty()) return nullptr;
  Plot plot(title, ranks_axis, time_axis);
  for (const Bytes size : a_few(sizes, 5)) {
    for (const Point& point : points_.at(size)) {
      plot.add(format_size(size), point.mark, point.ranks, point.time / microsecond,
               point.mark == Mark::Points ? "measured" : "simulated");
      if (point.mark == Mark::Points) plot.set_caption("Large marks are measured, and lines simulated.");
    }
  }
  return plot.json();
}

}  // namespace collsim::report
