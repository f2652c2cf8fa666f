#include "output/prediction_text.hpp"

#include <cmath>

#include "core/text.hpp"

namespace collsim {

std::optional<Seconds> range_end(const Outcome& outcome, Seconds time, double Forecast::* end) {
  return outcome.prediction ? std::optional(time * ((*outcome.prediction).*end)) : std::nullopt;
}

std::string format_range(const Outcome& outcome, Seconds time) {
  if (!outcome.prediction || time == Seconds(0)) return "";
  const Forecast& prediction = *outcome.prediction;
  const double high = (time * prediction.high).value();
  const auto [unit, name] = high >= 1      ? std::pair(1.0, "s")
                            : high >= 1e-3 ? std::pair(1e-3, "ms")
                                           : std::pair(1e-6, "us");
  const int decimals = high / unit < 10 ? 1 : 0;
  return fmt::format("{}{:.{}f}-{:.{}f} {}", prediction.is_unseen ? "? " : "", (time * prediction.low).value() / unit,
                     decimals, high / unit, decimals, name);
}

std::vector<std::string> prediction_notes(const std::vector<const Outcome*>& outcomes) {
  std::vector<std::string> notes;
  std::vector<std::string> unseen;
  for (const Outcome* outcome : outcomes) {
    const std::optional<Forecast> forecast = outcome->prediction;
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
    if (forecast->is_unseen)
      add_once(unseen, fmt::format("{} {}", traits(outcome->job.operation.collective).name,
                                   outcome->decision.actual.algorithm->name));
  }
  if (!unseen.empty()) {
    notes.push_back(fmt::format(
        "? The calibration never saw {} with such a layout, size and method, so it has no correction of its own there.",
        join(unseen, ", ")));
  }
  return notes;
}

}  // namespace collsim
