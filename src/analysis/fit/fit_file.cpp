#include "analysis/fit/fit.hpp"

#include "core/quantity.hpp"
#include "core/yaml.hpp"

namespace collsim {
namespace {

constexpr int fit_format_version = 1;

}  // namespace

std::string fit_to_yaml(const std::vector<HockneyLine>& lines, const std::string& description) {
  Setting segments{.kind = Setting::Kind::List};
  for (const HockneyLine& line : lines) {
    Setting& segment = segments.children.emplace_back();
    segment.put("from", line.from.value());
    segment.put("alpha", fmt::format("{:.9g}us", line.alpha / microsecond));
    segment.put("beta", fmt::format("{:.9g}ns/B", line.beta / nanosecond_per_byte));
  }
  Setting file;
  file.put("format_version", fit_format_version);
  file.put("description", description);
  file.assign("segments", segments);
  return "# Hockney's model, piecewise in the size of a message. Use it with: collsim run --engine hockney --fit "
         "FILE\n" +
         to_yaml(file);
}

std::vector<HockneyLine> load_fit(const std::filesystem::path& file) {
  const Setting settings = load_yaml(file);
  settings.require_format_version(fit_format_version);
  if (settings.find("alpha_us") != nullptr)
    settings.fail("this is the report of 'fit'; save the fit itself with 'collsim fit -o FILE'");
  settings.allow_keys({"format_version", "description", "segments"});
  std::vector<HockneyLine> lines;
  for (const Setting* segment : settings.at("segments").items()) {
    segment->allow_keys({"from", "alpha", "beta"});
    const HockneyLine line{.from = segment->at("from").as(parse_size),
                           .alpha = segment->at("alpha").as(parse_time),
                           .beta = segment->at("beta").as(parse_byte_time)};
    if (!lines.empty() && line.from <= lines.back().from) segment->at("from").fail("sizes must ascend");
    lines.push_back(line);
  }
  return lines;
}

}  // namespace collsim
