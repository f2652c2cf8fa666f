#include "measurements/read.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/quantity.hpp"
#include "core/text.hpp"
#include "measurements/columns/column_reader.hpp"
#include "measurements/imb_reader.hpp"
#include "measurements/log/clue_log.hpp"
#include "measurements/log/complaint_log.hpp"
#include "measurements/measurements.hpp"
#include "measurements/nccl/nccl_reader.hpp"
#include "measurements/osu_reader.hpp"
#include "measurements/rdma_reader.hpp"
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

/// Offers each line to the readers of all formats, since one job log can hold several.
class MixedReader {
 public:
  MixedReader(const LineReader& lines, Measurements& into, const std::string& benchmark)
      : builder_(lines, into),
        imb_(builder_),
        nccl_(builder_),
        ucx_(builder_),
        columns_(builder_, lines.name(), into, benchmark),
        file_(lines.name()),
        into_(into),
        tables_before_(into.tables.size()) {}

  void read(std::string_view raw) {
    raw = numbers_.strip(raw);
    const std::string_view line = tidy_line(raw, storage_);
    const std::string_view text = bare_text(line);
    is_blank_ = is_blank_ && line.empty();
    if (read_perftest_line(builder_, line, text) || ucx_.read(line, text)) {
      if (builder_.table() != nullptr) columns_.end();
      if (builder_.table() != nullptr && !builder_.table()->rows.empty()) clues_.mark_row();
      return;
    }
    if (text.empty()) return;
    if (nccl_.read_message(line)) return clues_.read(line, builder_.line_number(), ClueLog::Place::Output);
    if (read_command(line, trim(raw).ends_with('\\'))) return;
    // A message may have been printed into the middle of a row.
    const bool complains = complaints_.read(line, builder_.line_number());
    if (complains && !is_digit(text.front())) return;
    const std::size_t indent = raw.find_first_not_of('\t');
    if (read_heading(line, text, indent)) return;
    // Tabs at the start of a row stand for empty cells, beyond those that its header has too.
    const bool has_empty_cells = indent > header_indent_ && trim(raw) == line;
    // Markdown's `:---` stands between a header and its rows.
    const bool is_rule = line.find_first_not_of("-: \t") == std::string_view::npos;
    if (take_row(line, has_empty_cells ? raw.substr(header_indent_) : line)) return clues_.mark_row();
    if (is_rule || complains) return;
    builder_.set_caption(line);
    clues_.read(line, builder_.line_number(), ClueLog::Place::Caption);
  }

  void finish(bool may_be_blank) {
    builder_.end();
    columns_.end();
    columns_.end_headerless_rows(into_.tables.size() > tables_before_);
    builder_.finish();
    const std::span<MeasuredTable> tables = std::span(into_.tables).subspan(tables_before_);
    std::vector<MeasuredTable>& failed = builder_.without_rows();
    nccl_.finish(tables);
    nccl_.finish(failed);
    // IMB leaves out the rows of sizes that it was not asked for.
    std::erase_if(failed, [](const MeasuredTable& table) { return table.tool == Tool::Imb && table.run->finished; });
    // nccl-tests prints its header only once NCCL has started.
    if (nccl_.unanswered_start() > 0) failed.push_back(silent_run(nccl_.unanswered_start()));
    complaints_.assign(file_, tables, failed);
    if (is_blank_ && may_be_blank) failed.push_back(silent_run(1));
    for (MeasuredTable& table : tables) {
      table.clues = clues_.at(table.rows.front().line);
      settle_megabyte(table);
      derive_times(table);
    }
    for (MeasuredTable& run : failed) {
      run.clues = clues_.at(run.line);
      into_.failed_runs.push_back(std::move(run));
    }
  }

 private:
  [[nodiscard]] MeasuredTable silent_run(std::int64_t line) const {
    return {.file = file_,
            .line = line,
            .run = std::make_shared<const RunInfo>(),
            .complaint = Complaint{.line = line, .ended_run = true}};
  }

  bool read_command(std::string_view line, bool continues) {
    if (!builder_.launches().read(line, continues)) return false;
    if (builder_.has_columns()) builder_.end();
    columns_.end();
    builder_.set_caption({});
    complaints_.mark_command(builder_.line_number());
    clues_.read(line, builder_.line_number(), ClueLog::Place::Command);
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
    if (builder_.is_reading(Tool::Nccl)) return nccl_.take(line) != nullptr;
    if (builder_.is_reading(Tool::Ucx)) return false;
    imb_.expect_row(line);
    expect_osu_row(builder_, line);
    return builder_.take(line) != nullptr;
  }

  bool read_heading(std::string_view line, std::string_view text, std::size_t indent) {
    if (is_digit(line[0]) || line.size() > longest_heading) return false;
    if (!imb_.read(line, text) && !read_osu_line(builder_, line, text) && !nccl_.read(line, text)) {
      if (!columns_.read_header(line)) return false;
      header_indent_ = indent;
      return true;
    }
    if (builder_.table() != nullptr) columns_.end();
    if (text.starts_with("nThread ")) complaints_.mark_start(builder_.line_number());
    return true;
  }

