#include "collectives/condition.hpp"

#include <array>

#include "collectives/algorithm.hpp"
#include "core/error.hpp"
#include "core/quantity.hpp"
#include "core/text.hpp"

namespace collsim {
namespace {

struct NamedVariable {
  std::string_view name;
  double (*value)(const Shape&);
};

constexpr std::array<NamedVariable, 16> rule_variables{{
    {"ranks", [](const Shape& shape) -> double { return shape.ranks; }},
    {"nodes", [](const Shape& shape) -> double { return shape.nodes(); }},
    {"bytes", [](const Shape& shape) { return shape.bytes.real(); }},
    {"total", [](const Shape& shape) { return shape.total().real(); }},
    {"count", [](const Shape& shape) { return static_cast<double>(shape.elements()); }},
    {"folded_ranks", [](const Shape& shape) -> double { return floor_power_of_two(shape.ranks); }},
    {"power_of_two", [](const Shape& shape) -> double { return is_power_of_two(shape.ranks) ? 1 : 0; }},
    {"even", [](const Shape& shape) -> double { return 1 - shape.ranks % 2; }},
    {"empty_block", [](const Shape& shape) -> double { return shape.blocks.has_empty() ? 1 : 0; }},
    {"two_levels", [](const Shape& shape) -> double { return shape.has_two_levels() ? 1 : 0; }},
    {"ppn",
     [](const Shape& shape) -> double {
       return shape.placement != nullptr ? shape.placement->most_ranks_per_node() : 1;
     }},
    {"equal_nodes", [](const Shape& shape) -> double { return shape.has_equal_nodes() ? 1 : 0; }},
    {"by_blocks", [](const Shape& shape) -> double { return shape.is_placed_by_blocks() ? 1 : 0; }},
    {"sharp", [](const Shape& shape) -> double { return shape.has_sharp() ? 1 : 0; }},
    {"in_place", [](const Shape& shape) -> double { return shape.is_in_place ? 1 : 0; }},
    {"inside_two_level", [](const Shape& shape) -> double { return shape.is_part() ? 1 : 0; }},
}};

bool is_name(std::string_view text) { return !text.empty() && text.front() >= 'A'; }

double parse_constant(std::string_view text) {
  const std::optional<double> number = to_real(text);
  return number ? *number : parse_size(text).real();
}

}  // namespace

Condition::Term Condition::parse_term(std::string_view text) {
  Term term;
  for (const std::string_view summand : split(text, '+')) {
    double product = 1;
    bool has_variable = false;
    for (const std::string_view factor : split(summand, '*')) {
      if (!is_name(factor)) {
        product *= parse_constant(factor);
        continue;
      }
      if (term.variable != nullptr) throw InputError("{} has two variables on one side", quote(text));
      term.variable = rule_variables[find_name(factor, names_of(rule_variables), "variable")].value;
      has_variable = true;
    }
    (has_variable ? term.factor : term.constant) += product;
  }
  return term;
}

Condition::Comparison Condition::parse_comparison(std::string_view text) {
  const std::size_t start = text.find_first_of("<>=!");
  if (start == std::string_view::npos) {
    const bool negated = text.starts_with("not ");
    return {.left = parse_term(text.substr(negated ? 4 : 0)), .if_equal = negated, .if_greater = !negated};
  }
  const std::string_view sign = text.substr(start, text.find_first_not_of("<>=!", start) - start);
  find_name(sign, {"<", "<=", "==", "!=", ">=", ">"}, "comparison");
  return {.left = parse_term(text.substr(0, start)),
          .right = parse_term(text.substr(start + sign.size())),
          .if_less = sign[0] == '<' || sign == "!=",
          .if_equal = sign.ends_with('=') && sign != "!=",
          .if_greater = sign[0] == '>' || sign == "!="};
}

Condition::Condition(std::string_view text) {
  constexpr std::string_view joint = " and ";
  for (;;) {
    const std::size_t end = text.find(joint);
    comparisons_.push_back(parse_comparison(trim(text.substr(0, end))));
    if (end == std::string_view::npos) return;
    text.remove_prefix(end + joint.size());
  }
}

bool Condition::holds(const Shape& shape) const {
  return std::ranges::all_of(comparisons_, [&](const Comparison& test) {
    const double left = test.left.value(shape);
    const double right = test.right.value(shape);
    return left < right ? test.if_less : left > right ? test.if_greater : test.if_equal;
  });
}

}  // namespace collsim
