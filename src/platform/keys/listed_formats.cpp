// The values of an imported fabric: its cables, their ports, and its forwarding tables.

#include <algorithm>
#include <set>
#include "platform/keys/key_formats.hpp"

namespace collsim::key_format {
namespace {

std::vector<ListedCable> read_cables(const Setting& list, const Platform& platform) {
  const std::set<std::string_view> switches(platform.fabric.switches.begin(), platform.fabric.switches.end());
  const std::set<std::string_view> all_hosts(platform.fabric.hosts.begin(), platform.fabric.hosts.end());
  std::set<std::string_view> uncabled = all_hosts;
  std::vector<ListedCable> all;
  for (const Setting* entry : list.items()) {
    const std::vector<const Setting*> fields = entry->items();
    if (fields.size() != 2 && fields.size() != 3)
      entry->fail("expected [host or switch, switch], and perhaps a link such as 4xQDR");
    ListedCable& cable = all.emplace_back(ListedCable{.from = fields[0]->as_text(), .to = fields[1]->as_text()});
    if (fields.size() == 3) cable.link = link().read(*fields[2], platform);
    if (!switches.contains(cable.to) || cable.from == cable.to)
      entry->fail(quote(cable.to) + " is not another of the switches");
    if (!all_hosts.contains(cable.from) && !switches.contains(cable.from))
      entry->fail(quote(cable.from) + " is neither a host nor a switch");
    uncabled.erase(cable.from);
  }
  if (!uncabled.empty()) platform.origins.fail("fabric.hosts", quote(*uncabled.begin()) + " has no cable");
  return all;
}

std::optional<Setting> write_cables(const std::vector<ListedCable>& all) {
  if (all.empty()) return std::nullopt;
  Setting list{.kind = Setting::Kind::List};
  for (const ListedCable& cable : all) {
    list.children.push_back(list_setting({cable.from, cable.to}));
    if (cable.link) list.children.back().children.push_back(text_setting(cable.link->name()));
  }
  return list;
}

std::vector<PortNumbers> read_ports(const Setting& setting, const Platform& platform) {
  std::vector<PortNumbers> all;
  for (const std::string_view word : split_words(setting.as_text())) {
    const std::vector<std::string_view> ends = split(word, '-');
    const std::int64_t from = to_integer(ends.front()).value_or(-1);
    const std::int64_t to = to_integer(ends.back()).value_or(-1);
    if (ends.size() != 2 || std::min(from, to) < 0 || std::max(from, to) > std::numeric_limits<int>::max())
      setting.fail(quote(word) + " is not the two ports of a cable, as in 1-7");
    all.push_back({static_cast<int>(from), static_cast<int>(to)});
  }
  if (all.size() != platform.fabric.cables.size())
    setting.fail(fmt::format("expected an entry for each of the {} cables, in their order; or delete this key",
                             platform.fabric.cables.size()));
  return all;
}

std::optional<Setting> write_ports(const std::vector<PortNumbers>& all) {
  std::vector<std::string> entries =
      mapped(all, [](PortNumbers ends) { return fmt::format("{}-{}", ends.from, ends.to); });
  return all.empty() ? std::nullopt : std::optional(text_setting(join(entries, " ")));
}

/// Each table has a cable's number in the list for each adapter, or `-`.
ListedTables read_tables(const Setting& section, const Platform& platform) {
  if (section.kind != Setting::Kind::Map) section.fail("expected a line for each switch");
  const std::vector<ListedCable>& all = platform.fabric.cables;
  const std::set<std::string_view> switches(platform.fabric.switches.begin(), platform.fabric.switches.end());
  std::vector<bool> joins_switches(all.size());
  std::transform(all.begin(), all.end(), joins_switches.begin(),
                 [&](const ListedCable& cable) { return switches.contains(cable.from); });
  const std::ptrdiff_t adapters = std::ranges::count(joins_switches, false);
  ListedTables tables;
  for (const Setting& table : section.children) {
    if (!switches.contains(table.key)) table.fail("there is no such switch");
    const std::vector<std::string_view> entries = split_words(table.as_text());
    if (std::ssize(entries) != adapters)
      table.fail(fmt::format("expected an entry for each of the {} adapters", adapters));
    std::vector<std::optional<int>>& numbers = tables[table.key];
    for (const std::string_view entry : entries) {
      const std::int64_t cable = to_integer(entry).value_or(-1);
      const bool leaves = cable >= 0 && cable < std::ssize(all) && joins_switches[cable] &&
                          (all[cable].from == table.key || all[cable].to == table.key);
      if (!leaves && entry != "-")
        table.fail(fmt::format("{} is not the number of a cable from this switch to another", quote(entry)));
      numbers.push_back(leaves ? std::optional(static_cast<int>(cable)) : std::nullopt);
    }
  }
  return tables;
}

std::optional<Setting> write_tables(const ListedTables& tables) {
  if (tables.empty()) return std::nullopt;
  Setting section;
  for (const auto& [name, numbers] : tables) {
    std::vector<std::string> entries =
        mapped(numbers, [](std::optional<int> cable) { return cable ? std::to_string(*cable) : "-"; });
    section.children.emplace_back(text_setting(join(entries, " "))).key = name;
  }
  return section;
}

}  // namespace

Format<std::vector<ListedCable>> cables() { return {.kind = "list", .read = read_cables, .write = write_cables}; }

Format<std::vector<PortNumbers>> port_numbers() { return {.kind = "text", .read = read_ports, .write = write_ports}; }

Format<ListedTables> forwarding_tables() { return {.kind = "map", .read = read_tables, .write = write_tables}; }

}  // namespace collsim::key_format
