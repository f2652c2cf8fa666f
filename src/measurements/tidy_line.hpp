#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace collsim {

/// A line without what launchers, mail programs and Markdown put around it: rank labels, `>` quoting, backslash
/// escapes, and the bars of a table (which become tabs). The result points into `line` or `storage`.
[[nodiscard]] std::string_view tidy_line(std::string_view line, std::string& storage);

/// The line without the `#`, dashes, quotes and empty cells that a comment or a spreadsheet adds at its ends.
[[nodiscard]] std::string_view bare_text(std::string_view line);

/// A title that a spreadsheet has split into cells, as words with one space between them.
[[nodiscard]] std::string without_cell_marks(std::string_view text);

/// Removes the running numbers that a spreadsheet, an editor or `cat -n` puts at one end of every line. They are known
/// by their standing beside a benchmark's rule, title or header, and last for as long as they count up.
class LineNumbers {
 public:
  [[nodiscard]] std::string_view strip(std::string_view line);

 private:
  std::optional<std::int64_t> last_;
  bool at_start_ = false;
};

}  // namespace collsim
