#include "output/text_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/text.hpp"

namespace collsim {
namespace {

/// Characters of UTF-8, not bytes.
std::size_t width_of(std::string_view text) {
  return std::ranges::count_if(text, [](char letter) { return (static_cast<unsigned char>(letter) & 0xc0) != 0x80; });
}

}  // namespace

TextTable::TextTable(std::vector<std::string> headings) {
  for (std::string& heading : headings) {
    left_aligned_.push_back(heading.starts_with('<'));
    if (left_aligned_.back()) heading.erase(0, 1);
  }
  add(std::move(headings));
}

void TextTable::write(std::ostream& out) const {
  std::vector<std::size_t> widths(left_aligned_.size());
  for (std::size_t column = 0; column < widths.size(); ++column) {
    for (std::size_t row = 1; row < rows_.size(); ++row)
      widths[column] = std::max(widths[column], width_of(rows_[row][column]));
    if (widths[column] > 0) widths[column] = std::max(widths[column], width_of(rows_[0][column]));
  }
  for (const std::vector<std::string>& row : rows_) {
    std::string line;
    for (std::size_t column = 0; column < widths.size(); ++column) {
      if (widths[column] == 0) continue;
      const std::string padding(widths[column] - width_of(row[column]), ' ');
      line.append("  ")
          .append(left_aligned_[column] ? row[column] : padding)
          .append(left_aligned_[column] ? padding : row[column]);
    }
    out << printable(line.substr(0, line.find_last_not_of(' ') + 1)) << '\n';
  }
}

void write_paragraph(std::ostream& out, std::string_view text, std::string_view lead) {
  std::string line(lead);
  bool is_empty = true;
  for (const std::string_view word : split_words(text)) {
    if (!is_empty && width_of(line) + 1 + width_of(word) > page_width) {
      out << printable(line) << '\n';
      line.assign(width_of(lead), ' ');
      is_empty = true;
    }
    line.append(std::exchange(is_empty, false) ? "" : " ").append(word);
  }
  out << printable(line) << '\n';
}

std::string format_percent(double share) { return fmt::format("{:.{}f}%", 100 * share, std::abs(share) >= 10 ? 0 : 1); }

std::string format_error(std::optional<double> share) {
  if (!share) return "-";
  return std::abs(*share) < 0.0005 ? format_percent(0) : (*share > 0 ? "+" : "") + format_percent(*share);
}

}  // namespace collsim
