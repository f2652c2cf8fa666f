#include "analysis/findings/verdict.hpp"

#include <array>

#include "core/quantity.hpp"
#include "core/setting.hpp"
#include "core/text.hpp"

namespace collsim {

std::string_view Verdict::status() const {
  return std::array<std::string_view, 4>{"healthy", "unknown", "suspect", "faulty"}[index(severity)];
}

bool Verdict::adopt(std::vector<Finding> findings, std::size_t most_named) {
  std::erase_if(findings, [](const Finding& finding) { return finding.severity == Severity::Note; });
  if (findings.empty()) return false;
  std::ranges::stable_sort(findings, std::greater<>(), &Finding::severity);
  severity = findings.front().severity;
  std::vector<std::string> clauses;
  for (const Finding& finding : findings) {
    if (clauses.size() < most_named && !finding.advice.empty()) add_once(advice, finding.advice);
    clauses.push_back(finding.summary);
  }
  headline = as_sentence(first_few(clauses, most_named, "; "));
  return true;
}

std::string_view to_string(Severity severity) {
  return std::array<std::string_view, 4>{"note", "unknown", "warning", "fault"}[index(severity)];
}

Severity parse_failing_severity(std::string_view name) {
  return find_name(name, {"warning", "fault"}, "severity") == 0 ? Severity::Unknown : Severity::Fault;
}

PassMark parse_pass_mark(std::span<const std::string> marks) {
  PassMark mark;
  for (const std::string& text : marks) {
    const Setting given = flag_setting("--pass-mark", text);
    const bool is_rate = contains(text, "/") || lower_case(text).ends_with("bps");
    if (is_rate ? mark.bandwidth.has_value() : mark.latency.has_value())
      given.fail("give one rate and one time at most");
    if (to_real(text)) given.fail("give a unit, as in 190Gb/s, 23GB/s or 2.5us");
    if (is_rate) mark.bandwidth = given.as(parse_rate);
    if (!is_rate) mark.latency = given.as(parse_time);
  }
  return mark;
}

}  // namespace collsim
