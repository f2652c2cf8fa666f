#include "measurements/pairs/hosts_in_name.hpp"

#include <filesystem>
#include <regex>
#include <string_view>

#include "core/text.hpp"
#include "measurements/caption.hpp"

namespace collsim {
namespace {

struct NameWord {
  std::size_t start = 0;
  std::size_t end = 0;
};

}  // namespace

std::vector<std::string> hosts_in_file_name(const std::string& path) {
  static const std::regex extension(R"(\.[A-Za-z]+$)");
  static const std::regex word("[A-Za-z0-9]+");
  static const std::regex number("[0-9]+");
  const std::string name = std::regex_replace(std::filesystem::path(path).filename().string(), extension, "");
  std::vector<NameWord> words;
  for (std::sregex_iterator found(name.begin(), name.end(), word); found != std::sregex_iterator(); ++found) {
    const std::size_t start = found->position();
    if (found->str() != "to" && found->str() != "vs") words.push_back({start, start + found->length()});
  }
  const auto text_of = [&](std::size_t first, std::size_t count) {
    return name.substr(words[first].start, words[first + count - 1].end - words[first].start);
  };
  // The numbers of a date or a job are no hosts, if there are any with letters.
  std::vector<std::string> numeric;
  for (std::size_t count = words.size() / 2; count > 0; --count) {
    for (std::size_t first = 0; first + 2 * count <= words.size(); ++first) {
      const std::string one = text_of(first, count);
      const std::string other = text_of(first + count, count);
      if (one == other || std::regex_replace(one, number, "#") != std::regex_replace(other, number, "#")) continue;
      if (one.find_first_not_of("0123456789-_.") != std::string::npos) return {one, other};
      if (numeric.empty() && (count == 1 || (count == 4 && contains(one, ".")))) numeric = {one, other};
    }
  }
  const bool are_two_names = words.size() == 2 && !is_benchmark_name(name) && !is_benchmark_name(text_of(1, 1));
  return numeric.empty() && are_two_names ? std::vector{text_of(0, 1), text_of(1, 1)} : numeric;
}

}  // namespace collsim
