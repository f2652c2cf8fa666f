#include "output/sheet.hpp"

#include <array>
#include <charconv>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/text.hpp"

namespace collsim {
namespace {

Json json_of(std::monostate /*nothing*/) { return {}; }

Json json_of(double number) {
  if (!std::isfinite(number)) return {};
  const std::string digits = significant_digits(number);
  const std::optional<std::int64_t> whole = to_integer(digits);
  return whole ? Json(*whole) : Json(to_real(digits).value_or(number));
}

template <typename Value>
Json json_of(const Value& value) {
  return value;
}

}  // namespace

std::string significant_digits(double number) {
  std::array<char, 32> digits{};
  return {digits.data(), std::to_chars(digits.begin(), digits.end(), number, std::chars_format::general, 12).ptr};
}

Json to_json(const Cell& value) {
  return std::visit([]<typename Value>(const Value& held) { return json_of(held); }, value);
}

}  // namespace collsim
