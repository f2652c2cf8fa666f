#include <algorithm>

#include "collectives/nccl/algorithms.hpp"
#include "collectives/registry.hpp"
#include "collsim/collsim.hpp"
#include "collsim/inputs.hpp"
#include "core/text.hpp"
#include "core/yaml.hpp"

namespace collsim {
namespace {

std::vector<std::string> section_names() {
  return {"platforms", "libraries", "scenarios", "algorithms", "nccl-algorithms"};
}

std::vector<ListResult::Entry> shipped_entries(const Shipped& shipped) {
  std::vector<ListResult::Entry> entries;
  for (const std::string& name : shipped.names()) {
    entries.push_back({.kind = shipped.noun, .name = name, .file = shipped.find(name).string()});
    const Setting file = load_yaml(entries.back().file);
    file.read("description", entries.back().description, printable);
    file.read("checked", entries.back().checked, printable);
  }
  return entries;
}

std::vector<ListResult::Entry> entries_of(const std::string& section, const Installation& installation) {
  for (const Shipped& shipped : {installation.platforms(), installation.libraries(), installation.scenarios()}) {
    if (shipped.folder.filename() == section) return shipped_entries(shipped);
  }
  std::vector<ListResult::Entry> entries;
  for (const CollectiveTraits& kind : all_collectives()) {
    for (const Algorithm* algorithm : section == "algorithms" ? algorithms_for(kind.id) : gpu_algorithms_for(kind.id)) {
      entries.push_back({.kind = algorithm->runs_on_gpus ? "nccl-algorithm" : "algorithm",
                         .name = std::string(algorithm->name),
                         .description = std::string(algorithm->formula),
                         .algorithm = algorithm,
                         .offer = *find_offer(*algorithm, kind.id)});
    }
  }
  return entries;
}

}  // namespace

ListResult run(const ListRequest& request, const RequestContext& context) {
  const Inputs inputs(context);
  std::vector<std::string> names = section_names();
  if (const std::optional<std::string>& name = request.section)
    names = {same_name(*name, "collectives") ? "algorithms" : names[find_name(*name, names, "list")]};
  ListResult result;
  for (const std::string& name : names)
    result.sections.push_back({.name = name, .entries = entries_of(name, inputs.installation())});
  return result;
}

std::map<std::string, std::vector<std::string>> known_names(const RequestContext& context) {
  const Installation installation(context.prefix);
  const Shipped scenarios = installation.scenarios();
  std::map<std::string, std::vector<std::string>> names{{"platform", installation.platforms().names()},
                                                        {"library", installation.libraries().names()},
                                                        {"scenario", scenarios.names()},
                                                        {"collective", names_of(all_forms_of_collectives())},
                                                        {"algorithm", {"auto", "all"}},
                                                        {"engine", engine_names()},
                                                        {"method", method_names()},
                                                        {"placement", {"block", "cyclic", "scattered"}},
                                                        {"export", target_names()},
                                                        {"section", section_names()}};
  std::ranges::copy_if(scenarios.names(), std::back_inserter(names["workload"]), [&](const std::string& name) {
    const Setting scenario = load_yaml(scenarios.find(name));
    return scenario.find("workload") != nullptr || scenario.find("training") != nullptr;
  });
  for (const Algorithm& algorithm : all_algorithms()) add_once(names["algorithm"], std::string(algorithm.name));
  for (const nccl::Pairing& pairing : nccl::all_pairings()) names["algorithm"].emplace_back(pairing.algorithm.name);
  return names;
}

}  // namespace collsim
