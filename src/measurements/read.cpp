#include "measurements/read.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"
#include "measurements/column_reader.hpp"
#include "measurements/imb_reader.hpp"
#include "measurements/nccl_reader.hpp"
#include "measurements/osu_reader.hpp"
#include "measurements/tidy_line.hpp"

namespace collsim {
namespace {

/// Titles and headers are short. Longer lines are rows or noise, and are not searched.
constexpr std::size_t longest_heading = 20000;

bool names_benchmark(const MeasuredTable& table, const std::string& name) {
  const std::optional<Collective> wanted = find_collective(name);
  return same_name(table.benchmark, name) || (wanted && wanted == find_collective(table.benchmark));
}

/// Offers each line to the readers of all formats, since one job log can hold several.
class MixedReader {
 public:
  MixedReader(const LineReader& lines, Measurements& into)
      : builder_(lines, into),
        imb_(builder_),
        nccl_(builder_),
        columns_(builder_, lines.name(), into),
        into_(into),
        tables_before_(into.tables.size()) {}

  void read(std::string_view raw) {
    const std::string_view line = tidy_line(raw, storage_);
    const std::string_view text = bare_text(line);
    if (text.empty() || text.starts_with("---") || read_heading(line, text)) return;
    if (builder_.table() == nullptr) {
      // Tabs at the start of a row stand for empty cells.
      columns_.take(raw.starts_with('\t') && trim(raw) == line ? raw : line);
      if (columns_.is_open()) return;
    }
    imb_.expect_row(line);
    if (builder_.take(line) != nullptr) nccl_.name_from_row(line);
  }

  void finish() {
    builder_.end();
    columns_.end();
    if (into_.tables.size() == tables_before_) columns_.use_headerless_rows();
    builder_.finish();
  }

 private:
  bool read_heading(std::string_view line, std::string_view text) {
    if ((line[0] >= '0' && line[0] <= '9') || line.size() > longest_heading) return false;
    if (!imb_.read(line, text) && !read_osu_line(builder_, line, text) && !nccl_.read(line, text))
      return columns_.read_header(line);
    if (builder_.table() != nullptr) columns_.end();
    return true;
  }

  TableBuilder builder_;
  ImbReader imb_;
  NcclReader nccl_;
  ColumnReader columns_;
  const Measurements& into_;
  std::size_t tables_before_;
  std::string storage_;
};

}  // namespace

void read_measurements(LineReader& lines, Measurements& into) {
  const std::size_t tables_before = into.tables.size();
  const std::size_t warnings_before = into.warnings.size();
  MixedReader reader(lines, into);
  while (const std::optional<std::string_view> line = lines.next()) reader.read(*line);
  reader.finish();
  if (into.tables.size() == tables_before) {
    throw InputError(
        "{}: no benchmark table found. Give the output of IMB (with its '#bytes #repetitions' line), OSU or "
        "nccl-tests, a CSV from collsim, or two columns of size and time{}",
        lines.name(), into.warnings.size() > warnings_before ? ". " + into.warnings[warnings_before] : "");
  }
  for (MeasuredTable& table : std::span(into.tables).subspan(tables_before)) {
    settle_megabyte(table);
    derive_osu_times(table);
  }
}

Measurements read_measurements(const std::vector<std::string>& files) {
  Measurements measurements;
  for (const std::string& file : files) {
    LineReader lines(file);
    read_measurements(lines, measurements);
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
    if (table.benchmark.empty() && benchmarks.size() == 1)
      table.benchmark = traits(parse_collective(benchmarks.front())).title;
    const std::optional<Collective> collective = table.collective();
    if (!table.ranks && collective && traits(*collective).two_ranks) table.ranks = 2;
    if (!table.ranks && ranks.size() == 1) table.ranks = ranks.front();
  }
  std::erase_if(tables, [this](const MeasuredTable& table) {
    const bool named = benchmarks.empty() || std::ranges::any_of(benchmarks, [&](const std::string& name) {
                         return names_benchmark(table, name);
                       });
    return !named || (!ranks.empty() && std::ranges::find(ranks, table.ranks) == ranks.end());
  });
  if (tables.empty()) throw InputError("no table matches --benchmark and --ranks. There are: {}", found);
}

}  // namespace collsim
