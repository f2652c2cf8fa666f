#include "measurements/tidy_line.hpp"

#include <algorithm>

#include "core/text.hpp"

namespace collsim {
namespace {

constexpr std::string_view decimal_digits = "0123456789";

/// The length of one label or quoting mark at the start of a line; 0 if there is none.
std::size_t prefix_length(std::string_view line) {
  if (line.starts_with('>')) return 1;
  if (line.starts_with("&gt;")) return 4;
  // Open MPI's --tag-output and --timestamp-output.
  constexpr std::string_view stream = "<stdout>:";
  if (const std::size_t found = line.substr(0, 100).find(stream); found != std::string_view::npos)
    return found + stream.size();
  // Hydra's "[0] " and srun's "0: ".
  const bool bracketed = line.starts_with('[');
  const std::size_t start = bracketed ? 1 : 0;
  const std::size_t end = line.find_first_not_of(decimal_digits, start);
  if (end == start || end == std::string_view::npos) return 0;
  if (bracketed) return line[end] == ']' ? end + 1 : 0;
  return line[end] == ':' && (end + 1 == line.size() || decimal_digits.find(line[end + 1]) == std::string_view::npos)
             ? end + 1
             : 0;
}

bool needs_rewriting(char letter) { return letter == '\x1b' || letter == '\\' || letter == '|' || letter == '`'; }

}  // namespace

std::string_view tidy_line(std::string_view line, std::string& storage) {
  if (std::ranges::any_of(line, needs_rewriting)) {
    storage.clear();
    for (std::size_t place = 0; place < line.size(); ++place) {
      if (line.substr(place).starts_with("\x1b[")) {
        place = std::min(line.size(), line.find_first_not_of("0123456789;?", place + 2));
      } else if (line[place] == '|') {
        storage += '\t';
      } else if (!needs_rewriting(line[place])) {
        storage += line[place];
      }
    }
    line = storage;
  }
  line = trim(line);
  while (const std::size_t length = prefix_length(line)) line = trim(line.substr(length));
  return line;
}

std::string_view bare_text(std::string_view line) {
  const std::size_t start = line.find_first_not_of("#\"* \t,;");
  if (start == std::string_view::npos) return {};
  return line.substr(start, line.find_last_not_of("\"* \t,;") + 1 - start);
}

}  // namespace collsim
