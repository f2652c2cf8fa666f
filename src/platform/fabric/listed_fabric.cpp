#include <map>
#include <string_view>

#include "core/text.hpp"
#include "platform/fabric/generators.hpp"

namespace collsim {

void build_listed_fabric(const FabricSpec& spec, Network& network) {
  Fabric& fabric = network.fabric;
  std::map<std::string_view, DeviceId> switches;
  std::map<std::string_view, NodeId> hosts;
  for (const std::string& name : spec.switches) switches.emplace(name, fabric.add_switch(name));
  for (const std::string& name : spec.hosts) hosts.emplace(name, fabric.add_node(name));
  for (const ListedCable& cable : spec.cables) {
    if (hosts.contains(cable.from)) {
      fabric.add_adapter(hosts.at(cable.from), switches.at(cable.to), cable.link.value_or(spec.link).rate());
    } else {
      fabric.connect(switches.at(cable.from), switches.at(cable.to),
                     cable.link ? cable.link->rate() : spec.link.port_rate());
    }
  }
  if (!spec.tables.empty()) {
    ForwardingTables tables(fabric.device_count());
    for (const auto& [name, entries] : spec.tables) {
      const DeviceId device = switches.at(name);
      for (const std::optional<int> cable : entries)
        tables[index(device)].push_back(cable ? fabric.leaving(device, static_cast<CableId>(*cable)) : no_link);
    }
    network.routing = table_routing(fabric, std::move(tables));
  }
  network.summary = fmt::format("{} in an imported fabric of {}, mostly {}", counted(fabric.node_count(), "node"),
                                counted(fabric.switch_count(), "switch"), spec.link.name());
}

}  // namespace collsim
