#include <cmath>
#include <nlohmann/json.hpp>

#include "core/quantity.hpp"
#include "core/text.hpp"
#include "output/documents/phrases.hpp"
#include "output/documents/pieces.hpp"

namespace collsim {

std::string explanation_title(const Explanation& explanation) {
  const Prediction& prediction = explanation.row->prediction;
  return fmt::format("Why {} takes {}", call_title(prediction.job), format_time(prediction.timing.max));
}

std::string describe_choice(const Explanation& explanation) {
  const Decision& decision = explanation.row->prediction.job.loop().decision();
  std::string text = fmt::format("{}, {}.", to_string(decision.wanted), explanation.reason);
  for (const std::string& fallback : decision.fallbacks) text += " " + fallback_note(fallback);
  if (!decision.parts.empty()) text += fmt::format(" Its parts: {}.", join(decision.parts, " + "));
  return text;
}

std::string describe_hockney(const Explanation& explanation) {
  const Prediction& prediction = explanation.row->prediction;
  const Cost& cost = explanation.cost;
  const HockneyLine& line = explanation.hockney.lines.front();
  const auto term = [](double bytes, ByteTime each) {
    return fmt::format(" + {} x {:.3g} ns/B", format_memory(Bytes(std::llround(bytes))), each / nanosecond_per_byte);
  };
  std::string numbers =
      fmt::format("{:.0f} x {}{}", cost.alphas(), format_time(line.alpha), term(cost.betas(), line.beta));
  if (explanation.hockney.lines.size() > 1)
    numbers = fmt::format("{:.0f} messages on the piecewise fit", cost.alphas());
  if (cost.reduced_bytes > 0) numbers += term(cost.reduced_bytes, explanation.hockney.gamma);
  if (const int divisor = traits(prediction.job.loop().operation.collective).time_divisor; divisor > 1)
    numbers = fmt::format("({}) / {}", numbers, divisor);
  return fmt::format("{}. Here that is {}{} = {}.", prediction.job.loop().decision().actual.algorithm->formula,
                     prediction.simulated.hockney_is_exact ? "" : "at most ", numbers,
                     format_time(prediction.simulated.hockney));
}

std::string describe_bound(const Explanation& explanation) {
  if (explanation.bound.value_or(Seconds(0)) == Seconds(0)) return "";
  const Seconds bound = explanation.bound.value_or(Seconds(0));
  return fmt::format("{}, from {}. The run takes {:.2f} times that.", format_time(bound), explanation.bound_cause,
                     explanation.row->prediction.timing.max / bound);
}

TextTable busiest_table(const Explanation& explanation) {
  TextTable table({"<busiest resources", "busy", "<"});
  for (const BusyResource& resource : explanation.busiest)
    table.add({resource.name, format_percent(resource.load),
               resource.equals > 0 ? fmt::format("and {} more equally busy", resource.equals) : ""});
  return table;
}

void write_explanation(Prose& out, const Explanation& explanation) {
  const Seconds total = explanation.row->prediction.timing.max;
  out.gap();
  out.heading(explanation_title(explanation));
  out.gap();
  if (total > Seconds(0)) {
    out.paragraph(describe_choice(explanation), "Algorithm    ");
    out.paragraph(describe_hockney(explanation), "Hockney      ");
    if (const std::string bound = describe_bound(explanation); !bound.empty()) out.paragraph(bound, "Lower bound  ");
    out.gap();
    TextTable path({fmt::format("<critical path of rank {}", index(explanation.slowest)), "time", "share", "<"});
    for (std::size_t part = 0; part < path_part_names.size(); ++part) {
      const Seconds time = explanation.parts.times[part];
      path.add({std::string(path_part_names[part]), format_time(time), format_percent(time / total),
                std::string(std::lround(30 * (time / total)), '#')});
    }
    path.add({"total", format_time(total), format_percent(1), ""});
    TextTable levers({"<raising by 10%", "changes t_max by", "<keys"});
    for (const Sensitivity& sensitivity : explanation.sensitivities)
      levers.add({std::string(sensitivity.lever->name), format_error(sensitivity.change),
                  std::string(sensitivity.lever->keys)});
    for (const TextTable& table : {path, busiest_table(explanation), levers}) {
      out.table(table);
      out.gap();
    }
  }
  out.paragraph(explanation.verdict);
}

Json explanation_json(const Explanation& explanation) {
  const Prediction& prediction = explanation.row->prediction;
  Json path = Json::object();
  for (std::size_t part = 0; part < path_part_names.size(); ++part)
    path[fmt::format("{}_us", path_part_names[part])] = to_json(cell(explanation.parts.times[part]));
  Json busiest = Json::array();
  for (const BusyResource& resource : explanation.busiest)
    busiest.push_back({{"name", resource.name}, {"kind", resource.kind}, {"load", to_json(resource.load)}});
  Json sensitivities = Json::array();
  for (const Sensitivity& sensitivity : explanation.sensitivities)
    sensitivities.push_back({{"parameter", sensitivity.lever->name}, {"change", to_json(sensitivity.change)}});
  return {{"collective", traits(prediction.job.loop().operation.collective).name},
          {"ranks", prediction.job.machine->placement().ranks()},
          {"bytes", prediction.job.loop().operation.bytes.value()},
          {"algorithm", to_string(prediction.job.loop().decision().actual)},
          {"reason", explanation.reason},
          {"hockney", describe_hockney(explanation)},
          {"t_max_us", to_json(cell(prediction.timing.max))},
          {"slowest_rank", explanation.slowest},
          {"critical_path", path},
          {"busiest", busiest},
          {"lower_bound_us", to_json(cell(explanation.bound))},
          {"sensitivities", sensitivities},
          {"bottleneck", explanation.bottleneck},
          {"verdict", explanation.verdict}};
}

}  // namespace collsim
