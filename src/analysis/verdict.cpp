#include "analysis/verdict.hpp"

#include <array>

#include "core/text.hpp"
#include "core/units.hpp"

namespace collsim {

std::string_view Verdict::status() const {
  return std::array<std::string_view, 3>{"healthy", "suspect", "faulty"}[index(severity)];
}

std::string_view to_string(Severity severity) {
  return std::array<std::string_view, 3>{"note", "warning", "fault"}[index(severity)];
}

Severity parse_failing_severity(std::string_view name) {
  return find_name(name, {"warning", "fault"}, "severity") == 0 ? Severity::Warning : Severity::Fault;
}

}  // namespace collsim
