#include "output/documents/prediction_text.hpp"

#include <cmath>

#include "core/text.hpp"

namespace collsim {

std::optional<Seconds> range_end(const std::optional<Adjustment>& adjustment, Seconds time, double Adjustment::* end) {
  return adjustment ? std::optional(time * (*adjustment).*end) : std::nullopt;
}

std::string format_range(std::optional<Seconds> low, std::optional<Seconds> high) {
  if (!low || !high || *high == Seconds(0)) return "";
  const auto [unit, name] = high->value() >= 1      ? std::pair(1.0, "s")
                            : high->value() >= 1e-3 ? std::pair(1e-3, "ms")
                                                    : std::pair(1e-6, "us");
  const int decimals = high->value() / unit < 10 ? 1 : 0;
  return fmt::format("{:.{}f}-{:.{}f} {}", low->value() / unit, decimals, high->value() / unit, decimals, name);
}

std::string format_range(const std::optional<Adjustment>& adjustment, Seconds time) {
  if (!adjustment) return "";
  return (adjustment->is_unseen() ? "? " : "") + format_range(time * adjustment->low, time * adjustment->high);
}

std::vector<std::string> prediction_notes(const std::vector<const PredictedTime*>& predictions) {
  std::vector<std::string> notes;
  std::vector<std::string> unseen;
  for (const PredictedTime* prediction : predictions) {
    const std::optional<Adjustment> adjustment = prediction->adjustment;
    if (!adjustment) continue;
    add_once(
        notes,
        "Times include the calibration's corrections by size. Four of five measurements should fall in the range.");
    if (adjustment->spans_allocations)
      add_once(notes, "The calibration never loaded an uplink, so ranges span compact and scattered allocations.");
    if (adjustment->evidence > 0 && adjustment->evidence < 1) {
      add_once(notes,
               "Some rows lie outside the measured nodes, ranks per node or sizes. Their corrections fade, and their "
               "ranges are wider.");
    }
    if (adjustment->is_borrowed) {
      add_once(notes,
               "To compare like with like, algorithms that were not measured take the correction of the one that was.");
    }
    for (const std::string& name : adjustment->unseen) add_once(unseen, name);
  }
  if (!unseen.empty()) {
    notes.push_back(fmt::format(
        "? The calibration never saw {} with such a layout, size and method, so it has no correction of its own there.",
        join(unseen, ", ")));
  }
  return notes;
}

}  // namespace collsim
