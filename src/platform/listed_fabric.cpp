#include "platform/listed_fabric.hpp"

#include <map>

#include "core/text.hpp"

namespace collsim {
namespace {

using SwitchNames = std::map<std::string, DeviceId>;

/// Each table has a cable's number in the list for each adapter, or `-`.
ForwardingTables read_tables(const Setting& section, const Fabric& fabric, const SwitchNames& switches) {
  if (section.kind != Setting::Kind::Map) section.fail("expected a line for each switch");
  ForwardingTables tables(fabric.device_count());
  for (const Setting& table : section.children) {
    if (!switches.contains(table.key)) table.fail("there is no such switch");
    const DeviceId device = switches.at(table.key);
    const std::vector<std::string_view> entries = split_words(table.as_text());
    if (std::ssize(entries) != fabric.adapter_count())
      table.fail(fmt::format("expected an entry for each of the {} adapters", fabric.adapter_count()));
    for (const std::string_view entry : entries) {
      LinkId& link = tables[index(device)].emplace_back(no_link);
      if (entry == "-") continue;
      const std::int64_t number = to_integer(entry).value_or(-1);
      if (number >= 0 && number < fabric.cable_count()) link = fabric.leaving(device, static_cast<CableId>(number));
      if (link == no_link || fabric.start_of(link) != device || !fabric.joins_switches(Fabric::cable_of(link))) {
        table.fail(fmt::format("{} is not the number of a cable from this switch to another", quote(entry)));
      }
    }
  }
  return tables;
}

}  // namespace

void build_listed_fabric(const FabricSpec& spec, Network& network) {
  Fabric& fabric = network.fabric;
  SwitchNames switches;
  std::map<std::string, NodeId> hosts;
  for (const Setting* name : spec.source.at("switches").items()) {
    if (!switches.emplace(name->as_text(), fabric.add_switch(name->text)).second)
      name->fail(quote(name->text) + " is listed twice");
  }
  for (const Setting* name : spec.source.at("hosts").items()) {
    if (switches.contains(name->as_text()) || !hosts.emplace(name->text, fabric.add_node(name->text)).second)
      name->fail(quote(name->text) + " is listed twice");
  }
  for (const Setting* cable : spec.source.at("cables").items()) {
    const std::vector<const Setting*> fields = cable->items();
    if (fields.size() != 2 && fields.size() != 3)
      cable->fail("expected [host or switch, switch], and perhaps a link such as 4xQDR");
    const std::string& from = fields[0]->as_text();
    const std::string& to = fields[1]->as_text();
    const Rate rate = fields.size() == 3 ? fields[2]->as(parse_link) : spec.link_rate;
    if (!switches.contains(to) || from == to) cable->fail(quote(to) + " is not another of the switches");
    if (hosts.contains(from)) {
      fabric.add_adapter(hosts.at(from), switches.at(to), rate);
    } else if (switches.contains(from)) {
      fabric.connect(switches.at(from), switches.at(to), rate);
    } else {
      cable->fail(quote(from) + " is neither a host nor a switch");
    }
  }
  for (const auto& [name, node] : hosts) {
    if (fabric.node(node).adapters.empty()) spec.source.at("hosts").fail(quote(name) + " has no cable");
  }
  if (const Setting* tables = spec.source.find("tables"))
    network.routing = table_routing(fabric, read_tables(*tables, fabric, switches));
  network.summary = fmt::format("{} in an imported fabric of {}, mostly {}", counted(fabric.node_count(), "node"),
                                counted(fabric.switch_count(), "switch"), spec.link_name);
}

}  // namespace collsim
