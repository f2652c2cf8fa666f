#include "measurements/osu_reader.hpp"

#include <algorithm>
#include <array>

#include "core/text.hpp"

namespace collsim {
namespace {

/// From `OSU MPI Allreduce Latency Test v5.7`. Tests that collsim does not know keep their own words.
void read_osu_title(MeasuredTable& table, std::string_view text) {
  std::vector<std::string> words;
  for (const std::string_view word : split_words(text.substr(0, std::min<std::size_t>(120, text.rfind(" Test")))))
    words.emplace_back(printable(word));
  words.erase(
      words.begin(),
      words.begin() + (words.size() > 1 && words[1].starts_with("MPI") && !words[1].starts_with("MPI_") ? 2 : 1));
  using Name = std::pair<std::string_view, std::string_view>;
  constexpr std::array<Name, 5> pair_tests{{{"Latency", "osu_latency"},
                                            {"Multi Latency", "osu_latency"},
                                            {"Bandwidth", "osu_bw"},
                                            {"Bi-Directional Bandwidth", "osu_bibw"},
                                            {"Multiple Bandwidth / Message Rate", "osu_mbw_mr"}}};
  for (const auto& [title, name] : pair_tests) {
    if (title != join(words, " ")) continue;
    table.benchmark = name;
    table.ranks = 2;
    return;
  }
  std::erase_if(
      words, [](const std::string& word) { return word == "Latency" || word == "Personalized" || word == "Exchange"; });
  table.benchmark = join(words, " ");
  if (const std::optional<Collective> known = find_collective(table.benchmark)) table.benchmark = traits(*known).title;
}

/// Names have spaces in them, but each ends with a unit in parentheses or is one known word.
std::vector<Column> osu_columns(std::string_view header, bool is_pair_test) {
  std::vector<Column> columns;
  std::string name;
  std::string spaced = lower_case(header);
  std::ranges::replace_if(
      spaced, [](char letter) { return letter == ',' || letter == ';' || letter == '"' || letter == '#'; }, ' ');
  for (const std::string_view word : split_words(spaced)) {
    name += word;
    using enum Column;
    if (name == "size") {
      columns.push_back(Size);
    } else if (name == "iterations") {
      columns.push_back(Repetitions);
    } else if (name == "validation") {
      columns.push_back(OtherText);
    } else if (name == "mb/s" || name == "bandwidth(mb/s)") {
      columns.push_back(Bandwidth);
    } else if (name == "messages/s") {
      columns.push_back(MessageRate);
    } else if (name == "latency(us)" || name == "avglatency(us)" || name == "purecomm.(us)") {
      columns.push_back(is_pair_test ? Time : Mean);
    } else if (name.ends_with(')')) {
      columns.push_back(name.starts_with("min") ? Min : name.starts_with("max") ? Max : OtherNumber);
    } else {
      continue;
    }
    name.clear();
  }
  return name.empty() ? columns : std::vector<Column>();
}

}  // namespace

bool read_osu_line(TableBuilder& builder, std::string_view line, std::string_view text) {
  if (text.starts_with("OSU ") && contains(text, " Test")) {
    read_osu_title(builder.begin(Tool::Osu, std::make_shared<const RunInfo>()), text);
    return true;
  }
  if (builder.is_reading(Tool::Osu) && text.starts_with("[ pairs:")) {
    const std::vector<std::string_view> words = split_words(text);
    builder.table()->groups = static_cast<int>(
        std::clamp<std::int64_t>(words.size() > 2 ? to_integer(words[2]).value_or(1) : 1, 1, max_ranks));
    return true;
  }
  if (!text.starts_with("Size") && !text.starts_with("Avg Latency") && !text.starts_with("Overall(us)")) return false;
  // Without a title, only OSU's own comment mark sets its header apart from that of any other table.
  const bool has_title = builder.is_reading(Tool::Osu);
  if (!has_title && !line.starts_with("# ")) return false;
  const std::vector<Column> columns = osu_columns(text, has_title && builder.table()->ranks == 2);
  const auto is_result = [](Column column) {
    return column == Column::Time || column == Column::Mean || column == Column::Bandwidth;
  };
  if (std::ranges::none_of(columns, is_result)) return false;
  if (!has_title) builder.begin(Tool::Osu, std::make_shared<const RunInfo>());
  builder.set_columns(columns, delimiter_of(line));
  return true;
}

void derive_osu_times(MeasuredTable& table) {
  if (table.tool != Tool::Osu) return;
  const std::int64_t streams = table.benchmark == "osu_bibw" ? 2 : table.groups;
  for (Sample& row : table.rows) {
    if (row.mean || !row.bandwidth || *row.bandwidth == Rate(0)) continue;
    row.min = row.max = row.mean = row.bytes / *row.bandwidth * static_cast<double>(streams);
  }
}

}  // namespace collsim
