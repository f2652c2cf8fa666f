#include "output/topology_output.hpp"

#include <map>
#include <nlohmann/json.hpp>

#include "core/quantity.hpp"
#include "core/text.hpp"
#include "output/text_table.hpp"

namespace collsim {
namespace {

Sheet cable_sheet(const Fabric& fabric) {
  return {{"cable", "from", "to", "bytes_per_s", "dead"}, [&fabric](const Sheet::Sink& sink) {
            const std::vector<std::string> names = fabric.cable_names();
            for (int number = 0; number < fabric.cable_count(); ++number) {
              const Cable& cable = fabric.cable(CableId{number});
              sink({cell(names[number]), cell(fabric.device(cable.first).name), cell(fabric.device(cable.second).name),
                    cell(cable.rate.value()), cable.is_dead});
            }
          }};
}

Json figures_json(const Platform& platform, const Network& network, const Inventory& parts,
                  const FabricFigures& figures) {
  const std::optional<PatternLoads>& loads = figures.loads;
  return {{"version", COLLSIM_VERSION},
          {"platform", platform.name},
          {"built", network.summary},
          {"routing", to_string(network.rule)},
          {"faults", network.faults},
          {"nodes", parts.nodes},
          {"connected_nodes", figures.connected_nodes},
          {"adapters", parts.adapters},
          {"switches", parts.switches},
          {"cables", parts.cables},
          {"levels", figures.levels},
          {"cost", to_json(cell(parts.cost))},
          {"diameter", figures.diameter},
          {"bisection_bytes_per_s", figures.bisection.value()},
          {"effective_bisection", figures.effective_bisection},
          {"loads", !loads ? Json()
                           : Json{{"worst_shift", loads->worst_shift},
                                  {"colliding_shifts", loads->colliding_shifts},
                                  {"worst_xor", loads->worst_xor},
                                  {"least_all_to_all", loads->least_all_to_all},
                                  {"most_all_to_all", loads->most_all_to_all}}}};
}

void write_figures(std::ostream& out, const Network& network, const Inventory& parts, const FabricFigures& figures) {
  TextTable table({"<figure", "value", "<"});
  table.add({"nodes", std::to_string(parts.nodes),
             figures.connected_nodes < parts.nodes
                 ? fmt::format("{} cut off from the rest", parts.nodes - figures.connected_nodes)
                 : ""});
  table.add({"switches", std::to_string(parts.switches), "in " + counted(figures.levels, "level")});
  table.add({"cables", std::to_string(parts.cables),
             fmt::format("{} to nodes, {} between switches", parts.adapters, parts.cables - parts.adapters)});
  table.add({"cost", parts.cost ? fmt::format("{:.0f}", *parts.cost) : "-",
             parts.cost ? "" : "give prices, as in --set prices.switch=12000"});
  table.add({"diameter", std::to_string(figures.diameter), "cables between the two furthest nodes"});
  table.add({"bisection", format_rate(figures.bisection), "one way, at the cables' data rates"});
  table.add({"effective bisection", format_percent(figures.effective_bisection),
             "of a cable for each flow between random pairs"});
  if (const std::optional<PatternLoads>& loads = figures.loads) {
    table.add({"worst shift load", fmt::format("{:.3g}", loads->worst_shift),
               fmt::format("flows on one link; {} of {} shifts collide", loads->colliding_shifts,
                           figures.connected_nodes - 1)});
    table.add({"worst XOR load", fmt::format("{:.3g}", loads->worst_xor), "flows on one link in recursive doubling"});
    table.add({"all-to-all load", fmt::format("{:.0f} to {:.0f}", loads->least_all_to_all, loads->most_all_to_all),
               "flows on each link between switches"});
  }
  table.write(out);
  if (!network.faults.empty()) write_paragraph(out, printable(join(network.faults, ", ")), "Faults: ");
}

std::string dot_text(std::string_view text) {
  std::string escaped;
  for (const char letter : printable(text)) {
    if (letter == '"' || letter == '\\') escaped += '\\';
    escaped += letter == '&' ? std::string("&amp;") : std::string(1, letter);
  }
  return '"' + escaped + '"';
}

}  // namespace

void write_topology(std::ostream& out, const Platform& platform, const Network& network, Format format) {
  if (format == Format::Csv) {
    write_csv(out, cable_sheet(network.fabric));
    return;
  }
  const Inventory parts = inventory_of(network.fabric, platform.prices);
  const FabricFigures figures = figures_of(network, platform.seed);
  if (format == Format::Json) {
    write_json(out, figures_json(platform, network, parts, figures));
    return;
  }
  write_paragraph(out, printable(fmt::format("{}: {}", platform.name, network.summary)));
  out << '\n';
  write_figures(out, network, parts, figures);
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

}  // namespace collsim
