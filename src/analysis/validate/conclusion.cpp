#include <algorithm>
#include <map>
#include <set>

#include "analysis/findings/rules.hpp"
#include "core/quantity.hpp"
#include "core/statistics.hpp"
#include "core/text.hpp"

namespace collsim {
namespace {

/// A machine that is this much faster than the model is another one, and a fault of its own would not show.
constexpr double too_fast_to_judge = 0.4;

bool comes_before(const Finding& a, const Finding& b) {
  // Wrong data and failed runs matter more than any time. Notes stay in the order of their tables.
  const auto rank = [](const Finding& finding) {
    const bool is_note = finding.severity == Severity::Note;
    return std::tuple(finding.severity, finding.kind == "defects",
                      !is_note && rule_of(finding.kind).basis == Basis::Run && finding.kind != "run-spread",
                      is_note ? 0 : finding.factor);
  };
  return rank(a) > rank(b);
}

/// Whether the user's own baseline or pass mark decides what the model cannot.
bool is_decided_by_user(const ComparedTable& table, const Inquiry& inquiry) {
  return has_baseline(table, inquiry) || inquiry.options.pass_mark.is_given();
}

/// A finding that other hardware would undo is not an alarm.
void weigh_doubts(Inquiry& inquiry) {
  for (Case& one : inquiry.cases) {
    Finding& finding = one.finding;
    if (one.table == nullptr || !(finding.is_in_doubt || finding.kind == "inconclusive")) continue;
    const bool is_of_guess = inquiry.hardware.is_guess && rule_of(finding.kind).basis == Basis::Hardware;
    if (finding.severity > Severity::Unknown || is_of_guess) {
      finding.summary += fmt::format(", but {} is only a guess", inquiry.hardware.name);
      finding.advice = one.table->setup.layout_is_known || one.table->table.is_one_pair()
                           ? "Name the fabric with --hardware or --platform. 'ibstat' gives its rate."
                           : "Name the fabric with --hardware or --platform, and the ranks per node with --ppn.";
    }
    // A pass mark stands in for the hardware's name, and says nothing about the other sizes.
    const bool is_decided = is_of_guess ? is_decided_by_user(*one.table, inquiry) : has_baseline(*one.table, inquiry);
    finding.severity = is_decided ? Severity::Note : Severity::Unknown;
    finding.is_in_doubt = true;
  }
}

std::vector<Finding> join_cases(std::vector<Case> cases) {
  std::ranges::stable_sort(cases, {}, [](const Case& one) {
    return std::pair(one.table, one.table != nullptr ? one.finding.bytes : no_bytes);
  });
  std::ranges::stable_sort(cases, comes_before, &Case::finding);
  std::vector<Finding> findings;
  std::map<std::pair<std::string, std::string>, std::size_t> known;
  std::set<std::pair<std::size_t, std::string>> hosts;
  for (Case& one : cases) {
    // Each note on a table stands alone.
    const bool is_joined = one.finding.severity != Severity::Note || one.table == nullptr;
    const std::size_t place =
        is_joined ? known.try_emplace({one.finding.kind, one.group}, findings.size()).first->second : findings.size();
    const std::vector<std::string> own_hosts = std::exchange(one.finding.hosts, {});
    if (place == findings.size()) {
      findings.push_back(std::move(one.finding));
    } else {
      append(findings[place].rows, one.finding.rows);
    }
    std::ranges::copy_if(own_hosts, std::back_inserter(findings[place].hosts),
                         [&](const std::string& host) { return hosts.emplace(place, host).second; });
  }
  return findings;
}

/// How the rows that were compared stand to their ranges.
struct Tally {
  std::vector<double> slowdowns;
  std::int64_t within = 0;
  std::int64_t below = 0;
  /// Whether any row speaks for health.
  bool has_sound_row = false;
  /// The slowest of those above their range, if any.
  const ComparedRow* worst = nullptr;

  explicit Tally(const Validation& validation) {
    for (const ComparedTable& table : validation.tables) {
      // A pair cannot beat its link, which is checked, so a faster one is just a good one.
      const bool has_low_end = !table.table.is_one_pair() && !validation.hardware.may_be_exceeded;
      for (const ComparedRow* row : timed_rows(table)) {
        slowdowns.push_back(row->slowdown());
        if (row->excess() > 1) {
          if (worst == nullptr || row->slowdown() > worst->slowdown()) worst = row;
          continue;
        }
        ++(row->is_below_range() ? below : within);
        if (!row->is_below_range() || !has_low_end) has_sound_row = true;
      }
    }
  }

