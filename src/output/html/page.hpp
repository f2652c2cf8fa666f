#pragma once

#include <ostream>
#include <string>
#include <vector>

#include "analysis/findings/verdict.hpp"
#include "output/settings.hpp"
#include "output/sheet.hpp"
#include "output/text_table.hpp"

namespace collsim::report {

/// Further sections of the same kind start closed.
inline constexpr std::size_t sections_open = 4;

/// One HTML file that needs nothing else. Whatever text it is given stays text.
class Page {
 public:
  Page(const std::string& title, const std::string& verdict);
  Page(const std::string& title, const Verdict& verdict);

  /// Ends the section before it. Its charts are drawn once it is open.
  void section(const std::string& heading, bool is_open = true);
  void paragraph(const std::string& text, const std::string& lead = "");
  void command(const std::string& text);
  void table(const TextTable& table);
  /// A table that the reader can unfold.
  void folded_table(const std::string& summary, const TextTable& table);
  /// As charts.hpp makes them. Neighbouring charts share a row if there is room.
  void chart(const Json& chart);

  /// What came so far stands alone in print, and gets the command that repeats it.
  void end_first_page();

  /// Ends with what made the page.
  void write(std::ostream& out, const Provenance& provenance, const std::string& command);

 private:
  void end_charts();
  void folded_text(const std::string& summary, const std::string& text);
  void add_provenance(const Provenance& provenance, const std::string& command);

  std::string title_;
  std::string first_page_;
  std::string body_;
  bool is_in_section_ = false;
  bool is_in_charts_ = false;
};

}  // namespace collsim::report
