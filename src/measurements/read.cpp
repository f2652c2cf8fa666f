#include "measurements/read.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"
#include "measurements/bandwidths.hpp"
#include "measurements/columns/column_reader.hpp"
#include "measurements/imb_reader.hpp"
#include "measurements/nccl_reader.hpp"
#include "measurements/osu_reader.hpp"
#include "measurements/tidy_line.hpp"

namespace collsim {
namespace {

/// Titles and headers are short. Longer lines are rows or noise, and are not searched.
constexpr std::size_t longest_heading = 20000;

/// osu_multi_lat on one pair is osu_latency, and stands in for it where there is none.
bool is_picked(const MeasuredTable& table, const std::string& name, bool has_osu_latency) {
  return names_same_benchmark(table.benchmark, name) ||
         (!has_osu_latency && find_collective(name) == Collective::OsuLatency &&
          table.collective() == Collective::OsuMultiLatency && table.is_one_pair());
}

/// OSU asks for "exactly two" also where it has more, but then only once.
class LoneRunReader {
 public:
  void read(std::string_view line, const LineReader& lines) {
    if (line.size() > longest_heading || !contains(line, "process")) return;
    const std::vector<std::string_view> words = split_words(line);
    const auto invalid = std::ranges::find(words, "invalid");
    if (invalid != words.begin() && words.end() - invalid > 3 && invalid[1] == "for" && invalid[2] == "1") {
      found_.push_back({lines.name(), lines.line_number(), printable(*std::prev(invalid))});
    } else if (contains(line, "requires at least two processes") ||
               (contains(line, "requires exactly two processes") && ++calls_for_two_ > 1)) {
      found_.push_back({lines.name(), lines.line_number(), ""});
    }
  }

  /// A job of more ranks may skip a benchmark at one, and go on.
  [[nodiscard]] std::optional<LoneRun> first_among(std::span<const MeasuredTable> tables) const {
    const auto has_idle_ranks = [](const MeasuredTable& table) { return table.ranks == 1 && table.waiting > 0; };
    return found_.empty() || std::ranges::any_of(tables, has_idle_ranks) ? std::nullopt : std::optional(found_.front());
  }

 private:
  std::vector<LoneRun> found_;
  int calls_for_two_ = 0;
};

/// Offers each line to the readers of all formats, since one job log can hold several.
class MixedReader {
 public:
  MixedReader(const LineReader& lines, Measurements& into, const std::string& benchmark)
      : builder_(lines, into),
        imb_(builder_),
        nccl_(builder_, lines.name(), into.died_runs),
        columns_(builder_, lines.name(), into, benchmark),
        into_(into),
        tables_before_(into.tables.size()) {}

  void read(std::string_view raw) {
    raw = numbers_.strip(raw);
    const std::string_view line = tidy_line(raw, storage_);
    const std::string_view text = bare_text(line);
    if (text.empty() || nccl_.read_message(line) || read_command(line, trim(raw).ends_with('\\'))) return;
    const std::size_t indent = raw.find_first_not_of('\t');
    if (read_heading(line, text, indent)) return;
    // Tabs at the start of a row stand for empty cells, beyond those that its header has too.
    const bool has_empty_cells = indent > header_indent_ && trim(raw) == line;
    // Markdown's `:---` stands between a header and its rows.
    const bool is_rule = line.find_first_not_of("-: \t") == std::string_view::npos;
    if (!take_row(line, has_empty_cells ? raw.substr(header_indent_) : line) && !is_rule) builder_.set_caption(line);
  }

  void finish() {
    builder_.end();
    columns_.end();
    columns_.end_headerless_rows(into_.tables.size() > tables_before_);
    builder_.finish();
  }

 private:
  bool read_command(std::string_view line, bool continues) {
    if (!builder_.launches().read(line, continues)) return false;
    if (builder_.has_columns()) builder_.end();
    columns_.end();
    builder_.set_caption({});
    return true;
  }

  /// False if the line is no row.
  bool take_row(std::string_view line, std::string_view cells) {
    if (line.starts_with("---") || line.starts_with("#---")) return false;
    if (builder_.table() == nullptr) {
      const bool is_row = columns_.take(cells);
      if (!columns_.is_open()) builder_.take(line);
      return is_row;
    }
    imb_.expect_row(line);
    expect_osu_row(builder_, line);
    Sample* row = builder_.take(line);
    if (row != nullptr) nccl_.complete_row(line, *row);
    return row != nullptr;
  }

