#include "platform/key_formats.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include "core/quantity.hpp"

namespace collsim::key_format {
namespace {

struct NamedUnit {
  std::string_view name;
  double size;
};

/// In the largest of the descending units that is no more than the value, or else in the first that reads back exactly.
template <typename Parser>
std::string in_handy_unit(double value, std::vector<NamedUnit> units, std::string_view base_unit, Parser parse) {
  std::ranges::stable_partition(units, [value](const NamedUnit& unit) { return unit.size <= value; });
  for (const NamedUnit& unit : units) {
    std::string text = fmt::format("{:.12g}{}", value / unit.size, unit.name);
    if (parse(text) == value) return text;
  }
  return fmt::format("{}{}", value, base_unit);
}

Oversubscription parse_oversubscription(std::string_view text, int radix) {
  const std::vector<std::string_view> sides = split(text, ':');
  // "3:1" is how people write a ratio; nobody means a switch with one uplink.
  if (sides.size() == 2 && sides[1] != "1") {
    const PortSplit ports{.down = parse_count(sides[0], 2, max_radix), .up = parse_count(sides[1], 1, max_radix)};
    if (ports.down + ports.up > radix)
      throw InputError("{} needs {} ports per switch, but fabric.radix is {}", quote(text), ports.down + ports.up,
                       radix);
    return ports;
  }
  const std::optional<double> ratio = sides.size() <= 2 ? to_real(sides[0]) : std::nullopt;
  if (!ratio || *ratio < 1 || *ratio > radix - 1) {
    throw InputError("{} is neither a ratio from 1 to {}, such as 3, nor ports down:up, such as 26:14", quote(text),
                     radix - 1);
  }
  return *ratio;
}

std::string print_oversubscription(const Oversubscription& level) {
  const PortSplit* ports = std::get_if<PortSplit>(&level);
  return ports != nullptr ? fmt::format("{}:{}", ports->down, ports->up) : fmt::format("{}", std::get<double>(level));
}

/// Absent if there are no items.
template <typename Item, typename Printer>
std::optional<Setting> list_of(const std::vector<Item>& items, Printer printer) {
  std::vector<std::string> texts(items.size());
  std::ranges::transform(items, texts.begin(), printer);
  return items.empty() ? std::nullopt : std::optional(list_setting(texts));
}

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
  std::vector<std::string> entries(all.size());
  std::ranges::transform(all, entries.begin(),
                         [](PortNumbers ends) { return fmt::format("{}-{}", ends.from, ends.to); });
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
    std::vector<std::string> entries(numbers.size());
    std::ranges::transform(numbers, entries.begin(),
                           [](std::optional<int> cable) { return cable ? std::to_string(*cable) : "-"; });
    section.children.emplace_back(text_setting(join(entries, " "))).key = name;
  }
  return section;
}

}  // namespace

Format<Seconds> time() {
  return scalar<Seconds>(KeyUnit::Time, "time", parse_time, [](Seconds value) {
    if (value == Seconds(0)) return std::string("0");
    return in_handy_unit(value.value(), {{"ms", 1e-3}, {"us", 1e-6}, {"ns", 1e-9}}, "s",
                         [](std::string_view written) { return parse_time(written).value(); });
  });
}

Format<Rate> rate() {
  return scalar<Rate>(KeyUnit::Bandwidth, "rate", parse_rate, [](Rate value) {
    if (value == unlimited) return std::string("unlimited");
    return in_handy_unit(value.value(), {{"GB/s", 1e9}, {"MB/s", 1e6}}, "B/s",
                         [](std::string_view written) { return parse_rate(written).value(); });
  });
}

Format<double> message_rate() {
  constexpr double million = 1e6;
  const auto parse = [](std::string_view written) {
    constexpr std::string_view unit = "M/s";
    constexpr double least = 0.001;
    if (written == "unlimited") return std::numeric_limits<double>::infinity();
    const std::optional<double> millions =
        written.ends_with(unit) ? to_real(trim(written.substr(0, written.size() - unit.size()))) : std::nullopt;
    if (!millions || *millions < least)
      throw InputError("{} is not a message rate: write millions per second like 75M/s, from {}M/s", quote(written),
                       least);
    return *millions * million;
  };
  return scalar<double>(KeyUnit::Other, "message rate", parse, [](double value) {
    return std::isinf(value) ? std::string("unlimited") : fmt::format("{:.15g}M/s", value / million);
  });
}

Format<Bytes> size() { return scalar<Bytes>(KeyUnit::Size, "size", parse_size, format_size_tightly); }

Format<Bytes> memory() {
  const auto parse = [](std::string_view written) {
    if (to_real(written)) throw InputError("{} has no unit: write it like 64GiB", quote(written));
    return parse_size(written);
  };
  return scalar<Bytes>(KeyUnit::Size, "size", parse, format_size_tightly);
}

Format<double> share(double least) {
  const auto parse = [least](std::string_view written) {
    const double value = parse_fraction(written);
    if (value < least || value > 1) throw InputError("{} is not between {:g}% and 100%", quote(written), 100 * least);
    return value;
  };
  return scalar<double>(KeyUnit::Share, "share", parse,
                        [](double value) { return in_handy_unit(value, {{"%", 0.01}}, "", parse_fraction); });
}

Format<double> number(double least, double most) {
  const auto parse = [=](std::string_view written) {
    const std::optional<double> value = to_real(written);
    if (!value || *value < least || *value > most)
      throw InputError("{} is not a plain number from {:g} to {:g}", quote(written), least, most);
    return *value;
  };
  return scalar<double>(KeyUnit::Other, "number", parse, [](double value) { return fmt::format("{}", value); });
}

