#pragma once

#include <ostream>
#include <string>
#include <vector>

#include "analysis/findings/verdict.hpp"
#include "collsim/results.hpp"
#include "output/document.hpp"
#include "output/settings.hpp"
#include "output/sheet.hpp"
#include "output/text_table.hpp"

namespace collsim::report {

/// Further sections of the same kind start closed.
inline constexpr std::size_t sections_open = 4;

/// One HTML file that needs nothing else. Whatever text it is given stays text.
class Page final : public Prose {
 public:
  Page(const std::string& title, const std::string& verdict);
  Page(const std::string& title, const Verdict& verdict);

  /// Ends the section before it. Its charts are drawn once it is open.
  void section(const std::string& heading, bool is_open = true);
  void heading(const std::string& text) override { section(text); }
  void table(const TextTable& table) override;
  void verbatim(std::string_view lines) override;
  void gap() override {}
  /// A table that the reader can unfold.
  void folded_table(const std::string& summary, const TextTable& table);
  /// As charts.hpp makes them. Neighbouring charts share a row if there is room.
  void chart(const Json& chart);

  /// What came so far stands alone in print, and gets the command that repeats it.
  void end_first_page();

  /// Ends with what made the page.
  void write(std::ostream& out, const Provenance& provenance, const std::string& command);

 private:
  void add_paragraph(std::string_view text, std::string_view lead) override;
  void end_charts();
  void folded_text(const std::string& summary, const std::string& text);
  void add_provenance(const Provenance& provenance, const std::string& command);

  std::string title_;
  std::string first_page_;
  std::string body_;
  bool is_in_section_ = false;
  bool is_in_charts_ = false;
};

// The page of each command. It must not outlive the result.

[[nodiscard]] Page page_of(const RunResult& result);
[[nodiscard]] Page page_of(const ValidateResult& result);
[[nodiscard]] Page page_of(const LocateResult& result);
[[nodiscard]] Page page_of(const FitResult& result);
[[nodiscard]] Page page_of(const CalibrateResult& calibration);
[[nodiscard]] Page page_of(const SweepResult& result);

}  // namespace collsim::report
