#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "core/error.hpp"

namespace collsim {

/// A value from a YAML file or the command line: text, a list or a map. It knows where it came from, so that every
/// complaint about it names the file, line and key.
struct Setting {
  enum class Kind : std::uint8_t { Text, List, Map };

  Kind kind = Kind::Map;
  /// The key, within a map.
  std::string key;
  /// The dotted keys that lead here; empty for a flag, whose origin says it all.
  std::string path;
  /// "FILE:LINE", or the flag.
  std::string origin;
  std::string text;
  std::vector<Setting> children;

  /// How a message about it starts: "FILE:LINE: KEY", or the flag.
  [[nodiscard]] std::string place() const;
  [[noreturn]] void fail(std::string_view cause) const;

  /// Adds the place to any InputError of `work`.
  template <typename Work>
  std::invoke_result_t<Work> blame(Work work) const {
    try {
      return work();
    } catch (const InputError& error) {
      fail(error.what());
    }
  }
  /// The same for a parser, which gets the text.
  template <typename Parser>
  std::invoke_result_t<Parser, const std::string&> as(Parser parser) const {
    const std::string& value = as_text();
    return blame([&] { return parser(value); });
  }
  /// The same for its key.
  template <typename Parser>
  std::invoke_result_t<Parser, const std::string&> key_as(Parser parser) const {
    return Setting{.kind = Kind::Text, .path = path, .origin = origin, .text = key}.as(parser);
  }
  [[nodiscard]] const std::string& as_text() const;
  [[nodiscard]] int as_count(int least, int most) const;
  /// The items of a list; a single value counts as a list of one.
  [[nodiscard]] std::vector<const Setting*> items() const;

  /// Fails unless this is a map whose keys are all among `known`.
  void allow_keys(const std::vector<std::string>& known) const;
  /// Null if the key is absent.
  [[nodiscard]] const Setting* find(std::string_view name) const;
  [[nodiscard]] const Setting* find_dotted(std::string_view dotted_path) const;
  /// Fails if the key is absent.
  [[nodiscard]] const Setting& at(std::string_view name) const;

  /// The items of the key's list; none if the key is absent.
  [[nodiscard]] std::vector<std::string> texts_at(std::string_view name) const;
  /// Parses the key's value into `target`, if the key is there.
  template <typename Value, typename Parser>
  void read(std::string_view name, Value& target, Parser parser) const {
    if (const Setting* child = find(name)) target = child->as(parser);
  }

  /// Puts `value` at a dotted path, making the maps on the way.
  void assign(std::string_view dotted_path, Setting value);
  /// The same for a text or a number.
  template <typename Value>
  void put(std::string_view dotted_path, const Value& value) {
    assign(dotted_path, {.kind = Kind::Text, .text = fmt::format("{}", value)});
  }
  /// As `assign`, but where a map meets a map, the keys that `value` leaves out stay.
  void merge(std::string_view dotted_path, const Setting& value);
  void remove(std::string_view name);

  /// Fails if the file was written for a later release.
  void require_format_version(int newest) const;
};

/// The values of a key that may be absent, whether they are a YAML list, separated by commas, or both.
[[nodiscard]] std::vector<Setting> listed(const Setting* setting);

/// Text for a file that is being written.
[[nodiscard]] inline Setting text_setting(std::string text) {
  return {.kind = Setting::Kind::Text, .text = std::move(text)};
}
[[nodiscard]] Setting list_setting(const std::vector<std::string>& texts);
/// Text that was given with a flag.
[[nodiscard]] Setting flag_setting(std::string flag, std::string text);

}  // namespace collsim
