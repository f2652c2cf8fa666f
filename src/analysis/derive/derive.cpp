#include "analysis/derive/derive.hpp"

#include <cmath>

#include "core/quantity.hpp"
#include "core/text.hpp"
#include "core/yaml.hpp"

namespace collsim {

std::string DerivedWorkload::to_text() const {
  Setting scaled;
  scaled.put("measured_on", ranks);
  scaled.assign("scaling", scaling.value_or(text_setting("weak")));
  scaled.assign("steps", steps);
  Setting scenario;
  scenario.put("format_version", 1);
  scenario.put("ranks", ranks);
  scenario.assign("workload", {.kind = Setting::Kind::List, .children = {scaled}});
  std::string text;
  for (const std::string& assumption : assumptions) text += fmt::format("# {}\n", printable(assumption));
  return text + to_commented_yaml(scenario, {});
}

Setting compute_step(Seconds time, double spread) {
  Setting step;
  std::string text = format_time(time);
  std::erase(text, ' ');
  step.put("compute", text);
  if (const std::int64_t percent = std::llround(100 * std::min(1.0, spread)); percent > 0)
    step.put("spread", fmt::format("{}%", percent));
  return step;
}

Setting collective_step(Collective collective, double size, int ranks) {
  if (collective == Collective::Alltoallv) collective = Collective::Alltoall;
  const CollectiveTraits& kind = traits(collective);
  const std::int64_t unit = kind.reduces ? 4 : 1;
  const Bytes block(unit * std::llround(size / static_cast<double>(unit)));
  Setting step;
  step.put("collective", kind.name);
  if (collective == Collective::Alltoall) {
    step.put("buffer", format_size_tightly(block * ranks));
  } else if (collective != Collective::Barrier) {
    step.put("size", format_size_tightly(block));
  }
  return step;
}

Setting repeated(std::int64_t times, std::vector<Setting> steps) {
  Setting step;
  if (times > 1) step.put("repeat", times);
  if (steps.size() == 1 && steps.front().find("repeat") == nullptr) {
    for (const Setting& key : steps.front().children) step.assign(key.key, key);
  } else {
    step.assign("steps", {.kind = Setting::Kind::List, .children = std::move(steps)});
  }
  return step;
}

}  // namespace collsim
