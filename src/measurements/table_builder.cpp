#include "measurements/table_builder.hpp"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "core/quantity.hpp"
#include "core/text.hpp"
#include "measurements/columns/headings.hpp"
#include "platform/placement/placement.hpp"

namespace collsim {
namespace {

constexpr std::int64_t most_warnings = 200;
constexpr std::size_t most_reports = 10'000;
constexpr double longest_microseconds = 1e13;

/// Columns of 13 characters run together once a time reaches ten digits, or a paste loses its spaces. Every time has
/// two decimals, which shows where to cut.
void separate_joined_times(Cells& cells) {
  for (std::size_t nth = 0; nth < cells.size() && cells.size() < 16; ++nth) {
    const std::string cell = cells[nth];
    const std::size_t point = cell.find('.');
    if (point == std::string_view::npos || cell.find('.', point + 4) == std::string_view::npos ||
        cell.rfind('.') + 3 != cell.size())
      continue;
    cells[nth] = cell.substr(point + 3);
    cells.insert(cells.begin() + static_cast<std::ptrdiff_t>(nth), cell.substr(0, point + 3));
  }
}

/// Whether a line that is no row still says that a size failed its check, unlike "3 jobs failed".
bool ends_with_failure(const Cells& cells) {
  return same_name(cells.back(), "fail") || (cells.size() > 2 && is_word_for_failure(cells.back()) &&
                                             !absl::ascii_isalpha(static_cast<unsigned char>(cells[1][0])));
}

std::size_t decimals_of(std::string_view number) {
  const std::size_t mark = number.find_last_of(".,");
  return mark == std::string_view::npos ? 0 : number.size() - mark - 1;
}

/// `out-of-mem.; needed X=   1.501 GB; ...`. IMB means GiB, and adds 0.001.
std::optional<Bytes> needed_memory(std::string_view line) {
  const std::size_t label = line.find("X=");
  if (label == std::string_view::npos) return std::nullopt;
  const std::vector<std::string_view> words = split_words(line.substr(label + 2));
  const std::optional<double> gib = words.empty() ? std::nullopt : read_decimal(words.front(), DecimalMark::Point);
  if (!gib || *gib < 0 || *gib > 1e6) return std::nullopt;
  return Bytes(std::llround(*gib * GiB.real()));
}

/// IMB's message gives the size of the buffer that it checked, which in these benchmarks holds a block of every rank.
Bytes size_of_row(const MeasuredTable& table, Bytes reported) {
  const std::string name = lower_case(table.benchmark);
  const bool has_all_blocks = table.tool == Tool::Imb && (contains(name, "gather") || contains(name, "alltoall"));
  return has_all_blocks ? reported / table.ranks.value_or(1) : reported;
}

bool has_row(const MeasuredTable& table, Bytes reported, std::int64_t after_line) {
  const Bytes size = size_of_row(table, reported);
  return std::ranges::any_of(table.rows, [&](const Sample& row) { return row.bytes == size && row.line > after_line; });
}

MeasuredTable* table_of(const WrongDataReport& report, std::span<MeasuredTable> tables) {
  MeasuredTable* above = nullptr;
  MeasuredTable* below = nullptr;
  MeasuredTable* nearest_above = nullptr;
  for (MeasuredTable& table : tables) {
    if (table.tool != report.tool) continue;
    if (table.line <= report.line) nearest_above = &table;
    if (!report.benchmark.empty() && !table.benchmark.empty() && !same_name(report.benchmark, table.benchmark))
      continue;
    if (table.line <= report.line) above = &table;
    if (table.line > report.line && below == nullptr) below = &table;
  }
  if (!report.size || report.tool != Tool::Imb) return nearest_above;
  if (above != nullptr && has_row(*above, *report.size, report.line)) return above;
  // IMB prints a title only after it has run the first size.
  if (below != nullptr && !below->rows.empty() && below->rows.front().bytes == size_of_row(*below, *report.size))
    return below;
  return above != nullptr ? above : nearest_above;
}

/// Marks the row that the report is about, or adds it if the run died before printing it. Any rank may print a report,
/// so it can stand before its table's title or after the next one. Returns a warning if no single row is to blame.
std::string apply_report(const WrongDataReport& report, std::span<MeasuredTable> tables) {
  MeasuredTable* table = table_of(report, tables);
  if (table == nullptr || (!report.size && table->rows.empty()))
    return "the benchmark reports wrong data here, in a table that is missing or has no rows";
  // OSU's last words repeat what its Validation column has said.
  if ((!report.size || report.tool == Tool::Osu) && std::ranges::any_of(table->rows, &Sample::has_defects)) return {};
  const Bytes size = size_of_row(*table, report.size.value_or(no_bytes));
  if (report.size && !has_row(*table, *report.size, 0)) table->rows.push_back({.bytes = size, .line = report.line});
  for (Sample& row : table->rows) {
    if (!report.size || row.bytes == size) row.mark_wrong_data();
  }
  if (report.size) return {};
  return fmt::format("{} reports wrong data but not at which size, so all its rows count as wrong-data",
                     table->title());
}

}  // namespace

MeasuredTable& TableBuilder::begin(Tool tool, std::shared_ptr<const RunInfo> run) {
  end();
  megabyte_ = 1e6;
  return table_.emplace(
      MeasuredTable{.file = lines_.name(), .line = line_number(), .tool = tool, .run = std::move(run)});
}

void TableBuilder::end() {
  // A run that dies of wrong data at its first size leaves a table with no rows.
  const bool has_report = table_ && !reports_.empty() && reports_.back().line > table_->line;
  if (table_ && table_->rows.empty() && has_columns() && !has_report) {
    const MeasuredTable& empty = *table_;
    warn(empty.line, "{} has no rows", empty.title());
    // nccl-tests prints the start of a row before it runs the size.
    if (unread_rows_ <= (empty.tool == Tool::Nccl ? 1 : 0))
      without_rows_.emplace_back(empty).complaint = Complaint{.line = empty.line, .ended_run = true};
  }
  if (table_ && (!table_->rows.empty() || has_report)) {
    table_->rows.shrink_to_fit();
    into_.tables.push_back(std::move(*table_));
  }
  table_.reset();
  unread_rows_ = 0;
  columns_.clear();
  strays_.clear();
}

std::optional<Launch> TableBuilder::take_launch(const MeasuredTable& table) {
  const std::vector<Launch> launches = launches_.take(table);
  if (launches.empty()) return std::nullopt;
  if (launches.size() > 1) {
    warn(line_number(), "{} different commands above could have printed {}, so none of them was used", launches.size(),
         table.title());
    return std::nullopt;
  }
  Launch launch = launches.front();
  const std::int64_t needed = std::int64_t{table.ranks.value_or(0)} * table.groups + table.waiting;
  const bool may_leave_idle = table.tool == Tool::Imb || table.collective() == Collective::OsuMultiBandwidth;
  if (table.ranks && launch.ranks && (may_leave_idle ? *launch.ranks < needed : *launch.ranks != needed)) {
    warn(line_number(), "the command above starts {}, which does not fit {}, so it was not used",
         counted(*launch.ranks, "rank"), table.title());
    return std::nullopt;
  }
  const std::int64_t job_ranks = launch.ranks ? *launch.ranks : needed;
  if (launch.nodes && launch.ranks_per_node && job_ranks > std::int64_t{*launch.nodes} * *launch.ranks_per_node) {
    warn(line_number(), "the command above names {} and {} per node, too few for {}, so its placement was not used",
         counted(*launch.nodes, "node"), counted(*launch.ranks_per_node, "rank"), counted(job_ranks, "rank"));
    launch.nodes = launch.ranks_per_node = std::nullopt;
    launch.is_cyclic = false;
  }
  return launch;
}

void TableBuilder::describe(MeasuredTable& table) {
  const std::string text = std::exchange(caption_, {});
  if (table.tool == Tool::Nccl || table.tool == Tool::Perftest || table.tool == Tool::Ucx) return;
  const Caption caption = read_caption(text);
  if (table.benchmark.empty() && table.tool != Tool::Imb) table.set_benchmark(launches_.osu_program());
  if (table.benchmark.empty() && !caption.benchmark.empty()) {
    table.set_benchmark(caption.benchmark);
    if (caption.is_sentence)
      warn(line_number(), "the table has no title, and was taken as {} because of {}", table.benchmark, quote(text));
  }
  // One command of IMB prints many tables, so its reader keeps track of that.
  if (const std::optional<Launch> launch = table.tool != Tool::Imb ? take_launch(table) : std::nullopt) {
    if (!table.ranks) table.ranks = launch->ranks;
    if (table.ranks && launch->ranks) table.waiting = *launch->ranks - *table.ranks;
    launch->place(table.own_run(), launch->ranks ? launch->ranks : table.ranks);
  }
  if (!table.ranks && (caption.benchmark.empty() || names_same_benchmark(caption.benchmark, table.benchmark)))
    table.ranks = caption.ranks;
}

MeasuredTable TableBuilder::take_description() {
  MeasuredTable description{.run = std::make_shared<const RunInfo>()};
  if (table_ && table_->rows.empty() && !has_columns()) description = *table_;
  end();
  describe(description);
  return description;
}

/// Puts the rows so far aside as a table, for rows that have a header or a caption but no title of their own.
void TableBuilder::start_another(bool has_same_columns) {
  if (!table_) return;
  std::vector<Sample> rows = std::exchange(table_->rows, {});
  into_.tables.emplace_back(*table_).rows = std::move(rows);
  table_->line = line_number();
  const Caption caption = read_caption(caption_);
  const bool is_renamed = !caption.benchmark.empty() && !names_same_benchmark(caption.benchmark, table_->benchmark);
  if (is_renamed || caption.describes_job || !has_same_columns) {
    table_ = MeasuredTable{.file = table_->file,
                           .line = table_->line,
                           .tool = table_->tool,
                           .run = table_->tool == Tool::Imb ? table_->run : std::make_shared<const RunInfo>(),
                           .benchmark = has_same_columns && !is_renamed ? table_->benchmark : "",
                           .checks_results = table_->checks_results};
  } else if (!caption_.empty() && caption.benchmark.empty() && !table_->benchmark.empty()) {
    warn(line_number(), "the table after {} has no title, and was taken as another run of {}", quote(caption_),
         table_->title());
  }
}

void TableBuilder::set_columns(std::vector<Column> columns, char delimiter) {
  if (std::ranges::count(columns, Column::Size) > 1 || std::ranges::count(columns, Column::Repetitions) > 1)
    refuse_side_by_side(line_number());
  if (table_ && !table_->rows.empty()) start_another(columns.empty() || columns == columns_);
  if (table_ && !columns.empty()) describe(*table_);
  strays_.clear();
  columns_ = std::move(columns);
  delimiter_ = delimiter;
}

void TableBuilder::refuse_side_by_side(std::int64_t line) const {
  throw InputError("{}:{}: tables stand side by side here; put one below the other, or each in a file of its own",
                   lines_.name(), line);
}

void TableBuilder::refuse_header(std::int64_t line, std::string_view text) const {
  throw InputError(
      "{}:{}: the header {} was not understood; name a column of sizes and one of times or bandwidths, as in "
      "'bytes,time_us' or 'bytes,MB/s'",
      lines_.name(), line, quote(text));
}

void TableBuilder::expect_no_header() const {
  if ((!table_ || caption_line_ > table_->line) && looks_like_header(caption_)) refuse_header(caption_line_, caption_);
}

void TableBuilder::report_wrong_data(Tool tool, std::string_view benchmark, std::optional<Bytes> size) {
  // Every rank that saw the fault prints the same message.
  const std::int64_t last_row = table_ && !table_->rows.empty() ? table_->rows.back().line : table_ ? table_->line : 0;
  if (!reports_.empty() && reports_.back().line > last_row && last_row > 0 && reports_.back().size == size &&
      reports_.back().benchmark == benchmark)
    return;
  if (reports_.size() == most_reports)
    lines_.fail("more than {} messages of wrong data; keep the first run that has some", most_reports);
  reports_.push_back({line_number(), tool, std::string(benchmark), size});
}

void TableBuilder::read_check(std::int64_t line, std::string_view cell, Sample& row) {
  const std::optional<bool> failed = check_failed(cell);
  if (failed.value_or(true)) row.mark_wrong_data();
  if (!failed) warn(line, "the check's result {} is not a pass, so the row counts as wrong-data", quote(cell));
}

std::string TableBuilder::read_cell(Column column, std::string_view cell, Sample& row) {
  if (column == Column::Defects) read_check(line_number(), cell, row);
  if (column == Column::Defects || column == Column::OtherText) return {};
  const bool is_size = column == Column::Size || column == Column::TransmitSize;
  if (is_size || column == Column::Repetitions || column == Column::Group) {
    const std::int64_t most = column == Column::Group ? max_ranks : max_size.value();
    const std::int64_t whole = read_whole(cell).value_or(-1);
    if (whole < 0 || whole > most) return quote(cell) + " is not a whole number in range";
    if (is_size) row.bytes = Bytes(whole);
    if (column == Column::Repetitions) row.repetitions = whole;
    if (column == Column::Group) row.group = static_cast<int>(whole);
    return {};
  }
  const double value = read_decimal(cell).value_or(-1);
  if (value < 0 || value > longest_microseconds) return quote(cell) + " is not a number in range";
  if (column == Column::Min || column == Column::Time) row.min = value * microsecond;
  if (column == Column::Max || column == Column::Time) row.max = value * microsecond;
  if (column == Column::Mean || column == Column::Time) row.mean = value * microsecond;
  if (column == Column::Overlap) row.overlap = value / 100;
  if (column == Column::Bandwidth) row.bandwidth = Rate(value * megabyte_);
  if (column == Column::MessageRate && row.bytes > no_bytes) row.bandwidth = Rate(value * row.bytes.real());
  return {};
}

std::string TableBuilder::read_row(const Cells& cells, Sample& row) {
  for (std::size_t nth = 0; nth < std::min(cells.size(), columns_.size()); ++nth) {
    if (std::string why = read_cell(columns_[nth], cells[nth], row); !why.empty()) {
      // A failure row has its token where the repetitions would be, or after the size of a table without them.
      row.status = nth <= 2 ? find_status(cells[nth]).value_or(Status::Ok) : Status::Ok;
      return row.status == Status::Ok ? why : "";
    }
  }
  if (cells.size() == 2 * columns_.size() && cells.size() > 2 && cells[columns_.size()] == cells.front())
    return "it holds two rows side by side";
  if (cells.size() < columns_.size() || (cells.size() > columns_.size() && read_decimal(cells[columns_.size()]))) {
    return fmt::format("it has {} values where the header has {}", cells.size(), columns_.size());
  }
  const std::size_t last = columns_.size() - 1;
  if (!lines_.line_was_ended() && delimiter_ == white_space && cells.size() == columns_.size() && last > 0 &&
      columns_[last] >= Column::Min && columns_[last] <= Column::Bandwidth && decimals_of(cells[last]) < 2 &&
      (last == 1 || decimals_of(cells[last - 1]) == 2 || columns_[last - 1] == Column::Repetitions)) {
    return "the file ends in the middle of it";
  }
  if (row.min && row.max && *row.min > *row.max) return "its minimum is above its maximum";
  if (cells.size() == columns_.size()) return {};
  // A paste may have lost the heading of OSU's Validation column.
  const std::optional<bool> failed = check_failed(cells[columns_.size()]);
  if (failed.value_or(false) || ends_with_failure(cells)) row.mark_wrong_data();
  if (!failed && !row.has_defects)
    warn(line_number(), "text after the row was ignored: {}", quote(cells[columns_.size()]));
  return {};
}

Sample* TableBuilder::add(const Sample& row) {
  if (table_ && !caption_.empty() && !table_->rows.empty() && row.bytes <= table_->rows.back().bytes && !row.group) {
    const Caption caption = read_caption(caption_);
    if (!caption.benchmark.empty() || caption.describes_job) set_columns(columns_, delimiter_);
  }
  if (!table_) return nullptr;
  MeasuredTable& table = *table_;
  caption_.clear();
  for (const Stray& stray : std::exchange(strays_, {}))
    warn(stray.line, "a line inside a table is not a row, and was skipped: {}", stray.text);
  std::vector<Sample>& rows = table.rows;
  if (rows.size() > 2 && row.bytes <= rows.front().bytes && row.bytes < rows.back().bytes && !row.group) {
    warn(row.line, "the sizes start again without a new header; the rows were treated as a continuation of {}",
         table.title());
  }
  return &rows.emplace_back(row);
}

void TableBuilder::take_noise(std::string_view line) {
  if (!table_ || !has_columns()) return;
  // IMB's -show_tail follows each row with its percentiles in brackets.
  const bool is_tail = line.starts_with("[ ") && line.ends_with(']');
  const bool is_rule = line.find_first_not_of("-=:~\t ,;") == std::string_view::npos;
  if (!line.starts_with('#') && !is_tail && !is_rule && std::ssize(strays_) <= most_warnings)
    strays_.push_back({line_number(), quote(line)});
}

Sample* TableBuilder::take(std::string_view line) {
  return take(line, split_cells(line.substr(0, 1000), has_columns() ? delimiter_ : white_space));
}

Sample* TableBuilder::take(std::string_view line, Cells cells) {
  if (cells.empty()) return nullptr;
  Sample row{.line = line_number()};
  std::string why = has_columns() ? "it does not start with a number" : "it has no header above it";
  if (has_columns() && (read_decimal(cells.front(), DecimalMark::Point) || find_status(cells.front()))) {
    if (cells.size() < columns_.size()) separate_joined_times(cells);
    why = read_row(cells, row);
    if (row.status == Status::OutOfMemory) row.needed = needed_memory(line);
    if (why.empty()) return add(row);
  }
  const std::size_t numbers = std::ranges::count_if(
      cells, [](std::string_view cell) { return read_decimal(cell, DecimalMark::Point).has_value(); });
  // Text can start with a number too, and a row can have noise in front of it.
  const bool looks_like_row = has_columns()
                                  ? 2 * numbers > cells.size() || numbers >= std::max<std::size_t>(3, columns_.size())
                                  : numbers >= 4 && numbers == cells.size();
  const std::optional<std::int64_t> size = read_whole(cells.front());
  const bool has_failed = table_ && size && (row.has_defects || ends_with_failure(cells));
  // Its time is lost, but not the fault.
  if (table_ && has_failed)
    report_wrong_data(table_->tool, table_->benchmark,
                      Bytes(std::clamp<std::int64_t>(size.value_or(0), 0, max_size.value())));
  if ((looks_like_row || has_failed) && !line.starts_with('#') && !line.starts_with("[ ")) {
    ++unread_rows_;
    warn(line_number(), "a row could not be read, because {}: {}", why, quote(line));
  } else {
    take_noise(line);
  }
  return nullptr;
}

void TableBuilder::add_warning(std::int64_t line, const std::string& message) {
  if (++warnings_ <= most_warnings) into_.warnings.push_back(fmt::format("{}:{}: {}", lines_.name(), line, message));
}

void TableBuilder::finish() {
  end();
  // A report with a size names a row, after which one without has nothing to add.
  std::ranges::stable_partition(reports_, [](const WrongDataReport& report) { return report.size.has_value(); });
  for (const WrongDataReport& report : reports_) {
    const std::string warning = apply_report(report, std::span(into_.tables).subspan(first_table_));
    if (!warning.empty()) add_warning(report.line, warning);
  }
  if (!reports_.empty()) std::erase_if(into_.tables, [](const MeasuredTable& table) { return table.rows.empty(); });
  if (warnings_ > most_warnings)
    into_.warnings.push_back(
        fmt::format("{}: {} more warnings are not shown", lines_.name(), warnings_ - most_warnings));
}

}  // namespace collsim
