#include "output/table/plain_text.hpp"

#include <algorithm>
#include <cctype>
#include <utility>

#include "core/text.hpp"

namespace collsim {
namespace {

constexpr std::size_t page_width = 100;

/// Characters of UTF-8, not bytes.
std::size_t width_of(std::string_view text) {
  return std::ranges::count_if(text, [](char letter) { return (static_cast<unsigned char>(letter) & 0xc0) != 0x80; });
}

constexpr std::size_t narrowest_wrapped = 10;

/// Cuts off as much as fits, at a space or a sign if it can.
std::string_view take_line(std::string_view& text, std::size_t width) {
  if (width_of(text) <= width) return std::exchange(text, {});
  std::size_t end = width;
  while (width_of(text.substr(0, end + 1)) <= width) ++end;
  if (const std::size_t gap = text.find_last_of(" -:,_", end - 1); gap != std::string_view::npos && gap > 0)
    end = gap + 1;
  const std::string_view line = trim(text.substr(0, end));
  text = trim(text.substr(end));
  return line;
}

struct ColumnWidths {
  std::vector<std::size_t> widths;
  std::size_t gap = 2;
};

/// A table that is too wide narrows its gaps if that is enough. Otherwise it first wraps its text between words, then
/// narrows its gaps, and only then cuts words.
ColumnWidths fit_to_page(const TextTable& table, const std::vector<std::size_t>& columns) {
  std::vector<std::size_t> widths(table.rows().front().size());
  std::vector<std::size_t> unbroken(widths.size(), narrowest_wrapped);
  std::size_t total = 0;
  std::size_t least_total = 0;
  for (const std::size_t column : columns) {
    for (const std::vector<std::string>& row : table.rows()) {
      widths[column] = std::max(widths[column], width_of(row[column]));
      if (!table.is_left_aligned(column)) continue;
      for (const std::string_view word : split_words(row[column]))
        unbroken[column] = std::max(unbroken[column], width_of(word));
    }
    total += 2 + widths[column];
    least_total += 2 + (table.is_left_aligned(column) ? std::min(widths[column], unbroken[column]) : widths[column]);
  }
  const bool is_just_too_wide = total > page_width && total - (columns.size() - 1) <= page_width;
  const std::size_t gap = is_just_too_wide || least_total > page_width ? 1 : 2;
  for (total -= gap == 1 ? columns.size() - 1 : 0; total > page_width; --total) {
    const std::size_t widest = std::ranges::max(columns, {}, [&](std::size_t column) {
      return table.is_left_aligned(column) ? std::pair(widths[column] > unbroken[column], widths[column])
                                           : std::pair(false, std::size_t{0});
    });
    if (!table.is_left_aligned(widest) || widths[widest] <= narrowest_wrapped) break;
    --widths[widest];
  }
  return {.widths = std::move(widths), .gap = gap};
}

}  // namespace

void PlainText::heading(const std::string& text) { out_ << styles_.strong(printable(text)) << '\n'; }

void PlainText::table(const TextTable& table) {
  const std::vector<std::size_t> columns = table.used_columns();
  const auto [widths, gap] = fit_to_page(table, columns);
  for (const std::vector<std::string>& row : table.rows()) {
    std::vector<std::string_view> left(row.begin(), row.end());
    do {
      std::string line;
      for (const std::size_t column : columns) {
        const std::string_view piece = take_line(left[column], widths[column]);
        const std::string padding(widths[column] - width_of(piece), ' ');
        line.append(line.empty() ? 2 : gap, ' ')
            .append(table.is_left_aligned(column) ? piece : padding)
            .append(table.is_left_aligned(column) ? padding : piece);
      }
      line = printable(line.substr(0, line.find_last_not_of(' ') + 1));
      out_ << (&row == table.rows().data() ? styles_.strong(line) : line) << '\n';
    } while (std::ranges::any_of(columns, [&](std::size_t column) { return !left[column].empty(); }));
  }
}

void PlainText::add_paragraph(std::string_view text, std::string_view lead) {
  if (contains(already_said, text)) return;
  const bool is_caution = lead.size() > 2 && std::isupper(static_cast<unsigned char>(lead[1])) != 0;
  out_ << (is_caution ? styles_.caution(std::string(lead)) : printable(lead));
  std::size_t used = width_of(lead);
  bool is_empty = true;
  for (const std::string_view word : split_words(text)) {
    if (!is_empty && used + 1 + width_of(word) > page_width) {
      used = width_of(lead);
      out_ << '\n' << std::string(used, ' ');
      is_empty = true;
    }
    used += width_of(word) + (is_empty ? 0 : 1);
    out_ << (std::exchange(is_empty, false) ? "" : " ") << printable(word);
  }
  out_ << '\n';
}

void write_as_table(std::ostream& out, const Document& document, Styles styles) {
  PlainText text(out, styles);
  text.is_in_full = document.details && document.shows_details;
  document.prose(text);
  std::vector<std::string> caveats = document.caveats;
  std::erase(caveats, "");
  const std::string first = caveats.empty() ? "" : caveats.front();
  const std::string count = caveats.size() > 1 ? fmt::format("Caveat 1 of {}: ", caveats.size()) : "";
  std::vector<std::string> lines{document.legend + (first.empty() ? "" : " " + count + first),
                                 document.trust + (document.details && !text.is_in_full ? " --notes says more." : "")};
  std::erase(lines, "");
  if (!lines.empty()) text.gap();
  text.paragraphs(lines);
  if (!text.is_in_full) return;
  text.gap();
  text.already_said = {first, document.trust};
  document.details(text);
}

}  // namespace collsim
