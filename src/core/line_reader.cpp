#include "core/line_reader.hpp"

#include <absl/strings/str_replace.h>
#include <iconv.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <sstream>

#include "core/error.hpp"
#include "core/quantity.hpp"

namespace collsim {

namespace {

constexpr char escape = '\x1b';

/// Text may have a hole of zero bytes from a network file system, or a stray control character, but not both.
bool is_binary(std::string_view chunk) {
  return chunk.find('\0') != std::string_view::npos && chunk.find_first_of("\1\2\3\4\5\6") != std::string_view::npos;
}

/// Without a terminal's control sequences, such as ESC [ 1;32 m for a colour.
std::string without_colours(std::string_view line) {
  std::string plain;
  for (std::size_t found = line.find(escape); found != std::string_view::npos; found = line.find(escape)) {
    plain += line.substr(0, found);
    line.remove_prefix(found + 1);
    if (line.starts_with('['))
      line.remove_prefix(std::min(line.find_first_not_of("0123456789;?", 1), line.size() - 1) + 1);
  }
  return plain += line;
}

std::string from_utf16(std::string bytes, const std::string& name) {
  const std::shared_ptr<void> converter(iconv_open("UTF-8", "UTF-16"), iconv_close);
  std::string text(2 * bytes.size(), '\0');
  char* in = bytes.data();
  char* out = text.data();
  std::size_t in_left = bytes.size();
  std::size_t out_left = text.size();
  // EINVAL is for a file that was cut off within a character.
  if (iconv(converter.get(), &in, &in_left, &out, &out_left) == static_cast<std::size_t>(-1) && errno != EINVAL)
    throw InputError("{}: is not valid UTF-16; save it as UTF-8", name);
  return text.erase(text.size() - out_left);
}

}  // namespace

LineReader::LineReader(const std::string& path) : name_(path) {
  if (path == "-") {
    stream_ = std::make_unique<std::istream>(std::cin.rdbuf());
    return;
  }
  std::error_code ignored;
  if (std::filesystem::is_directory(path, ignored)) throw InputError("{}: is a folder; name a file in it", path);
  stream_ = std::make_unique<std::ifstream>(path, std::ios::binary);
  if (!*stream_) throw InputError("{}: cannot be opened: {}", path, std::strerror(errno));
}

LineReader::LineReader(std::string name, const std::string& content)
    : name_(std::move(name)), stream_(std::make_unique<std::istringstream>(content)) {}

bool LineReader::read_more() {
  std::string chunk((64 * KiB).value(), '\0');
  stream_->read(chunk.data(), static_cast<std::streamsize>(chunk.size()));
  if (stream_->bad()) throw InputError("{}: cannot be read: {}", name_, std::strerror(errno));
  chunk.resize(stream_->gcount());
  if (chunk.empty()) return false;
  if (!started_ && (chunk.starts_with("\xff\xfe") || chunk.starts_with("\xfe\xff")))
    chunk = from_utf16(chunk.append(std::istreambuf_iterator<char>(*stream_), {}), name_);
  if (!started_ && is_binary(chunk))
    throw InputError(
        "{}: is binary data, not text. If it is compressed, unpack it; if it is a workbook, save it as CSV", name_);
  started_ = true;
  text_.erase(0, position_);
  position_ = 0;
  text_ += chunk;
  return true;
}

std::string_view LineReader::cleaned(std::string_view line) {
  const auto is_plain = [](char letter) { return static_cast<signed char>(letter) > 0 && letter != escape; };
  if (std::ranges::all_of(line, is_plain)) return line;
  cleaned_ = absl::StrReplaceAll(without_colours(line),
                                 {{"\u00a0", " "}, {"\u202f", " "}, {"\u2009", " "}, {"\u200b", ""}, {"\ufeff", ""}});
  std::erase(cleaned_, '\0');
  return cleaned_;
}

std::optional<std::string_view> LineReader::next() {
  const auto letter = [this](std::size_t offset) { return text_[position_ + offset]; };
  const auto available = [this](std::size_t offset) {
    while (position_ + offset >= text_.size()) {
      if (!read_more()) return false;
    }
    return true;
  };
  if (!available(0)) return std::nullopt;
  ++line_number_;
  std::size_t length = 0;
  while (available(length) && letter(length) != '\n' && letter(length) != '\r') {
    if (++length > static_cast<std::size_t>(max_line.value()))
      fail("the line is longer than {}; is this the right file?", format_size(max_line));
  }
  std::size_t taken = length;
  line_was_ended_ = available(taken);
  if (line_was_ended_ && letter(taken++) == '\r') {
    // CR CR LF is what a file becomes when its line ends are converted twice.
    if (available(taken + 1) && letter(taken) == '\r' && letter(taken + 1) == '\n') ++taken;
    if (available(taken) && letter(taken) == '\n') ++taken;
  }
  const std::string_view line = std::string_view(text_).substr(position_, length);
  position_ += taken;
  return cleaned(line);
}

}  // namespace collsim
