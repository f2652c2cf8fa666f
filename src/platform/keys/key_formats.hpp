#pragma once

#include <functional>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "core/text.hpp"
#include "platform/keys/keys.hpp"

// How each type of value is read and written, for the table in keys.cpp.
namespace collsim::key_format {

template <typename Value>
struct Format {
  KeyUnit unit = KeyUnit::Other;
  std::string kind;
  /// Throws InputError. The platform has the keys that come before this one.
  std::function<Value(const Setting&, const Platform&)> read;
  /// Absent for a value that is as good as none, such as an empty list.
  std::function<std::optional<Setting>(const Value&)> write;
};

/// For a value that is one piece of text.
template <typename Value, typename Parser, typename Printer>
[[nodiscard]] Format<Value> scalar(KeyUnit unit, std::string kind, Parser parser, Printer printer) {
  return {.unit = unit,
          .kind = std::move(kind),
          .read = [=](const Setting& setting, const Platform& /*platform*/) -> Value { return setting.as(parser); },
          .write = [=](const Value& value) { return text_setting(printer(value)); }};
}

/// An enumeration with a name for each value.
template <typename Enum>
[[nodiscard]] Format<Enum> one_of(const std::vector<std::string>& names, const std::string& noun) {
  return scalar<Enum>(
      KeyUnit::Other, "`" + join(names, "`, `") + "`",
      [=](std::string_view name) { return static_cast<Enum>(find_name(name, names, noun)); },
      [=](Enum value) { return names[index(value)]; });
}

// A value that is written with one of these reads back exactly.
[[nodiscard]] Format<Seconds> time();
[[nodiscard]] Format<Rate> rate();
/// Messages per second, as in `75M/s`.
[[nodiscard]] Format<double> message_rate();
[[nodiscard]] Format<Bytes> size();
/// A size that must have a unit.
[[nodiscard]] Format<Bytes> memory();
/// From `least` to 100%.
[[nodiscard]] Format<double> share(double least);
[[nodiscard]] Format<double> number(double least, double most);
[[nodiscard]] Format<int> count(int least, int most);
[[nodiscard]] Format<bool> yes_or_no();
[[nodiscard]] Format<std::string> text();
/// Kept as it is, for another layer to read.
[[nodiscard]] Format<Setting> section();

[[nodiscard]] Format<LinkType> link();
[[nodiscard]] Format<std::vector<Oversubscription>> oversubscription();
[[nodiscard]] Format<TorusShape> torus_shape();
[[nodiscard]] Format<std::vector<std::string>> device_names();
[[nodiscard]] Format<std::vector<ListedCable>> cables();
[[nodiscard]] Format<std::vector<PortNumbers>> port_numbers();
[[nodiscard]] Format<ListedTables> forwarding_tables();
[[nodiscard]] Format<FaultyParts> faulty_parts();
[[nodiscard]] Format<std::vector<HostSlots>> hosts();
[[nodiscard]] Format<std::vector<NodeClass>> node_classes();

/// The field at the end of a chain of members, as in `field(time(), &Platform::node, &NodeSpec::noise)`. The member may
/// be optional.
template <typename Value, typename... Members>
[[nodiscard]] PlatformKey::Field field(const Format<Value>& format, Members... members) {
  const auto value_in = [=](const Platform& platform) { return std::optional<Value>((platform.*....*members)); };
  PlatformKey::Field result{
      .unit = format.unit,
      .kind = format.kind,
      .read = [=](const Setting& setting,
                  Platform& platform) { (platform.*....*members) = format.read(setting, platform); },
      .write =
          [=](const Platform& platform) {
            const std::optional<Value> value = value_in(platform);
            return value ? format.write(*value) : std::nullopt;
          }};
  if constexpr (std::is_same_v<Value, double>) {
    result.number = [=](const Platform& platform) { return value_in(platform).value_or(0); };
  } else if constexpr (requires(Value quantity) { quantity.real(); }) {
    result.number = [=](const Platform& platform) { return value_in(platform).value_or(Value()).real(); };
  }
  return result;
}

}  // namespace collsim::key_format
