#include "platform/import/slurm_topology.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "core/error.hpp"
#include "core/text.hpp"
#include "platform/placement/host_list.hpp"

namespace collsim {
namespace {

constexpr std::string_view switch_above_blocks = "all-blocks";

struct Cabler {
  Survey& survey;
  std::map<std::string, int> ports;

  void connect(const std::string& a, const std::string& b) {
    const SurveyedPort near{a, ++ports[a]};
    const SurveyedPort far{b, ++ports[b]};
    survey.cables[near] = {far};
    survey.cables[far] = {near};
  }

  /// Level by level, from the uplinks that each leaf is to have.
  void connect_upward(std::map<std::string, std::set<std::string>> neighbours, std::map<std::string, double> uplinks) {
    std::set<std::string> done;
    while (!uplinks.empty()) {
      const std::map<std::string, double> level = std::exchange(uplinks, {});
      for (const auto& [name, wanted] : level) {
        done.insert(name);
        std::vector<std::string> above;
        std::ranges::copy_if(neighbours[name], std::back_inserter(above),
                             [&](const std::string& other) { return !done.contains(other); });
        for (const std::string& other : above) {
          const int count = std::max(1, static_cast<int>(std::ceil(wanted / static_cast<double>(above.size()) - 1e-9)));
          for (int nth = 0; nth < count; ++nth) connect(name, other);
          if (!level.contains(other)) uplinks[other] += count;
        }
        if (survey.cables.size() > 2 * max_hosts_listed) throw InputError("the fabric would have too many cables");
      }
    }
  }
};

}  // namespace

void SlurmTopology::append(std::string_view list, std::vector<std::string>& names) {
  // scontrol prints an empty list as (null).
  if (list.empty() || list == "(null)") return;
  const std::vector<std::string> expanded = expand_host_list(list);
  listed_ += expanded.size();
  if (listed_ > max_hosts_listed) throw InputError("the file lists more than the limit of {} names", max_hosts_listed);
  names.insert(names.end(), expanded.begin(), expanded.end());
}

void SlurmTopology::add_switch(const std::string& name, std::string_view nodes, std::string_view switches) {
  if (name.empty()) throw InputError("the name is missing");
  append(nodes, switches_[name].nodes);
  append(switches, switches_[name].switches);
}

void SlurmTopology::add_block(const std::string& name, std::string_view nodes) {
  has_blocks_ = true;
  if (nodes.empty()) return;
  add_switch(name, nodes, "");
  switches_[std::string(switch_above_blocks)].switches.push_back(name);
}

void SlurmTopology::cable(Survey& survey, double uplinks_per_node) const {
  Cabler cabler{survey};
  // Generated files often list two switches under each other, so the lines only say who is joined. Which end is the
  // lower follows from the distance to the nodes.
  std::map<std::string, std::set<std::string>> neighbours;
  std::map<std::string, double> uplinks;
  for (const auto& [name, entry] : switches_) {
    survey.devices[name] = {name, true};
    if (entry.nodes.empty() && entry.switches.empty())
      survey.notes.push_back(fmt::format("Switch {} lists no nodes and no switches.", quote(name)));
    for (const std::string& node : entry.nodes) {
      if (switches_.contains(node)) throw InputError("{} is both a switch and a node", quote(node));
      survey.devices[node] = {node};
      cabler.connect(node, name);
      uplinks[name] += uplinks_per_node;
    }
    for (const std::string& other : entry.switches) {
      if (!switches_.contains(other))
        throw InputError("switch {} lists {}, which the file does not describe", quote(name), quote(other));
      if (other == name) continue;
      neighbours[name].insert(other);
      neighbours[other].insert(name);
    }
  }
  cabler.connect_upward(neighbours, uplinks);
  if (has_blocks_) {
    survey.notes.emplace_back(
        "Slurm's blocks do not say what joins them. Assumed: each block is a leaf switch, and one switch joins all of "
        "them.");
  }
  survey.notes.push_back(fmt::format(
      "Slurm's topology has no cables, rates or routes. Assumed: a leaf has {:.3g} times as many uplinks as "
      "nodes, shared evenly among the switches above it, and no taper further up; "
      "the platform's link everywhere; min-hop routes. Use --set fabric.oversubscription and --set "
      "fabric.link when importing.",
      uplinks_per_node));
}

}  // namespace collsim
