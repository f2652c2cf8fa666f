#pragma once

#include <ostream>

#include "output/document.hpp"

namespace collsim {

/// Text that is wrapped to a terminal's page, with aligned columns.
class PlainText final : public Prose {
 public:
  explicit PlainText(std::ostream& out, Styles styles = {}) : out_(out), styles_(styles) {}

  void heading(const std::string& text) override;
  /// Where it is wider than the page, its widest text columns are wrapped.
  void table(const TextTable& table) override;
  void verbatim(std::string_view lines) override { out_ << lines << '\n'; }
  void gap() override { out_ << '\n'; }

  /// Later paragraphs with one of these texts are left out.
  std::vector<std::string> already_said;

 private:
  /// The first line starts with `lead`, and the others are indented as far.
  void add_paragraph(std::string_view text, std::string_view lead) override;

  std::ostream& out_;
  Styles styles_;
};

void write_as_table(std::ostream& out, const Document& document, Styles styles);

}  // namespace collsim
