#include "analysis/topology/inventory.hpp"

#include <fmt/core.h>

#include <map>

namespace collsim {
namespace {

/// A split link without a price of its own has that of the whole port.
double price_of(const std::optional<Price>& price, std::string_view key, const LinkType& link,
                const Platform& platform) {
  if (!price) return 0;
  const std::optional<double> found = price->on(link) ? price->on(link) : price->on(link.whole_port());
  if (!found) platform.origins.fail(key, fmt::format("there is no price for {}; add one", link.name()));
  return found.value_or(0);
}

}  // namespace

Inventory inventory_of(const Fabric& fabric, const Platform& platform) {
  const Prices& prices = platform.prices;
  const FabricSpec& spec = platform.fabric;
  Inventory parts{.nodes = fabric.node_count(), .switches = fabric.switch_count()};
  const LinkType port = spec.link.whole_port();
  const bool prices_split_switch = prices.per_switch && prices.per_switch->on(spec.link);
  double cost =
      prices.fixed.value_or(0) + parts.nodes * prices.per_node.value_or(0) +
      parts.switches * price_of(prices.per_switch, "prices.switch", prices_split_switch ? spec.link : port, platform);
  std::map<DeviceId, int> split_links;
  for (int number = 0; number < fabric.cable_count(); ++number) {
    if (fabric.cable(CableId{number}).is_absent) continue;
    const bool is_to_node = !fabric.joins_switches(CableId{number});
    const std::optional<LinkType>* listed = spec.cables.empty() ? nullptr : &spec.cables[number].link;
    const LinkType& link = listed != nullptr && *listed ? **listed : is_to_node ? spec.link : port;
    if (is_to_node) {
      ++parts.adapters;
      cost += price_of(prices.per_adapter, "prices.adapter", link, platform);
      if (link.per_port() > 1 && split_links[fabric.cable(CableId{number}).second]++ % link.per_port() != 0) continue;
      ++parts.cables_to_nodes;
    }
    ++parts.cables;
    cost += price_of(prices.per_cable, "prices.cable", link, platform);
  }
  if (prices.are_known()) parts.cost = cost;
  return parts;
}

}  // namespace collsim
