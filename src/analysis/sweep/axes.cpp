#include "analysis/sweep/axes.hpp"

#include <algorithm>

#include "analysis/scenario.hpp"
#include "core/text.hpp"
#include "platform/keys/keys.hpp"

namespace collsim {
namespace {

std::string label_of_value(const Setting& value) {
  if (value.kind == Setting::Kind::Text) return value.text;
  std::vector<std::string> parts = mapped(value.children, [&](const Setting& child) {
    return (value.kind == Setting::Kind::Map ? child.key + "=" : "") + label_of_value(child);
  });
  return parts.empty() ? "none" : join(parts, " ");
}

/// These say what work is done, so their values are not variants of each other.
bool names_work(std::string_view key) { return key == "collective" || key == "ranks" || key == "sizes"; }

/// An axis with a name of the user's own has maps of keys as its values.
bool has_paired_values(const Override& entry) {
  const std::string section(split(entry.key, '.').front());
  const auto is_in_section = [&](const PlatformKey& key) { return split(key.name, '.').front() == section; };
  return entry.value.kind == Setting::Kind::List && entry.value.items().front()->kind == Setting::Kind::Map &&
         !contains(scenario_keys(), entry.key) && entry.key != "other_jobs" && section != "training" &&
         std::ranges::none_of(platform_keys(), is_in_section);
}

SweepAxis::Value read_paired_values(Setting map) {
  std::string label = label_of_value(map);
  if (map.kind == Setting::Kind::Map) map.read("name", label, printable);
  map.remove("name");
  SweepAxis::Value value{.label = label, .changes = dotted_entries(map)};
  for (const Override& change : value.changes) {
    if (names_work(change.key) || change.key == "seed")
      change.value.fail("all variants must have the same value of this");
  }
  return value;
}

SweepAxis read_axis(const Override& entry) {
  SweepAxis axis{.key = entry.key};
  const bool is_paired = has_paired_values(entry);
  for (const Setting* item : entry.value.items()) {
    SweepAxis::Value value = is_paired
                                 ? read_paired_values(*item)
                                 : SweepAxis::Value{.label = label_of_value(*item), .changes = {{entry.key, *item}}};
    if (is_paired && contains(axis.values, value.label, &SweepAxis::Value::label))
      item->fail("an earlier value has this name too");
    axis.values.push_back(std::move(value));
  }
  return axis;
}

void require_own_keys(const SweepAxis& axis, const std::vector<SweepAxis>& earlier, const Setting& scenario) {
  for (const SweepAxis::Value& value : axis.values) {
    for (const Override& change : value.changes) {
      const auto sets_it = [&](const SweepAxis::Value& other) {
        return contains(other.changes, change.key, &Override::key);
      };
      // Paired values may replace a key of the scenario, since not each of them has to set it.
      if ((change.key == axis.key && scenario.find(change.key) != nullptr) ||
          std::ranges::any_of(earlier,
                              [&](const SweepAxis& other) { return std::ranges::any_of(other.values, sets_it); }))
        change.value.fail("the scenario gives this twice; keep one");
    }
  }
}

}  // namespace

std::vector<SweepAxis> read_axes(const Setting& scenario, std::vector<Override>& work) {
  const auto entries_of = [&](std::string_view key) {
    const Setting* section = scenario.find(key);
    return section != nullptr ? dotted_entries(*section) : std::vector<Override>();
  };
  std::vector<SweepAxis> axes;
  for (const Override& entry : entries_of("sweep")) {
    if (entry.key == "seed") entry.value.fail("list seeds under the scenario's top-level key 'seeds'");
    if (!names_work(entry.key)) {
      SweepAxis axis = read_axis(entry);
      require_own_keys(axis, axes, scenario);
      axes.push_back(std::move(axis));
    } else if (scenario.find(entry.key) != nullptr) {
      entry.value.fail("the scenario gives this twice; keep one");
    } else {
      work.push_back(entry);
    }
  }
  for (const Override& entry : entries_of("baseline")) {
    const auto axis = std::ranges::find(axes, entry.key, &SweepAxis::key);
    if (axis == axes.end())
      entry.value.fail("a baseline picks among the values under 'sweep', other than collective, ranks and sizes");
    axis->baseline = index_of(axis->values, label_of_value(entry.value), &SweepAxis::Value::label);
    if (axis->baseline == axis->values.size()) entry.value.fail("that value is not among those that the sweep lists");
  }
  return axes;
}

}  // namespace collsim
