#include "output/text_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <span>

namespace collsim {

TextTable::TextTable(std::vector<std::string> headings) {
  for (std::string& heading : headings) {
    left_aligned_.push_back(heading.starts_with('<'));
    if (left_aligned_.back()) heading.erase(0, 1);
  }
  add(std::move(headings));
}

void TextTable::leave_out_constants(std::size_t columns) {
  const std::span<std::vector<std::string>> body = std::span(rows_).subspan(1);
  for (std::size_t column = 0; column < columns; ++column) {
    if (std::ranges::any_of(body,
                            [&](const std::vector<std::string>& row) { return row[column] != body.front()[column]; }))
      continue;
    for (std::vector<std::string>& row : body) row[column].clear();
  }
}

std::vector<std::size_t> TextTable::used_columns() const {
  std::vector<std::size_t> used;
  for (std::size_t column = 0; column < left_aligned_.size(); ++column) {
    if (std::any_of(rows_.begin() + 1, rows_.end(),
                    [&](const std::vector<std::string>& row) { return !row[column].empty(); }))
      used.push_back(column);
  }
  return used;
}

std::string format_percent(double share) { return fmt::format("{:.{}f}%", 100 * share, std::abs(share) >= 10 ? 0 : 1); }

std::string format_error(double share) {
  return std::abs(share) < 0.0005 ? format_percent(0) : (share > 0 ? "+" : "") + format_percent(share);
}

}  // namespace collsim
