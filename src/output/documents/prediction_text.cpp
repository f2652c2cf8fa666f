#include "output/documents/prediction_text.hpp"

#include <cmath>

#include "core/text.hpp"

namespace collsim {

std::optional<Seconds> range_end(const std::optional<Forecast>& forecast, Seconds time, double Forecast::* end) {
  return forecast ? std::optional(time * (*forecast).*end) : std::nullopt;
}

std::string format_range(std::optional<Seconds> low, std::optional<Seconds> high) {
  if (!low || !high || *high == Seconds(0)) return "";
  const auto [unit, name] = high->value() >= 1      ? std::pair(1.0, "s")
                            : high->value() >= 1e-3 ? std::pair(1e-3, "ms")
                                                    : std::pair(1e-6, "us");
  const int decimals = high->value() / unit < 10 ? 1 : 0;
  return fmt::format("{:.{}f}-{:.{}f} {}", low->value() / unit, decimals, high->value() / unit, decimals, name);
}

std::string format_range(const std::optional<Forecast>& forecast, Seconds time) {
  if (!forecast) return "";
  return (forecast->is_unseen() ? "? " : "") + format_range(time * forecast->low, time * forecast->high);
}

std::vector<std::string> prediction_notes(const std::vector<const PredictedTime*>& predictions) {
  std::vector<std::string> notes;
  std::vector<std::string> unseen;
  for (const PredictedTime* prediction : predictions) {
    const std::optional<Forecast> forecast = prediction->forecast;
    if (!forecast) continue;
    add_once(
        notes,
        "Times include the calibration's corrections by size. Four of five measurements should fall in the range.");
    if (forecast->spans_allocations)
      add_once(notes, "The calibration never loaded an uplink, so ranges span compact and scattered allocations.");
    if (forecast->evidence > 0 && forecast->evidence < 1) {
      add_once(notes,
               "Some rows lie outside the measured nodes, ranks per node or sizes. Their corrections fade, and their "
               "ranges are wider.");
    }
    if (forecast->is_borrowed) {
      add_once(notes,
               "To compare like with like, algorithms that were not measured take the correction of the one that was.");
    }
    for (const std::string& name : forecast->unseen) add_once(unseen, name);
  }
  if (!unseen.empty()) {
    notes.push_back(fmt::format(
        "? The calibration never saw {} with such a layout, size and method, so it has no correction of its own there.",
        join(unseen, ", ")));
  }
  return notes;
}

}  // namespace collsim
