#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "collectives/call.hpp"

namespace collsim {

/// The test of a library rule, such as `total < 50000 and power_of_two`. docs/libraries.md gives the grammar.
class Condition {
 public:
  /// Always true.
  Condition() = default;
  /// Throws InputError.
  explicit Condition(std::string_view text);

  [[nodiscard]] bool holds(const Shape& shape) const;

 private:
  using Variable = double (*)(const Shape&);

  /// factor * variable + constant
  struct Term {
    double factor = 0;
    Variable variable = nullptr;
    double constant = 0;

    [[nodiscard]] double value(const Shape& shape) const {
      return variable != nullptr ? factor * variable(shape) + constant : constant;
    }
  };
  struct Comparison {
    Term left;
    Term right;
    bool if_less = false;
    bool if_equal = false;
    bool if_greater = false;
  };

  static Term parse_term(std::string_view text);
  static Comparison parse_comparison(std::string_view text);

  std::vector<Comparison> comparisons_;
};

}  // namespace collsim
