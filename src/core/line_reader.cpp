#include "core/line_reader.hpp"

#include <iconv.h>

#include <algorithm>
#include <array>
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

/// Text can have a stray control character, or a hole of zero bytes from a network file system, but not many.
bool looks_binary(std::string_view start) {
  const auto is_odd = [](char letter) { return (letter >= 0 && letter < '\t') || (letter > '\r' && letter < '\x1b'); };
  return 50 * std::ranges::count_if(start, is_odd) > std::ssize(start);
}

}  // namespace

class LineReader::Utf16Decoder {
 public:
  Utf16Decoder() : converter_(iconv_open("UTF-8", "UTF-16")) {}
  Utf16Decoder(const Utf16Decoder&) = delete;
  Utf16Decoder& operator=(const Utf16Decoder&) = delete;
  ~Utf16Decoder() { iconv_close(converter_); }

  /// Converts in place, keeping back a character that the chunk cuts in two. False if it is not UTF-16.
  bool decode(std::string& chunk) {
    pending_ += chunk;
    chunk.assign(2 * pending_.size(), '\0');
    char* in = pending_.data();
    char* out = chunk.data();
    std::size_t in_left = pending_.size();
    std::size_t out_left = chunk.size();
    const bool failed = iconv(converter_, &in, &in_left, &out, &out_left) == static_cast<std::size_t>(-1);
    chunk.resize(chunk.size() - out_left);
    pending_.erase(0, pending_.size() - in_left);
    return !failed || errno == EINVAL;
  }

 private:
  iconv_t converter_;
  std::string pending_;
};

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

LineReader::~LineReader() = default;

void LineReader::inspect_start(std::string& chunk) {
  if (chunk.starts_with("\xff\xfe") || chunk.starts_with("\xfe\xff")) {
    decoder_ = std::make_unique<Utf16Decoder>();
  } else if (chunk.starts_with("\x1f\x8b") || chunk.starts_with("PK\x03\x04")) {
    throw InputError("{}: is compressed, or a workbook; unpack it, or save it as CSV", name_);
  }
}

bool LineReader::read_more() {
  std::string chunk((64 * KiB).value(), '\0');
  stream_->read(chunk.data(), static_cast<std::streamsize>(chunk.size()));
  if (stream_->bad()) throw InputError("{}: cannot be read: {}", name_, std::strerror(errno));
  chunk.resize(stream_->gcount());
  if (chunk.empty()) return false;
  if (!started_) inspect_start(chunk);
  if (decoder_ && !decoder_->decode(chunk)) throw InputError("{}: is not valid UTF-16; save it as UTF-8", name_);
  if (!started_ && looks_binary(chunk)) {
    throw InputError("{}: is binary data, not text (or UTF-16 without a byte-order mark: save it as UTF-8)", name_);
  }
  started_ = true;
  text_.erase(0, position_);
  position_ = 0;
  text_ += chunk;
  return true;
}

std::string_view LineReader::with_plain_spaces(std::string_view line) {
  if (std::ranges::all_of(line, [](char letter) { return static_cast<signed char>(letter) > 0; })) return line;
  using Replacement = std::pair<std::string_view, std::string_view>;
  constexpr std::array<Replacement, 6> replacements{
      {{"\u00a0", " "}, {"\u202f", " "}, {"\u2009", " "}, {"\u200b", ""}, {"\ufeff", ""}, {{"\0", 1}, ""}}};
  cleaned_.clear();
  while (!line.empty()) {
    Replacement step{line.substr(0, 1), line.substr(0, 1)};
    for (const Replacement& replacement : replacements) {
      if (line.starts_with(replacement.first)) step = replacement;
    }
    cleaned_ += step.second;
    line.remove_prefix(step.first.size());
  }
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
    if (++length > static_cast<std::size_t>(max_line.value())) {
      throw InputError("{}:{}: the line is longer than {}; is this the right file?", name_, line_number_,
                       format_size(max_line));
    }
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
  return with_plain_spaces(line);
}

}  // namespace collsim