  TableBuilder builder_;
  ImbReader imb_;
  NcclReader nccl_;
  UcxReader ucx_;
  ColumnReader columns_;
  ComplaintLog complaints_;
  ClueLog clues_;
  std::string file_;
  Measurements& into_;
  bool is_blank_ = true;
  std::size_t tables_before_;
  std::size_t header_indent_ = 0;
  LineNumbers numbers_;
  std::string storage_;
};

/// From `first`, which `lines` has just given, with an empty line for each before it.
std::string rest_of(std::string_view first, LineReader& lines) {
  constexpr Bytes longest_json = 64 * MiB;
  std::string text = std::string(lines.line_number() - 1, '\n') + std::string(first) + '\n';
  while (const std::optional<std::string_view> line = lines.next()) {
    text.append(*line).push_back('\n');
    if (std::ssize(text) > longest_json.value())
      throw InputError("{}: a file that starts as JSON may have up to {}", lines.name(), format_size(longest_json));
  }
  return text;
}

enum class Json : bool { Possible, Converted };

void read_text(LineReader& lines, Measurements& into, const std::string& benchmark, bool one_of_many, Json json) {
  MixedReader reader(lines, into, benchmark);
  while (const std::optional<std::string_view> line = lines.next()) {
    if (json == Json::Possible && trim(*line).starts_with('{')) {
      const std::string rest = rest_of(*line, lines);
      LineReader converted(lines.name(), json_as_text(lines.name(), rest).value_or(rest));
      return read_text(converted, into, benchmark, one_of_many, Json::Converted);
    }
    if (!trim(*line).empty() && !line->starts_with("```") && !line->starts_with("$ cat")) json = Json::Converted;
    reader.read(*line);
  }
  reader.finish(one_of_many);
}

}  // namespace

void read_measurements(LineReader& lines, Measurements& into, const std::string& benchmark, bool one_of_many) {
  const std::size_t runs_before = into.tables.size() + into.failed_runs.size();
  const std::size_t warnings_before = into.warnings.size();
  read_text(lines, into, benchmark, one_of_many, Json::Possible);
  if (into.tables.size() + into.failed_runs.size() > runs_before) return;
  throw InputError(
      "{}: no benchmark table found. Give the output of IMB (with its '#bytes #repetitions' line), OSU, nccl-tests, "
      "perftest or ucx_perftest, a CSV from collsim, or two columns of size and time or bandwidth{}",
      lines.name(), into.warnings.size() > warnings_before ? ". " + into.warnings[warnings_before] : "");
}

Measurements read_measurements(const std::vector<std::string>& files, const std::string& benchmark) {
  Measurements measurements;
  for (const std::string& file : files) {
    LineReader lines(file);
    read_measurements(lines, measurements, benchmark, files.size() > 1);
  }
  return measurements;
}

std::string list_titles(const std::vector<MeasuredTable>& tables) {
  constexpr std::size_t most = 12;
  std::vector<std::string> titles;
  for (const MeasuredTable& table : tables) {
    if (contains(titles, table.title())) continue;
    if (titles.size() == most) return join(titles, ", ") + ", and more";
    titles.push_back(table.title());
  }
  return join(titles, ", ");
}

void TableFilter::apply(std::vector<MeasuredTable>& tables) const {
  const std::string found = list_titles(tables);
  const bool corrects_ranks = ranks.size() == 1 && !contains(tables, ranks.front(), &MeasuredTable::ranks);
  for (MeasuredTable& table : tables) {
    const bool is_ambiguous = table.tool == Tool::Nccl && benchmarks.size() == 1 && contains(table.benchmark, " or ") &&
                              contains(lower_case(table.benchmark), lower_case(benchmarks.front()));
    if ((table.benchmark.empty() || is_ambiguous) && benchmarks.size() == 1) {
      static_cast<void>(parse_collective(benchmarks.front()));
      table.set_benchmark(benchmarks.front());
    }
    const std::optional<Collective> collective = table.collective();
    if (!table.ranks && collective && traits(*collective).two_ranks) table.ranks = 2;
    // A list of devices may have been cut.
    const bool is_corrected = corrects_ranks && table.tool == Tool::Nccl && !table.run->gpus.has_sure_ranks;
    if ((!table.ranks || is_corrected) && ranks.size() == 1) table.ranks = ranks.front();
    derive_times(table);
  }
  const bool has_osu_latency = std::ranges::any_of(
      tables, [](const MeasuredTable& table) { return table.collective() == Collective::OsuLatency; });
  std::erase_if(tables, [&](const MeasuredTable& table) {
    const bool named = benchmarks.empty() || std::ranges::any_of(benchmarks, [&](const std::string& name) {
                         return is_picked(table, name, has_osu_latency);
                       });
    return !named || (!ranks.empty() && !contains(ranks, table.ranks));
  });
  if (tables.empty()) throw InputError("no table matches --benchmark and --ranks. There are: {}", found);
}

}  // namespace collsim
