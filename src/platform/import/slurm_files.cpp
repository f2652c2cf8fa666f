#include "platform/import/slurm_files.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <span>
#include <utility>

#include "core/error.hpp"
#include "core/quantity.hpp"
#include "core/text.hpp"
#include "core/yaml.hpp"
#include "platform/placement/host_list.hpp"

namespace collsim {
namespace {

constexpr int deepest_inclusion = 16;
constexpr std::size_t most_inclusions = 10'000;
constexpr std::string_view switch_above_blocks = "all-blocks";

std::string_view without_comment(std::string_view line) { return trim(line.substr(0, line.find('#'))); }

/// The values of a line's `key=value` words, under the spellings of `known`.
std::map<std::string, std::string> values_of(std::span<const std::string> words,
                                             const std::vector<std::string>& known) {
  std::map<std::string, std::string> values;
  for (const std::string& word : words) {
    const std::size_t sign = word.find('=');
    if (sign == std::string::npos)
      throw InputError("expected KEY=VALUE, with no spaces in a list, not {}", quote(word));
    const std::string& key = known[find_name(word.substr(0, sign), known, "key")];
    if (!values.emplace(key, word.substr(sign + 1)).second) throw InputError("{} is given twice", key);
  }
  return values;
}

/// A host list, or a YAML list of them.
std::string hosts_under(const Setting& entry, std::string_view key) {
  const Setting* value = entry.find(key);
  if (value == nullptr || (value->text.empty() && value->children.empty())) return "";
  return join(entry.texts_at(key), ",");
}

/// Slurm wants the key `topology` first, but a program that writes the file may have sorted the keys.
bool starts_a_topology(std::string_view line) {
  return std::ranges::any_of(std::array{"- topology:", "- cluster_default:", "- tree:", "- block:", "- flat:"},
                             [line](std::string_view start) { return line.starts_with(start); });
}

/// As in Slurm, the first that is marked as the default, or else the first.
const Setting& default_topology(const Setting& file) {
  for (const Setting* topology : file.items()) {
    const Setting* mark = topology->find("cluster_default");
    if (mark != nullptr && mark->as(parse_switch)) return *topology;
  }
  return *file.items().front();
}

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
        std::vector<std::string> above =
            filtered(neighbours[name], [&](const std::string& other) { return !done.contains(other); });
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

void SlurmFileReader::read(std::string_view line, LineReader& lines) {
  if (starts_a_topology(trim(line))) {
    read_yaml(line, lines);
    return;
  }
  std::string statement(without_comment(line));
  while (statement.ends_with('\\')) {
    statement.pop_back();
    const std::string_view rest = lines.next().value_or("");
    // A list that is broken after a comma goes on, however the next line is indented.
    statement += trim(statement).ends_with(',') || !rest.starts_with(' ') ? "" : " ";
    if (trim(statement).ends_with(',')) statement = std::string(trim(statement));
    statement += without_comment(rest);
    if (std::ssize(statement) > LineReader::max_line.value())
      lines.fail("the continued line is longer than {}", format_size(LineReader::max_line));
  }
  std::erase(statement, '"');
  try {
    read_statement(statement, lines);
  } catch (const InputError& error) {
    lines.fail("{}", error.what());
  }
}

void SlurmFileReader::read_statement(const std::string& statement, const LineReader& lines) {
  const std::vector<std::string> words = split_options(statement);
  if (words.size() == 2 && same_name(words[0], "include")) {
    include(std::filesystem::path(lines.name()).parent_path() / words[1]);
    return;
  }
  if (words.empty() || !contains(words[0], "=")) return;
  const std::string key = words[0].substr(0, words[0].find('='));
  if (same_name(key, "SwitchName")) {
    std::map<std::string, std::string> values =
        values_of(words, {"SwitchName", "Nodes", "Switches", "LinkSpeed", "Level"});
    // scontrol, which gives levels, lists under a higher switch all the nodes beneath it.
    const bool has_own_nodes = !values.contains("Level") || values["Level"] == "0";
    add_switch(values["SwitchName"], has_own_nodes ? values["Nodes"] : "", values["Switches"]);
  } else if (same_name(key, "BlockName")) {
    std::map<std::string, std::string> values = values_of(words, {"BlockName", "Nodes", "BlockIndex", "BlockSize"});
    add_block(values["BlockName"], values["Nodes"]);
  } else if (same_name(key, "RingName")) {
    throw InputError("Slurm's ring topology has no switches to import; use its tree or block topology");
  } else if (!same_name(key, "BlockSizes") && !same_name(key, "AggregatedBlock") && !complaint_) {
    complaint_ = fmt::format(
        "{}:{}: a line starts with SwitchName=, BlockName=, BlockSizes= or Include, not {}. End a line with \\ to "
        "continue it",
        lines.name(), lines.line_number(), quote(key));
  }
}

void SlurmFileReader::include(const std::filesystem::path& file) {
  if (++depth_ > deepest_inclusion || survey_.included.size() == most_inclusions)
    throw InputError("Include goes past the limit of {} levels or {} files. Does a file include itself?",
                     deepest_inclusion, most_inclusions);
  LineReader lines(survey_.included.emplace_back(file).string());
  while (const std::optional<std::string_view> line = lines.next()) read(*line, lines);
  --depth_;
}

void SlurmFileReader::read_yaml(std::string_view first_line, LineReader& lines) {
  const Setting file = parse_rest_as_yaml(first_line, lines);
  const Setting& chosen = default_topology(file);
  const std::string& name = chosen.at("topology").as_text();
  if (file.items().size() > 1)
    survey_.notes.push_back(
        fmt::format("Of the file's {} topologies, {} was taken.", file.items().size(), quote(name)));
  if (const Setting* tree = chosen.find("tree")) {
    tree->allow_keys({"switches"});
    for (const Setting* entry : tree->at("switches").items()) {
      entry->allow_keys({"switch", "nodes", "children"});
      entry->at("switch").as([&, nodes = hosts_under(*entry, "nodes"), children = hosts_under(*entry, "children")](
                                 const std::string& own) { add_switch(own, nodes, children); });
    }
  } else if (const Setting* block = chosen.find("block")) {
    block->allow_keys({"blocks", "block_sizes"});
    for (const Setting* entry : block->at("blocks").items()) {
      entry->allow_keys({"block", "nodes"});
      entry->at("block").as(
          [&, nodes = hosts_under(*entry, "nodes")](const std::string& own) { add_block(own, nodes); });
    }
  } else {
    chosen.fail(
        fmt::format("the topology {} is neither a tree nor blocks, so it has no switches to import. Mark another with "
                    "'cluster_default: true'",
                    quote(name)));
  }
}

bool SlurmFileReader::has_topology() const {
  if (complaint_ && !switches_.empty()) throw InputError("{}", *complaint_);
  return !switches_.empty();
}

void SlurmFileReader::append(std::string_view list, std::vector<std::string>& names) {
  // scontrol prints an empty list as (null).
  if (list.empty() || list == "(null)") return;
  const std::vector<std::string> expanded = expand_host_list(list);
  listed_ += expanded.size();
  if (listed_ > max_hosts_listed) throw InputError("the file lists more than the limit of {} names", max_hosts_listed);
  names.insert(names.end(), expanded.begin(), expanded.end());
}

void SlurmFileReader::add_switch(const std::string& name, std::string_view nodes, std::string_view switches) {
  if (name.empty()) throw InputError("the name is missing");
  append(nodes, switches_[name].nodes);
  append(switches, switches_[name].switches);
}

void SlurmFileReader::add_block(const std::string& name, std::string_view nodes) {
  has_blocks_ = true;
  if (nodes.empty()) return;
  add_switch(name, nodes, "");
  switches_[std::string(switch_above_blocks)].switches.push_back(name);
}

void SlurmFileReader::cable(double uplinks_per_node) {
  Cabler cabler{survey_};
  // Generated files often list two switches under each other, so the lines only say who is joined. Which end is the
  // lower follows from the distance to the nodes.
  std::map<std::string, std::set<std::string>> neighbours;
  std::map<std::string, double> uplinks;
  for (const auto& [name, entry] : switches_) {
    survey_.devices[name] = {name, true};
    if (entry.nodes.empty() && entry.switches.empty())
      survey_.notes.push_back(fmt::format("Switch {} lists no nodes and no switches.", quote(name)));
    for (const std::string& node : entry.nodes) {
      if (switches_.contains(node)) throw InputError("{} is both a switch and a node", quote(node));
      survey_.devices[node] = {node};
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
    survey_.notes.emplace_back(
        "Slurm's blocks do not say what joins them. Assumed: each block is a leaf switch, and one switch joins all of "
        "them.");
  }
  survey_.notes.push_back(fmt::format(
      "Slurm's topology has no cables, rates or routes. Assumed: a leaf has {:.3g} times as many uplinks as "
      "nodes, shared evenly among the switches above it, and no taper further up; "
      "the platform's link everywhere; min-hop routes. Use --set fabric.oversubscription and --set "
      "fabric.link when importing.",
      uplinks_per_node));
}

}  // namespace collsim
