#include "platform/placement/host_list.hpp"

#include <arpa/inet.h>

#include <algorithm>
#include <map>
#include <span>
#include <utility>

#include "core/error.hpp"
#include "core/line_reader.hpp"
#include "core/quantity.hpp"
#include "core/text.hpp"

namespace collsim {
namespace {

constexpr std::size_t longest_host_name = 255;
constexpr int most_slots_listed = 1 << 16;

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

bool is_ip_address(const std::string& host) {
  in6_addr address{};
  return inet_pton(AF_INET, host.c_str(), &address) == 1 || inet_pton(AF_INET6, host.c_str(), &address) == 1;
}

int parse_slots(std::string_view text) { return parse_count(text, 1, most_slots_listed); }

/// `HOST`, `HOST:SLOTS`, MVAPICH's `HOST:SLOTS:ADAPTER`, or Slurm's `HOST*SLOTS`.
HostSlots host_with_slots(const std::string& entry) {
  if (is_ip_address(entry)) return {.name = entry};
  const std::vector<std::string_view> fields = split(entry, contains(entry, "*") ? '*' : ':');
  if (fields.front().empty() || fields.front().find_first_of("=/+()") != std::string_view::npos)
    throw InputError("{} is neither a host nor HOST:SLOTS", quote(entry));
  return {.name = std::string(fields.front()),
          .slots = fields.size() > 1 ? std::optional(parse_slots(fields[1])) : std::nullopt};
}

/// What follows the host on a line: Open MPI's and Hydra's options, or Grid Engine's slots, queue and binding.
std::optional<int> slots_among(std::span<const std::string> words) {
  if (!words.empty() && to_integer(words.front())) {
    if (words.size() == 1 || (words.size() <= 4 && contains(words[1], "@"))) return parse_slots(words.front());
    throw InputError("expected one host on a line, but {} follows its count of slots", quote(words[1]));
  }
  std::optional<int> slots;
  std::optional<int> ceiling;
  for (const std::string_view word : words) {
    const std::size_t sign = word.find('=');
    if (sign == std::string_view::npos)
      throw InputError("expected one host on a line, perhaps with slots=N, but {} follows it", quote(word));
    const std::vector<std::string> keys{"slots", "cpu",     "count", "max_slots", "slots_max",
                                        "ifhn",  "binding", "user",  "username",  "port"};
    const std::string& key = keys[find_name(word.substr(0, sign), keys, "option of a host")];
    if (key == "slots" || key == "cpu" || key == "count") slots = parse_slots(word.substr(sign + 1));
    // Open MPI takes 0 for no limit.
    if (contains(key, "max") && word.substr(sign + 1) != "0") ceiling = parse_slots(word.substr(sign + 1));
  }
  return slots ? slots : ceiling;
}

/// One line of a host file, as entries of a host list.
std::vector<HostSlots> hosts_on_line(std::span<const std::string> words) {
  if (words.front() == "rank") throw InputError("this is a rankfile; list the host of each rank on a line of its own");
  // Open MPI allows user@host.
  std::vector<HostSlots> hosts = expand_hosts_with_slots(words.front().substr(words.front().find('@') + 1));
  const std::optional<int> slots = slots_among(words.subspan(1));
  for (HostSlots& host : hosts) host.slots = slots ? slots : host.slots;
  return hosts;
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

std::string to_string(const HostSlots& host) {
  // After an IPv6 address, a colon and a count would read as a part of it.
  return host.slots ? fmt::format("{}{}{}", host.name, contains(host.name, ":") ? '*' : ':', *host.slots) : host.name;
}

int most_slots(const std::vector<HostSlots>& hosts) {
  std::map<std::string_view, int> slots_of;
  int most = 0;
  for (const HostSlots& host : hosts) {
    const int slots = slots_of[host.name] += host.slots.value_or(1);
    if (host.slots || slots > 1) most = std::max(most, slots);
  }
  return most;
}

std::vector<std::string> name_of_each_slot(const std::vector<HostSlots>& hosts) {
  std::vector<std::string> names;
  for (const HostSlots& host : hosts) names.insert(names.end(), host.slots.value_or(1), host.name);
  return names;
}

std::vector<HostSlots> expand_hosts_with_slots(std::string_view list) {
  return mapped(expand_host_list(list), [&](const std::string& entry) { return host_with_slots(entry); });
}

std::vector<std::string> read_host_file(const std::string& path) {
  std::vector<std::string> entries;
  LineReader lines(path);
  while (const std::optional<std::string_view> line = lines.next()) {
    const std::vector<std::string> words = split_options(line->substr(0, line->find('#')));
    if (words.empty() || words.front().starts_with("```")) continue;
    try {
      for (const HostSlots& host : hosts_on_line(words)) {
        entries.push_back(to_string(host));
        require_room(entries.size());
      }
    } catch (const InputError& error) {
      throw InputError("{}:{}: {}", path, lines.line_number(), error.what());
    }
  }
  if (entries.empty()) throw InputError("{}: the file names no host", path);
  return entries;
}

std::string_view without_domain(const std::string& host) {
  return is_ip_address(host) ? host : std::string_view(host).substr(0, host.find('.'));
}

bool is_naturally_before(const std::string& a, const std::string& b) {
  return std::pair(padded_for_sorting(a), a) < std::pair(padded_for_sorting(b), b);
}

}  // namespace collsim
