#pragma once

#include <cstdint>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "output/sheet.hpp"
#include "prediction/predict.hpp"

// Descriptions of charts, which charts.js draws.
namespace collsim::report {

struct Axis {
  std::string_view title;
  /// `bytes`, `us`, `percent` or `count`.
  std::string_view unit;
  bool is_logarithmic = false;

  [[nodiscard]] Json json() const { return {{"title", title}, {"unit", unit}, {"log", is_logarithmic}}; }
};

inline constexpr Axis size_axis{.title = "size (bytes, log scale)", .unit = "bytes", .is_logarithmic = true};
inline constexpr Axis time_axis{.title = "time of a call (log scale)", .unit = "us", .is_logarithmic = true};
inline constexpr Axis plain_time_axis{.title = "time", .unit = "us"};
inline constexpr Axis ranks_axis{.title = "ranks (log scale)", .unit = "count", .is_logarithmic = true};
inline constexpr Axis error_axis{.title = "error; below 0 is too fast", .unit = "percent"};

enum class Mark : std::uint8_t { Points, Line, Dashed, Band, Range, ThinRange };

/// Series of the same name have the same colour.
class Plot {
 public:
  Plot(std::string title, const Axis& x, const Axis& y);

  /// `note` is shown on hover.
  void add(const std::string& series, Mark mark, double x, double y, const std::string& note = "");
  void add(const std::string& series, Mark mark, Bytes size, Seconds time, const std::string& note = "") {
    add(series, mark, size.real(), time / microsecond, note);
  }
  /// An upright line.
  void add_range(const std::string& series, Mark mark, double x, double low, double high) {
    points_of(series, mark).push_back({to_json(x), to_json(low), "80% range", to_json(high)});
  }
  /// A point of a simulated line, and of the band of its range if it has one.
  void add_simulated(const std::string& series, const Prediction& prediction, Seconds time);
  /// Call it for ascending sizes; it marks where the algorithm changes.
  void note_algorithm(Bytes size, const std::string& algorithm);
  void set_caption(const std::string& caption) { chart_["caption"] = caption; }

  [[nodiscard]] const Json& json() const { return chart_; }

 private:
  Json& points_of(const std::string& series, Mark mark);

  Json chart_;
  std::string algorithm_;
  Bytes last_size_;
};

struct Bar {
  std::string label;
  double value = 0;
  std::string note;
};

[[nodiscard]] Json bar_chart(const std::string& title, const Axis& axis, const std::vector<Bar>& bars);
/// `loads` has a share for each of the machine's links.
[[nodiscard]] Json fabric_chart(const Machine& machine, const std::vector<double>& loads);

/// At most that many of the items, evenly spread, with the first and the last.
template <typename Item>
[[nodiscard]] std::vector<Item> a_few(const std::vector<Item>& items, std::size_t most) {
  if (items.size() <= most) return items;
  std::vector<Item> few;
  few.reserve(most);
  for (std::size_t nth = 0; nth < most; ++nth) few.push_back(items[nth * (items.size() - 1) / (most - 1)]);
  return few;
}

/// Time against ranks, with a line for each of a few sizes.
class ScalingPlot {
 public:
  void add(Bytes size, int ranks, Seconds time, Mark mark) {
    points_[size].push_back({.ranks = ranks, .time = time, .mark = mark});
  }
  /// Null unless some size has several rank counts.
  [[nodiscard]] Json json(const std::string& title) const;

 private:
  struct Point {
    int ranks;
    Seconds time;
    Mark mark;
  };

  std::map<Bytes, std::vector<Point>> points_;
};

}  // namespace collsim::report
