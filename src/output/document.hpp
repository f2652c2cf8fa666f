#pragma once

#include <functional>
#include <optional>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

#include "collsim/context.hpp"
#include "output/sheet.hpp"
#include "output/text_table.hpp"

namespace collsim {

/// A terminal's emphasis and colour. While they are off, text stays plain.
struct Styles {
  bool are_on = false;

  [[nodiscard]] std::string strong(const std::string& text) const {
    return are_on ? "\x1b[1m" + text + "\x1b[0m" : text;
  }
  [[nodiscard]] std::string caution(const std::string& text) const {
    return are_on ? "\x1b[33m" + text + "\x1b[0m" : text;
  }
};

/// Takes text for people, piece by piece. Each format for people implements it.
class Prose {
 public:
  virtual ~Prose() = default;

  /// `lead` is a label, a bullet or an indent.
  void paragraph(std::string_view text, std::string_view lead = "") { add_paragraph(text, lead); }
  void paragraphs(const std::vector<std::string>& texts, std::string_view lead = "") {
    for (const std::string& text : texts) add_paragraph(text, lead);
  }
  virtual void heading(const std::string& text) = 0;
  virtual void table(const TextTable& table) = 0;
  /// What must not be wrapped, such as a command or a path.
  virtual void verbatim(std::string_view lines) = 0;
  /// Between groups of pieces.
  virtual void gap() = 0;

  /// Whether the details follow, so that a table should have all its rows and columns.
  bool is_in_full = false;

 private:
  virtual void add_paragraph(std::string_view text, std::string_view lead) = 0;
};

/// A command's result in no format yet. Each part is made only if a format asks for it, so a document refers to its
/// result and must not outlive it.
struct Document {
  /// The answer in a sentence or two, and one table.
  std::function<void(Prose&)> prose;
  /// What the table's marks mean.
  std::string legend;
  /// What could change the answer, weightiest first. The first is shown, and the others are among the details.
  std::vector<std::string> caveats;
  /// How far to trust the answer, in a line.
  std::string trust;
  /// All else for people, which `--notes` turns on.
  std::function<void(Prose&)> details;
  bool shows_details = false;
  Sheet sheet;
  /// For programs: what the sheet does not hold.
  std::function<Json()> fields;
  /// Goes with the fields, if a front end has set it; see settings.hpp.
  std::function<Json()> settings;
  /// The rows that go with the fields, where they differ from `sheet`. One without columns means none.
  std::optional<Sheet> rows_with_fields;
  /// Writes the format that only this command has.
  std::function<void(std::ostream&)> own_format;
  /// The prose and the fields have these, and the sheet does not.
  std::vector<Note> notes;
  /// Notes that a person should see even if a program reads the fields.
  std::vector<Note> cautions;
};

/// Appends a note for each text.
inline void add_notes(std::vector<Note>& notes, const std::vector<std::string>& texts,
                      Note::Kind kind = Note::Kind::Remark) {
  for (const std::string& text : texts) notes.push_back({.kind = kind, .text = text});
}

}  // namespace collsim
