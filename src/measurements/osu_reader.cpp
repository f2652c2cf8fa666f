#include "measurements/osu_reader.hpp"

#include <algorithm>
#include <array>

#include "core/text.hpp"
#include "measurements/measurements.hpp"
#include "measurements/tidy_line.hpp"
#include "platform/placement/placement.hpp"

namespace collsim {
namespace {

/// From `OSU MPI Allreduce Latency Test v5.7`. Tests that collsim does not know keep their own words.
void read_osu_title(MeasuredTable& table, std::string_view text) {
  std::vector<std::string> words;
  for (const std::string_view word : split_words(text.substr(0, std::min<std::size_t>(120, text.rfind(" Test")))))
    words.emplace_back(printable(word));
  table.own_run().uses_gpu_buffers = contains(text, "MPI-CUDA") || contains(text, "MPI-ROCM");
  words.erase(
      words.begin(),
      words.begin() + (words.size() > 1 && words[1].starts_with("MPI") && !words[1].starts_with("MPI_") ? 2 : 1));
  using Name = std::pair<std::string_view, std::string_view>;
  constexpr std::array<Name, 5> pair_tests{{{"Latency", "osu_latency"},
                                            {"Multi Latency", "osu_multi_lat"},
                                            {"Bandwidth", "osu_bw"},
                                            {"Bi-Directional Bandwidth", "osu_bibw"},
                                            {"Multiple Bandwidth / Message Rate", "osu_mbw_mr"}}};
  for (const auto& [title, name] : pair_tests) {
    if (title != join(words, " ")) continue;
    table.benchmark = name;
    if (traits(parse_collective(name)).two_ranks) table.ranks = 2;
    return;
  }
  std::erase_if(
      words, [](const std::string& word) { return word == "Latency" || word == "Personalized" || word == "Exchange"; });
  table.benchmark = join(words, " ");
  if (const std::optional<Collective> known = find_collective(table.benchmark); known && !is_nonblocking(*known))
    table.benchmark = traits(*known).title;
}

/// Absent while the words so far are only the start of a name.
std::optional<Column> osu_column(std::string_view name, bool is_pair_test) {
  using enum Column;
  if (name == "size") return Size;
  if (name == "iterations") return Repetitions;
  if (name == "transmitsize") return TransmitSize;
  if (name == "validation" || name == "errors") return Defects;
  if (name == "mb/s" || name == "bandwidth(mb/s)") return Bandwidth;
  if (name == "messages/s") return MessageRate;
  if (name == "latency(us)" || name == "avglatency(us)" || name == "purecomm.(us)") return is_pair_test ? Time : Mean;
  if (name == "overlap(%)") return Overlap;
  if (name.ends_with("(us)") && name.starts_with("min")) return Min;
  if (name.ends_with("(us)") && name.starts_with("max")) return Max;
  return name.ends_with(')') ? std::optional(OtherNumber) : std::nullopt;
}

/// Whether the table's single time is that of both its ranks, rather than a mean over many.
bool has_two_ranks(const MeasuredTable& table) {
  return traits(table.collective().value_or(Collective::Barrier)).two_ranks;
}

/// `# [ pairs: 4 ] [ window size: 64 ]` and `# Datatype: MPI_INT.`
bool read_osu_setting(MeasuredTable& table, std::string_view text) {
  if (text.starts_with("Datatype:")) {
    if (table.rows.empty()) table.element = Bytes(contains(text, "MPI_INT") || contains(text, "MPI_FLOAT") ? 4 : 1);
    return true;
  }
  if (text.starts_with("Send Buffer on")) {
    table.own_run().uses_gpu_buffers = contains(text, "DEVICE") || contains(text, "MANAGED");
    return true;
  }
  if (!text.starts_with("[ pairs:")) return false;
  const std::vector<std::string_view> words = split_words(text);
  const auto count_after = [&](std::string_view label) -> std::optional<int> {
    const std::int64_t count = to_integer(next_word(label, words)).value_or(0);
    return count >= 1 && count <= max_ranks / 2 ? std::optional(static_cast<int>(count)) : std::nullopt;
  };
  if (const std::optional<int> pairs = count_after("pairs:")) table.ranks = 2 * *pairs;
  table.window = count_after("size:");
  return true;
}

/// `DATA VALIDATION ERROR: ./osu_bw exited with status 1 on message size 4096.`
void read_validation_error(TableBuilder& builder, std::string_view text) {
  const std::string_view last = split_words(text).back();
  const std::optional<Bytes> size = size_in_range(to_integer(last.substr(0, last.find('.'))));
  builder.report_wrong_data(Tool::Osu, {}, contains(text, "message size") ? size : std::nullopt);
}

/// Names have spaces in them, but each ends with a unit in parentheses or is one known word.
std::vector<Column> osu_columns(std::string_view header, bool is_pair_test) {
  std::vector<Column> columns;
  std::string name;
  std::string spaced = without_cell_marks(lower_case(header));
  std::ranges::replace(spaced, '#', ' ');
  for (const std::string_view word : split_words(spaced)) {
    name += word;
    // Sizes with a unit are a person's own table.
    if (name.starts_with('(') || name.starts_with("size(")) return {};
    const std::optional<Column> column = osu_column(name, is_pair_test);
    if (!column) continue;
    columns.push_back(*column);
    name.clear();
  }
  return name.empty() ? columns : std::vector<Column>();
}

}  // namespace

bool read_osu_line(TableBuilder& builder, std::string_view line, std::string_view text) {
  const std::string words = without_cell_marks(text.substr(0, 300));
  if (words.starts_with("OSU ") && contains(words, " Test")) {
    read_osu_title(builder.begin(Tool::Osu), words);
    return true;
  }
  if (contains(words, "DATA VALIDATION ERROR")) {
    read_validation_error(builder, text);
    return true;
  }
  if (words.starts_with("[ pairs:") && (!builder.is_reading(Tool::Osu) || !builder.table()->rows.empty()))
    builder.begin(Tool::Osu).set_benchmark("osu_mbw_mr");
  if (builder.is_reading(Tool::Osu) && read_osu_setting(*builder.table(), words)) return true;
  if (!text.starts_with("Size") && !text.starts_with("Avg Latency") && !text.starts_with("Overall(us)")) return false;
  // Without a title, only OSU's own comment mark sets its header apart from that of any other table.
  const bool has_title = builder.is_reading(Tool::Osu);
  if (!has_title && !line.starts_with("# ")) return false;
  const std::vector<Column> columns = osu_columns(text, has_title && has_two_ranks(*builder.table()));
  const auto is_result = [](Column column) {
    return column == Column::Time || column == Column::Mean || column == Column::Bandwidth;
  };
  if (std::ranges::none_of(columns, is_result)) return false;
  if (!has_title) builder.begin(Tool::Osu);
  builder.set_columns(columns, delimiter_of(line));
  return true;
}

void expect_osu_row(TableBuilder& builder, std::string_view line) {
  if (!builder.is_reading(Tool::Osu) || builder.has_columns()) return;
  const MeasuredTable& table = *builder.table();
  const std::vector<std::string_view> cells = split_words(line);
  if (cells.size() < 2 || cells.size() > 3 || !read_whole(cells[0]) || !read_decimal(cells[1])) return;
  using enum Column;
  std::vector<Column> columns{Size, reports_bandwidth(table.benchmark) ? Bandwidth
                                    : has_two_ranks(table)             ? Time
                                                                       : Mean};
  if (cells.size() == 3 && read_decimal(cells[2])) {
    if (table.collective() != Collective::OsuMultiBandwidth) return;
    columns.push_back(MessageRate);
  }
  builder.expect_no_header();
  builder.warn(builder.line_number(), "{} has no header line; OSU's usual columns were assumed", table.title());
  builder.set_columns(columns, white_space);
}

}  // namespace collsim
