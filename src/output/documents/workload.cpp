#include <nlohmann/json.hpp>

#include "core/quantity.hpp"
#include "core/text.hpp"
#include "output/documents/phrases.hpp"
#include "output/documents/pieces.hpp"
#include "programs/schedule/scheduled_program.hpp"

namespace collsim {
namespace {

struct PhaseRow {
  Phase phase;
  Seconds time;
  double share = 0;
  std::string algorithm;
  std::optional<Seconds> bound;
  std::string bottleneck;
};

bool is_collective(const Phase& phase) { return phase.call && phase.transfer.empty(); }

std::string_view operation_of(const Phase& phase) {
  return phase.call && phase.transfer.empty() ? traits(phase.call->shape.called()).name : phase.transfer;
}

std::vector<PhaseRow> phase_rows(const StudyRow& run) {
  const Prediction& prediction = run.prediction;
  const Timing& timing = prediction.timing;
  const std::optional<LoadBounds>& bounds = run.bounds;
  const std::vector<Phase> phases = prediction.job.program->phases();
  // A non-blocking call takes the time of its start and of its wait.
  std::vector<Seconds> call_times = prediction.simulated.timing.phases;
  for (std::size_t nth = 0; nth < phases.size(); ++nth) {
    for (const std::size_t start : phases[nth].awaited) call_times[start] += call_times[nth];
  }
  std::vector<PhaseRow> rows;
  for (std::size_t nth = 0; const Phase& phase : phases) {
    const Seconds time = timing.phases[nth];
    const bool is_bounded = bounds && bounds->steps[nth].time > Seconds(0);
    rows.push_back(
        {.phase = phase,
         .time = time,
         .share = timing.mean > Seconds(0) ? time / timing.mean : 0,
         .algorithm =
             phase.call && is_collective(phase) ? to_string(resolve(phase.call->choice, phase.call->shape)) : "",
         .bound = is_bounded ? std::optional(bounds->steps[nth].time * prediction.correction()) : std::nullopt,
         .bottleneck = bounds && phase.call && phase.transfer != "receive"
                           ? bounds->steps[nth].bottleneck_of(call_times[nth])
                           : ""});
    ++nth;
  }
  return rows;
}

Seconds exposed_of(const Prediction& prediction) {
  return prediction.job.program->communication_time(prediction.timing);
}

std::optional<Seconds> bound_of(const StudyRow& run) {
  return run.bounds ? std::optional(run.bounds->of_whole(run.prediction)) : std::nullopt;
}

double share_of(const Prediction& prediction) { return prediction.job.program->communication_share(prediction.timing); }

std::vector<std::pair<std::string, Cell>> training_cells_of(const Prediction& prediction) {
  return training_cells(training_of(*prediction.job.program), prediction.timing.max);
}

std::vector<Cell> phase_cells(const StudyRow& run, const PhaseRow& row) {
  const Prediction& prediction = run.prediction;
  const Layout& layout = prediction.job.machine->layout();
  const Timing& timing = prediction.timing;
  const double share = share_of(prediction);
  const std::optional<TimedCall>& call = row.phase.call;
  std::vector<Cell> cells{cell(layout.ranks),
                          cell(layout.ranks_per_node),
                          cell(to_string(prediction.simulated.engine)),
                          cell(timing.min),
                          cell(timing.max),
                          cell(timing.mean),
                          cell(prediction.simulated.hockney),
                          cell(timing.messages),
                          cell(share),
                          cell(row.phase.name),
                          cell(row.phase.repeats),
                          cell(row.time),
                          cell(row.share),
                          call ? cell(operation_of(row.phase)) : Cell(),
                          cell(row.algorithm),
                          call ? cell(call->size) : Cell(),
                          call && is_collective(row.phase) ? cell(call->shape.ranks) : Cell(),
                          is_collective(row.phase) ? cell(row.phase.stride) : Cell(),
                          cell(range_end(prediction.adjustment, timing.max, &Adjustment::low)),
                          cell(range_end(prediction.adjustment, timing.max, &Adjustment::high)),
                          prediction.is_calibrated() ? Cell(prediction.correction()) : Cell(),
                          prediction.simulated.is_approximate,
                          cell(exposed_of(prediction)),
                          cell(run.hidden),
                          cell(bound_of(run)),
                          cell(row.bound),
                          cell(row.bottleneck),
                          cell(row.phase.ranks),
                          cell(list_shortcuts(prediction.simulated))};
  for (const auto& [name, value] : training_cells_of(prediction)) cells.push_back(value);
  return cells;
}

Sheet phase_sheet(const Study& study) {
  Sheet sheet{.columns = {"ranks",       "ppn",           "engine",
                          "t_min_us",    "t_max_us",      "t_avg_us",
                          "hockney_us",  "messages",      "communication_share",
                          "step",        "calls",         "step_us",
                          "step_share",  "collective",    "algorithm",
                          "bytes",       "group",         "stride",
                          "t_low_us",    "t_high_us",     "correction",
                          "approximate", "exposed_us",    "hidden_us",
                          "bound_us",    "step_bound_us", "step_bottleneck",
                          "step_ranks",  "shortcuts"},
              .rows = [&study](const Sheet::Sink& sink) {
                for (const StudyRow& run : study.rows) {
                  for (const PhaseRow& row : phase_rows(run)) sink(phase_cells(run, row));
                }
              }};
  for (const auto& [name, value] : training_cells_of(study.rows.front().prediction)) sheet.columns.push_back(name);
  return sheet;
}

std::string describe_groups(const Phase& phase) {
  if (!phase.call || phase.call->groups == 1) return phase.ranks.empty() && phase.call ? "all" : phase.ranks;
  return fmt::format("{} x {}{}{}", phase.call->groups, phase.call->shape.ranks,
                     phase.stride > 1 ? fmt::format(" /{}", phase.stride) : "",
                     phase.ranks.empty() ? "" : " in " + phase.ranks);
}

/// The longest first.
std::vector<PhaseRow> by_time(std::vector<PhaseRow> rows) {
  std::ranges::stable_sort(rows, std::greater(), &PhaseRow::time);
  return rows;
}

std::string describe_costliest_calls(std::vector<PhaseRow> rows) {
  constexpr std::size_t most_named = 3;
  constexpr double least_share = 0.005;
  std::vector<std::string> calls;
  for (const PhaseRow& row : by_time(std::move(rows))) {
    const std::optional<TimedCall>& call = row.phase.call;
    if (!call || (row.share < least_share && !calls.empty()) || calls.size() == most_named) continue;
    calls.push_back(fmt::format("{}{} ({})", row.phase.name,
                                call->size > no_bytes ? " of " + format_memory(call->size) : "",
                                format_percent(row.share)));
  }
  return calls.empty() ? "" : fmt::format(" The calls that cost most: {}.", join(calls, ", "));
}

TextTable costliest_calls_table(const StudyRow& run) {
  constexpr std::size_t most_rows = 10;
  TextTable table({training_of(*run.prediction.job.program) != nullptr ? "<part" : "<call", "calls", "size", "<groups",
                   "<algorithm", "time", "share"});
  PhaseRow rest{.phase = {.repeats = 0}};
  for (std::size_t nth = 0; const PhaseRow& row : by_time(phase_rows(run))) {
    const std::optional<TimedCall>& call = row.phase.call;
    if (nth++ < most_rows) {
      table.add({row.phase.name, call ? std::to_string(row.phase.repeats) : "",
                 call && call->size > no_bytes ? format_memory(call->size) : "",
                 is_collective(row.phase) ? describe_groups(row.phase) : "", row.algorithm, format_time(row.time),
                 format_percent(row.share)});
    } else {
      rest.phase.repeats += row.phase.repeats;
      rest.time += row.time;
      rest.share += row.share;
    }
  }
  if (rest.phase.repeats > 0)
    table.add(
        {"others", std::to_string(rest.phase.repeats), "", "", "", format_time(rest.time), format_percent(rest.share)});
  return table;
}

std::string describe_gains(const WhatIfs& what_ifs) {
  std::string text;
  for (const WhatIfs::Gain& gain : what_ifs.gains) {
    const std::string saving = format_percent(std::max(0.0, gain.saving));
    if (gain.lever->id == LeverId::Network)
      text += fmt::format(" Twice the network's bandwidth would save {} of the time", saving);
    if (gain.lever->id == LeverId::Latency) text += fmt::format(", and half the latency {}.", saving);
  }
  return text;
}

TextTable gains_table(const WhatIfs& what_ifs) {
  TextTable table({"<with", "changes the time by", "<keys"});
  for (const WhatIfs::Gain& gain : what_ifs.gains)
    table.add({fmt::format("{} {}", gain.lever->name, gain.is_halved ? "halved" : "doubled"),
               format_error(-gain.saving), std::string(gain.lever->keys)});
  return table;
}

Json what_ifs_json(const std::optional<WhatIfs>& what_ifs) {
  if (!what_ifs) return nullptr;
  Json gains = Json::array();
  for (const WhatIfs::Gain& gain : what_ifs->gains)
    gains.push_back(
        {{"parameter", gain.lever->name}, {"factor", gain.is_halved ? 0.5 : 2}, {"saving", to_json(gain.saving)}});
  return {{"imbalance_share", to_json(what_ifs->imbalance)}, {"gains", gains}};
}

Json workload_fields(const Study& study) {
  Json summary = Json::array();
  for (const StudyRow& run : study.rows) {
    const Prediction& prediction = run.prediction;
    summary.push_back({{"ranks", prediction.job.machine->layout().ranks},
                       {"ppn", prediction.job.machine->layout().ranks_per_node},
                       {"built", prediction.job.machine->summary()},
                       {"t_max_us", prediction.timing.max / microsecond},
                       {"communication_share", share_of(prediction)},
                       {"exposed_us", to_json(cell(exposed_of(prediction)))},
                       {"hidden_us", to_json(cell(run.hidden))},
                       {"bound_us", to_json(cell(bound_of(run)))},
                       {"what_ifs", what_ifs_json(run.what_ifs)},
                       {"verdict", workload_verdict(run)}});
    for (const auto& [name, value] : training_cells_of(prediction)) summary.back()[name] = to_json(value);
  }
  return {{"version", COLLSIM_VERSION},
          {"platform", study.rows.front().prediction.job.machine->platform().name},
          {"largest_engine_difference", to_json(cell(largest_engine_difference(predictions_of(study))))},
          {"summary", summary},
          {"notes", study_notes(study)}};
}

std::string headline_of(const StudyRow& run) {
  const Prediction& prediction = run.prediction;
  const std::string time = time_with_range(prediction, prediction.timing.max);
  if (const TrainingFigures* step = training_of(*prediction.job.program))
    return training_verdict(*step, prediction.timing.max,
                            fmt::format("{} on {} of {}", time, counted(prediction.job.machine->layout().ranks, "GPU"),
                                        prediction.job.machine->platform().name));
  constexpr double notable_waiting = 0.1;
  const double waiting = run.what_ifs ? run.what_ifs->imbalance : 0;
  return fmt::format(
      "{} takes {} on {} with {}, and {} of the time is communication{}.",
      schedule_of(*prediction.job.program) != nullptr ? "A step" : "It", time, prediction.job.machine->platform().name,
      layout_title(prediction.job.machine->layout()), format_percent(share_of(prediction)),
      waiting >= notable_waiting ? fmt::format(" ({} of it waiting for slower ranks)", format_percent(waiting)) : "");
}

/// Empty if nothing bounds it.
std::string describe_longest_step(const std::vector<PhaseRow>& rows) {
  const auto exposed = [](const PhaseRow& row) { return row.phase.is_communication() ? row.time : Seconds(0); };
  const std::size_t longest = std::ranges::max_element(rows, {}, exposed) - rows.begin();
  const std::vector<std::size_t>& awaited = rows[longest].phase.awaited;
  const std::size_t call =
      awaited.empty() ? longest : std::ranges::max(awaited, {}, [&](std::size_t start) { return rows[start].bound; });
  if (rows[call].bottleneck.empty()) return "";
  return fmt::format(" The longest communication step is {}; its bottleneck: {}.", quote(rows[longest].phase.name),
                     rows[call].bottleneck);
}

TextTable scaling_table(const Study& study) {
  TextTable table({"ranks", "ppn", "time", "80% range", "communication", "MFU", "<"});
  for (const StudyRow& run : study.rows) {
    const Prediction& prediction = run.prediction;
    const Layout& layout = prediction.job.machine->layout();
    const TrainingFigures* step = training_of(*prediction.job.program);
    table.add({std::to_string(layout.ranks), std::to_string(layout.ranks_per_node), format_time(prediction.timing.max),
               format_range(prediction.adjustment, prediction.timing.max), format_percent(share_of(prediction)),
               step != nullptr ? format_percent(step->time_at_peak / prediction.timing.max) : "",
               step != nullptr && !step->fits() ? "does not fit" : ""});
  }
  return table;
}

void write_workloads(Prose& out, const Study& study) {
  const StudyRow& last = study.rows.back();
  const bool has_gains = last.what_ifs && !last.what_ifs->gains.empty();
  out.paragraph(headline_of(last) + (training_of(*last.prediction.job.program) != nullptr ? ""
                                     : has_gains ? describe_gains(*last.what_ifs)
                                                 : describe_longest_step(phase_rows(last))));
  out.gap();
  out.table(study.rows.size() == 1 ? phase_table(last) : scaling_table(study));
  for (const StudyRow& run : study.rows) {
    if (!run.what_ifs || run.what_ifs->gains.size() < lever_count) continue;
    out.gap();
    out.paragraph(workload_verdict(run));
    out.gap();
    out.table(gains_table(*run.what_ifs));
  }
}

void write_workload_details(Prose& out, const Study& study) {
  for (const StudyRow& run : study.rows) {
    out.paragraph(workload_title(run.prediction));
    out.paragraph(machine_title(*run.prediction.job.machine));
    out.paragraph(workload_verdict(run));
    if (study.rows.size() > 1) out.table(phase_table(run));
    out.gap();
  }
  out.paragraph(workload_legend(*study.rows.front().prediction.job.program));
  out.paragraphs(study_notes(study));
  out.paragraph(describe_engines(predictions_of(study)) + why_not_smpi(*study.rows.front().prediction.job.machine));
}

}  // namespace

bool has_overlap(const Program& program) {
  return std::ranges::any_of(program.phases(),
                             [](const Phase& phase) { return phase.is_started && is_collective(phase); });
}

std::string workload_legend(const Program& program) {
  if (training_of(program) != nullptr)
    return "Times are means over the GPUs. Those of communication are what computation does not hide. The size is that "
           "of the call that moves most.";
  if (program.gathers_calls())
    return "Calls, sizes and times are means over the ranks. A call's time includes waiting for others.";
  return "A step's time is the total of its calls, averaged over the ranks. It includes waiting for others. bound: a "
         "lower bound on the time: the bytes that must cross the step's busiest resource, divided by its bandwidth. "
         "groups: '4 x 16 /2' means 4 groups of 16 ranks, with a stride of 2.";
}

std::string workload_title(const Prediction& prediction) {
  const Program& program = *prediction.job.program;
  const std::string where = layout_title(prediction.job.machine->layout());
  if (const TrainingFigures* step = training_of(program))
    return fmt::format("Training on {}: {}", where, describe_training(*step));
  return fmt::format("{} on {}; library {}", program.gathers_calls() ? "Recording" : "Workload", where,
                     program.library->name());
}

std::string workload_verdict(const StudyRow& run) {
  const Prediction& prediction = run.prediction;
  const std::string what_ifs = run.what_ifs && !run.what_ifs->gains.empty()
                                   ? fmt::format(
                                         " Of the communication, {} is waiting for ranks that compute for longer, "
                                         "which no network would cure.{}",
                                         format_percent(run.what_ifs->imbalance), describe_gains(*run.what_ifs))
                                   : "";
  std::string text = headline_of(run);
  if (training_of(*prediction.job.program) != nullptr) return text + what_ifs;
  const std::optional<Seconds> hidden = run.hidden;
  if (hidden && has_overlap(*prediction.job.program)) {
    text += fmt::format(" Overlap hides {} of communication, and {} is exposed.", format_time(*hidden),
                        format_time(exposed_of(prediction)));
  }
  const std::vector<PhaseRow> rows = phase_rows(run);
  return text +
         (prediction.job.program->gathers_calls() ? describe_costliest_calls(rows) : describe_longest_step(rows)) +
         what_ifs;
}

TextTable phase_table(const StudyRow& run) {
  if (run.prediction.job.program->gathers_calls()) return costliest_calls_table(run);
  TextTable table(
      {"<step", "calls", "<collective", "size", "<groups", "<algorithm", "time", "share", "bound", "<bottleneck"});
  for (const PhaseRow& row : phase_rows(run)) {
    const std::optional<TimedCall>& call = row.phase.call;
    table.add({row.phase.name, std::to_string(row.phase.repeats), std::string(operation_of(row.phase)),
               call && call->size > no_bytes ? format_size(call->size) : "", describe_groups(row.phase), row.algorithm,
               format_time(row.time), format_percent(row.share), row.bound ? format_time(*row.bound) : "",
               row.bottleneck});
  }
  return table;
}

Document document_by_phase(const Study& study) {
  const Prediction& last = study.rows.back().prediction;
  const TrainingFigures* step = training_of(*last.job.program);
  Document document{.prose = [&](Prose& out) { write_workloads(out, study); },
                    .legend = step != nullptr ? as_sentence(describe_training(*step)) : "",
                    .caveats = study.caveats,
                    .trust = trust_caveat(last.job.machine->platform(), last.simulated.engine, step != nullptr),
                    .details = [&](Prose& out) { write_workload_details(out, study); },
                    .sheet = phase_sheet(study),
                    .fields = [&] { return workload_fields(study); }};
  add_notes(document.notes, study_notes(study));
  return document;
}

}  // namespace collsim
