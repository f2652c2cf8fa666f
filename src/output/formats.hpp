#pragma once

#include <cstdint>
#include <ostream>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "output/document.hpp"

namespace collsim {

/// A value of `--format`.
struct Format {
  /// Which parts of a document it writes.
  enum class Holds : std::uint8_t { Prose, FieldsAndRows, Rows };

  std::string_view name;
  Holds holds = Holds::Prose;
  void (*write)(std::ostream& out, const Document& document, Styles styles) = nullptr;
  /// The command whose own format it is; empty if every command has it.
  std::string_view only_for;
};

/// The first is the default.
[[nodiscard]] std::span<const Format> all_formats();
/// Those that every command has, and the command's own.
[[nodiscard]] std::vector<std::string> format_names(std::string_view command = {});
/// Throws InputError.
[[nodiscard]] const Format& find_format(std::string_view name, std::string_view command = {});

/// What a front end should show apart from the document, since the format leaves it out.
[[nodiscard]] std::vector<Note> notes_beside(const Document& document, const Format& format);

/// Text that a spreadsheet would run as a formula gets an apostrophe in front.
void write_csv(std::ostream& out, const Sheet& sheet);
void write_as_csv(std::ostream& out, const Document& document, Styles styles);

}  // namespace collsim
