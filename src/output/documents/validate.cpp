#include <nlohmann/json.hpp>

#include "core/quantity.hpp"
#include "core/text.hpp"
#include "output/documents/documents.hpp"
#include "output/documents/phrases.hpp"
#include "output/documents/pieces.hpp"
#include "output/nccl_tests/study.hpp"
#include "output/text_table.hpp"

namespace collsim {
namespace {

std::string_view status_of(const ComparedRow& row) {
  if (row.measured.sample.has_defects) return to_string(Status::WrongData);
  return row.is_missing ? "missing" : to_string(row.measured.sample.status);
}

std::vector<const Prediction*> predictions_of(const Validation& validation) {
  std::vector<const Prediction*> predictions;
  for (const ComparedTable& table : validation.tables) {
    if (table.expectation != Expectation::Simulated) continue;
    for (const ComparedRow& row : table.rows) predictions.push_back(&row.prediction);
  }
  return predictions;
}

std::vector<Cell> cells_of(const ComparedTable& table, const ComparedRow& row) {
  const Prediction& prediction = row.prediction;
  const Adjustment adjustment = prediction.adjustment.value_or(Adjustment());
  const auto if_simulated = [&](const Cell& value) {
    return table.expectation == Expectation::Simulated ? value : Cell();
  };
  return {cell(table.table.benchmark),
          cell(table.setup.layout.ranks),
          cell(row.bytes()),
          if_simulated(cell(prediction.job.loop().decision().actual.algorithm->name)),
          table.expectation == Expectation::Published ? cell(std::string_view("published"))
                                                      : if_simulated(cell(to_string(prediction.simulated.engine))),
          cell(row.measured_time()),
          table.expectation == Expectation::None ? Cell() : cell(row.simulated_time()),
          if_simulated(cell(prediction.simulated.hockney)),
          cell(row.error()),
          if_simulated(cell(row.hockney_error())),
          cell(status_of(row)),
          cell(std::ssize(row.measured.times)),
          cell(row.measured.spread()),
          cell(table.machine().layout().ranks_per_node),
          cell(to_string(table.setup.method)),
          cell(prediction.job.program->library->name()),
          cell(prediction.job.loop().calls),
          if_simulated(cell(join(prediction.job.loop().decision().fallbacks, "; "))),
          cell(table.table.file),
          cell(range_end(prediction.adjustment, row.simulated_time(), &Adjustment::low)),
          cell(range_end(prediction.adjustment, row.simulated_time(), &Adjustment::high)),
          prediction.is_calibrated() ? Cell(prediction.correction()) : Cell(),
          prediction.is_calibrated() ? Cell(adjustment.trend) : Cell(),
          prediction.is_calibrated() ? Cell(adjustment.is_unseen()) : Cell(),
          row.is_comparable() ? Cell(row.slowdown()) : Cell(),
          table.runs.variant > 0 ? cell(table.runs.variant) : Cell(),
          cell(row.measured.sample.overlap),
          cell(row.overlap)};
}

Sheet validation_sheet(const Validation& validation) {
  return {.columns = {"benchmark",
                      "ranks",
                      "bytes",
                      "algorithm",
                      "engine",
                      "measured_us",
                      "simulated_us",
                      "hockney_us",
                      "error",
                      "hockney_error",
                      "status",
                      "runs",
                      "spread",
                      "ppn",
                      "method",
                      "library",
                      "calls",
                      "fallback",
                      "file",
                      "low_us",
                      "high_us",
                      "correction",
                      "correction_trend",
                      "unseen_algorithm",
                      "slowdown",
                      "run",
                      "measured_overlap",
                      "simulated_overlap"},
          .rows = [&validation](const Sheet::Sink& sink) {
            for (const ComparedTable& table : validation.tables) {
              for (const ComparedRow& row : table.rows) sink(cells_of(table, row));
            }
          }};
}

Json summary_json(std::span<const ComparedTable> tables) {
  const std::optional<ErrorSummary> summary = summarise_errors(tables);
  const auto field = [&](double ErrorSummary::* which) { return summary ? to_json((*summary).*which) : Json(); };
  return {{"rows_compared", summary ? summary->rows : 0},
          {"median_abs_error", field(&ErrorSummary::median)},
          {"p90_abs_error", field(&ErrorSummary::ninetieth)},
          {"max_abs_error", field(&ErrorSummary::worst)},
          {"hockney_median_abs_error", field(&ErrorSummary::hockney_median)}};
}

Json finding_json(const Finding& finding) {
  Json rows = Json::array();
  for (const ExplainedRows& some : finding.rows) {
    rows.push_back({{"benchmark", some.benchmark},
                    {"ranks", some.ranks},
                    {"file", some.file},
                    {"line", some.line},
                    {"from_bytes", some.from.value()},
                    {"to_bytes", some.to.value()}});
  }
  return {
      {"kind", finding.kind},           {"benchmark", finding.benchmark},   {"ranks", finding.ranks},
      {"bytes", finding.bytes.value()}, {"message", finding.message},       {"severity", to_string(finding.severity)},
      {"file", finding.file},           {"hosts", finding.hosts},           {"advice", finding.advice},
      {"command", finding.command},     {"candidates", finding.candidates}, {"rows", rows}};
}

Json validation_fields(const Validation& validation) {
  Json summary = summary_json(validation.tables);
  summary["largest_engine_difference"] = to_json(cell(largest_engine_difference(predictions_of(validation))));
  summary["tables"] = Json::array();
  for (const ComparedTable& table : validation.tables) {
    Json entry{{"benchmark", table.table.benchmark},
               {"ranks", table.setup.layout.ranks},
               {"ppn", table.machine().layout().ranks_per_node},
               {"library", table.rows.front().prediction.job.program->library->name()},
               {"method", to_string(table.setup.method)},
               {"built", table.machine().summary()}};
    entry.update(summary_json({&table, 1}));
    summary["tables"].push_back(entry);
  }
  Json findings = Json::array();
  for (const Finding& finding : validation.findings) findings.push_back(finding_json(finding));
  return {{"version", COLLSIM_VERSION},
          {"platform", validation.platform->name},
          {"verdict", verdict_json(validation.verdict)},
          {"assumptions", validation.assumptions},
          {"skipped", validation.skipped},
          {"summary", summary},
          {"findings", findings}};
}

void write_compared_table(Prose& out, const ComparedTable& table) {
  out.paragraph(compared_title(table));
  if (table.expectation == Expectation::Simulated) out.paragraph(machine_title(table.machine()));
  out.gap();
  out.table(compared_table(table));
  out.gap();
  if (table.expectation != Expectation::Simulated) return;
  std::vector<std::string> fallbacks;
  for (const ComparedRow& row : table.rows) {
    for (const std::string& fallback : row.prediction.job.loop().decision().fallbacks) add_once(fallbacks, fallback);
  }
  for (const std::string& fallback : fallbacks) out.paragraph(fallback_note(fallback), "  ");
  if (!fallbacks.empty()) out.gap();
}

void write_summary(Prose& out, const Validation& validation) {
  out.paragraph("A ! marks a time above its 80% range; on a healthy machine, one time in ten is above it.");
  out.gap();
  out.paragraph("Summary: absolute error of the simulation, and of Hockney's model");
  out.gap();
  out.table(summary_table(validation));
  out.gap();
  out.paragraphs(prediction_notes(predictions_of(validation)));
  out.paragraph(describe_kind_of_error(validation) + " " + describe_engines(predictions_of(validation)));
}

bool names_its_runs(const Finding& finding) { return finding.kind == "outlier" || finding.kind == "pass-mark"; }

void write_findings(Prose& out, const Validation& validation) {
  for (const Finding& finding : joined_findings(validation)) {
    out.heading(finding_title(finding));
    out.paragraph(finding.message, "  ");
    if (!names_its_runs(finding)) out.paragraph(describe_rows(finding), "  Rows: ");
    if (!finding.command.empty()) out.verbatim("  Confirm: " + printable(finding.command));
    out.gap();
  }
}

void write_validation_table(Prose& out, const Validation& validation) {
  write_verdict(out, validation.verdict);
  TextTable table({"<finding", "<says"});
  for (const Finding& finding : validation.findings) {
    if (finding.severity != Severity::Note)
      table.add({finding_title(finding),
                 as_sentence(finding.summary) + (names_its_runs(finding) ? "" : " See " + describe_rows(finding))});
  }
  const bool is_one_run = validation.tables.size() == 1 && !validation.tables.front().runs.are_peers;

  if (table.rows().size() <= 1 + findings_in_headline)
    table = is_one_run ? compared_table(validation.tables.front()) : summary_table(validation);
  // The details have all of these tables.
  if (table.rows().size() == 1 || out.is_in_full) return;
  out.gap();
  out.table(table);
}

void write_validation_details(Prose& out, const Validation& validation) {
  write_further_advice(out, validation.verdict);
  write_findings(out, validation);
  out.paragraphs(validation.assumptions, "ASSUMED  ");
  for (const std::string& skipped : validation.skipped) out.paragraph(skipped + ".", "SKIPPED  ");
  if (!validation.assumptions.empty() || !validation.skipped.empty()) out.gap();
  for (const ComparedTable& table : validation.tables) write_compared_table(out, table);
  if (!predictions_of(validation).empty()) write_summary(out, validation);
}

std::string describe_basis(const Validation& validation) {
  std::string text = validation.platform->calibration ? "Calibrated" : "Uncalibrated";
  if (!validation.skipped.empty())
    text += fmt::format("; {} skipped", counted(std::ssize(validation.skipped), "table"));
  return text + ". " + first_assumption(validation.assumptions);
}

}  // namespace

std::string compared_title(const ComparedTable& table) {
  if (table.expectation != Expectation::Simulated)
    return fmt::format("{}, {} per node{}", table.title(), table.machine().layout().ranks_per_node,
                       table.expectation == Expectation::Published ? "; against published rates" : "");
  return fmt::format("{}, {} per node; library {}, method {}; times are {}", table.title(),
                     table.machine().layout().ranks_per_node,
                     table.rows.front().prediction.job.program->library->name(), to_string(table.setup.method),
                     table.has_only_means() ? "t_avg" : "t_max");
}

TextTable compared_table(const ComparedTable& table) {
  const bool on_gpus = table.machine().is_on_gpus();
  const bool is_simulated = table.expectation == Expectation::Simulated;
  TextTable text({"size", "measured", "spread", is_simulated ? "simulated" : "expected",
                  is_simulated ? "80% range" : "range", "<measured is", on_gpus ? "busbw" : "Hockney",
                  "overlap (simulated)", "<algorithm", "<engine"});
  for (const ComparedRow& row : table.rows) {
    const std::optional<Seconds> measured = row.measured_time();
    const std::optional<double> spread = row.measured.spread();
    text.add({format_size(row.bytes()), measured ? format_time(*measured) : std::string(status_of(row)),
              spread ? fmt::format("±{} of {}", format_percent(*spread), row.measured.times.size()) : "",
              table.expectation == Expectation::None ? "" : format_time(row.simulated_time()),
              format_range(row.prediction.adjustment, row.simulated_time()),
              row.is_comparable() ? describe_slowdown(row.slowdown()) + (row.excess() > 1 ? " !" : "") : "",
              on_gpus ? format_rate(row.prediction.job.loop().bus_bandwidth(measured.value_or(Seconds(0))))
                      : format_time(row.prediction.simulated.hockney),
              row.overlap
                  ? fmt::format("{:.0f}% ({:.0f}%)", 100 * row.measured.sample.overlap.value_or(0), 100 * *row.overlap)
                  : "",
              is_simulated ? to_string(row.prediction.job.loop().decision().actual) : "",
              std::string(on_gpus ? "" : to_string(row.prediction.simulated.engine))});
  }
  return text;
}

TextTable summary_table(const Validation& validation) {
  TextTable text({"<table", "rows", "last busbw", "median error", "90th pct", "worst", "Hockney's median"});
  const auto add = [&](const std::string& title, std::span<const ComparedTable> tables) {
    const std::optional<ErrorSummary> summary = summarise_errors(tables);
    if (!summary) return;
    const bool on_gpus = tables.front().machine().is_on_gpus();
    const ComparedRow& last = tables.front().rows.back();
    const std::optional<Seconds> time = on_gpus && tables.size() == 1 ? last.measured_time() : std::nullopt;
    text.add({title, std::to_string(summary->rows),
              time ? format_rate(last.prediction.job.loop().bus_bandwidth(*time)) : "", format_percent(summary->median),
              format_percent(summary->ninetieth), format_percent(summary->worst),
              on_gpus ? "" : format_percent(summary->hockney_median)});
  };
  for (const ComparedTable& table : validation.tables) add(table.title(), {&table, 1});
  if (validation.tables.size() > 1) add("all", validation.tables);
  return text;
}

std::vector<Finding> joined_findings(const Validation& validation) {
  std::vector<Finding> joined;
  for (const Finding& finding : validation.findings) {
    // After their first sentence, these two kinds only guess at the cause.
    const bool can_join = finding.kind == "slower-than-larger" || finding.kind == "too-slow";
    const auto is_same_step = [&](const Finding& other) {
      return other.severity == Severity::Note && other.rows == finding.rows;
    };
    const auto earlier = can_join ? std::ranges::find_if(joined, is_same_step) : joined.end();
    if (earlier == joined.end()) {
      joined.push_back(finding);
      continue;
    }
    earlier->kind += ", " + finding.kind;
    earlier->message += " " + as_sentence(finding.message.substr(0, finding.message.find(". ")));
    if (earlier->command.empty()) earlier->command = finding.command;
  }
  return joined;
}

std::string finding_title(const Finding& finding) {
  const std::string table = finding.benchmark.empty() ? "a table" : finding.rows.front().title;
  const bool names_a_size =
      finding.severity == Severity::Note ||
      (finding.rows.front().from == finding.rows.front().to && finding.bytes > no_bytes && finding.rows.size() == 1);
  return fmt::format("{} {}: {}{}", upper_case(to_string(finding.severity)), finding.kind, table,
                     names_a_size && finding.ranks != 1 ? ", " + format_size(finding.bytes) : "");
}

std::string describe_rows(const Finding& finding) {
  constexpr std::size_t most_named = 6;
  const std::vector<std::string> places = texts_of(finding.rows, [&](const ExplainedRows& some) {
    if (some.to == no_bytes) return fmt::format("{}:{}", some.file, some.line);
    return fmt::format("{}{}{} ({}:{})", finding.rows.size() > 1 ? some.title + ", " : "", format_size(some.from),
                       some.to > some.from ? " to " + format_size(some.to) : "", some.file,
                       std::max(some.line, some.line_of_row));
  });
  return first_few(places, finding.rows.size() > 2 * most_named ? 2 : most_named, "; ") +
         (finding.hosts.empty() ? "" : ", on " + first_few(finding.hosts, most_named));
}

std::string describe_kind_of_error(const Validation& validation) {
  return validation.platform->calibration
             ? "The platform is calibrated. On the runs it was fitted to, these errors show the quality of the fit; "
               "only on other runs do they show how well it predicts."
             : "These errors are uncalibrated: collsim did not fit the platform to these runs.";
}

Document document_of(const ValidateResult& result) {
  const Validation& validation = result.validation;
  Document document{.prose = [&](Prose& out) { write_validation_table(out, validation); },
                    .caveats = {validation.verdict.caveat},
                    .trust = describe_basis(validation),
                    .details = [&](Prose& out) { write_validation_details(out, validation); },
                    .sheet = validation_sheet(validation),
                    .fields = [&] { return validation_fields(validation); }};
  for (const std::string& assumption : validation.assumptions)
    document.cautions.push_back({.text = "assumed: " + assumption});
  add_notes(document.cautions, validation.skipped, Note::Kind::Warning);
  return document;
}

}  // namespace collsim
