#include "analysis/findings/examination.hpp"

#include <algorithm>

#include "analysis/findings/rules.hpp"
#include "core/lists.hpp"
#include "core/statistics.hpp"

namespace collsim {

ExplainedRows explained_rows(const MeasuredTable& table, const RunsOfTable& runs, Bytes from, Bytes to) {
  const auto row = std::ranges::find(table.rows, from, &Sample::bytes);
  return {table.benchmark,
          table.ranks.value_or(0),
          runs.title_of(table),
          table.file,
          table.line,
          from,
          to,
          row != table.rows.end() ? row->line : 0};
}

Finding finding_of(Symptom symptom, const MeasuredTable& table, const RunsOfTable& runs, Bytes from, Bytes to) {
  const Rule& rule = rule_of(symptom.kind);
  if (symptom.advice.empty()) symptom.advice = rule.advice;
  return {.kind = std::string(symptom.kind),
          .benchmark = table.benchmark,
          .ranks = table.ranks.value_or(0),
          .bytes = from,
          .message = symptom.evidence + (symptom.advice.empty() ? "" : " " + symptom.advice),
          .severity = symptom.severity.value_or(rule.severity),
          .summary = std::move(symptom.summary),
          .advice = std::move(symptom.advice),
          .command = symptom.command.empty() ? std::string(rule.command) : std::move(symptom.command),
          .file = table.file,
          .hosts = runs.hosts,
          .rows = {explained_rows(table, runs, from, to)},
          .candidates = std::move(symptom.candidates),
          .factor = symptom.factor};
}

bool Inquiry::has_finding(const ComparedTable& table, Severity least) const {
  return std::ranges::any_of(cases, [&](const Case& one) {
    return one.table != nullptr && one.finding.severity >= least &&
           std::ranges::any_of(one.finding.rows, [&](const ExplainedRows& rows) {
             return rows.line == table.table.line && rows.file == table.table.file && rows.title == table.title();
           });
  });
}

void Inquiry::report(Symptom symptom, const MeasuredTable& run, std::string group) {
  const Bytes last = run.rows.empty() ? no_bytes : run.rows.back().bytes;
  cases.push_back(
      {.finding = finding_of(std::move(symptom), run, {.hosts = run.hosts()}, last, last), .group = std::move(group)});
}

void Examination::report(Symptom symptom, Bytes from, Bytes to, Damage damage) const {
  const Rule& rule = rule_of(symptom.kind);
  const bool is_in_doubt = inquiry_.hardware.is_guess && rule.basis == Basis::Hardware && !symptom.holds_anywhere;
  Finding finding = finding_of(std::move(symptom), compared_.table, compared_.runs, from, to);
  finding.is_in_doubt = is_in_doubt && finding.severity != Severity::Note;
  const std::string group = rule.basis == Basis::Run ? compared_.title() : compared_.runs.machine_key(compared_.table);
  inquiry_.cases.push_back({std::move(finding), &compared_, group, std::move(damage)});
}

void Examination::report_runs(const std::function<double(const ComparedRow&)>& excess, const Describer& describe,
                              Needs needs) const {
  const std::vector<ComparedRow>& rows = compared_.rows;
  const auto offends = [&](const ComparedRow& row) {
    return row.measured_time() > Seconds(0) && (row.is_comparable() || needs == Needs::Time) && excess(row) > 1;
  };
  for (auto first = std::ranges::find_if(rows, offends); first != rows.end();) {
    const auto end = std::find_if_not(first, rows.end(), offends);
    const ComparedRow& worst = *std::ranges::max_element(first, end, {}, excess);
    const bool are_alike = excess(*std::ranges::min_element(first, end, {}, excess)) == excess(worst);
    const std::string sizes =
        end - first == 1 ? "At " + format_size(first->bytes())
                         : fmt::format("From {} to {}{},", format_size(first->bytes()), format_size((end - 1)->bytes()),
                                       are_alike ? "" : ", and most at " + format_size(worst.bytes()));
    report(describe(sizes, worst), first->bytes(), (end - 1)->bytes());
    first = std::find_if(end, rows.end(), offends);
  }
}

std::vector<const ComparedRow*> timed_rows(const ComparedTable& table) {
  return filtered(measured_rows(table), [](const ComparedRow* row) { return row->is_comparable(); });
}

std::vector<const ComparedRow*> measured_rows(const ComparedTable& table) {
  std::vector<const ComparedRow*> rows;
  for (const ComparedRow& row : table.rows) {
    if (row.measured_time() > Seconds(0) && (row.bytes() > no_bytes || table.rows.size() == 1)) rows.push_back(&row);
  }
  return rows;
}

TableMedians medians_of(const std::vector<const ComparedRow*>& rows,
                        const std::function<double(const ComparedRow&)>& value) {
  constexpr std::ptrdiff_t rows_at_an_end = 5;
  if (rows.empty()) return {};
  std::vector<double> values = mapped(rows, [&](const ComparedRow* row) { return value(*row); });
  if (std::ssize(values) < 2 * rows_at_an_end) return {.all = median(values)};
  return {.all = median(values),
          .smallest = median({values.begin(), values.begin() + rows_at_an_end}),
          .largest = median({values.end() - rows_at_an_end, values.end()})};
}

}  // namespace collsim
