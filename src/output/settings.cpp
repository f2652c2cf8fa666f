#include "output/settings.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/text.hpp"
#include "platform/platform_file.hpp"
#include "simulation/model_version.hpp"

namespace collsim {
namespace {

/// Text becomes a number only if it would be written the same way again.
Json json_of(const Setting& setting) {
  if (setting.kind == Setting::Kind::Text) {
    const Json number = Json::parse(setting.text, nullptr, /*allow_exceptions=*/false);
    return number.is_number() && number.dump() == setting.text ? number : Json(setting.text);
  }
  Json json = setting.kind == Setting::Kind::List ? Json::array() : Json::object();
  for (const Setting& child : setting.children)
    (json.is_array() ? json.emplace_back() : json[child.key]) = json_of(child);
  return json;
}

Json json_of(const Setting* setting) { return setting != nullptr ? json_of(*setting) : Json(); }

bool is_shipped(const Library& library) {
  const Installation& installation = library.installation();
  return contains(installation.libraries().names(), library.name()) &&
         json_of(Library::load(library.name(), installation).source()) == json_of(library.source());
}

}  // namespace

Provenance provenance_of(const RunResult& result) {
  const Job& job = result.study->rows.front().prediction.job;
  return {.platforms = {&job.machine->platform()}, .library = job.program->library.get(), .scenario = &result.scenario};
}

Provenance provenance_of(const ValidateResult& result) {
  const std::vector<ComparedTable>& tables = result.validation.tables;
  return {.platforms = {result.validation.platform.get()},
          .library = tables.empty() ? nullptr : tables.front().rows.front().prediction.job.program->library.get()};
}

Provenance provenance_of(const LocateResult& result) {
  if (!result.localisation.platform) return {};
  return {.platforms = {result.localisation.platform.get()}};
}

Provenance provenance_of(const CalibrateResult& result) { return {.platforms = {&result.calibrated.platform}}; }

Provenance provenance_of(const TopologyResult& result) { return {.platforms = {&result.platform}}; }

Provenance provenance_of(const SweepResult& result) {
  const SweepPlan& plan = *result.plan;
  Provenance provenance{.library = plan.library.get(), .scenario = &plan.stated};
  for (const Scenario& variant : plan.scenarios) {
    if (!contains(provenance.platforms, variant.platform.name, &Platform::name))
      provenance.platforms.push_back(&variant.platform);
  }
  return provenance;
}

Provenance provenance_of(const TuneResult& result) {
  return {.platforms = {&result.tuned.points.front().job.machine->platform()}, .library = &result.tuned.library()};
}

Provenance provenance_of(const ExecResult& result) {
  return {.platforms = {&result.run.site.machine->platform()}, .library = result.run.site.library.get()};
}

Json settings_of(const Provenance& provenance, const std::string& command) {
  Json settings{{"version", COLLSIM_VERSION}, {"model", std::to_string(model_version)}, {"command", command}};
  const Setting* scenario = provenance.scenario;
  if (!provenance.platforms.empty()) {
    const Platform& first = *provenance.platforms.front();
    const Setting values = to_setting(first);
    settings["platform"] = first.name;
    settings["calibrated"] =
        std::ranges::any_of(provenance.platforms, [](const Platform* one) { return one->calibration.has_value(); });
    settings["overrides"] = scenario != nullptr && scenario->find("set") != nullptr ? json_of(scenario->find("set"))
                            : scenario != nullptr ? Json::object()
                                                  : json_of(as_section(first.overrides));
    settings["prices"] = json_of(values.find("prices"));
  }
  if (provenance.library != nullptr) settings["library"] = provenance.library->name();
  if (scenario != nullptr) {
    settings["workload"] = json_of(scenario->find("workload"));
    settings["scenario_file"] = json_of(scenario);
  }
  for (const Platform* platform : provenance.platforms)
    settings["platform_files"].push_back(json_of(to_setting(*platform)));
  if (provenance.library != nullptr && !is_shipped(*provenance.library))
    settings["library_file"] = json_of(provenance.library->source());
  return settings;
}

}  // namespace collsim
