#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "collectives/nccl/algorithms.hpp"
#include "core/quantity.hpp"
#include "core/text.hpp"
#include "engines/smpi/smpi_engine.hpp"
#include "output/documents/documents.hpp"
#include "output/documents/phrases.hpp"
#include "output/documents/pieces.hpp"
#include "output/imb/imb_text.hpp"
#include "output/nccl_tests/study.hpp"
#include "output/text_table.hpp"

namespace collsim {
namespace {

constexpr std::string_view approximation_note =
    "Approximate times are scaled up from a sample of the rounds; in checks on thousands of ranks they were within 9%.";

bool is_approximate(const Prediction* row) { return row->simulated.is_approximate; }

bool is_on_gpus(const Study& study) { return study.rows.front().prediction.job.machine->is_on_gpus(); }

std::vector<Cell> study_cells(const StudyRow& row, bool has_bandwidths) {
  const Prediction& prediction = row.prediction;
  const Job& job = prediction.job;
  const Decision decision = job.loop().decision();
  const CollectiveTraits& kind = traits(job.loop().operation.collective);
  std::vector<Cell> cells{
      cell(kind.name),
      cell(decision.actual.algorithm->name),
      cell(job.machine->layout().ranks),
      cell(job.machine->layout().ranks_per_node),
      cell(job.loop().operation.bytes),
      cell(to_string(prediction.simulated.engine)),
      cell(prediction.timing.min),
      cell(prediction.timing.max),
      cell(prediction.timing.mean),
      prediction.job.loop().choice.algorithm->has_formula() ? cell(prediction.simulated.hockney) : Cell(),
      cell(prediction.timing.messages),
      prediction.simulated.hockney_is_exact,
      cell(join(list_parameters(decision.actual), ":")),
      cell(row.requested()),
      cell(join(decision.fallbacks, "; ")),
      cell(join(decision.parts, " + ")),
      row.is_best,
      row.is_library_choice,
      cell(to_string(job.loop().method)),
      cell(job.loop().calls),
      cell(job.program->library->name()),
      kind.rooted ? cell(job.loop().operation.root) : Cell(),
      cell(job.machine->placement().node_count()),
      blocking_form(kind.id) == Collective::ReduceScatter
          ? cell(name_of_size_meaning(job.loop().operation.bytes_are_vector))
          : Cell(),
      prediction.simulated.is_approximate,
      cell(prediction.simulated.played_messages),
      cell(range_end(prediction.adjustment, prediction.timing.max, &Adjustment::low)),
      cell(range_end(prediction.adjustment, prediction.timing.max, &Adjustment::high)),
      prediction.is_calibrated() ? Cell(prediction.correction()) : Cell(),
      prediction.adjustment && prediction.is_calibrated() ? Cell(prediction.adjustment->is_unseen()) : Cell(),
      cell(list_range_reasons(prediction.adjustment)),
      row.overlap ? cell(row.overlap->overall) : Cell(),
      row.overlap ? cell(row.overlap->share) : Cell()};
  if (has_bandwidths)
    cells.insert(cells.end(), {job.loop().algorithm_bandwidth(prediction.timing.mean).value() / 1e9,
                               job.loop().bus_bandwidth(prediction.timing.mean).value() / 1e9});
  cells.push_back(cell(list_shortcuts(prediction.simulated)));
  if (has_bandwidths) {
    const Seconds estimate = nccl::estimate(*decision.actual.algorithm, job.loop().shape());
    cells.push_back(estimate > Seconds(0) ? cell(estimate) : Cell());
  }
  return cells;
}

Sheet study_sheet(const Study& study) {
  const bool has_bandwidths = is_on_gpus(study);
  Sheet sheet{
      .columns = {"collective",      "algorithm",       "ranks",    "ppn",        "bytes",      "engine",
                  "t_min_us",        "t_max_us",        "t_avg_us", "hockney_us", "messages",   "hockney_exact",
                  "parameters",      "requested",       "fallback", "parts",      "best",       "library_choice",
                  "method",          "calls",           "library",  "root",       "nodes",      "reduce_scatter_size",
                  "approximate",     "played_messages", "t_low_us", "t_high_us",  "correction", "unseen_algorithm",
                  "range_wider_for", "t_overall_us",    "overlap"},
      .rows = [&study, has_bandwidths](const Sheet::Sink& sink) {
        for (const StudyRow& row : study.rows) sink(study_cells(row, has_bandwidths));
      }};
  if (has_bandwidths) sheet.columns.insert(sheet.columns.end(), {"algbw_gbs", "busbw_gbs"});
  sheet.columns.emplace_back("shortcuts");
  if (has_bandwidths) sheet.columns.emplace_back("nccl_estimate_us");
  return sheet;
}

std::string in_gigabytes(Rate rate) {
  return fmt::format("{:.{}f}", rate.value() / 1e9, rate < Rate(1e9) ? 3 : rate < Rate(1e11) ? 1 : 0);
}

/// As nccl-tests has it, with the ranks' mean time.
std::vector<std::string> bandwidth_cells(const Prediction& prediction) {
  const Seconds time = prediction.timing.mean;
  const auto bus = [&](double factor) { return in_gigabytes(prediction.job.loop().bus_bandwidth(time * factor)); };
  const std::optional<Adjustment>& range = prediction.adjustment;
  return {(prediction.simulated.is_approximate ? "≈" : "") + format_time(time),
          in_gigabytes(prediction.job.loop().algorithm_bandwidth(time)), bus(1),
          range ? fmt::format("{}{}-{}", range->is_unseen() ? "? " : "", bus(range->high), bus(range->low)) : ""};
}

std::vector<std::string> time_cells(const Prediction& prediction) {
  return {format_time(prediction.timing.min),
          (prediction.simulated.is_approximate ? "≈" : "") + format_time(prediction.timing.max),
          format_time(prediction.timing.mean),
          format_range(prediction.adjustment, prediction.timing.max),
          prediction.job.loop().choice.algorithm->has_formula()
              ? (prediction.simulated.hockney_is_exact ? "" : "≤") + format_time(prediction.simulated.hockney)
              : "",
          prediction.adjustment ? "" : std::to_string(prediction.timing.messages)};
}

std::vector<std::string> fallbacks_of(const Study& study) {
  std::vector<std::string> fallbacks;
  for (const StudyRow& row : study.rows) {
    for (const std::string& fallback : row.prediction.job.loop().decision().fallbacks) add_once(fallbacks, fallback);
  }
  return fallbacks;
}

Json study_fields(const Study& study, std::span<const Explanation> explanations) {
  const Job& first = study.rows.front().prediction.job;
  std::vector<std::string> fabrics;
  for (const RowGroup& group : group_rows(study, false))
    add_once(fabrics, group.front()->prediction.job.machine->summary());
  Json others{{"version", COLLSIM_VERSION},
              {"platform", first.machine->platform().name},
              {"built", fabrics},
              {"largest_engine_difference", to_json(cell(largest_engine_difference(predictions_of(study))))},
              {"notes", study_notes(study)}};
  for (const Explanation& explanation : explanations) others["explanations"].push_back(explanation_json(explanation));
  return others;
}

/// The marks that the table has.
std::string legend_of(const Study& study) {
  const std::vector<std::string> fallbacks = fallbacks_of(study);
  std::vector<std::string> marks;
  if (study.compares) marks.emplace_back("* is the library's choice.");
  for (const StudyRow& row : study.rows) {
    if (row.prediction.job.loop().choice.algorithm->registration != 0)
      add_once(marks, "Only verify checks that your algorithm is right.");
    if (is_approximate(&row.prediction)) add_once(marks, "≈ is scaled up from a sample.");
    if (row.prediction.adjustment && row.prediction.adjustment->is_unseen())
      add_once(marks, "? is unlike any calibrated run.");
  }
  if (!fallbacks.empty())
    marks.push_back(fallbacks.size() == 1 ? "[1] " + fallback_note(fallbacks.front()) : "Numbers mark fallbacks.");
  return join(marks, " ");
}

void write_study_details(Prose& out, const Study& study) {
  const std::vector<std::string> fallbacks = fallbacks_of(study);
  std::vector<std::string> lines;
  for (const RowGroup& group : group_rows(study, false)) {
    add_once(lines, group_title(group));
    add_once(lines, machine_title(*group.front()->prediction.job.machine));
    for (const StudyRow* row : group) {
      const Decision decision = row->prediction.job.loop().decision();
      if (!decision.parts.empty())
        add_once(lines, fmt::format("{} = {}", to_string(decision.actual), join(decision.parts, " + ")));
    }
  }
  out.paragraphs(lines);
  for (std::size_t nth = 0; nth < fallbacks.size() && fallbacks.size() > 1; ++nth)
    out.paragraph(fallback_note(fallbacks[nth]), fmt::format("[{}] ", nth + 1));
  if (!is_on_gpus(study) &&
      std::ranges::any_of(study.rows, [](const StudyRow& row) { return !row.prediction.simulated.hockney_is_exact; }))
    out.paragraph(
        "≤: for this algorithm, the formula only bounds the time in Hockney's model, which has no contention.");
  if (std::ranges::any_of(study.rows, [](const StudyRow& row) { return row.overlap.has_value(); })) {
    out.paragraph(
        "Times are for starting the call and waiting for it immediately. overlap: the share of that time which an "
        "equally long computation hides. " +
        progress_note(study.rows.front().prediction.job.machine->platform()));
  }
  out.paragraphs(study.notes);
  out.paragraphs(prediction_notes(predictions_of(study)));
  out.paragraph(describe_engines(predictions_of(study)) + why_not_smpi(*study.rows.front().prediction.job.machine));
}

}  // namespace

std::vector<RowGroup> group_rows(const Study& study, bool by_algorithm) {
  std::vector<RowGroup> groups;
  std::map<std::tuple<Collective, const Machine*, std::string>, std::size_t> known;
  for (const StudyRow& row : study.rows) {
    const Job& job = row.prediction.job;
    const std::size_t nth =
        known
            .try_emplace({job.loop().operation.collective, job.machine.get(), by_algorithm ? row.requested() : ""},
                         groups.size())
            .first->second;
    if (nth == groups.size()) groups.emplace_back();
    groups[nth].push_back(&row);
  }
  return groups;
}

std::string group_title(const RowGroup& group) {
  const Job& job = group.front()->prediction.job;
  return fmt::format("{} on {}; library {}, timing method {}", traits(job.loop().operation.collective).title,
                     layout_title(job.machine->layout()), job.program->library->name(), to_string(job.loop().method));
}

TextTable group_table(const RowGroup& group, const Study& study) {
  const bool falls_back = std::ranges::any_of(
      group, [](const StudyRow* row) { return !row->prediction.job.loop().decision().fallbacks.empty(); });
  const std::vector<std::string> fallbacks = falls_back ? fallbacks_of(study) : std::vector<std::string>();
  TextTable table = is_on_gpus(study)
                        ? TextTable({"<collective", "ranks", "ppn", "size", "<algorithm", "time", "algbw GB/s",
                                     "busbw GB/s", "80% range", "overlap", "<engine", "<"})
                        : TextTable({"<collective", "ranks", "ppn", "size", "<algorithm", "t_min", "t_max", "t_avg",
                                     "80% range", "Hockney", "messages", "overlap", "<engine", "<"});
  for (const StudyRow* row : group) {
    const Prediction& prediction = row->prediction;
    std::string name = to_string(prediction.job.loop().decision().actual);
    for (const std::string& fallback : prediction.job.loop().decision().fallbacks)
      name += fmt::format(" [{}]", index_of(fallbacks, fallback) + 1);
    if (study.compares && row->is_library_choice) name += " *";
    std::vector<std::string> cells = is_on_gpus(study) ? bandwidth_cells(prediction) : time_cells(prediction);
    const Layout& layout = prediction.job.machine->layout();
    cells.insert(cells.begin(),
                 {std::string(traits(prediction.job.loop().operation.collective).name), std::to_string(layout.ranks),
                  std::to_string(layout.ranks_per_node), format_size(prediction.job.loop().operation.bytes), name});
    cells.insert(cells.end(),
                 {row->overlap ? fmt::format("{:.0f}%", 100 * row->overlap->share) : "",
                  std::string(to_string(prediction.simulated.engine)), study.compares && row->is_best ? "best" : ""});
    table.add(std::move(cells));
  }
  table.leave_out_constants(3);
  return table;
}

std::optional<double> largest_engine_difference(const std::vector<const Prediction*>& predictions) {
  std::optional<double> largest;
  for (const Prediction* prediction : predictions) largest = std::max(largest, prediction->simulated.engine_difference);
  return largest;
}

std::string describe_engines(const std::vector<const Prediction*>& predictions) {
  std::vector<std::string> uses;
  for (const Engine engine : {Engine::Smpi, Engine::Flow, Engine::Hockney}) {
    const std::int64_t rows =
        std::ranges::count(predictions, engine, [](const Prediction* row) { return row->simulated.engine; });
    if (rows == 0) continue;
    uses.push_back(fmt::format("{} {} with the {} engine", counted(rows, "result"),
                               engine == Engine::Hockney ? "computed" : "simulated", to_string(engine)));
  }
  const std::optional<double> difference = largest_engine_difference(predictions);
  return join(uses, ", ") + "." +
         (std::ranges::any_of(predictions, is_approximate) ? fmt::format(" {}", approximation_note) : "") +
         (difference
              ? fmt::format(" As a check, the flow engine also ran what smpi did; they differ by at most {:.3f}%.",
                            100 * *difference)
              : "");
}

std::string progress_note(const Platform& platform) {
  return platform.progress == MessageProgress::Background
             ? "Non-blocking calls progress in the background, as with a progress thread."
             : "Non-blocking calls progress only inside MPI calls; --set messages.progress=background changes that.";
}

std::string why_not_smpi(const Machine& machine) {
  const std::optional<SmpiLimit> limit = limit_of_smpi(machine);
  return limit ? fmt::format(" They were not cross-checked in SimGrid, because {}.", limit->cause) : "";
}

std::vector<std::string> study_notes(const Study& study) {
  std::vector<std::string> notes = study.notes;
  if (study.is_of_calls() && std::ranges::any_of(predictions_of(study), is_approximate))
    notes.emplace_back(approximation_note);
  if (const Job& job = study.rows.front().prediction.job; has_overlap(*job.program) && !job.machine->has_streams())
    notes.push_back(progress_note(job.machine->platform()));
  std::ranges::move(prediction_notes(predictions_of(study)), std::back_inserter(notes));
  for (const std::string& fallback : study.is_of_calls() ? fallbacks_of(study) : std::vector<std::string>())
    notes.push_back(fallback_note(fallback));
  return notes;
}

Document document_of(const RunResult& result) {
  if (!result.study->is_of_calls()) return document_by_phase(*result.study);
  const Study& study = *result.study;
  const std::span<const Explanation> explanations(result.explanations.data(),
                                                  result.is_explained ? result.explanations.size() : 0);
  const auto prose = [&study, explanations](Prose& out) {
    out.paragraph(answer_of(study));
    out.gap();
    RowGroup rows;
    for (const RowGroup& group : group_rows(study, false)) append(rows, group);
    out.table(group_table(rows, study));
    for (const Explanation& explanation : explanations) write_explanation(out, explanation);
  };
  const Prediction& first = study.rows.front().prediction;
  Document document{.prose = prose,
                    .legend = legend_of(study),
                    .caveats = study.caveats,
                    .trust = trust_caveat(first.job.machine->platform(), first.simulated.engine),
                    .details = [&study](Prose& out) { write_study_details(out, study); },
                    .sheet = study_sheet(study),
                    .fields = [&study, explanations] { return study_fields(study, explanations); },
                    .own_format =
                        [&](std::ostream& out) {
                          result.is_for_nccl_tests ? write_study_nccl_tests(out, study)
                                                   : imb_text::write_study(out, study, result.imb);
                        }};
  add_notes(document.notes, study_notes(study));
  return document;
}

Sheet traffic_sheet(const RunResult& result) {
  if (!result.traffic) throw InternalError("the run has no traffic");
  return {.columns = {"src", "dst", "messages", "bytes"},
          .rows = [&traffic = *result.traffic](const Sheet::Sink& sink) {
            for (const PairTraffic& pair : traffic)
              sink({cell(static_cast<int>(pair.from)), cell(static_cast<int>(pair.to)), cell(pair.messages),
                    cell(pair.bytes)});
          }};
}

}  // namespace collsim
