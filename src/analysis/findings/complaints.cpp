// What a log says about its run: errors and warnings, a launch as a single rank, and an end that came early.

#include <algorithm>
#include <map>
#include <set>

#include "analysis/findings/rules.hpp"
#include "core/text.hpp"

namespace collsim {
namespace {

std::string run_name(const MeasuredTable& run) { return run.benchmark.empty() ? "the run" : run.title(); }

std::string place_of(const Complaint& complaint) {
  if (!complaint.further_hosts.empty()) return fmt::format(" on {} nodes", complaint.further_hosts.size() + 1);
  if (complaint.host.empty() && complaint.adapter.empty()) return {};
  if (complaint.host.empty() || complaint.adapter.empty()) return " on " + complaint.host + complaint.adapter;
  return fmt::format(" on {} of {}", complaint.adapter, complaint.host);
}

Symptom symptom_of(const MeasuredTable& run, const Complaint& complaint) {
  const KnownComplaint& known = *complaint.known;
  const bool is_stop = known.gravity == Gravity::Stop;
  const bool is_hint = known.gravity == Gravity::Hint || known.gravity == Gravity::Obstacle;
  const std::string when = run.rows.empty() ? "before its first row" : "after " + format_size(run.rows.back().bytes);
  const std::string summary =
      complaint.ended_run
          ? fmt::format("{} {}{} {}: {}", run_name(run), is_stop ? "stopped" : "died", place_of(complaint), when,
                        known.meaning)
          : fmt::format("{}{}", known.meaning, place_of(complaint).empty() ? "" : "," + place_of(complaint));
  return {
      .kind = known.kind,
      .severity = complaint.ended_run && !is_stop ? Severity::Fault
                  : is_hint                       ? Severity::Note
                                                  : Severity::Warning,
      .summary = summary,
      .evidence = (complaint.text.empty() ? "" : fmt::format("Line {} says \"{}\". ", complaint.line, complaint.text)) +
                  as_sentence(summary),
      .advice = std::string(known.advice),
      .command = std::string(known.command)};
}

bool is_about_times_of(const Case& one, const MeasuredTable& run) {
  return one.table != nullptr && one.finding.severity != Severity::Note && one.finding.kind != "too-fast" &&
         rule_of(one.finding.kind).basis == Basis::Hardware && one.finding.file == run.file;
}

/// A warning above slow times is their likely cause.
void take_over_slow_times(Symptom& symptom, const MeasuredTable& run, std::vector<Case>& cases) {
  const auto slow = std::ranges::find_if(cases, [&](const Case& one) { return is_about_times_of(one, run); });
  if (slow == cases.end()) {
    symptom.evidence += " No time is slow enough to be blamed on it.";
    return;
  }
  const Finding& finding = slow->finding;
  if (symptom.kind == "library-error") {
    slow->finding.message += " " + symptom.evidence;
    return;
  }
  const std::string slowness =
      finding.summary.substr(0, std::min(finding.summary.find(", for no"), finding.summary.find(", consistent")));
  symptom.severity = finding.severity >= Severity::Warning ? Severity::Fault : Severity::Warning;
  symptom.summary += "; " + slowness;
  symptom.evidence += " " + as_sentence(slowness);
  symptom.factor = finding.factor;
  std::erase_if(cases, [&](const Case& one) { return is_about_times_of(one, run) && one.finding.kind != "tcp"; });
}

void report_early_end(const MeasuredTable& run, const EarlyEnd& end, Inquiry& inquiry) {
  const std::string summary =
      end.next == run.rows.back().bytes
          ? fmt::format("{} has no final result", run.title())
          : fmt::format("{} stops after {}, at {} of {}", run.title(), format_size(run.rows.back().bytes),
                        format_size(end.next), format_size(end.planned));
  inquiry.report({.kind = "table-stops",
                  .severity = end.is_certain ? Severity::Warning : Severity::Unknown,
                  .summary = summary + (end.is_certain ? ", so it probably hung"
                                                       : ", and the file does not say whether it was meant to"),
                  .evidence = fmt::format("{}. {}", summary,
                                          end.is_certain ? "It hung, was stopped, or was pasted in part."
                                                         : "Without its command, a short range looks like a hang."),
                  .advice = end.is_certain ? "" : "Put the benchmark's command above the table, or run it to its end."},
                 run, end.is_certain ? "certain" : "");
}

void report_complaint(const MeasuredTable& run, const Complaint& complaint, bool is_end_explained,
                      std::vector<Case>& of_times, Inquiry& inquiry) {
  const std::string_view kind = complaint.known->kind;
  if (kind == "single-rank" || (is_end_explained && (kind == "run-died" || kind == "table-stops"))) return;
  Symptom symptom = symptom_of(run, complaint);
  if (symptom.severity == Severity::Note) take_over_slow_times(symptom, run, of_times);
  inquiry.report(std::move(symptom), run, std::string(complaint.known->meaning));
  if (complaint.host.empty()) return;
  std::vector<std::string>& hosts = inquiry.cases.back().finding.hosts = {complaint.host};
  hosts.insert(hosts.end(), complaint.further_hosts.begin(), complaint.further_hosts.end());
}

}  // namespace

void test_logs(const std::vector<MeasuredTable>& runs, Inquiry& inquiry) {
  // IMB's tables have been explained by their buffers.
  std::set<std::pair<std::string, std::int64_t>> explained;
  for (const Case& one : inquiry.cases) {
    if (one.finding.kind == "table-stops" || one.finding.kind == "defects")
      explained.emplace(one.finding.file, one.finding.rows.front().line);
  }
  std::map<std::string, Bytes> largest_of_peers;
  for (const MeasuredTable& run : runs) {
    Bytes& largest = largest_of_peers[manner_of(run)];
    largest = std::max(largest, run.rows.back().bytes);
  }
  std::vector<Case> of_times = std::exchange(inquiry.cases, {});
  for (const std::vector<MeasuredTable>* some : {&runs, &inquiry.options.failed_runs}) {
    for (const MeasuredTable& run : *some) {
      const bool is_explained = explained.contains({run.file, run.line});
      std::optional<EarlyEnd> end = run.rows.empty() || is_explained ? std::nullopt : early_end_of(run);
      if (end && largest_of_peers[manner_of(run)] >= end->next) end->is_certain = true;
      if (end && !run.complaint.value_or(Complaint()).ended_run) report_early_end(run, *end, inquiry);
      if (run.complaint) report_complaint(run, *run.complaint, is_explained, of_times, inquiry);
    }
  }
  inquiry.cases.insert(inquiry.cases.begin(), of_times.begin(), of_times.end());
}

void test_single_ranks(const std::vector<MeasuredTable>& runs, Inquiry& inquiry) {
  const auto refused = std::ranges::find_if(inquiry.options.failed_runs, [](const MeasuredTable& run) {
    return run.complaint && run.complaint->known->kind == "single-rank";
  });
  const bool has_refused = refused != inquiry.options.failed_runs.end();
  std::vector<const MeasuredTable*> alone;
  std::map<std::pair<std::string, std::string>, int> copies;
  int most_copies = 0;
  for (const MeasuredTable& table : runs) {
    // A user may have run one rank on purpose, among other counts.
    if (table.ranks != 1 || table.waiting > 0 || table.groups > 1 || table.run->simulated || !table.collective() ||
        table.tool == Tool::Nccl)
      continue;
    alone.push_back(&table);
    most_copies = std::max(most_copies, ++copies[{table.file, table.benchmark}]);
  }
  const bool is_certain = has_refused || most_copies > 1;
  if (!is_certain && (alone.empty() || alone.size() < runs.size())) return;
  MeasuredTable first = has_refused ? *refused : *alone.front();
  first.ranks = 1;
  Finding finding = finding_of(
      {.kind = "single-rank",
       .severity = is_certain ? Severity::Fault : Severity::Warning,
       .summary = "the benchmark ran as a single rank, so the launcher probably does not match its MPI library",
       .evidence = fmt::format("{} A program does that when the launcher belongs to a different MPI from the one it "
                               "was built with: each copy starts alone, as rank 0 of 1.",
                               has_refused       ? "The benchmark refused to run, since it had only one process."
                               : most_copies > 1 ? fmt::format("{} copies each ran on one process.", most_copies)
                                                 : "It ran on one process, so it sent no messages.")},
      first, {}, no_bytes, no_bytes);
  if (!has_refused) finding.rows.clear();
  for (const MeasuredTable* table : alone)
    finding.rows.push_back(explained_rows(*table, {}, table->rows.front().bytes, table->rows.back().bytes));
  inquiry.cases.push_back({.finding = std::move(finding)});
}

}  // namespace collsim
