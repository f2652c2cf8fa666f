#include "measurements/nccl/nccl_reader.hpp"

#include <algorithm>

#include "core/quantity.hpp"
#include "core/text.hpp"
#include "measurements/tidy_line.hpp"
#include "platform/placement/placement.hpp"

namespace collsim {
namespace {

/// The largest `error` that older versions accept: a limit for the type, times the other ranks. It is printed with one
/// digit, so it may have been rounded up by half.
double largest_rounding_error(std::string_view type, int ranks) {
  const double limit = type == "half" || type == "bfloat16" ? 1e-2
                       : type == "float"                    ? 1e-5
                       : type == "double"                   ? 1e-12
                                                            : 0;
  return 1.5 * limit * (ranks - 1);
}

/// In place of a device list that a paste has lost.
constexpr int many_gpus = 1024;
constexpr int most_iterations = 1'000'000;
constexpr std::size_t longest_message = 4000;
/// An algbw in GB/s that two decimals give to within 5%.
constexpr double least_telling_rate = 0.1;

std::string benchmark_of_program(std::string_view program) {
  const std::string_view test = program.substr(0, program.rfind("_perf"));
  const std::optional<Collective> known = find_collective(test);
  return known ? std::string(traits(*known).title) : test == "hypercube" ? "Hypercube" : printable(program);
}

/// The number after the first such word; 0 if there is none.
std::int64_t number_after(std::string_view label, const std::vector<std::string_view>& words) {
  return std::clamp<std::int64_t>(to_integer(next_word(label, words)).value_or(0), 0, max_size.value());
}

int count_after(std::string_view label, const std::vector<std::string_view>& words, int most) {
  return static_cast<int>(std::clamp<std::int64_t>(number_after(label, words), 1, most));
}

}  // namespace

NcclReader::Test& NcclReader::test() {
  return builder_.is_reading(Tool::Nccl) ? tests_[builder_.table()->line] : next_;
}

bool NcclReader::read(std::string_view line, std::string_view text) {
  if (text.starts_with("Collective test starting:")) {
    builder_.end();
    next_ = {.announced = benchmark_of_program(trim(text.substr(text.find(':') + 1, 60)))};
  } else if (text.starts_with("Out of bounds values")) {
    read_footer(text);
  } else if (text.starts_with("nThread ")) {
    read_settings(text);
  } else if (text.starts_with("Blocking Enabled")) {
    next_.run.gpus.is_blocking = true;
  } else if (text.starts_with("Reducing maxBytes")) {
    next_.run.largest_size = Bytes(number_after("to", split_words(text)));
  } else if (text.starts_with("Rank") && contains(text, " Pid ")) {
    next_.devices.read(text);
  } else if (text.starts_with("size") && contains(text, "algbw")) {
    read_header(line);
  } else {
    return text.starts_with("(B)") && builder_.is_reading(Tool::Nccl);
  }
  return true;
}

void NcclReader::read_header(std::string_view line) {
  delimiter_ = delimiter_of(line);
  std::vector<Column> columns;
  header_.clear();
  has_timestamps_ = contains(line, "timestamp");
  for (const std::string_view cell : split_cells(line, delimiter_)) {
    // The line's # is no column.
    const std::string_view name = header_.empty() ? bare_text(cell) : cell;
    if ((header_.empty() && name.empty()) || name == "timestamp") continue;
    const bool is_first = !contains(header_, name);
    Column column = Column::OtherText;
    if (name == "size") column = Column::Size;
    if (name == "#wrong") column = Column::Defects;
    if (is_first && name == "time") column = Column::Mean;
    columns.push_back(column);
    header_.emplace_back(name);
  }
  // A header that is repeated belongs to the same run.
  Test begun = builder_.is_reading(Tool::Nccl) && next_.devices.ranks() == 0 ? test() : std::exchange(next_, {});
  MeasuredTable& table = builder_.begin(Tool::Nccl);
  table.benchmark = begun.announced;
  if (std::optional<Launch> launch = builder_.take_launch(table)) begun.launch = std::move(launch);
  begun.run.gpus.has_old_layout = contains(header_, "error");
  begun.run.gpus.version = version_;
  begun.rows = {};
  tests_[table.line] = std::move(begun);
  builder_.set_columns(columns, delimiter_);
}

/// `nThread 1 nGpus 1 minBytes 8 maxBytes 1024 ... warmup iters: 5 iters: 20 agg iters: 1`
void NcclReader::read_settings(std::string_view text) {
  builder_.end();
  next_ = {.announced = next_.announced, .start = builder_.line_number()};
  const std::vector<std::string_view> words = split_words(text);
  next_.run.gpus.gpus_per_thread = count_after("nGpus", words, max_gpus);
  next_.gpus_per_process = count_after("nThread", words, max_gpus) * next_.run.gpus.gpus_per_thread;
  if (const Bytes largest(number_after("maxBytes", words)); largest > no_bytes) next_.run.largest_size = largest;
  for (std::size_t nth = 1; nth + 1 < words.size(); ++nth) {
    const int count = static_cast<int>(std::min<std::int64_t>(to_integer(words[nth + 1]).value_or(0), most_iterations));
    if (words[nth] != "iters:" || words[nth - 1] == "warmup" || count <= 0) continue;
    if (words[nth - 1] == "agg") {
      next_.run.gpus.aggregated = count;
    } else {
      next_.run.gpus.iterations = count;
    }
  }
}

bool NcclReader::read_message(std::string_view line) {
  if (line.size() > longest_message) return false;
  if (!contains(line, "NCCL INFO") && !contains(line, "NCCL version ") && !contains(line, "nccl-library="))
    return false;
  const auto after = [&](std::string_view mark) { return line.substr(line.find(mark) + mark.size()); };
  const auto number = [](std::string_view text) {
    return static_cast<int>(std::clamp<std::int64_t>(to_integer(text).value_or(0), 0, 99'999));
  };
  if (contains(line, "NCCL version ")) {
    if (const std::vector<std::string_view> parts = split(after("NCCL version "), '.'); parts.size() > 2)
      version_ = 100 * number(parts[0]) + number(parts[1]);
  } else if (contains(line, "nccl-library=")) {
    // Before 2.9, the minor number had one digit.
    const int code = number(split(after("nccl-library="), ' ').front()) / 100;
    version_ = code < 100 ? code / 10 * 100 + code % 10 : code;
  }
  // NCCL connects when it first needs to, so some of this comes after the header.
  GpuRun& gpus = test().run.gpus;
  if (contains(line, "Using network Socket") || contains(line, "via NET/Socket")) gpus.uses_sockets = true;
  if (contains(line, "via NET/IB"))
    gpus.uses_gpudirect = gpus.uses_gpudirect.value_or(false) || contains(line, "GDRDMA");
  if (contains(line, "NET/IB : Using [")) {
    const int ports = static_cast<int>(std::ranges::count_if(split_words(after("Using ")), [](std::string_view word) {
      return word.starts_with('[') && contains(word, "/");
    }));
    if (ports > 0) gpus.adapters = std::min(ports, gpus.adapters.value_or(ports));
  }
  if (contains(line, " nNodes ") && contains(line, " MNNVL ")) {
    const std::vector<std::string_view> words = split_words(line);
    gpus.has_nvlink_between_hosts = number_after("MNNVL", words) > 0;
    gpus.nvlink_domains = count_after("nNodes", words, max_ranks);
  }
  // It may have been printed into the middle of a row.
  return !contains(line.substr(0, line.find(':')), "   ");
}

/// `Out of bounds values : 2 FAILED` counts the failed checks of all ranks, where `error` shows those of one process.
void NcclReader::read_footer(std::string_view text) {
  if (contains(text, "FAILED")) builder_.report_wrong_data(Tool::Nccl);
  if (builder_.is_reading(Tool::Nccl)) test().run.finished = true;
  if (contains(text, "OK") && builder_.is_reading(Tool::Nccl) && test().run.gpus.has_old_layout) {
    for (Sample& row : builder_.table()->rows) {
      row.status = Status::Ok;
      row.has_defects = false;
    }
  }
  builder_.end();
  next_ = {};
}

Sample* NcclReader::take(std::string_view line) {
  Cells cells = split_cells(line.substr(0, longest_message), delimiter_);
  // Some tests leave their redop blank.
  const std::size_t redop = index_of(header_, "redop");
  const bool lacks_redop =
      redop < std::min(header_.size(), cells.size()) && read_decimal(cells[redop], DecimalMark::Point);
  if (lacks_redop) cells.insert(cells.begin() + static_cast<std::ptrdiff_t>(redop), "none");
  if (has_timestamps_) cells.resize(std::min(cells.size(), header_.size()));
  Sample* row = builder_.take(line, cells);
  if (row == nullptr || cells.size() < header_.size()) return row;

  const auto first = [&](std::string_view name) -> std::string_view {
    const auto found = std::ranges::find(header_, name);
    return found == header_.end() ? std::string_view() : cells[found - header_.begin()];
  };
  const auto last = [&](std::string_view name) -> std::string_view {
    const auto found = std::find(header_.rbegin(), header_.rend(), name);
    return found == header_.rend() ? std::string_view() : cells[header_.rend() - found - 1];
  };
  test().rows.add(first, last);
  // `cputime` is only the time to queue a call, but algbw still comes from the whole.
  if (const double rate = read_decimal(first("algbw")).value_or(0);
      !first("cputime").empty() && rate >= least_telling_rate)
    row->mean = row->bytes / Rate(rate * 1e9);
  for (const std::string_view cell : {first("error"), last("error")}) {
    if (cell.empty()) break;
    const int ranks = test().devices.ranks();
    const std::optional<double> error = read_decimal(cell);
    if (error ? *error > largest_rounding_error(first("type"), ranks > 0 ? ranks : many_gpus)
              : check_failed(cell).value_or(false))
      row->mark_wrong_data();
  }
  return row;
}

void NcclReader::describe(const Test& test, MeasuredTable& table) {
  const int listed = test.devices.ranks();
  if (table.benchmark.empty())
    table.benchmark = test.launch ? benchmark_of_program(test.launch->program) : test.rows.benchmark();
  if (table.benchmark == "Allreduce" && test.announced.empty() && !test.launch && listed > 2 &&
      test.rows.allows(table.benchmark, 2) == true && test.rows.allows(table.benchmark, listed) == false)
    table.benchmark = "Sendrecv";
  table.groups = test.devices.groups();
  const std::int64_t processes = test.launch ? test.launch->ranks.value_or(0) : 0;
  const int started =
      static_cast<int>(std::min<std::int64_t>(max_ranks, processes * test.gpus_per_process / table.groups));
  // The list may have lost its end, so it gives way to a larger count that the rows agree with.
  const std::optional<bool> rows_agree = test.rows.allows(table.benchmark, listed);
  const int implied = test.rows.ranks(table.benchmark).value_or(0);
  int ranks = listed;
  if (started > listed && test.rows.allows(table.benchmark, started).value_or(true)) {
    ranks = started;
  } else if (implied > listed && rows_agree == false) {
    ranks = implied;
  }
  if (ranks > 0) table.ranks = ranks;

  RunInfo run = test.run;
  if (test.launch) test.launch->place(run, test.launch->ranks);
  if (run.ranks_per_node) run.ranks_per_node = std::min(max_gpus, *run.ranks_per_node * test.gpus_per_process);
  test.devices.place(run, table.ranks);
  run.gpus.has_sure_ranks = ranks == listed && test.devices.has_no_gaps() && rows_agree == true;
  table.run = std::make_shared<const RunInfo>(std::move(run));
}

void NcclReader::finish(std::span<MeasuredTable> tables) const {
  for (MeasuredTable& table : tables) {
    if (table.tool == Tool::Nccl && tests_.contains(table.line)) describe(tests_.at(table.line), table);
  }
}

}  // namespace collsim
