#include "output/documents/prediction_text.hpp"

#include <array>
#include <cmath>
#include <set>

#include "core/text.hpp"

namespace collsim {
namespace {

/// Over all machines of validation/blind.py.
constexpr double blind_coverage = 0.88;

constexpr std::array<std::string_view, range_reason_count> reason_texts{
    "an all-to-all depends strongly on the adapters and routes", "the job may span several leaf switches",
    "a size is close to a change of algorithm", "the MPI library is not known"};

}  // namespace

std::string typical_range_note(double coverage, bool on_gpus) {
  if (on_gpus) {
    return fmt::format(
        "The platform is uncalibrated. The 80% range was fitted to two real clusters, where it contains {:.0f}% of the "
        "measurements. Nothing above 128 GPUs was checked.",
        100 * coverage);
  }
  return fmt::format(
      "The platform is uncalibrated. In tests on other real clusters, {:.0f}% of the measured times fell inside the "
      "80% range.",
      100 * coverage);
}

std::string calibrated_range_note(bool on_gpus) {
  if (on_gpus)
    return "Times include the calibration's correction factors for each message size. With NCCL, the 80% range was "
           "checked against measurements left out of the calibration on only one cluster, up to 128 GPUs.";
  return fmt::format(
      "Times include the calibration's correction factors for each message size. In tests on other clusters, the 80% "
      "range contained {:.0f}% of the measurements at four times the node count used for calibration.",
      100 * blind_coverage);
}

std::string list_range_reasons(const std::optional<Adjustment>& adjustment) {
  std::vector<std::string> names;
  for (const RangeReason reason : adjustment.value_or(Adjustment()).wider_for) names.emplace_back(to_string(reason));
  return join(names, " ");
}

std::string list_shortcuts(const Outcome& outcome) {
  std::vector<std::string> names;
  names.reserve(outcome.shortcuts.size());
  for (const Shortcut shortcut : outcome.shortcuts) names.emplace_back(to_string(shortcut));
  return join(names, " ");
}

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

std::vector<std::string> prediction_notes(const std::vector<const Prediction*>& predictions) {
  std::vector<std::string> notes;
  std::vector<std::string> unseen;
  std::set<RangeReason> reasons;
  for (const Prediction* prediction : predictions) {
    const std::optional<Adjustment> adjustment = prediction->adjustment;
    if (!adjustment) continue;
    for (const RangeReason reason : adjustment->wider_for) reasons.insert(reason);
    if (adjustment->typical_coverage) {
      add_once(notes, typical_range_note(*adjustment->typical_coverage, prediction->job.machine->is_on_gpus()));
      continue;
    }
    add_once(notes, calibrated_range_note(prediction->job.machine->is_on_gpus()));
    if (adjustment->spans_allocations)
      add_once(notes,
               "No calibration run stressed the links between switches, so the 80% ranges cover both compact and "
               "scattered allocations.");
    if (adjustment->evidence > 0 && adjustment->evidence < 1) {
      add_once(notes,
               "Some rows lie outside the measured nodes, ranks per node or sizes. They get less of the calibration's "
               "correction, and wider ranges.");
    }
    if (adjustment->is_borrowed) {
      add_once(notes,
               "To compare like with like, algorithms that were not measured use the correction factor of the one that "
               "was.");
    }
    for (const std::string& name : adjustment->unseen) add_once(unseen, name);
  }
  std::vector<std::string> causes;
  causes.reserve(reasons.size());
  for (const RangeReason reason : reasons) causes.emplace_back(reason_texts[index(reason)]);
  if (!causes.empty()) notes.push_back(fmt::format("Ranges are wider because {}.", join(causes, ", and because ")));
  if (!unseen.empty()) {
    notes.push_back(
        fmt::format("? The calibration has no measurement of {} with a similar layout, size and timing method, so it "
                    "has no correction factor of its own there.",
                    join(unseen, ", ")));
  }
  return notes;
}

}  // namespace collsim
