#include "output/documents/documents.hpp"

#include <map>
#include <sstream>

#include "core/text.hpp"
#include "core/yaml.hpp"
#include "output/documents/pieces.hpp"
#include "output/table/plain_text.hpp"
#include "platform/platform_file.hpp"

namespace collsim {

void write_calibrated_platform(std::ostream& out, const CalibratedPlatform& result) {
  std::ostringstream text;
  PlainText head(text);
  head.paragraph(fmt::format("Made by collsim calibrate from {}, whose values apply unless marked otherwise. {}",
                             result.start_name, describe_fit(result)));
  head.paragraphs(result.warnings, "Warning: ");
  describe_next_measurement(head, result);
  std::istringstream lines(text.str());
  for (std::string line; std::getline(lines, line);) out << "# " << printable(line) << '\n';

  std::map<std::string, std::string> comments{
      {"placement.spread", "a job's nodes are picked from a range this many times the job's size"},
      {"messages.intra_node.eager_below", "as in the starting platform, or estimated to a power of two"},
      {"messages.inter_node.eager_below", "as in the starting platform, or estimated to a power of two"},
      {"calibration.library.name", describe_library(result)}};
  for (const Estimate& estimate : result.estimates) {
    comments[estimate.key] = estimate.origin == Estimate::Origin::Assumed
                                 ? "assumed"
                                 : fmt::format("{}, {}; started at {}", to_string(estimate.origin),
                                               uncertainty_of(estimate), estimate.start);
  }
  out << to_commented_yaml(to_setting(result.platform), comments);
}

}  // namespace collsim