  bool read_heading(std::string_view line, std::string_view text, std::size_t indent) {
    if ((line[0] >= '0' && line[0] <= '9') || line.size() > longest_heading) return false;
    if (!imb_.read(line, text) && !read_osu_line(builder_, line, text) && !nccl_.read(line, text)) {
      if (!columns_.read_header(line)) return false;
      header_indent_ = indent;
      return true;
    }
    if (builder_.table() != nullptr) columns_.end();
    return true;
  }

  TableBuilder builder_;
  ImbReader imb_;
  NcclReader nccl_;
  ColumnReader columns_;
  const Measurements& into_;
  std::size_t tables_before_;
  std::size_t header_indent_ = 0;
  LineNumbers numbers_;
  std::string storage_;
};

}  // namespace

void read_measurements(LineReader& lines, Measurements& into, const std::string& benchmark) {
  const std::size_t tables_before = into.tables.size();
  const std::size_t warnings_before = into.warnings.size();
  const std::size_t deaths_before = into.died_runs.size();
  MixedReader reader(lines, into, benchmark);
  LoneRunReader lone;
  while (const std::optional<std::string_view> line = lines.next()) {
    reader.read(*line);
    lone.read(*line, lines);
  }
  reader.finish();
  if (const std::optional<LoneRun> run = lone.first_among(std::span(into.tables).subspan(tables_before))) {
    into.lone_runs.push_back(*run);
    into.warnings.push_back(fmt::format("{}:{}: the benchmark refused to run on a single rank", run->file, run->line));
  } else if (into.died_runs.size() > deaths_before) {
    for (const DiedRun& died : std::span(into.died_runs).subspan(deaths_before))
      into.warnings.push_back(fmt::format("{}:{}: the run died: {}", died.table.file, died.table.line, died.message));
  } else if (into.tables.size() == tables_before) {
    throw InputError(
        "{}: no benchmark table found. Give the output of IMB (with its '#bytes #repetitions' line), OSU or "
        "nccl-tests, a CSV from collsim, or two columns of size and time or bandwidth{}",
        lines.name(), into.warnings.size() > warnings_before ? ". " + into.warnings[warnings_before] : "");
  }
  for (MeasuredTable& table : std::span(into.tables).subspan(tables_before)) {
    settle_megabyte(table);
    derive_times(table);
  }
}

Measurements read_measurements(const std::vector<std::string>& files, const std::string& benchmark) {
  Measurements measurements;
  for (const std::string& file : files) {
    LineReader lines(file);
    read_measurements(lines, measurements, benchmark);
  }
  return measurements;
}

std::string list_titles(const std::vector<MeasuredTable>& tables) {
  constexpr std::size_t most = 12;
  std::vector<std::string> titles;
  for (const MeasuredTable& table : tables) {
    if (std::ranges::find(titles, table.title()) != titles.end()) continue;
    if (titles.size() == most) return join(titles, ", ") + ", and more";
    titles.push_back(table.title());
  }
  return join(titles, ", ");
}

void TableFilter::apply(std::vector<MeasuredTable>& tables) const {
  const std::string found = list_titles(tables);
  for (MeasuredTable& table : tables) {
    const bool is_ambiguous = table.tool == Tool::Nccl && benchmarks.size() == 1 && contains(table.benchmark, " or ") &&
                              contains(lower_case(table.benchmark), lower_case(benchmarks.front()));
    if ((table.benchmark.empty() || is_ambiguous) && benchmarks.size() == 1) {
      static_cast<void>(parse_collective(benchmarks.front()));
      table.set_benchmark(benchmarks.front());
    }
    const std::optional<Collective> collective = table.collective();
    if (!table.ranks && collective && traits(*collective).two_ranks) table.ranks = 2;
    if (!table.ranks && ranks.size() == 1) table.ranks = ranks.front();
    derive_times(table);
  }
  const bool has_osu_latency = std::ranges::any_of(
      tables, [](const MeasuredTable& table) { return table.collective() == Collective::OsuLatency; });
  std::erase_if(tables, [&](const MeasuredTable& table) {
    const bool named = benchmarks.empty() || std::ranges::any_of(benchmarks, [&](const std::string& name) {
                         return is_picked(table, name, has_osu_latency);
                       });
    return !named || (!ranks.empty() && std::ranges::find(ranks, table.ranks) == ranks.end());
  });
  if (tables.empty()) throw InputError("no table matches --benchmark and --ranks. There are: {}", found);
}

}  // namespace collsim
