#include "core/text.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <numeric>

#include "core/error.hpp"

namespace collsim {
namespace {

constexpr std::size_t longest_quote = 60;

bool is_blank(char letter) { return letter == ' ' || letter == '\t' || letter == '\r' || letter == '\n'; }

std::string essence(std::string_view name) {
  std::string letters = lower_case(trim(name));
  std::erase_if(letters, [](char letter) { return letter == '-' || letter == '_'; });
  return letters;
}

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 0; j < b.size(); ++j) {
      const std::size_t best = std::min({row[j] + 1, row[j + 1] + 1, diagonal + (letter == b[j] ? 0 : 1)});
      diagonal = std::exchange(row[j + 1], best);
    }
  }
  return row.back();
}

template <typename Number>
std::optional<Number> whole_text_as(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  Number value{};
  const std::from_chars_result result = std::from_chars(text.begin(), text.end(), value);
  if (result.ec != std::errc{} || result.ptr != text.end()) return std::nullopt;
  return value;
}

}  // namespace

std::string_view trim(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

std::string lower_case(std::string_view text) { return absl::AsciiStrToLower({text.data(), text.size()}); }

std::string upper_case(std::string_view text) { return absl::AsciiStrToUpper({text.data(), text.size()}); }

std::string shell_word(std::string_view text) {
  const bool is_plain = !text.empty() && std::ranges::all_of(text, [](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 || contains("-_./=:,%+@", {&letter, 1});
  });
  if (is_plain) return std::string(text);
  return "'" + absl::StrReplaceAll(std::string(text), {{"'", R"('\'')"}}) + "'";
}

bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (;;) {
    const std::size_t end = text.find(separator);
    pieces.push_back(trim(text.substr(0, end)));
    if (end == std::string_view::npos) return pieces;
    text.remove_prefix(end + 1);
  }
}

std::vector<std::string_view> split_words(std::string_view text) {
  std::vector<std::string_view> words;
  words.reserve(8);
  for (text = trim(text); !text.empty(); text = trim(text.substr(words.back().size()))) {
    words.emplace_back(text.begin(), std::find_if(text.begin(), text.end(), is_blank));
  }
  return words;
}

std::vector<std::string> split_options(std::string_view text) {
  std::vector<std::string> options;
  for (const std::string_view word : split_words(text)) {
    // A word with a sign of its own is the next option, after one whose value is empty.
    const bool is_value = !options.empty() && options.back().ends_with('=') && !contains(word, "=");
    if (options.empty() || !(is_value || word.starts_with('='))) options.emplace_back();
    options.back() += word;
  }
  return options;
}

std::string join(const std::vector<std::string>& pieces, std::string_view separator) {
  return fmt::to_string(fmt::join(pieces, separator));
}

std::optional<std::int64_t> to_integer(std::string_view text) { return whole_text_as<std::int64_t>(text); }

std::optional<double> to_real(std::string_view text) {
  const std::optional<double> value = whole_text_as<double>(text);
  return value && std::isfinite(*value) ? value : std::nullopt;
}

bool same_name(std::string_view a, std::string_view b) { return essence(a) == essence(b); }

std::string printable(std::string_view text) {
  std::string safe(text);
  for (char& letter : safe) {
    if (letter == '\t') letter = ' ';
    if ((letter >= 0 && letter < ' ') || letter == '\x7f') letter = '?';
  }
  return safe;
}

std::string quote(std::string_view text) {
  return fmt::format("'{}{}'", printable(text.substr(0, longest_quote)), text.size() > longest_quote ? "..." : "");
}

std::string suggest(std::string_view name, const std::vector<std::string>& known) {
  const std::string wanted = essence(name.substr(0, longest_quote));
  std::string hint;
  std::size_t least = wanted.size() / 3 + 2;
  for (const std::string& candidate : known) {
    const std::size_t distance = edit_distance(wanted, essence(candidate));
    if (distance < least) {
      least = distance;
      hint = fmt::format("Did you mean '{}'? ", candidate);
    }
  }
  return fmt::format("{}Known: {}", hint, known.empty() ? "none" : join(known, ", "));
}

std::size_t find_name(std::string_view name, const std::vector<std::string>& known, std::string_view what) {
  for (std::size_t position = 0; position < known.size(); ++position) {
    if (same_name(name, known[position])) return position;
  }
  throw InputError("unknown {} {}. {}", what, quote(name), suggest(name, known));
}

std::string first_few(std::vector<std::string> names, std::size_t most, std::string_view separator) {
  if (const std::size_t count = names.size(); count > most) {
    names.resize(most);
    names.push_back(fmt::format("and {} more", count - most));
  }
  return join(names, separator);
}

std::string as_sentence(std::string clause) {
  // A name from code, such as a program's, stays as it is.
  const bool is_name = contains(std::string_view(clause).substr(0, clause.find(' ')), "_");
  if (!clause.empty() && !is_name) clause.replace(0, 1, upper_case(clause.substr(0, 1)));
  return clause + ".";
}

std::string in_words(double count) {
  constexpr std::array<std::string_view, 5> names{"", " thousand", " million", " billion", " trillion"};
  std::size_t thousands = 0;
  for (; count >= 999.5 && thousands + 1 < names.size(); ++thousands) count /= 1000;
  return fmt::format("{:.3g}{}", count, names[thousands]);
}

std::string counted(std::int64_t count, std::string_view noun) {
  const std::string_view plural = noun.ends_with("ch") ? "es" : "s";
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : plural);
}

}  // namespace collsim
