#include "core/quantity.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <span>

#include "core/error.hpp"
#include "core/text.hpp"

namespace collsim {
namespace {

struct Unit {
  std::string_view name;
  double scale;
};

constexpr std::array<Unit, 21> size_units{
    {{"", 1},         {"b", 1},      {"byte", 1},     {"bytes", 1},  {"k", 0x1p10},   {"kib", 0x1p10}, {"m", 0x1p20},
     {"mib", 0x1p20}, {"g", 0x1p30}, {"gib", 0x1p30}, {"t", 0x1p40}, {"tib", 0x1p40}, {"p", 0x1p50},   {"pib", 0x1p50},
     {"eib", 0x1p60}, {"kb", 1e3},   {"mb", 1e6},     {"gb", 1e9},   {"tb", 1e12},    {"pb", 1e15},    {"eb", 1e18}}};
// Both the micro sign and the Greek letter.
constexpr std::array<Unit, 10> time_units{{{"ps", 1e-12},
                                           {"ns", 1e-9},
                                           {"us", 1e-6},
                                           {"usec", 1e-6},
                                           {"\u00b5s", 1e-6},
                                           {"\u03bcs", 1e-6},
                                           {"ms", 1e-3},
                                           {"s", 1},
                                           {"min", 60},
                                           {"h", 3600}}};
// Case matters here: b is a bit and B a byte.
constexpr std::array<Unit, 19> rate_units{{{"B/s", 1},
                                           {"kB/s", 1e3},
                                           {"KB/s", 1e3},
                                           {"MB/s", 1e6},
                                           {"GB/s", 1e9},
                                           {"TB/s", 1e12},
                                           {"PB/s", 1e15},
                                           {"KiB/s", 0x1p10},
                                           {"MiB/s", 0x1p20},
                                           {"GiB/s", 0x1p30},
                                           {"TiB/s", 0x1p40},
                                           {"Mb/s", 1e6 / 8},
                                           {"Gb/s", 1e9 / 8},
                                           {"Tb/s", 1e12 / 8},
                                           {"Mbit/s", 1e6 / 8},
                                           {"Gbit/s", 1e9 / 8},
                                           {"Tbps", 1e12 / 8},
                                           {"Mbps", 1e6 / 8},
                                           {"Gbps", 1e9 / 8}}};

constexpr Seconds longest_time{1000};
constexpr Rate slowest_rate{1e3};
constexpr Rate fastest_rate{1e15};

struct Reading {
  double number;
  std::string_view unit;
};

Reading read_number(std::string_view text, std::string_view example) {
  text = trim(text);
  double number = 0;
  const std::from_chars_result result = std::from_chars(text.begin(), text.end(), number);
  if (result.ec != std::errc{} || !std::isfinite(number)) {
    throw InputError("{} is not a quantity such as {}", quote(text), example);
  }
  if (number < 0) throw InputError("{} is negative", quote(text));
  const std::string_view unit = trim({result.ptr, text.end()});
  if (unit.starts_with(',')) {
    throw InputError("{} has a comma: use a decimal point and no thousands separator, as in {}", quote(text), example);
  }
  return {number, unit};
}

double scaled(std::string_view text, Reading reading, std::span<const Unit> units, std::string_view example) {
  for (const Unit& unit : units) {
    if (unit.name == reading.unit) return reading.number * unit.scale;
  }
  if (reading.unit.empty()) throw InputError("{} has no unit: write it like {}", quote(text), example);
  throw InputError("{} has an unknown unit: write it like {}", quote(text), example);
}

template <typename Value, typename Parser>
std::vector<Value> parse_ranges(std::string_view text, Parser parse_one) {
  std::vector<Value> values;
  for (const std::string_view item : split(text, ',')) {
    if (item.size() > 1 && item.starts_with('0') && to_integer(item)) {
      throw InputError("{} looks like a thousands separator, but commas separate the items of a list", quote(text));
    }
    const std::vector<std::string_view> ends = split(item, ':');
    if (ends.size() > 2) throw InputError("{} is not a range: write FIRST:LAST, which doubles", quote(item));
    const Value first = parse_one(ends.front());
    const Value last = parse_one(ends.back());
    if (first > last) throw InputError("the range {} runs backwards", quote(item));
    for (Value value = first; value <= last; value = std::max(value * 2, Value{1})) values.push_back(value);
  }
  return values;
}

/// Four significant digits, never in exponent form.
std::string four_digits(double value) {
  const int decimals = value >= 999.95 ? 0 : value >= 99.995 ? 1 : value >= 9.9995 ? 2 : 3;
  return fmt::format("{:.{}f}", value, decimals);
}

constexpr std::array<std::string_view, 6> binary_units{"B", "KiB", "MiB", "GiB", "TiB", "PiB"};

}  // namespace

Bytes parse_size(std::string_view text) {
  constexpr std::string_view example = "4096, 64KiB or 4MiB";
  const Reading reading = read_number(text, example);
  const double bytes = scaled(text, {reading.number, lower_case(reading.unit)}, size_units, example);
  if (bytes >= max_size.real())
    throw InputError("{} is past the limit: a size must be below {}", quote(text), format_size(max_size));
  if (std::abs(bytes - std::round(bytes)) > 1e-4) throw InputError("{} is not a whole number of bytes", quote(text));
  return Bytes(std::llround(bytes));
}

Seconds parse_time(std::string_view text) {
  constexpr std::string_view example = "200ns or 1.2us";
  const Reading reading = read_number(text, example);
  if (reading.number == 0 && reading.unit.empty()) return Seconds(0);
  const Seconds time(scaled(text, {reading.number, lower_case(reading.unit)}, time_units, example));
  if (time > longest_time) throw InputError("{} is above the limit of {}", quote(text), format_time(longest_time));
  return time;
}

Rate parse_rate(std::string_view text) {
  if (same_name(text, "unlimited")) return unlimited;
  constexpr std::string_view example = "6.3GB/s (bytes) or 56Gb/s (bits)";
  const Rate rate(scaled(text, read_number(text, example), rate_units, example));
  if (rate < slowest_rate || rate > fastest_rate) throw InputError("{} is not between 1kB/s and 1000TB/s", quote(text));
  return rate;
}

ByteTime parse_byte_time(std::string_view text) {
  text = trim(text);
  if (text.ends_with("/s") || text.ends_with("bps")) return inverse(parse_rate(text));
  for (const std::string_view suffix : {"/B", "/byte"}) {
    if (text.ends_with(suffix)) text.remove_suffix(suffix.size());
  }
  if (to_real(text).value_or(0) != 0)
    throw InputError("{} has no unit: write it like 0.16ns/B or 6.3GB/s", quote(text));
  return ByteTime(parse_time(text).value());
}

double parse_fraction(std::string_view text) {
  constexpr std::array<Unit, 2> units{{{"", 1}, {"%", 0.01}}};
  constexpr std::string_view example = "20% or 0.2";
  const Reading reading = read_number(text, example);
  if (reading.unit.empty() && reading.number > 1) {
    throw InputError("{} is ambiguous: write {}% if it is a percentage", quote(text), reading.number);
  }
  return scaled(text, reading, units, example);
}

double parse_compute_factor(std::string_view text) {
  constexpr double largest = 1e6;
  const std::optional<double> factor = to_real(text);
  if (!factor || *factor < 0 || *factor > largest)
    throw InputError("{} is not a factor such as 1, or 0.5 for nodes twice as fast as this computer", quote(text));
  return *factor;
}

int parse_count(std::string_view text, int least, int most) {
  const std::optional<double> value = to_real(trim(text));
  if (!value || *value != std::floor(*value) || *value < least || *value > most) {
    throw InputError("{} is not a whole number from {} to {}", quote(text), least, most);
  }
  return static_cast<int>(*value);
}

bool parse_switch(std::string_view text) {
  return find_name(text, {"no", "yes", "false", "true", "off", "on"}, "value") % 2 == 1;
}

std::vector<Bytes> parse_sizes(std::string_view text) { return parse_ranges<Bytes>(text, parse_size); }

std::vector<int> parse_counts(std::string_view text, int most) {
  return parse_ranges<int>(text, [most](std::string_view item) { return parse_count(item, 1, most); });
}

std::string format_size(Bytes size) {
  std::int64_t value = size.value();
  std::size_t unit = 0;
  for (; value != 0 && value % 1024 == 0 && unit + 1 < binary_units.size(); ++unit) value /= 1024;
  return fmt::format("{} {}", value, binary_units[unit]);
}

std::string format_size_tightly(Bytes size) {
  std::string text = format_size(size);
  std::erase(text, ' ');
  return text;
}

std::string format_memory(Bytes size) {
  double value = size.real();
  std::size_t unit = 0;
  for (; value >= 1024 && unit + 1 < binary_units.size(); ++unit) value /= 1024;
  return fmt::format("{:.4g} {}", value, binary_units[unit]);
}

std::string format_time(Seconds time) {
  const double seconds = time.value();
  if (seconds == 0) return "0 us";
  if (seconds >= 0.99995) return four_digits(seconds) + " s";
  if (seconds >= 0.99995e-3) return four_digits(seconds * 1e3) + " ms";
  return four_digits(seconds * 1e6) + " us";
}

std::string format_rate(Rate rate) {
  if (rate == unlimited) return "unlimited";
  return rate.value() >= 1e9 ? four_digits(rate.value() / 1e9) + " GB/s" : four_digits(rate.value() / 1e6) + " MB/s";
}

}  // namespace collsim
