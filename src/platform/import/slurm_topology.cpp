#include <algorithm>
#include <cmath>
#include <set>
#include <span>

#include "core/error.hpp"
#include "core/text.hpp"
#include "platform/host_list.hpp"
#include "platform/import/survey.hpp"

namespace collsim {
namespace {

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

void SlurmTopologyReader::read(std::string_view line) {
  std::string unquoted(line.substr(0, line.find('#')));
  std::erase(unquoted, '"');
  const std::vector<std::string_view> words = split_words(unquoted);
  const std::string first = words.empty() ? "" : lower_case(words.front());
  if (first.starts_with("blockname=") || first.starts_with("ringname="))
    throw InputError("only the tree plugin's SwitchName= lines describe switches");
  if (!first.starts_with("switchname=")) return;
  Switch& entry = switches_[std::string(words.front().substr(first.find('=') + 1))];
  for (const std::string_view word : std::span(words).subspan(1)) {
    const std::size_t equals = word.find('=');
    const std::size_t key = find_name(word.substr(0, equals), {"Nodes", "Switches", "LinkSpeed"}, "key");
    if (key == 2) continue;
    const std::vector<std::string> names = expand_host_list(word.substr(equals + 1));
    listed_ += names.size();
    if (listed_ > max_hosts_listed)
      throw InputError("the file lists more than the limit of {} names", max_hosts_listed);
    std::ranges::copy(names, std::back_inserter(key == 0 ? entry.nodes : entry.switches));
  }
}

void SlurmTopologyReader::finish(Survey& survey, double uplinks_a_node) const {
  Cabler cabler{survey};
  // Generated files often list two switches under each other, so the lines only say who is joined. Which end is the
  // lower follows from the distance to the nodes.
  std::map<std::string, std::set<std::string>> neighbours;
  std::map<std::string, double> uplinks;
  for (const auto& [name, entry] : switches_) {
    survey.devices[name] = {name, true};
    for (const std::string& node : entry.nodes) {
      if (switches_.contains(node)) throw InputError("{} is both a switch and a node", quote(node));
      survey.devices[node] = {node};
      cabler.connect(node, name);
      uplinks[name] += uplinks_a_node;
    }
    for (const std::string& other : entry.switches) {
      if (!switches_.contains(other))
        throw InputError("switch {} lists {}, which has no SwitchName= line", quote(name), quote(other));
      if (other == name) continue;
      neighbours[name].insert(other);
      neighbours[other].insert(name);
    }
  }
  cabler.connect_upward(neighbours, uplinks);
  survey.notes.push_back(
      fmt::format("topology.conf has no cables, rates or routes. Assumed: a leaf has {:.3g} times as many uplinks as "
                  "nodes, shared evenly among the switches above it, and no taper further up; "
                  "the platform's link everywhere; min-hop routes. Use --set fabric.oversubscription and --set "
                  "fabric.link when importing.",
                  uplinks_a_node));
}

}  // namespace collsim
