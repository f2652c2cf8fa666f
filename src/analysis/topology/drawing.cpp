#include "analysis/topology/drawing.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "core/error.hpp"
#include "core/process.hpp"
#include "core/text.hpp"

namespace collsim {
namespace {

std::string dot_text(std::string_view text) {
  std::string escaped;
  for (const char letter : printable(text)) {
    if (letter == '"' || letter == '\\') escaped += '\\';
    escaped += letter == '&' ? std::string("&amp;") : std::string(1, letter);
  }
  return '"' + escaped + '"';
}

std::string to_dot(const Fabric& fabric) {
  constexpr int most_switches = 2000;
  constexpr int most_single_nodes = 24;
  if (fabric.switch_count() > most_switches)
    throw InputError("{} switches are more than the {} that can be drawn", fabric.switch_count(), most_switches);
  const bool draws_each_node = fabric.node_count() <= most_single_nodes;
  const std::vector<int> levels = fabric.levels();
  // Placing a hundred thousand crossing lines well takes dot hours, so its passes are limited.
  std::string dot =
      "graph fabric {\n  ranksep=1.2; splines=line; outputorder=edgesfirst; nslimit=1; mclimit=0.1;\n  node "
      "[shape=box, fontname=Helvetica];\n";
  std::map<int, std::string> rows;
  for (const DeviceId id : fabric.switches()) {
    rows[levels[index(id)]] += fmt::format("    s{} [label={}, style=filled, fillcolor=lightblue];\n", index(id),
                                           dot_text(fabric.device(id).name));
  }
  for (const auto& [level, row] : rows) dot += rows.size() > 1 ? "  { rank=same;\n" + row + "  }\n" : row;
  if (rows.size() > 1) dot += "  edge [tailport=s, headport=n];\n";
  for (int node = 0; node < fabric.node_count() && draws_each_node; ++node)
    dot += fmt::format("  n{} [label={}];\n", node, dot_text(fabric.node(NodeId{node}).name));

  std::map<std::tuple<std::string, std::string, bool>, int> lines;
  std::map<DeviceId, int> adapters_of_switch;
  for (int number = 0; number < fabric.cable_count(); ++number) {
    const Cable& cable = fabric.cable(CableId{number});
    const auto [lower, upper] = std::minmax(cable.first, cable.second, [&](DeviceId a, DeviceId b) {
      return std::pair(levels[index(a)], a) < std::pair(levels[index(b)], b);
    });
    if (fabric.joins_switches(CableId{number})) {
      ++lines[{fmt::format("s{}", index(upper)), fmt::format("s{}", index(lower)), cable.is_dead}];
    } else {
      ++adapters_of_switch[cable.second];
      ++lines[{fmt::format("s{}", index(cable.second)),
               fmt::format("n{}", draws_each_node ? index(fabric.device(cable.first).node) : index(cable.second)),
               cable.is_dead}];
    }
  }
  for (const auto& [id, count] : adapters_of_switch) {
    if (!draws_each_node) dot += fmt::format("  n{} [label={}];\n", index(id), dot_text(counted(count, "adapter")));
  }
  for (const auto& [line, count] : lines) {
    const auto& [upper, lower, is_dead] = line;
    dot += fmt::format("  {} -- {} [penwidth={}, tooltip={}{}];\n", upper, lower, std::min(count, 5),
                       dot_text(counted(count, is_dead ? "dead cable" : "cable")),
                       is_dead ? ", color=red, style=dashed" : ", color=gray40");
  }
  return dot + "}\n";
}

}  // namespace

std::string drawing_of(const Fabric& fabric, const std::filesystem::path& file, const std::stop_token& stop) {
  const std::string kind = lower_case(file.extension().string());
  if (kind == ".dot" || kind == ".gv") return to_dot(fabric);
  if (kind != ".svg" && kind != ".png" && kind != ".pdf")
    throw InputError("--draw: {} should end in .svg, .png, .pdf or .dot", quote(file.string()));
  constexpr int most_switches_laid_out = 300;
  if (fabric.switch_count() > most_switches_laid_out)
    throw InputError("--draw: laying out {} switches would take long (the limit is {}); write a .dot file",
                     fabric.switch_count(), most_switches_laid_out);
  const ProcessResult drawn = run_process({"dot", "-T" + kind.substr(1)}, to_dot(fabric), stop);
  if (drawn.status != 0) throw InputError("--draw: Graphviz's dot failed: {}", quote(drawn.errors));
  return drawn.output;
}

}  // namespace collsim
