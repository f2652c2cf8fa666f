#include "output/formats.hpp"

#include <cmath>
#include <string>

#include "core/text.hpp"

namespace collsim {
namespace {

void append_csv_text(std::string& line, const std::string& text) {
  const bool needs_quotes = text.find_first_of(",;\"\r\n\t") != std::string::npos;
  if (needs_quotes) line += '"';
  if (text != "-" && text.find_first_of("=+-@\t\r") == 0) line += '\'';
  for (const char letter : text) line.append(letter == '"' ? 2 : 1, letter);
  if (needs_quotes) line += '"';
}

void append_csv_cell(std::string& line, const Cell& value) {
  if (const std::string* text = std::get_if<std::string>(&value)) {
    append_csv_text(line, *text);
  } else if (const std::int64_t* whole = std::get_if<std::int64_t>(&value)) {
    line += std::to_string(*whole);
  } else if (const bool* truth = std::get_if<bool>(&value)) {
    line += *truth ? "true" : "false";
  } else if (const double* real = std::get_if<double>(&value); real != nullptr && std::isfinite(*real)) {
    line += significant_digits(*real);
  }
}

}  // namespace

void write_csv(std::ostream& out, const Sheet& sheet) {
  out << join(sheet.columns, ",") << '\n';
  std::string line;
  sheet.rows([&](const std::vector<Cell>& cells) {
    line.clear();
    for (const Cell& value : cells) {
      append_csv_cell(line, value);
      line += &value == &cells.back() ? '\n' : ',';
    }
    out << line;
  });
}

void write_as_csv(std::ostream& out, const Document& document, Styles /*styles*/) { write_csv(out, document.sheet); }

}  // namespace collsim
