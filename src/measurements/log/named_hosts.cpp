#include "measurements/log/named_hosts.hpp"

#include <absl/strings/str_replace.h>

#include <boost/algorithm/string/split.hpp>
#include <filesystem>
#include <regex>

#include "core/text.hpp"
#include "measurements/caption.hpp"
#include "measurements/columns/cells.hpp"

namespace collsim {
namespace {

/// The standard library's expressions recurse once for each letter.
constexpr std::size_t longest_searched = 400;
constexpr std::size_t most_words_of_pair = 24;

/// With `#` for each run of digits.
std::string without_numbers(std::string_view name) {
  std::string shape;
  for (const char letter : name) {
    if (!is_digit(letter) || !shape.ends_with('#')) shape += is_digit(letter) ? '#' : letter;
  }
  return shape;
}

std::vector<std::string_view> words_of_pair(std::string_view text) {
  std::vector<std::string_view> words;
  boost::split(words, text, [](char letter) { return contains(" \t_-.,:;=<>()[]#*/+'\"", {&letter, 1}); });
  std::erase_if(
      words, [](std::string_view word) { return word.empty() || is_among(word, "to vs and src dst server client"); });
  words.resize(std::min(words.size(), most_words_of_pair));
  return words;
}

/// The longest neighbours that differ only in their numbers. Those of a date or a job are no hosts, if there are any
/// with letters.
std::vector<std::string> like_neighbours(const std::vector<std::string_view>& words, bool may_be_numbers) {
  const auto text_of = [&](std::size_t first, std::size_t count) {
    return std::string(words[first].begin(), words[first + count - 1].end());
  };
  std::vector<std::string> numeric;
  for (std::size_t count = words.size() / 2; count > 0; --count) {
    for (std::size_t first = 0; first + 2 * count <= words.size(); ++first) {
      const std::string one = text_of(first, count);
      const std::string other = text_of(first + count, count);
      if (one == other || without_numbers(one) != without_numbers(other) || contains(one, " ")) continue;
      if (one.find_first_not_of("0123456789-_.:/") != std::string::npos) return {printable(one), printable(other)};
      if (numeric.empty() && ((count == 1 && may_be_numbers) || (count == 4 && contains(one, "."))))
        numeric = {one, other};
    }
  }
  return numeric;
}

std::vector<std::string> two_hosts_in(std::string text, bool is_file_name) {
  for (const std::string& adapter : adapters_in(text))
    absl::StrReplaceAll({{adapter + ":1", ""}, {adapter, ""}}, &text);
  const std::vector<std::string_view> words = words_of_pair(text);
  std::vector<std::string> hosts = like_neighbours(words, is_file_name);
  const bool is_marked = is_file_name || contains(text, "==") || contains(text, "->");
  if (hosts.empty() && is_marked && words.size() == 2 && !is_benchmark_name(text) && !is_benchmark_name(words[0]) &&
      !is_benchmark_name(words[1]) && (is_file_name || !is_digit(words[1].front())))
    hosts = {printable(words[0]), printable(words[1])};
  return hosts;
}

std::string first_capture(std::string_view line, const std::regex& pattern) {
  line = line.substr(0, longest_searched);
  std::match_results<std::string_view::const_iterator> match;
  if (!std::regex_search(line.begin(), line.end(), match, pattern)) return {};
  const auto found = std::find_if(match.begin() + 1, match.end(), [](const auto& part) { return part.matched; });
  return found == match.end() ? "" : found->str();
}

}  // namespace

std::vector<std::string> hosts_in_file_name(const std::string& path) {
  const std::filesystem::path file(path);
  const bool has_extension = std::ranges::none_of(file.extension().string(), is_digit);
  return two_hosts_in((has_extension ? file.stem() : file.filename()).string(), true);
}

std::vector<std::string> hosts_in_caption(std::string_view line) { return two_hosts_in(std::string(line), false); }

std::string complaining_host(std::string_view line) {
  static const std::regex pattern(
      R"(\[([A-Za-z][\w.-]*):\d+ *[\]:]|([A-Za-z][\w.-]*):\d+:\d+ \[|([\w.-]+)(?: pid \d+)?: Test |)"
      R"(srun: error: ([\w.-]+): task|(?: ON | on node |from host )([A-Za-z][\w.-]*\w))");
  return first_capture(line, pattern);
}

std::string labelled_host(std::string_view line) {
  static const std::regex pattern(R"((?:^Host:|^Local host:|RUNNING AT) +([\w.-]+))");
  return contains(line, "ost:") || contains(line, "RUNNING AT") ? first_capture(line, pattern) : "";
}

std::vector<std::string> adapters_in(std::string_view text) {
  std::vector<std::string> adapters;
  for (std::size_t start = 0; start < text.size(); ++start) {
    for (const std::string_view stem :
         {"mlx4_", "mlx5_", "mlx5_ib", "mlx5_bond_", "hfi1_", "cxi", "bnxt_re", "irdma"}) {
      const std::size_t number = start + stem.size();
      if (number >= text.size() || text.substr(start, stem.size()) != stem || !is_digit(text[number])) continue;
      const std::size_t end = text.find_first_not_of("0123456789", number);
      add_once(adapters, std::string(text.substr(start, std::min(end - start, stem.size() + 3))));
    }
  }
  return adapters;
}

std::string first_adapter_in(std::string_view text) {
  const std::vector<std::string> adapters = adapters_in(text);
  return adapters.empty() ? "" : adapters.front();
}

}  // namespace collsim
