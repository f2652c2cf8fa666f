#include "output/formats.hpp"

#include <algorithm>
#include <array>

#include "core/text.hpp"
#include "output/json/json.hpp"
#include "output/table/plain_text.hpp"

namespace collsim {
namespace {

void write_own_format(std::ostream& out, const Document& document, Styles /*styles*/) { document.own_format(out); }

constexpr std::array formats{
    Format{.name = "table", .holds = Format::Holds::Prose, .write = write_as_table},
    Format{.name = "csv", .holds = Format::Holds::Rows, .write = write_as_csv},
    Format{.name = "json", .holds = Format::Holds::FieldsAndRows, .write = write_as_json},
    Format{.name = "imb", .holds = Format::Holds::Rows, .write = write_own_format, .only_for = "run"},
    Format{.name = "nccl-tests", .holds = Format::Holds::Rows, .write = write_own_format, .only_for = "run"},
    Format{.name = "markdown", .holds = Format::Holds::Prose, .write = write_own_format, .only_for = "list"},
};

}  // namespace

std::span<const Format> all_formats() { return formats; }

std::vector<std::string> format_names(std::string_view command) {
  std::vector<std::string> names;
  for (const Format& format : formats) {
    if (format.only_for.empty() || format.only_for == command) names.emplace_back(format.name);
  }
  return names;
}

const Format& find_format(std::string_view name, std::string_view command) {
  const std::vector<std::string> names = format_names(command);
  return *std::ranges::find(formats, names[find_name(name, names, "format")], &Format::name);
}

std::vector<Note> notes_beside(const Document& document, const Format& format) {
  if (format.holds == Format::Holds::Prose) return {};
  std::vector<Note> notes = document.cautions;
  if (format.holds == Format::Holds::Rows) append(notes, document.notes);
  return notes;
}

}  // namespace collsim
