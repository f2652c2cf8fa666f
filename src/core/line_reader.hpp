#pragma once

#include <cstdint>
#include <istream>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "core/error.hpp"
#include "core/units.hpp"

namespace collsim {

/// Reads text a line at a time, UTF-8 in constant memory, or UTF-16 if a byte-order mark declares it,
/// and with any kind of line end. No-break spaces become spaces; zero-width ones, zero bytes and a terminal's colour
/// codes are dropped. Throws InputError for binary data and for a line longer than `max_line`.
class LineReader {
 public:
  static constexpr Bytes max_line = 16 * MiB;

  /// Opens a file, or standard input for `-`.
  explicit LineReader(const std::string& path);
  LineReader(std::string name, const std::string& content);

  /// The next line, valid until the next call.
  std::optional<std::string_view> next();
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::int64_t line_number() const { return line_number_; }
  /// False for a last line that stops without a line end, as in a file that was cut off.
  [[nodiscard]] bool line_was_ended() const { return line_was_ended_; }
  /// Throws InputError with the file and the line that was last given.
  template <typename... Arguments>
  [[noreturn]] void fail(fmt::format_string<Arguments...> cause, Arguments&&... arguments) const {
    throw InputError("{}:{}: {}", name_, line_number_, fmt::format(cause, std::forward<Arguments>(arguments)...));
  }

 private:
  bool read_more();

  std::string_view cleaned(std::string_view line);

  std::string name_;
  std::unique_ptr<std::istream> stream_;
  std::string text_;
  std::string cleaned_;
  std::size_t position_ = 0;
  std::int64_t line_number_ = 0;
  bool started_ = false;
  bool line_was_ended_ = true;
};

}  // namespace collsim
