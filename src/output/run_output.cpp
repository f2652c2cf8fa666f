#include "output/run_output.hpp"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "core/quantity.hpp"
#include "core/text.hpp"
#include "output/explain_output.hpp"
#include "output/imb_text.hpp"
#include "output/prediction_text.hpp"
#include "output/text_table.hpp"
#include "output/titles.hpp"

namespace collsim {
namespace {

constexpr std::string_view approximation_note =
    "Approximate times are scaled up from a sample of the rounds; checks up to 9600 ranks were within 5%.";

Sheet study_sheet(const Study& study) {
  return {{"collective",  "algorithm",       "ranks",    "ppn",        "bytes",      "engine",
           "t_min_us",    "t_max_us",        "t_avg_us", "hockney_us", "messages",   "hockney_exact",
           "parameters",  "requested",       "fallback", "parts",      "best",       "library_choice",
           "method",      "calls",           "library",  "root",       "nodes",      "reduce_scatter_size",
           "approximate", "played_messages", "t_low_us", "t_high_us",  "correction", "unseen_algorithm"},
          [&study](const Sheet::Sink& sink) {
            for (const StudyRow& row : study.rows) {
              const Outcome& outcome = row.outcome;
              const Job& job = outcome.job;
              const CollectiveTraits& kind = traits(job.operation.collective);
              sink({cell(kind.name),
                    cell(outcome.decision.actual.algorithm->name),
                    cell(job.machine->layout().ranks),
                    cell(job.machine->layout().ranks_per_node),
                    cell(job.operation.bytes),
                    cell(to_string(outcome.engine)),
                    cell(outcome.timing.min),
                    cell(outcome.timing.max),
                    cell(outcome.timing.mean),
                    cell(outcome.hockney),
                    cell(outcome.timing.messages),
                    outcome.hockney_is_exact,
                    cell(join(list_parameters(outcome.decision.actual), ":")),
                    cell(row.requested()),
                    cell(join(outcome.decision.fallbacks, "; ")),
                    cell(join(outcome.decision.parts, " + ")),
                    row.is_best,
                    row.is_library_choice,
                    cell(to_string(job.method)),
                    cell(job.calls),
                    cell(job.library->name()),
                    kind.rooted ? cell(job.operation.root) : Cell(),
                    cell(job.machine->placement().node_count()),
                    kind.id == Collective::ReduceScatter ? cell(name_of_size_meaning(job.operation.bytes_are_vector))
                                                         : Cell(),
                    outcome.is_approximate(),
                    cell(outcome.played_messages),
                    cell(range_end(outcome, outcome.timing.max, &Forecast::low)),
                    cell(range_end(outcome, outcome.timing.max, &Forecast::high)),
                    outcome.prediction ? Cell(outcome.correction()) : Cell(),
                    outcome.prediction ? Cell(outcome.prediction->is_unseen) : Cell()});
            }
          }};
}

void write_study_json(std::ostream& out, const Study& study, const std::vector<Explanation>& explanations) {
  const Job& first = study.rows.front().outcome.job;
  std::vector<std::string> fabrics;
  for (const RowGroup& group : group_rows(study, false))
    add_once(fabrics, group.front()->outcome.job.machine->summary());
  Json others{{"version", COLLSIM_VERSION},
              {"platform", first.machine->platform().name},
              {"built", fabrics},
              {"largest_engine_difference", to_json(cell(largest_engine_difference(outcomes_of(study))))},
              {"notes", study_notes(study)}};
  for (const Explanation& explanation : explanations) others["explanations"].push_back(explanation_json(explanation));
  write_json(out, study_sheet(study), others);
}

void write_group(std::ostream& out, const RowGroup& group, const Study& study) {
  const Machine& machine = *group.front()->outcome.job.machine;
  write_paragraph(out, group_title(group));
  write_paragraph(out, machine_title(machine));
  out << '\n';
  group_table(group, study).write(out);
  out << '\n';
  std::vector<std::string> compositions;
  for (const StudyRow* row : group) {
    const Decision& decision = row->outcome.decision;
    if (!decision.parts.empty())
      add_once(compositions, fmt::format("{} = {}", to_string(decision.actual), join(decision.parts, " + ")));
  }
  for (const std::string& composition : compositions) write_paragraph(out, composition, "  ");
  if (!compositions.empty()) out << '\n';
}

std::vector<std::string> fallbacks_of(const Study& study) {
  std::vector<std::string> fallbacks;
  for (const StudyRow& row : study.rows) {
    for (const std::string& fallback : row.outcome.decision.fallbacks) add_once(fallbacks, fallback);
  }
  return fallbacks;
}

void write_study_table(std::ostream& out, const Study& study) {
  const std::vector<std::string> fallbacks = fallbacks_of(study);
  for (const RowGroup& group : group_rows(study, false)) write_group(out, group, study);
  for (std::size_t nth = 0; nth < fallbacks.size(); ++nth)
    write_paragraph(out, fallback_note(fallbacks[nth]), fmt::format("[{}] ", nth + 1));
  if (study.compares) out << "* is the library's choice.\n";
  if (std::ranges::any_of(study.rows, [](const StudyRow& row) { return !row.outcome.hockney_is_exact; }))
    out << "≤ marks a closed form that is only an upper bound in Hockney's model.\n";
  for (const std::string& note : study.notes) write_paragraph(out, note);
  for (const std::string& note : prediction_notes(outcomes_of(study))) write_paragraph(out, note);
  write_paragraph(out, describe_engines(outcomes_of(study)));
}

void write_imb_row(std::ostream& out, const Outcome& outcome, const ImbSettings& imb) {
  const Job& job = outcome.job;
  const Bytes size = job.operation.bytes;
  const ImbLimits limits{job.operation.collective, job.machine->layout().ranks, job.operation.bytes_are_vector,
                         imb.version.value_or(job.method == Method::Imb3 ? 3.2 : 2019), imb.memory_limit};
  if (limits.status(size) == Status::Ok) {
    imb_text::write_row(out, limits.collective, size, imb_repetitions(size), outcome.timing);
  } else {
    imb_text::write_refusal(out, limits, size);
    imb_text::write_comment(out, fmt::format("If it ran, it would take {}.", format_time(outcome.timing.max)));
  }
  const Bytes of_node = limits.memory(size) * job.machine->placement().most_ranks_per_node();
  const Bytes installed = job.machine->platform().node.memory.value_or(of_node);
  if (of_node > installed) {
    imb_text::write_comment(out, fmt::format("That row would not fit in a node's memory: it needs {} of {}.",
                                             format_memory(of_node), format_memory(installed)));
  }
}

void write_study_imb(std::ostream& out, const Study& study, const ImbSettings& imb) {
  const Job& first = study.rows.front().outcome.job;
  const bool vectors =
      std::ranges::any_of(study.rows, [](const StudyRow& row) { return row.outcome.job.operation.bytes_are_vector; });
  imb_text::write_banner(out, true, first.library->name(), first.method, vectors);
  imb_text::write_comment(out, "collsim platform: " + first.machine->platform().name);
  for (const RowGroup& group : group_rows(study, true)) {
    const Job& job = group.front()->outcome.job;
    imb_text::write_heading(out, job.operation.collective, job.machine->layout(),
                            group.front()->is_automatic ? "" : group.front()->requested());
    for (const StudyRow* row : group) write_imb_row(out, row->outcome, imb);
  }
  imb_text::write_end(out);
}

}  // namespace

std::vector<RowGroup> group_rows(const Study& study, bool by_algorithm) {
  std::vector<RowGroup> groups;
  std::map<std::tuple<Collective, const Machine*, std::string>, std::size_t> known;
  for (const StudyRow& row : study.rows) {
    const Job& job = row.outcome.job;
    const std::size_t nth =
        known
            .try_emplace({job.operation.collective, job.machine.get(), by_algorithm ? row.requested() : ""},
                         groups.size())
            .first->second;
    if (nth == groups.size()) groups.emplace_back();
    groups[nth].push_back(&row);
  }
  return groups;
}

std::string group_title(const RowGroup& group) {
  const Job& job = group.front()->outcome.job;
  return fmt::format("{} on {}; library {}, method {}", traits(job.operation.collective).title,
                     layout_title(job.machine->layout()), job.library->name(), to_string(job.method));
}

TextTable group_table(const RowGroup& group, const Study& study) {
  const bool falls_back =
      std::ranges::any_of(group, [](const StudyRow* row) { return !row->outcome.decision.fallbacks.empty(); });
  const std::vector<std::string> fallbacks = falls_back ? fallbacks_of(study) : std::vector<std::string>();
  TextTable table(
      {"size", "<algorithm", "t_min", "t_max", "t_avg", "80% range", "Hockney", "messages", "<engine", "<"});
  for (const StudyRow* row : group) {
    const Outcome& outcome = row->outcome;
    std::string name = to_string(outcome.decision.actual);
    for (const std::string& fallback : outcome.decision.fallbacks)
      name += fmt::format(" [{}]", std::ranges::find(fallbacks, fallback) - fallbacks.begin() + 1);
    if (study.compares && row->is_library_choice) name += " *";
    table.add({format_size(outcome.job.operation.bytes), name, format_time(outcome.timing.min),
               (outcome.is_approximate() ? "≈" : "") + format_time(outcome.timing.max),
               format_time(outcome.timing.mean), format_range(outcome, outcome.timing.max),
               (outcome.hockney_is_exact ? "" : "≤") + format_time(outcome.hockney),
               outcome.prediction ? "" : std::to_string(outcome.timing.messages),
               std::string(to_string(outcome.engine)), study.compares && row->is_best ? "best" : ""});
  }
  return table;
}

std::optional<double> largest_engine_difference(const std::vector<const Outcome*>& outcomes) {
  std::optional<double> largest;
  for (const Outcome* outcome : outcomes) largest = std::max(largest, outcome->engine_difference);
  return largest;
}

std::string describe_engines(const std::vector<const Outcome*>& outcomes) {
  std::vector<std::string> uses;
  for (const Engine engine : {Engine::Smpi, Engine::Flow, Engine::Hockney}) {
    const std::int64_t rows = std::ranges::count(outcomes, engine, &Outcome::engine);
    if (rows > 0) uses.push_back(fmt::format("{} from {}", counted(rows, "row"), to_string(engine)));
  }
  const std::optional<double> difference = largest_engine_difference(outcomes);
  return join(uses, ", ") + "." +
         (std::ranges::any_of(outcomes, &Outcome::is_approximate) ? fmt::format(" {}", approximation_note) : "") +
         (difference ? fmt::format(" Where flow and smpi both ran, they differ by at most {:.3f}%.", 100 * *difference)
                     : "");
}

std::vector<std::string> study_notes(const Study& study) {
  std::vector<std::string> notes = study.notes;
  if (std::ranges::any_of(outcomes_of(study), &Outcome::is_approximate)) notes.emplace_back(approximation_note);
  std::ranges::move(prediction_notes(outcomes_of(study)), std::back_inserter(notes));
  for (const std::string& fallback : fallbacks_of(study)) notes.push_back(fallback_note(fallback));
  return notes;
}

void write_study(std::ostream& out, const Study& study, Format format, const ImbSettings& imb,
                 const std::vector<Explanation>& explanations) {
  switch (format) {
    case Format::Table:
      write_study_table(out, study);
      for (const Explanation& explanation : explanations) write_explanation(out, explanation);
      break;
    case Format::Csv: write_csv(out, study_sheet(study)); break;
    case Format::Json: write_study_json(out, study, explanations); break;
    case Format::Imb: write_study_imb(out, study, imb); break;
  }
}

void write_traffic(std::ostream& out, const std::vector<PairTraffic>& traffic) {
  write_csv(out, {{"src", "dst", "messages", "bytes"}, [&traffic](const Sheet::Sink& sink) {
                    for (const PairTraffic& pair : traffic)
                      sink({cell(static_cast<int>(pair.from)), cell(static_cast<int>(pair.to)), cell(pair.messages),
                            cell(pair.bytes)});
                  }});
}

}  // namespace collsim
