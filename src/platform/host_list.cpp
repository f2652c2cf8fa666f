#include "platform/host_list.hpp"

#include <algorithm>
#include <span>

#include "core/error.hpp"
#include "core/line_reader.hpp"
#include "core/quantity.hpp"
#include "core/text.hpp"

namespace collsim {
namespace {

constexpr std::size_t longest_host_name = 255;

void require_room(std::size_t hosts) {
  if (hosts > max_hosts_listed) throw InputError("that is more than the limit of {} hosts", max_hosts_listed);
}

/// `001-003,7` gives 001, 002, 003, 7.
std::vector<std::string> expand_ranges(std::string_view ranges) {
  std::vector<std::string> numbers;
  for (const std::string_view range : split(ranges, ',')) {
    const std::vector<std::string_view> ends = split(range, '-');
    const int first = parse_count(ends.front(), 0, 999'999'999);
    const int last = parse_count(ends.back(), first, 999'999'999);
    if (ends.size() > 2 || ends.front().size() > 9) throw InputError("{} is not a range", quote(range));
    require_room(numbers.size() + (last - first));
    for (int number = first; number <= last; ++number)
      numbers.push_back(fmt::format("{:0{}}", number, ends.front().size()));
  }
  return numbers;
}

std::string padded_for_sorting(std::string_view name) {
  constexpr std::size_t width = 20;
  std::string key;
  while (!name.empty()) {
    const std::size_t digits = std::min(name.size(), name.find_first_not_of("0123456789"));
    if (digits > 0) key.append(width - std::min(width, digits), '0');
    key += name.substr(0, std::max<std::size_t>(1, digits));
    name.remove_prefix(std::max<std::size_t>(1, digits));
  }
  return key;
}

}  // namespace

std::vector<std::string> expand_host_list(std::string_view list) {
  std::vector<std::string> hosts;
  std::vector<std::string> current{""};
  for (std::size_t place = 0; place <= list.size(); ++place) {
    const char letter = place < list.size() ? list[place] : ',';
    if (letter == ',' || letter == ' ') {
      if (!current.front().empty()) std::ranges::move(current, std::back_inserter(hosts));
      require_room(hosts.size());
      current = {""};
      continue;
    }
    const std::size_t end = letter == '[' ? list.find(']', place) : place;
    if (letter == ']' || end == std::string_view::npos)
      throw InputError("the brackets of {} do not match", quote(list));
    if (current.back().size() > longest_host_name) throw InputError("{} has a name that is too long", quote(list));
    if (letter != '[') {
      for (std::string& name : current) name += letter;
      continue;
    }
    const std::vector<std::string> numbers = expand_ranges(list.substr(place + 1, end - place - 1));
    require_room(current.size() * numbers.size());
    for (const std::string& start : std::exchange(current, {})) {
      for (const std::string& number : numbers) current.push_back(start + number);
    }
    place = end;
  }
  if (hosts.empty()) throw InputError("{} names no host", quote(list));
  return hosts;
}

std::vector<std::string> read_host_file(const std::string& path) {
  std::vector<std::string> hosts;
  LineReader lines(path);
  while (const std::optional<std::string_view> line = lines.next()) {
    const std::vector<std::string_view> words = split_words(line->substr(0, line->find('#')));
    if (words.empty()) continue;
    try {
      const std::vector<std::string_view> sides = split(words.front(), ':');
      std::string_view slots = sides.size() > 1 ? sides[1] : "1";
      for (const std::string_view word : std::span(words).subspan(1)) {
        if (word.starts_with("slots=")) slots = word.substr(6);
        if (!contains(word, "slots=")) throw InputError("expected a host, perhaps with slots=N, not {}", quote(word));
      }
      for (const std::string& host : expand_host_list(sides.front())) {
        hosts.insert(hosts.end(), parse_count(slots, 1, 1 << 16), host);
        require_room(hosts.size());
      }
    } catch (const InputError& error) {
      throw InputError("{}:{}: {}", path, lines.line_number(), error.what());
    }
  }
  if (hosts.empty()) throw InputError("{}: the file names no host", path);
  return hosts;
}

bool is_naturally_before(const std::string& a, const std::string& b) {
  return std::pair(padded_for_sorting(a), a) < std::pair(padded_for_sorting(b), b);
}

}  // namespace collsim
