#include "measurements/columns/headings.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "core/text.hpp"
#include "measurements/caption.hpp"
#include "measurements/columns/cells.hpp"

namespace collsim {
namespace {

constexpr std::size_t longest_column_name = 60;

std::vector<std::string> words_between(std::string text, std::string_view separators) {
  std::ranges::replace_if(text, [&](char letter) { return separators.find(letter) != std::string_view::npos; }, ' ');
  const std::vector<std::string_view> words = split_words(text);
  return {words.begin(), words.end()};
}

/// A heading that is one unit of size or time, in lower case.
std::optional<Heading> unit_heading(std::string_view word) {
  using Unit = std::pair<std::string_view, double>;
  constexpr std::array<Unit, 22> units{
      {{"b", 1},        {"kib", 0x1p10},       {"mib", 0x1p20},        {"kb", 0x1p10},
       {"mb", 0x1p20},  {"byte", 1},           {"bytes", 1},           {"ns", 1e-9},
       {"nsec", 1e-9},  {"nanoseconds", 1e-9}, {"us", 1e-6},           {"usec", 1e-6},
       {"usecs", 1e-6}, {"\u00b5s", 1e-6},     {"\u03bcs", 1e-6},      {"microseconds", 1e-6},
       {"ms", 1e-3},    {"msec", 1e-3},        {"milliseconds", 1e-3}, {"s", 1},
       {"sec", 1},      {"seconds", 1}}};
  const auto unit = std::ranges::find(units, word, &Unit::first);
  if (unit == units.end()) return std::nullopt;
  return Heading{contains(word, "b") ? Field::Size : Field::Time, unit->second};
}

std::optional<Field> named_field(std::string_view words) {
  using Name = std::pair<std::string_view, Field>;
  constexpr std::array<Name, 21> names{{{"size messagesize msgsize length messagelength m n message", Field::Size},
                                        {"t time latency duration measured", Field::Time},
                                        {"tmin minlatency", Field::Min},
                                        {"tmax maxlatency", Field::Max},
                                        {"tavg avglatency avgtime", Field::Mean},
                                        {"bandwidth bw throughput", Field::Bandwidth},
                                        {"validation defects wrong", Field::Check},
                                        {"repetitions iterations", Field::Repetitions},
                                        {"status", Field::Status},
                                        {"benchmark collective", Field::Benchmark},
                                        {"ranks processes", Field::Ranks},
                                        {"ppn", Field::Ppn},
                                        {"method", Field::Method},
                                        {"library", Field::Library},
                                        {"requested", Field::Algorithm},
                                        {"engine", Field::Engine},
                                        {"file", Field::Source},
                                        {"groups", Field::Groups},
                                        {"mode", Field::Mode},
                                        {"reducescattersize", Field::SizeMeaning},
                                        {"tool", Field::Tool}}};
  const auto name = std::ranges::find_if(names, [&](const Name& entry) { return is_listed(words, entry.first); });
  return name != names.end() ? std::optional(name->second) : std::nullopt;
}

std::optional<Heading> bandwidth_heading(std::string text) {
  for (const std::string_view per : {"_per_", " per "}) {
    if (const std::size_t place = text.find(per); place != std::string::npos) text.replace(place, per.size(), "/");
  }
  Heading heading{Field::Bandwidth};
  for (const std::string& word : words_between(text, "#*_-()[],.")) {
    const std::optional<double> scale = rate_unit(word);
    if (scale) heading.scale = *scale;
    if (!scale && word != "in" && named_field(lower_case(word)) != Field::Bandwidth) heading.has_label = true;
  }
  return heading.scale > 0 ? std::optional(heading) : std::nullopt;
}

/// "Bandwidth (MB)" and "Latency (MB)" have a unit, but not one of their own kind.
bool is_unit_of(Field field, const Heading& unit) {
  return field != Field::Bandwidth && (field == Field::Size) == (unit.field == Field::Size);
}

/// A heading that names no benchmark.
std::optional<Heading> plain_heading(const std::string& text) {
  if (std::optional<Heading> heading = bandwidth_heading(text)) return heading;
  std::vector<std::string> words = words_between(lower_case(text), "#*_-()[]/.");
  if (words.empty()) return std::nullopt;
  std::optional<Heading> unit = unit_heading(words.back());
  if (unit) words.pop_back();
  if (!words.empty() && words.back() == "in") words.pop_back();
  if (words.empty()) return unit;
  const std::optional<Field> field = named_field(join(words, ""));
  if (field && unit && !is_unit_of(*field, *unit)) return std::nullopt;
  if (field) return Heading{*field, unit ? unit->scale : 0};
  // The s of "Messages/s" is no time.
  if (!unit || unit->field != Field::Time || contains(text, "/") || text.ends_with("_per_s")) return std::nullopt;
  unit->has_label = true;
  return unit;
}

}  // namespace

std::optional<double> rate_unit(std::string_view word) {
  const std::string lower = lower_case(word);
  const std::size_t power = lower.empty() ? std::string_view::npos : std::string_view("kmgt").find(lower[0]);
  const bool has_prefix = power != std::string_view::npos;
  const bool is_binary = has_prefix && lower.size() > 1 && lower[1] == 'i';
  const std::size_t start = (has_prefix ? 1 : 0) + (is_binary ? 1 : 0);
  const double prefix = has_prefix ? std::pow(is_binary ? 1024.0 : 1000.0, static_cast<double>(power) + 1) : 1;
  const std::string_view rest = std::string_view(lower).substr(start);
  for (const std::string_view second : {"/s", "/sec", "/second", "ps", "s"}) {
    if (!rest.ends_with(second)) continue;
    const std::string_view amount = rest.substr(0, rest.size() - second.size());
    if (second == "s" && (amount != "b" || !has_prefix)) continue;
    if (amount == "byte" || amount == "bytes") return prefix;
    if (amount == "bit" || amount == "bits") return prefix / 8;
    if (amount != "b") continue;
    // Mb is a megabit and MB a megabyte. All in lower case, only "mbps" is commonly meant as bits.
    const bool is_bit = word[start] == 'b' && (word != lower || second == "ps");
    return is_bit ? prefix / 8 : prefix;
  }
  return std::nullopt;
}

std::optional<Heading> read_heading(std::string_view text) {
  if (text.size() > longest_column_name) return std::nullopt;
  std::string rest = with_names_joined(text);
  std::string benchmark;
  for (const std::string& word : words_between(rest, "#*()[],:")) {
    if (!benchmark.empty() || !is_benchmark_name(word)) continue;
    benchmark = printable(word);
    rest.erase(rest.find(word), word.size());
  }
  if (benchmark.empty()) return plain_heading(rest);
  if (words_between(rest, "#*()[],:").empty()) return Heading{.field = Field::Time, .scale = 0, .benchmark = benchmark};
  std::optional<Heading> heading = plain_heading(rest);
  if (!heading || heading->field < Field::Time || heading->field > Field::Bandwidth) return std::nullopt;
  heading->benchmark = benchmark;
  return heading;
}

std::optional<Heading> read_vague_size(std::string_view text) {
  std::vector<std::string> words = words_between(lower_case(text), "#*_-()[].");
  if (words.empty()) return std::nullopt;
  const std::string name = std::exchange(words.front(), "size");
  const bool is_length = name == "payload" || name == "msglen" || name == "len" || name == "nbytes";
  if (!is_length && name != "count" && name != "elements" && name != "x") return std::nullopt;
  std::optional<Heading> heading = plain_heading(join(words, " "));
  if (!heading || heading->field != Field::Size) return std::nullopt;
  if (is_length && heading->scale == 0) heading->scale = 1;
  return heading;
}

bool looks_like_header(std::string_view line, std::string_view row) {
  const char marked = delimiter_of(line);
  const char delimiter = marked == white_space && contains(line, "\t") ? '\t' : marked;
  const Cells cells = cells_with_units(line, delimiter);
  if (cells.size() < 2 || line.ends_with(':') || line.ends_with('.') || std::ranges::any_of(cells, starts_with_digit))
    return false;
  const std::vector<std::string> first_words = words_between(cells.front(), "#*");
  const std::optional<Heading> first = read_heading(cells.front());
  if ((first && first->field == Field::Size) || read_vague_size(cells.front()) ||
      (first_words.size() == 1 && is_word_for_job_size(first_words.front())))
    return true;
  if (cells.size() > 3 || (delimiter == white_space && cells.size() > 2)) return false;

  const std::optional<Heading> second = read_heading(cells[1]);
  const bool names_result = second && second->is_result() && second->benchmark.empty();
  if (names_result && second->scale > 0 && !unit_in_text(line)) return true;
  const Caption caption = read_caption(line);
  if (!caption.benchmark.empty() || !caption.is_sentence) return false;
  const bool is_split_like_row =
      delimiter != white_space && contains(row, {&delimiter, 1}) &&
      std::ranges::all_of(cells, [](const std::string& cell) { return split_words(cell).size() <= 3; });
  return names_result || is_split_like_row || cells[1].ends_with("/s") || cells[1].ends_with("/sec");
}

std::optional<Heading> unit_in_text(std::string_view text) {
  std::vector<Heading> units;
  bool follows_number = false;
  for (const std::string& word : words_between(std::string(text), "#*_()[],;:.")) {
    const std::optional<double> rate = rate_unit(word);
    // Outside brackets and other than after "in", us and s are English.
    const bool is_marked =
        contains(text, "(" + word + ")") || contains(text, "[" + word + "]") || contains(text, " in " + word);
    const std::optional<Heading> time = is_marked ? unit_heading(lower_case(word)) : std::nullopt;
    // "On 100 Gb/s links" is about the machine.
    if (rate && !follows_number) units.push_back({Field::Bandwidth, *rate});
    if (time && time->field == Field::Time) units.push_back(*time);
    follows_number = starts_with_digit(word);
  }
  return units.size() == 1 ? std::optional(units.front()) : std::nullopt;
}

Cells cells_with_units(std::string_view line, char delimiter) {
  if (delimiter != white_space) return split_cells(line, delimiter);
  Cells cells;
  for (std::string& word : split_cells(line, white_space)) {
    const std::string_view last = cells.empty() ? std::string_view() : cells.back();
    const std::string before = lower_case(last.substr(0, 12));
    bool belongs_to_last = word.starts_with('(') || word.starts_with('[') || before == "#" || before == "message" ||
                           before == "msg" || before == "avg";
    if (!belongs_to_last && !starts_with_digit(word)) {
      const std::optional<Heading> unit = rate_unit(word) ? Heading{Field::Bandwidth} : unit_heading(lower_case(word));
      belongs_to_last = unit && (starts_with_digit(last) || named_field(before) == unit->field);
    }
    if (!cells.empty() && belongs_to_last) {
      cells.back() += ' ' + word;
    } else {
      cells.push_back(std::move(word));
    }
  }
  return cells;
}

}  // namespace collsim