  [[nodiscard]] std::string describe(const std::string& hardware) const {
    const bool are_all_faster = within == 0 && below > 0;
    const std::int64_t count = are_all_faster ? below : within;
    const auto others = [](std::int64_t some, std::string_view side) {
      return some > 0 ? fmt::format(", {} {} it", some, side) : "";
    };
    const std::string at_worst = worst != nullptr
                                     ? fmt::format(" (at worst {}, at {})", describe_slowdown(worst->slowdown(), ""),
                                                   format_size(worst->bytes()))
                                     : "";
    return fmt::format(
        "{} of {} {} {} the range expected of a healthy {}{}{}{}, and the median is {}", count,
        counted(std::ssize(slowdowns), "time"), count == 1 ? "is" : "are", are_all_faster ? "faster than" : "within",
        hardware, others(std::ssize(slowdowns) - within - below, "above"), at_worst,
        others(are_all_faster ? 0 : below, "below"), describe_slowdown(median(slowdowns), " than expected"));
  }
};

/// Health needs rows that were compared with something, and tables that only lack a fact must get it.
void require_evidence(const Validation& validation, Inquiry& inquiry) {
  const Tally tally(validation);
  const auto is_decided = [&](const ComparedTable& table) { return is_decided_by_user(table, inquiry); };
  const bool has_evidence = !tally.slowdowns.empty() || std::ranges::any_of(validation.tables, is_decided) ||
                            std::ranges::any_of(validation.unsimulated, is_decided);
  const auto doubt = [&](const ComparedTable& table, const std::string& summary, const std::string& advice) {
    if (!is_decided(table))
      Examination(table, inquiry)
          .report_whole({.kind = "not-judged", .summary = summary, .evidence = as_sentence(summary), .advice = advice});
  };
  const std::string by_baseline(rule_of("inconclusive").advice);
  for (std::size_t nth = 0; nth < validation.unsimulated.size(); ++nth) {
    const std::string& skipped = validation.skipped[nth];
    const std::string reason =
        skipped.substr(skipped.rfind("was skipped: ") + std::string_view("was skipped: ").size());
    const std::size_t flag = reason.find("; give ");
    const ComparedTable& table = validation.unsimulated[nth];
    if (flag != std::string::npos || !has_evidence)
      doubt(table, fmt::format("{} cannot be judged: {}", table.title(), reason.substr(0, flag)),
            flag != std::string::npos ? as_sentence(reason.substr(flag + 2)) : by_baseline);
  }
  for (const ComparedTable& table : validation.tables) {
    const std::string& device = table.table.run->gpus.device_name;
    if (table.expectation == Expectation::None) {
      doubt(table,
            device.empty()            ? "the GPU model is not known, since the log has no list of devices"
            : validation.hardware.gpu ? fmt::format("{} ran on another GPU model, {}", table.title(), device)
                                      : fmt::format("the GPU model {} is not known to collsim", quote(device)),
            device.empty() ? "Name it with --hardware, or give the whole log."
                           : "Give that log alone, with --pass-mark, --baseline or a --platform that describes it.");
    } else if (!has_evidence) {
      doubt(table, fmt::format("{} has no time to compare", table.title()),
            "Run it with sizes that send data, as single calls.");
    }
  }
  const bool is_offloaded =
      std::ranges::any_of(inquiry.cases, [](const Case& one) { return one.finding.kind == "offload"; });
  if (!tally.slowdowns.empty() && !tally.has_sound_row &&
      (tally.below == 0 || (median(tally.slowdowns) < too_fast_to_judge && !is_offloaded)) &&
      std::ranges::none_of(validation.tables,
                           [&](const ComparedTable& table) { return inquiry.has_finding(table, Severity::Unknown); }))
    doubt(validation.tables.front(), tally.describe(validation.platform->name),
          "Check that --platform, --ppn and --library describe the run, or give --baseline.");
}

/// What a healthy verdict does not cover.
std::string describe_limits(const Validation& validation) {
  std::string text;
  const auto any_table = [&](const std::function<bool(const ComparedTable&)>& test) {
    return std::ranges::any_of(validation.tables, test);
  };
  if (!validation.tables.empty() && !any_table([](const ComparedTable& table) {
        return table.rows.back().bytes() >= (table.table.tool == Tool::Nccl ? 16 * MiB : 64 * KiB);
      }))
    text += " Bandwidth was not tested, since all sizes are small.";
  if (!validation.tables.empty() && !any_table([](const ComparedTable& table) { return table.node_count() > 1; }))
    text += " The network was not tested, since each run stayed inside a node.";
  if (any_table([](const ComparedTable& table) { return table.table.run->gpus.aggregated > 1; }))
    text += " The calls were aggregated, so small sizes were not compared.";
  if (any_table([](const ComparedTable& table) { return table.table.run->gpus.is_blocking; }))
    text += " Each time includes a wait, so small sizes were not compared.";
  if (contains(validation.findings, "too-slow", &Finding::kind))
    text += " Being slow at only some sizes is typical of another algorithm in the library.";
  if (contains(validation.findings, "out-of-mem", &Finding::kind))
    text += " IMB's own limit on memory kept it from the largest sizes.";
  if (!validation.unsimulated.empty())
    text += fmt::format(" {} could not be simulated.", counted(std::ssize(validation.unsimulated), "table"));
  return text;
}

/// The ranges of NCCL are wide, so a healthy verdict says how far the largest size is from what is expected.
std::string describe_shortfall(const Validation& validation) {
  constexpr double notable_slowdown = 1.1;
  std::pair<double, std::string> worst{notable_slowdown, ""};
  for (const ComparedTable& table : validation.tables) {
    const ComparedRow& row = table.rows.back();
    if (table.table.tool != Tool::Nccl || !row.is_comparable() || row.bytes() < 16 * MiB ||
        row.slowdown() <= worst.first)
      continue;
    const BenchmarkLoop& loop = row.prediction.job.loop();
    worst = {row.slowdown(),
             fmt::format(" But {} reaches a busbw of {} at {}, which is {:.0f}% of the {} expected. Healthy machines "
                         "can differ that much; to require a rate, give --pass-mark.",
                         table.title(), format_rate(loop.bus_bandwidth(row.time())), format_size(row.bytes()),
                         100 / row.slowdown(), format_rate(loop.bus_bandwidth(row.simulated_time())))};
  }
  return worst.second;
}

std::string describe_health(const Validation& validation, const Inquiry& inquiry) {
  std::vector<std::string> clauses;
  const Tally tally(validation);
  const bool is_left_to_user =
      std::ranges::any_of(validation.findings, &Finding::is_in_doubt) || tally.within + tally.below == 0;
  if (!is_left_to_user) clauses.push_back(tally.describe(validation.platform->name));
  if (!inquiry.baseline.empty()) clauses.emplace_back("nothing is slower than the baseline");
  if (inquiry.options.pass_mark.is_given()) clauses.emplace_back("every run meets the pass mark");
  if (std::ranges::any_of(validation.tables, [](const ComparedTable& table) { return table.runs.are_peers; }))
    clauses.emplace_back("no run stands out from the others");
  const bool may_hide_slow_link =
      !is_left_to_user && inquiry.baseline.empty() &&
      std::ranges::all_of(validation.tables, [](const ComparedTable& table) {
        return table.node_count() > 1 && !table.table.is_one_pair() && table.table.tool != Tool::Nccl;
      });
  return fmt::format(
      "Nothing points to a fault: {}.{}{}{}", join(clauses, "; "),
      may_hide_slow_link
          ? " Libraries differ so much that links at half their rate could pass too; only a PingPong rules that out."
          : "",
      describe_shortfall(validation), describe_limits(validation));
}

}  // namespace

std::string describe_slowdown(double slowdown, std::string_view comparison) {
  const double factor = std::max(slowdown, 1 / slowdown);
  if (factor < 1.05) return "as expected";
  return fmt::format("{:.{}f}x {}{}", factor, factor < 10 ? 1 : 0, slowdown > 1 ? "slower" : "faster", comparison);
}

void conclude(Inquiry& inquiry, Validation& validation) {
  weigh_doubts(inquiry);
  const bool is_alarmed =
      std::ranges::any_of(inquiry.cases, [](const Case& one) { return one.finding.severity >= Severity::Warning; });
  if (!is_alarmed) require_evidence(validation, inquiry);
  // What is merely open can wait until the alarms are dealt with.
  for (Case& one : inquiry.cases) {
    if (is_alarmed && one.finding.severity == Severity::Unknown &&
        (one.finding.kind == "table-stops" || one.finding.kind == "inconclusive"))
      one.finding.severity = Severity::Note;
  }
  std::vector<Finding>& findings = validation.findings = join_cases(std::move(inquiry.cases));
  Verdict& verdict = validation.verdict = {.judged_as = validation.hardware.name, .caveat = validation.hardware.caveat};
  std::vector<Finding> concerns = filtered(findings, [&](const Finding& finding) {
    return finding.severity >= (is_alarmed ? Severity::Warning : Severity::Unknown);
  });
  // The comparison with a sound run is half of the answer.
  const auto compared = std::ranges::find_if(findings, [](const Finding& finding) {
    return finding.kind == "run-spread" && finding.severity == Severity::Note && !finding.summary.empty();
  });
  if (concerns.size() == 1 && compared != findings.end()) concerns.front().summary += "; " + compared->summary;
  if (!verdict.adopt(concerns, findings_in_headline)) verdict.headline = describe_health(validation, inquiry);
}

}  // namespace collsim
