#include <algorithm>
#include <map>

#include "analysis/findings/rules.hpp"
#include "core/text.hpp"

namespace collsim {

void test_single_ranks(const std::vector<MeasuredTable>& runs, Inquiry& inquiry) {
  std::vector<MeasuredTable> lone_runs;
  std::ranges::copy_if(inquiry.options.failed_runs, std::back_inserter(lone_runs), [](const MeasuredTable& run) {
    return run.complaint && run.complaint->known->kind == "single-rank";
  });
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
  const bool is_certain = !lone_runs.empty() || most_copies > 1;
  if (!is_certain && (alone.empty() || alone.size() < runs.size())) return;
  MeasuredTable first = lone_runs.empty() ? *alone.front() : lone_runs.front();
  first.ranks = 1;
  Finding finding = finding_of(
      {.kind = "single-rank",
       .severity = is_certain ? Severity::Fault : Severity::Warning,
       .summary = "the benchmark ran as a single rank, so the launcher probably does not match its MPI library",
       .evidence = fmt::format("{} A program does that when the launcher belongs to a different MPI from the one it "
                               "was built with: each copy starts alone, as rank 0 of 1.",
                               !lone_runs.empty() ? "The benchmark refused to run, since it had only one process."
                               : most_copies > 1  ? fmt::format("{} copies each ran on one process.", most_copies)
                                                  : "It ran on one process, so it sent no messages.")},
      first, {}, no_bytes, no_bytes);
  if (lone_runs.empty()) finding.rows.clear();
  for (const MeasuredTable* table : alone)
    finding.rows.push_back(
        finding_of({.kind = "single-rank"}, *table, {}, table->rows.front().bytes, table->rows.back().bytes)
            .rows.front());
  inquiry.cases.push_back({.finding = std::move(finding)});
}

}  // namespace collsim
