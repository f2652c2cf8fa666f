#include "analysis/sweep/axes.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "core/quantity.hpp"
#include "core/text.hpp"
#include "programs/training/costs.hpp"

namespace collsim {

SweepAxis layout_axis(const Setting& training, const std::vector<int>& rank_counts) {
  const std::map<std::string, std::string> short_names{{"tensor", "TP"},      {"context", "CP"}, {"pipeline", "PP"},
                                                       {"interleave", "VPP"}, {"expert", "EP"},  {"micro_batch", "MBS"},
                                                       {"zero", "ZeRO"}};
  SweepAxis axis{.key = "layout"};
  std::set<std::string> known;
  for (const int ranks : rank_counts) {
    for (const Setting& layout : layouts_for(training, ranks)) {
      SweepAxis::Value value;
      for (const Setting& degree : layout.children) {
        value.label += fmt::format("{}{} {}", value.label.empty() ? "" : ", ", short_names.at(degree.key), degree.text);
        value.changes.push_back({"training." + degree.key, degree});
      }
      if (known.insert(value.label).second) axis.values.push_back(std::move(value));
    }
  }
  if (axis.values.empty()) training.fail("no layout divides this model and its global_batch evenly among the ranks");
  // The fastest takes the place of a baseline.
  axis.baseline = axis.values.size();
  return axis;
}

void LayoutFilter::apply(Scenario& scenario, const std::string& label, bool was_chosen) {
  if (!scenario.is_training || !scenario.workload || !scenario.platform.has_gpus()) return;
  std::erase_if(scenario.ranks, [&](int ranks) {
    if (was_chosen && layouts_for(*scenario.workload, ranks).empty()) return true;
    const Training training = read_training(*scenario.workload, ranks);
    const TrainingFigures figures = TrainingCosts(training, scenario.platform.gpu).figures();
    if (figures.fits()) return false;
    if (const Bytes excess = figures.memory - figures.capacity; too_large_++ == 0 || excess < least_excess_) {
      least_excess_ = excess;
      nearest_ = label;
    }
    return true;
  });
}

std::string LayoutFilter::note() const {
  if (too_large_ == 0) return "";
  return fmt::format("Left out for lack of memory: {}. The nearest{} needs {} more on a GPU.",
                     counted(too_large_, "variant"),
                     nearest_.empty() ? "" : fmt::format(", '{}',", printable(nearest_)), format_memory(least_excess_));
}

}  // namespace collsim
