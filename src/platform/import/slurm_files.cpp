#include "platform/import/slurm_files.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <span>

#include "core/error.hpp"
#include "core/quantity.hpp"
#include "core/text.hpp"
#include "core/yaml.hpp"

namespace collsim {
namespace {

constexpr int deepest_inclusion = 16;
constexpr std::size_t most_inclusions = 10'000;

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
  std::vector<std::string> lists;
  for (const Setting* item : value->items()) lists.push_back(item->as_text());
  return join(lists, ",");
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
      throw InputError("{}:{}: the continued line is longer than {}", lines.name(), lines.line_number(),
                       format_size(LineReader::max_line));
  }
  std::erase(statement, '"');
  try {
    read_statement(statement, lines);
  } catch (const InputError& error) {
    throw InputError("{}:{}: {}", lines.name(), lines.line_number(), error.what());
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
    topology_.add_switch(values["SwitchName"], has_own_nodes ? values["Nodes"] : "", values["Switches"]);
  } else if (same_name(key, "BlockName")) {
    std::map<std::string, std::string> values = values_of(words, {"BlockName", "Nodes", "BlockIndex", "BlockSize"});
    topology_.add_block(values["BlockName"], values["Nodes"]);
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
  if (++depth_ > deepest_inclusion || included_.size() == most_inclusions)
    throw InputError("Include goes past the limit of {} levels or {} files. Does a file include itself?",
                     deepest_inclusion, most_inclusions);
  LineReader lines(included_.emplace_back(file).string());
  while (const std::optional<std::string_view> line = lines.next()) read(*line, lines);
  --depth_;
}

void SlurmFileReader::read_yaml(std::string_view first_line, LineReader& lines) {
  const Setting file = parse_rest_as_yaml(first_line, lines);
  const Setting& chosen = default_topology(file);
  const std::string& name = chosen.at("topology").as_text();
  if (file.items().size() > 1)
    notes_.push_back(fmt::format("Of the file's {} topologies, {} was taken.", file.items().size(), quote(name)));
  if (const Setting* tree = chosen.find("tree")) {
    tree->allow_keys({"switches"});
    for (const Setting* entry : tree->at("switches").items()) {
      entry->allow_keys({"switch", "nodes", "children"});
      entry->at("switch").as([&, nodes = hosts_under(*entry, "nodes"), children = hosts_under(*entry, "children")](
                                 const std::string& own) { topology_.add_switch(own, nodes, children); });
    }
  } else if (const Setting* block = chosen.find("block")) {
    block->allow_keys({"blocks", "block_sizes"});
    for (const Setting* entry : block->at("blocks").items()) {
      entry->allow_keys({"block", "nodes"});
      entry->at("block").as(
          [&, nodes = hosts_under(*entry, "nodes")](const std::string& own) { topology_.add_block(own, nodes); });
    }
  } else {
    chosen.fail(
        fmt::format("the topology {} is neither a tree nor blocks, so it has no switches to import. Mark another with "
                    "'cluster_default: true'",
                    quote(name)));
  }
}

const SlurmTopology& SlurmFileReader::topology() const {
  if (complaint_ && !topology_.empty()) throw InputError("{}", *complaint_);
  return topology_;
}

}  // namespace collsim
