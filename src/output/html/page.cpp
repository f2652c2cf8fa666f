#include "output/html/page.hpp"

#include <absl/strings/str_replace.h>

#include <nlohmann/json.hpp>

#include "core/text.hpp"
#include "core/yaml.hpp"
#include "output/html/assets.hpp"
#include "output/json/json.hpp"
#include "platform/platform_file.hpp"

namespace collsim::report {
namespace {

std::string html(std::string_view text) {
  std::string safe;
  for (const char letter : text) {
    const bool is_control = static_cast<unsigned char>(letter) < 0x20 && letter != '\n';
    if (is_control) {
      safe += '?';
    } else if (contains("&<>\"'", {&letter, 1})) {
      safe += fmt::format("&#{};", static_cast<int>(letter));
    } else {
      safe += letter;
    }
  }
  return safe;
}

/// Without a `<`, nothing in it can end the script element around it.
std::string script_data(const Json& data) { return absl::StrReplaceAll(dumped(data), {{"<", "\\u003c"}}); }

}  // namespace

Page::Page(const std::string& title, const std::string& verdict)
    : title_(title), body_(fmt::format("<h1>{}</h1>\n<p class=\"verdict\">{}</p>\n", html(title), html(verdict))) {
  is_in_full = true;
}

Page::Page(const std::string& title, const Verdict& verdict)
    : title_(title),
      body_(fmt::format("<h1>{0}</h1>\n<p class=\"verdict {1}\"><b>Verdict: {1}.</b> {2}</p>\n", html(title),
                        verdict.status(), html(verdict.headline))) {
  is_in_full = true;
  paragraph(verdict.caveat);
  paragraphs(verdict.advice, "To do:");
}

void Page::end_charts() {
  if (std::exchange(is_in_charts_, false)) body_ += "</div>\n";
}

void Page::section(const std::string& heading, bool is_open) {
  end_charts();
  if (std::exchange(is_in_section_, true)) body_ += "</details>\n";
  body_ += fmt::format("<details class=\"section\"{}><summary>{}</summary>\n", is_open ? " open" : "", html(heading));
}

void Page::add_paragraph(std::string_view text, std::string_view lead) {
  end_charts();
  if (!text.empty())
    body_ += fmt::format("<p>{}{}</p>\n", trim(lead).empty() ? "" : "<b>" + html(trim(lead)) + "</b> ", html(text));
}

void Page::verbatim(std::string_view lines) {
  end_charts();
  body_ += fmt::format("<pre>{}</pre>\n", html(trim(lines)));
}

void Page::table(const TextTable& table) {
  end_charts();
  body_ += "<div class=\"scroll\"><table>\n";
  for (std::string_view tag = "th"; const std::vector<std::string>& row : table.rows()) {
    body_ += "<tr>";
    for (const std::size_t column : table.used_columns())
      body_ += fmt::format("<{0}{1}>{2}</{0}>", tag, table.is_left_aligned(column) ? " class=\"text\"" : "",
                           html(row[column]));
    body_ += "</tr>\n";
    tag = "td";
  }
  body_ += "</table></div>\n";
}

void Page::folded_table(const std::string& summary, const TextTable& table) {
  end_charts();
  body_ += fmt::format("<details><summary>{}</summary>\n", html(summary));
  this->table(table);
  body_ += "</details>\n";
}

void Page::chart(const Json& chart) {
  if (!std::exchange(is_in_charts_, true)) body_ += "<div class=\"charts\">\n";
  body_ += fmt::format("<figure><script type=\"application/json\">{}</script></figure>\n", script_data(chart));
}

void Page::end_first_page() {
  end_charts();
  first_page_ = std::exchange(body_, "");
}

void Page::folded_text(const std::string& summary, const std::string& text) {
  body_ += fmt::format("<details><summary>{}</summary><pre>{}</pre></details>\n", html(summary), html(text));
}

void Page::add_provenance(const Provenance& provenance, const std::string& command) {
  const Json settings = settings_of(provenance, command);
  section("How this was made");
  paragraph(fmt::format("By collsim " COLLSIM_VERSION " (model {}), with:", settings["model"].get<std::string>()));
  verbatim(command);
  for (const Platform* platform : provenance.platforms)
    paragraph(
        fmt::format("The platform {} is {}.", platform->name, platform->calibration ? "calibrated" : "not calibrated"));
  if (provenance.scenario != nullptr)
    folded_text("The scenario, with its overrides, workload and prices", to_commented_yaml(*provenance.scenario, {}));
  for (const Platform* platform : provenance.platforms)
    folded_text("The platform, " + platform->name, to_commented_yaml(to_setting(*platform), {}));
  if (provenance.library != nullptr && settings.contains("library_file"))
    folded_text("The library, " + provenance.library->name(), to_commented_yaml(provenance.library->source(), {}));
}

void Page::write(std::ostream& out, const Provenance& provenance, const std::string& command) {
  add_provenance(provenance, command);
  out << "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
         "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
         "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; img-src data: blob:; "
         "style-src 'unsafe-inline'; script-src 'unsafe-inline' 'unsafe-eval'\">\n<link rel=\"icon\" href=\"data:,\">\n"
      << "<title>" << html(title_) << "</title>\n<style>\n"
      << page_style << "</style>\n</head>\n<body>\n";
  if (!first_page_.empty())
    out << "<header>\n"
        << first_page_ << "<p><b>To repeat it:</b></p>\n<pre>" << html(command) << "</pre>\n</header>\n";
  out << body_ << "</details>\n";
  if (vega_script.empty()) {
    out << "<p>This collsim was built without Vega, so there are no plots.</p>\n</body>\n</html>\n";
    return;
  }
  out << "<noscript>The plots need JavaScript.</noscript>\n"
         "<!-- Vega: Copyright University of Washington Interactive Data Lab, under the BSD 3-Clause licence. "
         "-->\n<script>"
      << vega_script << "</script>\n<script>\n"
      << charts_script << "</script>\n</body>\n</html>\n";
}

}  // namespace collsim::report
