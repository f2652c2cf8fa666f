#include "platform/keys/key_formats.hpp"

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
  return items.empty() ? std::nullopt : std::optional(list_setting(mapped(items, printer)));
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

Format<LinkType> link() {
  return scalar<LinkType>(
      KeyUnit::Other, "name or rate", [](std::string_view name) { return LinkType(name); },
      [](const LinkType& type) { return type.name(); });
}

Format<std::vector<Oversubscription>> oversubscription() {
  return {.kind = "ratio, ports or list",
          .read =
              [](const Setting& setting, const Platform& platform) {
                return mapped(setting.items(), [&](const Setting* level) {
                  return level->as(
                      [&](std::string_view written) { return parse_oversubscription(written, platform.fabric.radix); });
                });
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
            return mapped(setting.items(), [&](const Setting* side) { return side->as_count(1, max_radix); });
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

Format<FaultyParts> faulty_parts() {
  return {.kind = "count or names",
          .read = [](const Setting& setting, const Platform& /*platform*/) -> FaultyParts {
            if (setting.text == "none") return 0;
            if (to_integer(setting.text)) return setting.as_count(0, std::numeric_limits<int>::max());
            return mapped(setting.items(), [&](const Setting* name) { return name->as_text(); });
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
