#include "measurements/pairs/pair_csv.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "measurements/tidy_line.hpp"

namespace collsim {
namespace {

constexpr std::array<std::string_view, 4> pair_columns{"src", "dst", "latency_us", "bandwidth_mbs"};
constexpr double largest_result = 1e12;

char pair_delimiter_of(std::string_view line) {
  return contains(line, "\t") && !contains(line, ";") ? '\t' : delimiter_of(line);
}

/// Whatever its case and punctuation, and in the usual other spellings.
bool names_column(std::string_view heading, std::string_view column) {
  using Spelling = std::pair<std::string_view, std::string_view>;
  constexpr std::array<Spelling, 10> spellings{{{"source", "src"},
                                                {"destination", "dst"},
                                                {"dest", "dst"},
                                                {"latus", "latency_us"},
                                                {"latencyusec", "latency_us"},
                                                {"bwmbs", "bandwidth_mbs"},
                                                {"bwmbytessec", "bandwidth_mbs"},
                                                {"bandwidthmbytessec", "bandwidth_mbs"},
                                                {"bwmbytess", "bandwidth_mbs"},
                                                {"bandwidthmbytess", "bandwidth_mbs"}}};
  // Mb/s are bits.
  if (contains(heading, "Mb/")) return false;
  std::string letters = lower_case(heading);
  std::erase_if(letters, [](char letter) { return letter < 'a' || letter > 'z'; });
  return same_name(letters, column) || contains(spellings, Spelling(letters, column));
}

bool is_no_result(std::string_view cell) {
  return cell.empty() || cell == "-" || same_name(cell, "nan") || same_name(cell, "NA") || same_name(cell, "N/A") ||
         same_name(cell, "timeout") || is_word_for_failure(cell);
}

}  // namespace

bool PairCsv::read_header(const Cells& cells, const LineReader& lines) {
  std::array<std::optional<std::size_t>, 4> found;
  for (std::size_t nth = 0; nth < cells.size(); ++nth) {
    for (std::size_t field = 0; field < found.size(); ++field) {
      if (names_column(cells[nth], pair_columns[field])) found[field] = nth;
    }
  }
  if (!found[Source] || !found[Target]) return false;
  for (std::size_t nth = 0; nth < cells.size(); ++nth) {
    const std::string name = lower_case(cells[nth]);
    if (name == "rail" || name == "adapter" || name == "hca" || name == "device") rail_column_ = nth;
    const bool is_result = name.starts_with("lat") || name.starts_with("band") || name.starts_with("bw");
    if (is_result && nth != found[Latency] && nth != found[Bandwidth])
      lines.fail("the unit of {} is not known; the results are latency_us and bandwidth_mbs", quote(cells[nth]));
  }
  if (!found[Latency] && !found[Bandwidth]) lines.fail("the header has neither latency_us nor bandwidth_mbs");
  columns_ = found;
  return has_header_ = true;
}

std::optional<PairCsv> PairCsv::starting_at(std::string_view line, const LineReader& lines) {
  PairCsv csv;
  csv.delimiter_ = pair_delimiter_of(line);
  const Cells cells = split_cells(line, csv.delimiter_);
  if (csv.read_header(cells, lines)) return csv;
  if (line.starts_with('#') || cells.size() < 3 || cells.size() > 4) return std::nullopt;
  const auto is_result = [](const std::string& cell) { return cell.empty() || read_decimal(cell, DecimalMark::Point); };
  // Four numbers between spaces are more likely a row of IMB's PingPong.
  const bool is_row = std::all_of(cells.begin() + 2, cells.end(), is_result) && split_words(cells[0]).size() == 1 &&
                      split_words(cells[1]).size() == 1 && (!to_real(cells[1]) || to_real(cells[0])) &&
                      (csv.delimiter_ != white_space || (cells.size() == 4 && !read_decimal(cells[0])));
  return is_row ? std::optional(csv) : std::nullopt;
}

std::optional<double> PairCsv::result(const Cells& cells, Field field, const LineReader& lines) const {
  const std::size_t column = columns_[field].value_or(cells.size());
  if (column >= cells.size() || is_no_result(cells[column])) return std::nullopt;
  const bool has_comma_alone = contains(cells[column], ",") && !contains(cells[column], ".");
  const DecimalMark mark = delimiter_ == ';' && has_comma_alone ? DecimalMark::Comma : DecimalMark::Unknown;
  const double value = read_decimal(cells[column], mark).value_or(-1);
  if (value < 0 || value > largest_result)
    lines.fail("{} is not a number in range for {}", quote(cells[column]), pair_columns[field]);
  return value;
}

void PairCsv::read(std::string_view line, const LineReader& lines, PairRuns& into) {
  if (line.starts_with('#') || line.starts_with("```") || line.find_first_not_of("-:,; \t") == std::string_view::npos)
    return;
  const Cells cells = split_cells(line, delimiter_);
  if (cells.empty()) return;
  // A header, which files that were joined have several times, has no number.
  if (!to_real(cells.back()) && read_header(cells, lines)) return;
  const std::size_t source = columns_[Source].value_or(0);
  const std::size_t target = columns_[Target].value_or(0);
  if (cells.size() <= std::max(source, target) || cells[source].empty() || cells[target].empty() ||
      (!has_header_ && cells.size() > pair_columns.size())) {
    lines.fail("expected src,dst,latency_us,bandwidth_mbs, but found {}", quote(line));
  }
  const std::optional<double> latency = result(cells, Latency, lines);
  const std::optional<double> bandwidth = result(cells, Bandwidth, lines);
  // The diagonal of a matrix is no test of the network.
  if (cells[source] == cells[target]) return;
  if (!lines.line_was_ended() && columns_[Bandwidth] && !bandwidth) {
    into.warnings.push_back(fmt::format("{}:{}: the row lacks its result, and was left out: {}", lines.name(),
                                        lines.line_number(), quote(line)));
    return;
  }
  const std::size_t rail = rail_column_.value_or(cells.size());
  const PairNames names{printable(cells[source]), printable(cells[target]),
                        rail < cells.size() ? printable(cells[rail]) : ""};
  const std::size_t rate = columns_[Bandwidth].value_or(cells.size());
  const bool says_failed = !bandwidth && rate < cells.size() && !cells[rate].empty() && cells[rate] != "-";
  if (bandwidth == 0 || says_failed || (!bandwidth && latency.value_or(0) == 0))
    return into.add_failure(names, fmt::format("{}:{}: {}", lines.name(), lines.line_number(), quote(line)));
  into.add(names, {.latency = latency > 0 ? std::optional(latency.value_or(0) * microsecond) : std::nullopt,
                   .bandwidth = bandwidth ? std::optional(Rate(*bandwidth * 1e6)) : std::nullopt});
}

}  // namespace collsim
