#pragma once

#include <string>
#include <vector>

#include "core/text.hpp"

namespace collsim {

/// Aligned columns for people. A column whose cells are all empty is left out.
class TextTable {
 public:
  /// A heading that starts with `<` makes its column left-aligned.
  explicit TextTable(std::vector<std::string> headings);

  void add(std::vector<std::string> cells) { rows_.push_back(std::move(cells)); }

  /// Empties each of the first columns that is the same in all rows.
  void leave_out_constants(std::size_t columns);
  /// The headings come first.
  [[nodiscard]] const std::vector<std::vector<std::string>>& rows() const { return rows_; }
  [[nodiscard]] std::vector<std::size_t> used_columns() const;
  [[nodiscard]] bool is_left_aligned(std::size_t column) const { return left_aligned_[column]; }

 private:
  std::vector<bool> left_aligned_;
  std::vector<std::vector<std::string>> rows_;
};

[[nodiscard]] std::string format_percent(double share);
/// With its sign.
[[nodiscard]] std::string format_error(double share);

}  // namespace collsim
