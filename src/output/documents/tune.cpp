#include <nlohmann/json.hpp>

#include "core/quantity.hpp"
#include "core/text.hpp"
#include "output/documents/documents.hpp"
#include "output/documents/phrases.hpp"
#include "output/mpi_settings/export.hpp"
#include "output/text_table.hpp"

namespace collsim {
namespace {

Choice as_run(const TunedPoint& point, const TimedChoice& timed) {
  return resolve(timed.choice, point.job.loop().shape());
}

double gain_at(const TunedPoint& point) { return gain_of(point.usual.time, point.tuned().time); }

Sheet tuning_sheet(const TunedLibrary& tuned) {
  return {.columns = {"collective", "ranks", "ppn", "bytes", "algorithm", "parameters", "t_us", "gain", "changed",
                      "default_algorithm", "default_us", "best_algorithm", "best_us", "best_gain", "margin",
                      "simulated", "t_low_us", "t_high_us", "correction"},
          .rows = [&tuned](const Sheet::Sink& sink) {
            for (const TunedPoint& point : tuned.points) {
              const Layout& layout = point.job.machine->layout();
              const TimedChoice kept = point.tuned();
              const Choice chosen = as_run(point, kept);
              const TimedChoice& best = point.search.best;
              sink({cell(traits(point.job.loop().operation.collective).name), cell(layout.ranks),
                    cell(layout.ranks_per_node), cell(point.job.loop().operation.bytes), cell(chosen.algorithm->name),
                    cell(join(list_parameters(chosen), ":")), cell(point.tuned().time), cell(gain_at(point)),
                    point.is_changed, cell(to_string(as_run(point, point.usual))), cell(point.usual.time),
                    cell(to_string(as_run(point, best))), cell(best.time), cell(gain_of(point.usual.time, best.time)),
                    cell(point.margin), cell(point.search.simulated + 1),
                    cell(range_end(kept.adjustment, kept.time, &Adjustment::low)),
                    cell(range_end(kept.adjustment, kept.time, &Adjustment::high)),
                    kept.adjustment && kept.adjustment->is_calibrated() ? Cell(kept.adjustment->correction) : Cell()});
            }
          }};
}

TextTable tuning_table(const TunedLibrary& tuned) {
  TextTable table({"<collective", "ranks", "size", "<default", "t_max", "80% range", "<best", "t_max", "gain", "<"});
  for (const TunedPoint& point : tuned.points) {
    const TimedChoice& best = point.search.best;
    const bool is_other = best.choice != point.usual.choice;
    const bool differs = is_other || point.kept.time != point.usual.time;
    table.add({std::string(traits(point.job.loop().operation.collective).name),
               std::to_string(point.job.machine->layout().ranks), format_size(point.job.loop().operation.bytes),
               to_string(as_run(point, point.usual)), format_time(point.usual.time),
               format_range(point.usual.adjustment, point.usual.time),
               is_other  ? to_string(as_run(point, best))
               : differs ? "the same, with tuned parts"
                         : "the same",
               differs ? format_time(best.time) : "",
               differs ? fmt::format("{:.2f}x", 1 + gain_of(point.usual.time, best.time)) : "",
               point.is_changed ? "changed" : (is_other ? "kept" : "")});
  }
  table.leave_out_constants(2);
  return table;
}

std::string summary_of(const TunedLibrary& tuned) {
  const std::int64_t changed = std::ranges::count_if(tuned.points, &TunedPoint::is_changed);
  std::string text = fmt::format("{} of {} changed, among the algorithms of {} on {}.", changed,
                                 counted(std::ssize(tuned.points), "choice"), title_of(tuned.target),
                                 tuned.points.front().job.machine->platform().name);
  if (const TunedPoint& top = *std::ranges::max_element(tuned.points, {}, gain_at); changed > 0 && gain_at(top) > 0) {
    text += fmt::format(" The largest gain is {:.2f}x, for {} of {} on {} ranks.", 1 + gain_at(top),
                        traits(top.job.loop().operation.collective).name, format_size(top.job.loop().operation.bytes),
                        top.job.machine->layout().ranks);
  }
  return text;
}

std::string describe_margin(const TunedLibrary& tuned) {
  const auto [least, most] = std::ranges::minmax_element(tuned.points, {}, &TunedPoint::margin);
  return fmt::format("A gain under {}{} is within the model's error, and the default is kept.",
                     format_percent(least->margin),
                     most->margin > least->margin ? " to " + format_percent(most->margin) : "");
}

bool changes_order_of_reduction(const TunedPoint& point) {
  return point.is_changed && traits(point.job.loop().operation.collective).reduces &&
         !point.search.best.choice.algorithm->keeps_order;
}

/// Weightiest first.
std::vector<std::string> tuning_caveats(const TunedLibrary& tuned, bool is_exported) {
  std::vector<std::string> notes;
  if (is_exported && tuned.target == Target::OpenMpi && std::ranges::any_of(tuned.points, changes_order_of_reduction))
    notes.emplace_back("Do not use these rules with a user-defined operation that does not commute.");
  for (const TunedPoint& point : tuned.points) {
    const Collective collective = point.job.loop().operation.collective;
    for (const Choice& choice : point.search.skipped) {
      add_once(notes, fmt::format("{} {} on {} ranks is too large to simulate, and was left out; --force tries it.",
                                  traits(collective).name, choice.algorithm->name, point.job.machine->layout().ranks));
    }
    if (tuned.target == Target::OpenMpi && is_exported && point.is_changed &&
        (collective == Collective::Scatter || collective == Collective::Gather))
      add_once(notes,
               "Open MPI takes a gather's or scatter's size from the send count, so all ranks must pass the same.");
  }
  return notes;
}

/// What a user should know before applying it.
std::vector<std::string> tuning_notes(const TunedLibrary& tuned) {
  std::vector<std::string> notes = tuned.notes;
  append(notes, tuning_caveats(tuned, true));
  const Job& first = tuned.points.front().job;
  if (first.machine->platform().calibration) {
    notes.emplace_back(
        "The platform is calibrated. Algorithms that were not measured use the default algorithm's correction factor.");
  } else {
    if (tuned.target == Target::Intel && first.program->library->family() != LibraryFamily::IntelMpi)
      notes.push_back(
          fmt::format("Intel MPI's defaults are not published, so gains are relative to the defaults of {}.",
                      first.program->library->name()));
    notes.emplace_back("The platform is uncalibrated.");
  }
  notes.back() += " Confirm a gain with a benchmark before you rely on it.";
  if (std::ranges::none_of(tuned.points, &TunedPoint::is_changed))
    notes.emplace_back("No choice changed, so exported settings would gain nothing.");
  return notes;
}

Json tuning_fields(const TunedLibrary& tuned, const std::string& command) {
  const Job& first = tuned.points.front().job;
  return {{"version", COLLSIM_VERSION},
          {"platform", first.machine->platform().name},
          {"library", first.program->library->name()},
          {"target", to_string(tuned.target)},
          {"command", to_json(cell(command))},
          {"notes", tuning_notes(tuned)}};
}

void write_tuning(Prose& out, const TunedLibrary& tuned, const std::string& command) {
  out.paragraph(summary_of(tuned) + (command.empty() ? "" : " Apply it with:"));
  if (!command.empty()) out.verbatim("  " + command);
  out.gap();
  out.table(tuning_table(tuned));
}

void write_tuning_details(Prose& out, const TunedLibrary& tuned) {
  std::vector<std::string> settings;
  for (const TunedPoint& point : tuned.points) {
    const Job& job = point.job;
    add_once(settings, fmt::format("{}; default of {}, timing method {}", layout_title(job.machine->layout()),
                                   job.program->library->name(), to_string(job.loop().method)));
    add_once(settings, machine_title(*job.machine));
  }
  out.paragraphs(settings);
  out.paragraph(describe_margin(tuned));
  if (!tuned.rules.empty() && tuned.target != Target::Nccl)
    out.paragraph(
        "Each rule starts at its rank count and size. It ends where they have doubled, or at the next tuned ones.");
  out.paragraphs(tuning_notes(tuned));
}

}  // namespace

Document document_of(const TuneResult& result) {
  const TunedLibrary& tuned = result.tuned;
  const std::string command = result.export_path ? command_to_apply(tuned, *result.export_path) : "";
  const std::vector<std::string> caveats = tuning_caveats(tuned, !command.empty());
  Document document{
      .prose = [&tuned, command](Prose& out) { write_tuning(out, tuned, command); },
      .legend = caveats.empty() ? describe_margin(tuned) : "",
      .caveats = caveats,
      .trust = fmt::format("{}; confirm a gain with a benchmark before you rely on it.",
                           tuned.points.front().job.machine->platform().calibration ? "Calibrated" : "Uncalibrated"),
      .details = [&tuned](Prose& out) { write_tuning_details(out, tuned); },
      .sheet = tuning_sheet(tuned),
      .fields = [&tuned, command] { return tuning_fields(tuned, command); }};
  add_notes(document.notes, tuning_notes(tuned));
  if (result.export_path) document.notes.push_back({.text = "Apply it with: " + command});
  return document;
}

}  // namespace collsim
