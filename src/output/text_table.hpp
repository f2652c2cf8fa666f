#pragma once

#include <optional>
#include <ostream>
#include <string>
#include <vector>

namespace collsim {

inline constexpr std::size_t page_width = 100;

/// Aligned columns for people. A column whose cells are all empty is left out.
class TextTable {
 public:
  /// A heading that starts with `<` makes its column left-aligned.
  explicit TextTable(std::vector<std::string> headings);

  void add(std::vector<std::string> cells) { rows_.push_back(std::move(cells)); }
  void write(std::ostream& out) const;

 private:
  std::vector<bool> left_aligned_;
  std::vector<std::vector<std::string>> rows_;
};

/// Wraps text to the page. The first line starts with `lead`, and the others are indented as far.
void write_paragraph(std::ostream& out, std::string_view text, std::string_view lead = "");

[[nodiscard]] std::string format_percent(double share);
/// With its sign; a dash if absent.
[[nodiscard]] std::string format_error(std::optional<double> share);

}  // namespace collsim