Format<int> count(int least, int most) {
  return scalar<int>(
      KeyUnit::Other, "count", [=](std::string_view written) { return parse_count(written, least, most); },
      [](int value) { return std::to_string(value); });
}

Format<bool> yes_or_no() {
  return scalar<bool>(KeyUnit::Other, "`yes`, `no`", parse_switch,
                      [](bool value) { return std::string(value ? "yes" : "no"); });
}

Format<std::string> text() {
  return {
      .kind = "text",
      .read =
          [](const Setting& setting, const Platform& /*platform*/) {
            return setting.kind == Setting::Kind::Text ? printable(setting.text) : setting.as_text();
          },
      .write =
          [](const std::string& value) { return value.empty() ? std::nullopt : std::optional(text_setting(value)); }};
}

Format<Setting> section() {
  return {.kind = "section",
          .read = [](const Setting& setting, const Platform& /*platform*/) { return setting; },
          .write = [](const Setting& setting) { return setting; }};
}

Format<RoutingRule> routing() {
  Format<RoutingRule> format = one_of<RoutingRule>(routing_names(), "routing");
  format.read = [by_name = format.read](const Setting& setting, const Platform& platform) {
    return same_name(setting.text, "ecmp") ? RoutingRule::Random : by_name(setting, platform);
  };
  return format;
}

Format<LinkType> link() {
  return scalar<LinkType>(
      KeyUnit::Other, "name or rate", [](std::string_view name) { return LinkType(name); },
      [](const LinkType& type) { return type.name(); });
}

Format<std::vector<Oversubscription>> oversubscription() {
  return {.kind = "ratio, ports or list",
          .read =
              [](const Setting& setting, const Platform& platform) {
                std::vector<Oversubscription> levels;
                for (const Setting* level : setting.items())
                  levels.push_back(level->as([&](std::string_view written) {
                    return parse_oversubscription(written, platform.fabric.radix);
                  }));
                return levels;
              },
          .write =
              [](const std::vector<Oversubscription>& levels) {
                return levels.size() == 1 ? text_setting(print_oversubscription(levels.front()))
                                          : list_of(levels, print_oversubscription);
              }};
}

Format<TorusShape> torus_shape() {
  return {.kind = "count or list",
          .read = [](const Setting& setting, const Platform& /*platform*/) -> TorusShape {
            constexpr int most_dimensions = 8;
            if (setting.kind == Setting::Kind::Text) return setting.as_count(1, most_dimensions);
            std::vector<int> sides;
            for (const Setting* side : setting.items()) sides.push_back(side->as_count(1, max_radix));
            return sides;
          },
          .write =
              [](const TorusShape& shape) {
                const std::vector<int>* sides = std::get_if<std::vector<int>>(&shape);
                return sides != nullptr ? list_of(*sides, [](int side) { return std::to_string(side); })
                                        : text_setting(std::to_string(std::get<int>(shape)));
              }};
}

Format<std::vector<std::string>> device_names() {
  return {.kind = "list of names",
          .read =
              [](const Setting& setting, const Platform& platform) {
                std::set<std::string_view> taken(platform.fabric.switches.begin(), platform.fabric.switches.end());
                std::vector<std::string> names;
                for (const Setting* name : setting.items()) {
                  if (!taken.insert(name->as_text()).second) name->fail(quote(name->text) + " is listed twice");
                  names.push_back(name->text);
                }
                return names;
              },
          .write = [](const std::vector<std::string>& names) { return list_of(names, std::identity()); }};
}

Format<std::vector<ListedCable>> cables() { return {.kind = "list", .read = read_cables, .write = write_cables}; }

Format<std::vector<PortNumbers>> port_numbers() { return {.kind = "text", .read = read_ports, .write = write_ports}; }

Format<ListedTables> forwarding_tables() { return {.kind = "map", .read = read_tables, .write = write_tables}; }

Format<FaultyParts> faulty_parts() {
  return {.kind = "count or names",
          .read = [](const Setting& setting, const Platform& /*platform*/) -> FaultyParts {
            if (setting.text == "none") return 0;
            if (to_integer(setting.text)) return setting.as_count(0, std::numeric_limits<int>::max());
            std::vector<std::string> names;
            for (const Setting* name : setting.items()) names.push_back(name->as_text());
            return names;
          },
          .write =
              [](const FaultyParts& parts) {
                const int* picked = std::get_if<int>(&parts);
                return picked != nullptr ? text_setting(std::to_string(*picked))
                                         : list_setting(std::get<std::vector<std::string>>(parts));
              }};
}

Format<std::vector<HostSlots>> hosts() {
  return {.kind = "host list",
          .read =
              [](const Setting& setting, const Platform& /*platform*/) {
                std::vector<HostSlots> all;
                std::size_t slots = 0;
                for (const Setting* item : setting.items()) {
                  for (HostSlots& host : item->as(expand_hosts_with_slots)) {
                    slots += host.slots.value_or(1);
                    if (slots > max_hosts_listed)
                      setting.fail(fmt::format("that is more than the limit of {} slots", max_hosts_listed));
                    all.push_back(std::move(host));
                  }
                }
                return all;
              },
          .write =
              [](const std::vector<HostSlots>& all) {
                return list_of(all, [](const HostSlots& host) { return to_string(host); });
              }};
}

}  // namespace collsim::key_format
