#include "output/verdict_text.hpp"

#include <nlohmann/json.hpp>

#include "core/error.hpp"

namespace collsim {

void write_verdict(Prose& out, const Verdict& verdict) {
  out.heading(fmt::format("Verdict: {}", verdict.status()), 1);
  out.paragraph(verdict.headline);
  if (!verdict.caveat.empty()) out.paragraph(verdict.caveat);
  out.paragraphs(verdict.advice, "To do: ");
  out.gap();
}

Json verdict_json(const Verdict& verdict) {
  return {{"status", verdict.status()},
          {"headline", verdict.headline},
          {"judged_as", verdict.judged_as},
          {"caveat", verdict.caveat},
          {"advice", verdict.advice}};
}

}  // namespace collsim
