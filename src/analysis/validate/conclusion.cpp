#include <algorithm>
#include <map>

#include "analysis/validate/diagnosis.hpp"
#include "core/statistics.hpp"
#include "core/text.hpp"

namespace collsim {
namespace {

constexpr std::size_t findings_in_headline = 2;

bool is_failure(const Finding& finding) {
  return finding.kind == "int-overflow" || finding.kind == "table-stops" || finding.kind == "run-died";
}

/// Other kinds are the machine's.
bool is_of_one_table(const Finding& finding) { return is_failure(finding) || finding.kind == "run-spread"; }

bool comes_before(const Finding& a, const Finding& b) {
  // Wrong data and failed runs matter more than any time. Notes stay in the order of their tables.
  const auto rank = [](const Finding& finding) {
    return std::tuple(finding.severity, finding.kind == "defects",
                      finding.severity != Severity::Note && is_failure(finding),
                      finding.severity == Severity::Note ? 0 : finding.factor);
  };
  return rank(a) > rank(b);
}

std::vector<Finding> join_cases(std::vector<Case> cases) {
  std::ranges::stable_sort(cases, comes_before, &Case::finding);
  std::vector<Finding> findings;
  std::map<std::tuple<std::string, std::string, const ComparedTable*>, std::size_t> known;
  for (Case& one : cases) {
    const bool is_of_table = is_of_one_table(one.finding);
    if (one.finding.severity != Severity::Note) {
      const auto [entry, is_new] = known.try_emplace(
          {one.finding.kind, one.table->runs.machine_key(one.table->table), is_of_table ? one.table : nullptr},
          findings.size());
      if (!is_new) {
        Finding& first = findings[entry->second];
        first.rows.insert(first.rows.end(), one.finding.rows.begin(), one.finding.rows.end());
        for (const std::string& host : one.finding.hosts) add_once(first.hosts, host);
        continue;
      }
    }
    findings.push_back(std::move(one.finding));
  }
  return findings;
}

std::string describe_health(const Validation& validation) {
  std::vector<double> slowdowns;
  std::int64_t above = 0;
  std::int64_t below = 0;
  for (const ComparedTable& table : validation.tables) {
    for (const ComparedRow* row : timed_rows(table)) {
      slowdowns.push_back(row->slowdown());
      above += row->excess() > 1 ? 1 : 0;
      below += row->is_below_range() ? 1 : 0;
    }
  }
  if (slowdowns.empty()) return "No row has a time to compare, and nothing else is wrong.";
  return fmt::format(
      "Nothing points to a fault: {} of {} are within the range expected of a healthy {}{}, and the median is {}.",
      std::ssize(slowdowns) - above - below, counted(std::ssize(slowdowns), "time"), validation.platform->name,
      below > 0 ? fmt::format(", {} {} faster", below, below == 1 ? "is" : "are") : "",
      describe_slowdown(median(slowdowns), " than expected"));
}

}  // namespace

std::string describe_slowdown(double slowdown, std::string_view comparison) {
  const double factor = std::max(slowdown, 1 / slowdown);
  if (factor < 1.05) return "as expected";
  return fmt::format("{:.{}f}x {}{}", factor, factor < 10 ? 1 : 0, slowdown > 1 ? "slower" : "faster", comparison);
}

void compare_runs(const std::vector<ComparedTable>& tables, std::vector<Case>& cases) {
  std::map<int, std::vector<const ComparedTable*>> by_series;
  for (const ComparedTable& table : tables) {
    if (table.runs.variant > 0) by_series[table.runs.family].push_back(&table);
  }
  const auto has_cause = [&](const ComparedTable* table) {
    return std::ranges::any_of(cases, [&](const Case& one) {
      return one.finding.severity != Severity::Note &&
             std::ranges::count(one.finding.rows, table->title(), &ExplainedRows::title) > 0;
    });
  };
  const auto slowness = [](const ComparedTable* table) {
    const TableMedians medians = medians_of(timed_rows(*table), &ComparedRow::slowdown);
    return medians.all + medians.smallest + medians.largest;
  };
  for (const auto& [family, variants] : by_series) {
    const ComparedTable* fastest = std::ranges::min(variants, {}, slowness);
    for (const ComparedTable* table : variants) {
      std::map<Bytes, double> ratios;
      for (const ComparedRow* row : timed_rows(*table)) {
        const auto other = std::ranges::find(fastest->rows, row->bytes(), &ComparedRow::bytes);
        if (other != fastest->rows.end() && other->is_comparable())
          ratios[row->bytes()] = row->slowdown() / other->slowdown();
      }
      if (table == fastest || ratios.empty()) continue;
      const auto [size, ratio] = *std::ranges::max_element(ratios, {}, &std::pair<const Bytes, double>::second);
      const std::string summary = fmt::format("{} is up to {:.1f}x slower than run {}{}", table->title(), ratio,
                                              fastest->runs.variant, has_cause(fastest) ? "" : ", which is healthy");
      Examination(*table, cases)
          .report_whole({.kind = "run-spread",
                         .severity = has_cause(table) ? Severity::Note : Severity::Warning,
                         .summary = summary,
                         .evidence = fmt::format(
                             "{}. They differ most at {}, and were checked separately. The faster is at {}:{}.",
                             summary, format_size(size), fastest->table.file, fastest->table.line),
                         .advice = "Compare their nodes, bindings and settings, and whether the fabric was busy.",
                         .command = "sacct --jobs JOB,JOB --format JobID,Start,NodeList%60",
                         .factor = ratio});
    }
  }
}

void conclude(std::vector<Case> cases, Validation& validation) {
  std::vector<Finding>& findings = validation.findings;
  std::ranges::move(join_cases(std::move(cases)), std::back_inserter(findings));
  std::ranges::stable_sort(findings, comes_before);
  const std::size_t serious = findings.size() - std::ranges::count(findings, Severity::Note, &Finding::severity);
  Verdict& verdict = validation.verdict;
  if (serious == 0) {
    verdict.headline = describe_health(validation);
    return;
  }
  verdict.severity = findings.front().severity;
  std::vector<std::string> clauses;
  for (const Finding& finding : std::span(findings).first(std::min(serious, findings_in_headline))) {
    clauses.push_back(finding.summary);
    add_once(verdict.advice, finding.advice);
  }
  if (serious > findings_in_headline)
    clauses.push_back(fmt::format("and {} more below", serious - findings_in_headline));
  // The comparison with a sound run is half of the answer.
  const auto compared = std::ranges::find_if(findings, [](const Finding& finding) {
    return finding.kind == "run-spread" && finding.severity == Severity::Note && !finding.summary.empty();
  });
  if (serious == 1 && compared != findings.end()) clauses.push_back(compared->summary);
  verdict.headline = as_sentence(join(clauses, "; "));
}

}  // namespace collsim
