#pragma once

#include <string>
#include <string_view>

namespace collsim {

/// A line without what launchers, mail programs and Markdown put around it: rank labels, `>` quoting, colour codes,
/// backslash escapes, and the bars of a table (which become tabs). The result points into `line` or `storage`.
[[nodiscard]] std::string_view tidy_line(std::string_view line, std::string& storage);

/// The line without the `#`, quotes and empty cells that a comment or a spreadsheet adds at its ends.
[[nodiscard]] std::string_view bare_text(std::string_view line);

}  // namespace collsim
