#include "measurements/imb_reader.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/error.hpp"
#include "core/quantity.hpp"
#include "core/text.hpp"
#include "measurements/tidy_line.hpp"
#include "platform/placement/placement.hpp"

namespace collsim {
namespace {

constexpr double first_decimal_version = 2017;

/// The runs of digits in a text, as numbers; those above the limit of ranks are left out.
std::vector<int> counts_in(std::string_view text) {
  std::vector<int> counts;
  for (std::size_t start = text.find_first_of("0123456789"); start != std::string_view::npos;
       start = text.find_first_of("0123456789")) {
    text.remove_prefix(start);
    const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
    const std::int64_t value = to_integer(digits).value_or(-1);
    if (value >= 0 && value <= max_ranks) counts.push_back(static_cast<int>(value));
    text.remove_prefix(digits.size());
  }
  return counts;
}

std::string_view after_colon(std::string_view text) { return trim(text.substr(text.find(':') + 1)); }

std::optional<Column> imb_column(std::string_view cell) {
  using Name = std::pair<std::string_view, Column>;
  constexpr std::array<Name, 12> names{{{"group", Column::Group},
                                        {"bytes", Column::Size},
                                        {"repetitions", Column::Repetitions},
                                        {"t_min[usec]", Column::Min},
                                        {"t_max[usec]", Column::Max},
                                        {"t_avg[usec]", Column::Mean},
                                        {"t[usec]", Column::Time},
                                        {"t_pure[usec]", Column::Time},
                                        {"overlap[%]", Column::Overlap},
                                        {"mbytes/sec", Column::Bandwidth},
                                        {"msg/sec", Column::OtherNumber},
                                        {"defects", Column::Defects}}};
  for (const auto& [name, column] : names) {
    if (same_name(name, bare_text(cell))) return column;
  }
  return cell.ends_with(']') ? std::optional(Column::OtherNumber) : std::nullopt;
}

}  // namespace

bool ImbReader::read_banner(std::string_view text) {
  const bool is_own = text.starts_with("collsim") && contains(text, "IMB's format");
  const std::size_t product = text.find("MPI Benchmark");
  if (!is_own && (!text.starts_with("Intel") || product == std::string_view::npos || !contains(text, " part")))
    return false;
  builder_.end();
  has_reported_error_ = false;
  ranks_of_command_.reset();
  run_ = std::make_shared<RunInfo>(std::exchange(announced_, {}));
  run_->simulated = is_own && contains(text, "simulated");
  run_->uses_gpu_buffers = contains(text, "(GPU)");
  if (is_own) return true;
  const std::size_t comma = std::max(product, std::min(text.rfind(','), text.size() - 1));
  const std::vector<int> numbers = counts_in(text.substr(product, comma - product));
  if (!numbers.empty()) run_->imb_version = numbers[0] + (numbers.size() > 1 ? std::min(numbers[1], 9) / 10.0 : 0);
  return true;
}

bool ImbReader::read_own_setting(std::string_view text) {
  if (!text.starts_with("collsim ") || !contains(text, ":")) return false;
  const std::string_view key = trim(text.substr(8, text.find(':') - 8));
  const std::string_view value = after_colon(text);
  try {
    if (key == "method") run_->method = parse_method(value);
    if (const std::size_t middle = value.find(" a node on "); key == "job" && middle != std::string_view::npos) {
      announced_.ranks_per_node = parse_count(value.substr(0, middle), 1, max_ranks);
      announced_.hosts = printable(split_words(value).back());
    }
    if (key == "library") run_->library = printable(value);
    if (key == "reduce_scatter size") run_->bytes_are_vector = value == "vector";
    if (key == "algorithm" && builder_.table() != nullptr) builder_.table()->algorithm = printable(value);
    if (key == "ranks a node" && builder_.table() != nullptr) {
      // Tables of one output may differ in it.
      run_ = std::make_shared<RunInfo>(*run_);
      run_->ranks_per_node = parse_count(value, 1, max_ranks);
      run_->finished = true;
      builder_.table()->run = run_;
    }
  } catch (const InputError& error) {
    builder_.warn(builder_.line_number(), "{}", error.what());
  }
  return true;
}

/// What a build with -DCHECK prints: `Error Allreduce,size = 4,sample #0`, then the first wrong element.
bool ImbReader::read_check_message(std::string_view text) {
  const std::size_t start = text.find("Error ");
  const std::size_t comma = text.find(',', start);
  if (comma != std::string_view::npos && contains(text, "sample #")) {
    const std::string_view name = text.substr(start + 6, comma - start - 6);
    const std::string_view rest = text.substr(text.find('=', comma) + 1);
    builder_.report_wrong_data(Tool::Imb, trim(name.substr(0, name.find("_pure"))),
                               size_in_range(read_whole(trim(rest.substr(0, rest.find(','))))));
    return has_reported_error_ = true;
  }
  if (contains(text, "Benchmark unsuccessful") || (contains(text, "Got invalid buffer") && !has_reported_error_)) {
    builder_.report_wrong_data(Tool::Imb);
    return true;
  }
  return has_reported_error_ && (text.starts_with("Buffer entry") || text.starts_with("pos:") ||
                                 (text.starts_with("Process ") && contains(text, "buffer")));
}

/// A command describes all tables up to the next command or banner.
void ImbReader::adopt_launch(MeasuredTable& table) {
  const std::optional<Launch> launch = builder_.take_launch(table);
  if (launch && table.benchmark.empty()) table.set_benchmark(launch->benchmark);
  if (launch) ranks_of_command_ = launch->ranks <= launch->fewest_ranks ? launch->ranks : std::nullopt;
  if (!table.ranks && !table.is_one_pair()) table.ranks = ranks_of_command_;
  if (!launch || (run_->ranks_per_node && !run_->is_placed_by_command)) return;
  run_ = std::make_shared<RunInfo>(*run_);
  const int listed = static_cast<int>(
      std::min<std::int64_t>(max_ranks, std::int64_t{table.ranks.value_or(0)} * table.groups + table.waiting));
  launch->place(*run_, launch->ranks || listed == 0 ? launch->ranks : std::optional(listed));
  table.run = run_;
}

/// The table whose description this line adds to: a new one if a paste has lost the title.
MeasuredTable& ImbReader::described_table() {
  MeasuredTable* table = builder_.table();
  return table != nullptr && table->tool == Tool::Imb && table->rows.empty() ? *table : builder_.begin(Tool::Imb, run_);
}

bool ImbReader::read_description(std::string_view text) {
  const bool was_expecting_ranks = std::exchange(expects_ranks_, false);
  if (text.starts_with("processes") && contains(text.substr(0, 12), "=")) {
    const std::vector<int> counts = counts_in(text);
    if (!counts.empty() && counts[0] > 0) described_table().ranks = counts[0];
    expects_ranks_ = contains(text, "rank order");
    return true;
  }
  MeasuredTable* table = builder_.table();
  if (table == nullptr || table->tool != Tool::Imb) return false;
  if (text.starts_with("MODE:")) {
    builder_.set_columns({}, white_space);
    table->mode = printable(after_colon(text));
    return true;
  }
  if (builder_.has_columns()) return false;
  const std::vector<int> counts = counts_in(text);
  if (contains(text, "groups of") && counts.size() >= 2 && counts[0] > 0 && counts[1] > 0) {
    table->groups = counts[0];
    table->ranks = counts[1];
  } else if (contains(text, "additional process") && !counts.empty()) {
    table->waiting = counts[0];
  } else if (text.starts_with("Group") && contains(text, ":") && !counts.empty()) {
    expects_ranks_ = counts[0] == 0;
    if (expects_ranks_) table->rank_order.assign(counts.begin() + 1, counts.end());
  } else if (was_expecting_ranks && text.find_first_not_of("0123456789 \t") == std::string_view::npos) {
    table->rank_order.insert(table->rank_order.end(), counts.begin(), counts.end());
    expects_ranks_ = true;
  } else {
    return false;
  }
  return true;
}

void ImbReader::check_rank_order(MeasuredTable& table) {
  std::vector<int> sorted = table.rank_order;
  std::ranges::sort(sorted);
  const std::vector<int>::iterator repeated = std::ranges::adjacent_find(sorted);
  if (repeated == sorted.end()) return;
  builder_.warn(table.line, "the rank order of {} lists rank {} more than once, so it was not used", table.title(),
                *repeated);
  table.rank_order.clear();
}

bool ImbReader::read_header(std::string_view line) {
  const std::string lower = lower_case(line);
  if (!contains(lower, "repetitions") || (!contains(lower, "[usec]") && !contains(lower, "/sec"))) return false;
  const char delimiter = delimiter_of(line);
  std::vector<Column> columns;
  for (const std::string_view cell : split_cells(line, delimiter)) {
    if (bare_text(cell).empty()) continue;
    const std::optional<Column> column = imb_column(cell);
    if (!column) return false;
    columns.push_back(*column);
  }
  if (!builder_.is_reading(Tool::Imb)) builder_.begin(Tool::Imb, run_);
  builder_.set_columns(columns, delimiter);
  adopt_launch(*builder_.table());
  check_rank_order(*builder_.table());
  builder_.table()->checks_results = contains(columns, Column::Defects);
  builder_.set_megabyte(run_->imb_version.value_or(first_decimal_version) < first_decimal_version ? MiB.real() : 1e6);
  return true;
}

void ImbReader::expect_row(std::string_view line) {
  if (!builder_.is_reading(Tool::Imb) || builder_.has_columns()) return;
  const std::vector<std::string_view> cells = split_words(line);
  const std::optional<Collective> collective = builder_.table()->collective();
  if (!collective || is_nonblocking(*collective) || cells.size() < 4 || cells.size() > 6 ||
      !std::ranges::all_of(cells, [](std::string_view cell) { return read_decimal(cell).has_value(); }))
    return;
  using enum Column;
  std::vector<Column> columns{Size, Repetitions, Min, Max, Mean};
  if (collective == Collective::Barrier) columns.erase(columns.begin());
  if (traits(*collective).pattern)
    columns = cells.size() == 4 ? std::vector{Size, Repetitions, Time, Bandwidth}
                                : std::vector{Size, Repetitions, Min, Max, Mean, Bandwidth};
  builder_.expect_no_header();
  check_rank_order(*builder_.table());
  builder_.warn(builder_.line_number(), "{} has no header line; IMB's usual columns were assumed",
                builder_.table()->title());
  builder_.set_columns(columns, white_space);
}

bool ImbReader::read(std::string_view line, std::string_view text) {
  if (text.starts_with("Benchmarking")) {
    const std::string spaced = without_cell_marks(text);
    const std::vector<std::string_view> words = split_words(spaced);
    if (words.size() != 2 || (!line.starts_with('#') && !(words[1][0] >= 'A' && words[1][0] <= 'Z'))) return false;
    const std::string_view name = words[1].substr(0, words[1].find_last_not_of(":.") + 1);
    builder_.begin(Tool::Imb, run_).benchmark = printable(name.substr(name.starts_with("Multi-") ? 6 : 0, 60));
    builder_.set_caption({});
    expects_ranks_ = expects_command_ = false;
    return true;
  }
  if (read_banner(text) || read_own_setting(text) || read_check_message(text)) return true;
  if (text.starts_with("Calling sequence was")) return expects_command_ = true;
  if (text.starts_with("All processes entering MPI_Finalize")) {
    run_->finished = true;
    builder_.end();
    run_ = std::make_shared<RunInfo>();
    ranks_of_command_.reset();
    return true;
  }
  if (text.starts_with("Maximum message length in bytes")) {
    if (const std::optional<Bytes> size = size_in_range(read_whole(after_colon(text)))) run_->largest_size = size;
    return true;
  }
  if (read_description(text) || read_header(line)) return true;
  // A long command goes on over several lines.
  expects_command_ = expects_command_ && !text.starts_with("M") && run_->arguments.size() < 1000;
  if (!expects_command_) return false;
  for (const std::string_view word : split_words(text.substr(0, 10000))) run_->arguments.emplace_back(word);
  return true;
}

void settle_megabyte(MeasuredTable& table) {
  const std::optional<Collective> collective = table.collective();
  if (table.tool != Tool::Imb || table.run->imb_version || !collective) return;
  const Sample& last = table.rows.back();
  if (!last.bandwidth || !last.max || *last.bandwidth < Rate(1e7)) return;
  const double ratio = (last.bytes * traits(*collective).bandwidth_factor / *last.max) / *last.bandwidth;
  const double binary = MiB.real() / 1e6;
  if (std::abs(ratio - binary) > 0.02) return;
  for (Sample& row : table.rows) {
    if (row.bandwidth) row.bandwidth = *row.bandwidth * binary;
  }
}

}  // namespace collsim
