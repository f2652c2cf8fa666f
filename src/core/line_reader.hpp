#pragma once

#include <cstdint>
#include <istream>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "core/units.hpp"

namespace collsim {

/// Reads text a line at a time, in constant memory, however it was saved: UTF-8, or UTF-16 with a byte-order mark,
/// and with any kind of line end. No-break spaces become spaces and zero-width ones and zero bytes are dropped.
/// Throws InputError for binary data and for a line longer than `max_line`.
class LineReader {
 public:
  static constexpr Bytes max_line = 16 * MiB;

  /// Opens a file, or standard input for `-`.
  explicit LineReader(const std::string& path);
  LineReader(std::string name, const std::string& content);
  LineReader(const LineReader&) = delete;
  LineReader& operator=(const LineReader&) = delete;
  ~LineReader();

  /// The next line, valid until the next call.
  std::optional<std::string_view> next();
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::int64_t line_number() const { return line_number_; }
  /// False for a last line that stops without a line end, as in a file that was cut off.
  [[nodiscard]] bool line_was_ended() const { return line_was_ended_; }

 private:
  class Utf16Decoder;

  bool read_more();
  void inspect_start(std::string& chunk);
  std::string_view with_plain_spaces(std::string_view line);

  std::string name_;
  std::unique_ptr<std::istream> stream_;
  std::unique_ptr<Utf16Decoder> decoder_;
  std::string text_;
  std::string cleaned_;
  std::size_t position_ = 0;
  std::int64_t line_number_ = 0;
  bool started_ = false;
  bool line_was_ended_ = true;
};

}  // namespace collsim
