#include "output/documents/phrases.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <nlohmann/json.hpp>
#include <set>

#include "core/error.hpp"
#include "core/quantity.hpp"
#include "core/text.hpp"
#include "output/text_table.hpp"
#include "prediction/typical_range.hpp"

namespace collsim {
namespace {

/// Over all machines of validation/blind.py.
constexpr double blind_coverage = 0.86;

constexpr std::array<std::string_view, range_reason_count> reason_texts{
    "an all-to-all depends strongly on the adapters and routes",
    "a real job of this size may be spread over more leaf switches", "a size is close to a change of algorithm",
    "the MPI library is not known"};

}  // namespace

std::string time_with_range(const Prediction& prediction, Seconds time) {
  return (prediction.simulated.is_approximate ? "≈" : "") + format_time(time) +
         (prediction.adjustment ? fmt::format(" (80% range: {})", format_range(prediction.adjustment, time)) : "");
}

std::string first_assumption(const std::vector<std::string>& assumptions) {
  if (assumptions.empty()) return "";
  const std::string& first = assumptions.front();
  return fmt::format("Assumed{}: {}.", assumptions.size() > 1 ? fmt::format(" (1 of {})", assumptions.size()) : "",
                     first.substr(0, std::min({first.find("; "), first.find(". "), first.size() - 1})));
}

std::string trust_caveat(const Platform& platform, Engine engine, bool is_training) {
  if (engine == Engine::Hockney) return "Hockney's formula sees no contention, and has no range.";
  // docs/accuracy.md#training-steps
  if (is_training && platform.ranges)
    return "Blind, such ranges held 90% of real steps, all on A100s with no flash attention.";
  if (platform.calibration) {
    return platform.has_gpus()
               ? "Calibrated; such ranges were tested blind on up to 144 GPUs."
               : fmt::format("Calibrated; in blind tests, such ranges held {:.0f}% of the measured times.",
                             100 * blind_coverage);
  }
  const std::optional<TypicalRanges> ranges = read_typical_ranges(platform);
  if (!ranges) return "Uncalibrated, and the platform has no ranges.";
  return fmt::format("Uncalibrated; on real clusters, such ranges held {:.0f}% of the {} times.",
                     100 * ranges->coverage, platform.has_gpus() ? "nccl-tests" : "measured");
}

std::string setting_of(const Machine& machine, const Library& library) {
  return fmt::format("on {} with {}, at {} per node", machine.platform().name, library.name(),
                     counted(machine.placement().most_ranks_per_node(), machine.is_on_gpus() ? "GPU" : "rank"));
}

std::string list_range_reasons(const std::optional<Adjustment>& adjustment) {
  return join(
      texts_of(adjustment.value_or(Adjustment()).wider_for, [](RangeReason reason) { return to_string(reason); }), " ");
}

std::string list_shortcuts(const Outcome& outcome) {
  return join(texts_of(outcome.shortcuts, [](Shortcut shortcut) { return to_string(shortcut); }), " ");
}

std::optional<Seconds> range_end(const std::optional<Adjustment>& adjustment, Seconds time, double Adjustment::* end) {
  return adjustment ? std::optional(time * (*adjustment).*end) : std::nullopt;
}

std::string format_range(std::optional<Seconds> low, std::optional<Seconds> high) {
  if (!low || !high || *high == Seconds(0)) return "";
  const auto [unit, name] = high->value() >= 1      ? std::pair(1.0, "s")
                            : high->value() >= 1e-3 ? std::pair(1e-3, "ms")
                                                    : std::pair(1e-6, "us");
  // A narrow range gets another digit, so that its ends differ.
  const double width = (*high - *low).value() / unit;
  const int decimals = (high->value() / unit < 10 ? 1 : 0) + (width < (high->value() / unit < 10 ? 0.2 : 2) ? 1 : 0);
  // The lower end of a wide one keeps a digit.
  const double lowest = low->value() / unit;
  const int needed = lowest > 0 ? static_cast<int>(-std::floor(std::log10(lowest))) : 0;
  return fmt::format("{:.{}f}-{:.{}f} {}", lowest, std::max(decimals, needed), high->value() / unit, decimals, name);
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
    if (notes.empty()) notes.push_back(trust_caveat(prediction->job.machine->platform(), prediction->simulated.engine));
    if (!adjustment->is_calibrated()) continue;
    add_once(notes, "Times include the calibration's correction factors for each message size.");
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
  const std::vector<std::string> causes =
      texts_of(reasons, [](RangeReason reason) { return reason_texts[index(reason)]; });
  if (!causes.empty()) notes.push_back(fmt::format("Ranges are wider because {}.", join(causes, ", and because ")));
  if (!unseen.empty()) {
    notes.push_back(
        fmt::format("? The calibration has no measurement of {} with a similar layout, size and timing method, so it "
                    "has no correction factor of its own there.",
                    join(unseen, ", ")));
  }
  return notes;
}

std::string layout_title(const Layout& layout) {
  return fmt::format("{}, {} per node", counted(layout.ranks, "rank"), std::min(layout.ranks, layout.ranks_per_node));
}

std::string machine_title(const Machine& machine) {
  const bool is_scattered = machine.platform().placement.is_scattered();
  return fmt::format(
      "{}: {}{}", machine.platform().name, machine.summary(),
      is_scattered ? fmt::format("; the job is on {}, scattered", counted(machine.placement().node_count(), "node"))
                   : "");
}

std::string call_title(const Job& job) {
  return fmt::format("{} on {}", job.loop().operation.title(), counted(job.machine->placement().ranks(), "rank"));
}

std::string default_settings(const Algorithm& algorithm) {
  return join(list_parameters({.algorithm = &algorithm, .tuning = algorithm.defaults}), ":");
}

void write_verdict(Prose& out, const Verdict& verdict) {
  out.heading(fmt::format("Verdict: {}", verdict.status()));
  out.paragraph(verdict.headline);
  if (!verdict.advice.empty()) out.paragraph(verdict.advice.front(), "To do: ");
}

void write_further_advice(Prose& out, const Verdict& verdict) {
  if (verdict.advice.size() < 2) return;
  out.paragraphs({verdict.advice.begin() + 1, verdict.advice.end()}, "To do: ");
  out.gap();
}

Json verdict_json(const Verdict& verdict) {
  return {{"status", verdict.status()},
          {"headline", verdict.headline},
          {"judged_as", verdict.judged_as},
          {"caveat", verdict.caveat},
          {"advice", verdict.advice}};
}

}  // namespace collsim
