#include <nlohmann/json.hpp>

#include "core/quantity.hpp"
#include "core/text.hpp"
#include "output/documents/documents.hpp"
#include "output/text_table.hpp"

namespace collsim {
namespace {

Sheet cable_sheet(const Fabric& fabric) {
  return {.columns = {"cable", "from", "to", "bytes_per_s", "dead"}, .rows = [&fabric](const Sheet::Sink& sink) {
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

void write_figures(Prose& out, const Prices& prices, const Inventory& parts, const FabricFigures& figures) {
  TextTable table({"<figure", "value", "<"});
  table.add({"nodes", std::to_string(parts.nodes),
             figures.connected_nodes < parts.nodes
                 ? fmt::format("{} cut off from the rest", parts.nodes - figures.connected_nodes)
                 : ""});
  table.add({"switches", std::to_string(parts.switches), "in " + counted(figures.levels, "level")});
  table.add(
      {"cables", std::to_string(parts.cables),
       fmt::format("{} {}to nodes, {} between switches", parts.cables_to_nodes,
                   parts.cables_to_nodes < parts.adapters ? "splitters " : "", parts.cables - parts.cables_to_nodes)});
  table.add({"cost", parts.cost ? prices.format(*parts.cost) : "-",
             parts.cost ? "" : "give prices, as in --set prices.switch=12000"});
  table.add({"diameter", std::to_string(figures.diameter), "cables between the two furthest nodes"});
  table.add({"bisection", format_rate(figures.bisection), "one way, at the cables' data rates"});
  table.add({"effective bisection", format_percent(figures.effective_bisection),
             "of a cable's bandwidth per flow, between random pairs"});
  if (const std::optional<PatternLoads>& loads = figures.loads) {
    table.add({"worst shift load", fmt::format("{:.3g}", loads->worst_shift),
               fmt::format("flows on one link when each node i sends to i+k; {} of the {} values of k share links",
                           loads->colliding_shifts, figures.connected_nodes - 1)});
    table.add({"worst XOR load", fmt::format("{:.3g}", loads->worst_xor), "flows on one link in recursive doubling"});
    table.add({"all-to-all load", fmt::format("{:.0f} to {:.0f}", loads->least_all_to_all, loads->most_all_to_all),
               "flows on the least and the most loaded link between switches"});
  }
  out.table(table);
}

}  // namespace

Document document_of(const TopologyResult& result) {
  const Network& network = *result.network;
  Document document{.sheet = cable_sheet(network.fabric), .rows_with_fields = Sheet()};
  if (!result.figures) return document;
  const FabricFigures& figures = *result.figures;
  document.prose = [&](Prose& out) {
    out.paragraph(
        printable(fmt::format("{}: {}. Random pairs of nodes get {} of a cable's bandwidth.", result.platform.name,
                              network.summary, format_percent(figures.effective_bisection))));
    out.gap();
    write_figures(out, result.platform.prices, result.inventory, figures);
  };
  if (!network.faults.empty()) document.caveats = {"Faults: " + join(network.faults, ", ")};
  document.fields = [&] { return figures_json(result.platform, network, result.inventory, figures); };
  return document;
}

}  // namespace collsim
