#include "measurements/nccl_reader.hpp"

#include <algorithm>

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
constexpr std::size_t most_failed_hosts = 100;

}  // namespace

bool NcclReader::read(std::string_view line, std::string_view text) {
  if (text.starts_with("Collective test starting:")) {
    const std::string_view program = trim(text.substr(text.find(':') + 1, 60));
    const std::optional<Collective> known = find_collective(program.substr(0, program.rfind("_perf")));
    announced_ = known ? traits(*known).title : printable(program);
    return true;
  }
  if (text.starts_with("Out of bounds values")) read_footer(text);
  if (text.starts_with("nThread ") || text.starts_with("Out of bounds values")) {
    begin_test(text);
    return true;
  }
  if (text.starts_with("Rank") && contains(text, " Pid ")) {
    read_device(text);
    return true;
  }
  if (text.starts_with("(B)") && builder_.is_reading(Tool::Nccl)) return true;
  if (!text.starts_with("size") || !contains(text, "algbw")) return false;

  delimiter_ = delimiter_of(line);
  std::vector<Column> columns;
  header_.clear();
  for (const std::string_view cell : split_cells(line, delimiter_)) {
    // The line's # is no column.
    const std::string_view name = header_.empty() ? bare_text(cell) : cell;
    if (header_.empty() && name.empty()) continue;
    const bool is_first = std::ranges::find(header_, name) == header_.end();
    Column column = Column::OtherText;
    if (name == "size") column = Column::Size;
    if (name == "#wrong") column = Column::Defects;
    if (is_first && (name == "time" || name == "cputime")) column = Column::Mean;
    columns.push_back(column);
    header_.emplace_back(name);
  }
  MeasuredTable& table = builder_.begin(Tool::Nccl, std::make_shared<const RunInfo>());
  gpus_.has_old_layout = std::ranges::count(header_, "error") > 0;
  describe(table);
  builder_.set_columns(columns, delimiter_);
  return true;
}

void NcclReader::describe(MeasuredTable& table) const {
  table.benchmark = announced_;
  RunInfo& run = table.own_run();
  run.named_hosts = hosts_;
  run.gpus = gpus_;
  if (ranks_ > 0) table.ranks = ranks_;
  if (std::ssize(gpus_.nodes) != ranks_ || ranks_ == 0) return;
  std::vector<int> ranks_on(hosts_.size());
  for (const NodeId node : gpus_.nodes) ++ranks_on[index(node)];
  run.ranks_per_node = std::ranges::max(ranks_on);
}

/// `nThread 1 nGpus 1 ... warmup iters: 5 iters: 20 agg iters: 1`
void NcclReader::begin_test(std::string_view text) {
  builder_.end();
  ranks_ = 0;
  has_died_ = false;
  hosts_.clear();
  node_of_host_.clear();
  gpus_ = {.version = gpus_.version};
  const std::vector<std::string_view> words = split_words(text);
  for (std::size_t nth = 1; nth + 1 < words.size(); ++nth) {
    const std::int64_t count = to_integer(words[nth + 1]).value_or(0);
    if (words[nth] == "iters:" && words[nth - 1] != "warmup" && words[nth - 1] != "agg" && count > 0)
      gpus_.iterations = static_cast<int>(std::min<std::int64_t>(count, most_iterations));
  }
}

/// `Rank 0 Group 0 Pid 41000 on wren01 device 0 [0x17] NVIDIA A100-SXM4-80GB`
void NcclReader::read_device(std::string_view text) {
  if (ranks_ == max_ranks) return;
  ++ranks_;
  const std::vector<std::string_view> words = split_words(text);
  const auto on = std::ranges::find(words, "on");
  if (words.end() - on < 2) return;
  const auto [known, is_new] = node_of_host_.try_emplace(printable(on[1]), static_cast<NodeId>(hosts_.size()));
  if (is_new) hosts_.push_back(known->first);
  gpus_.nodes.push_back(known->second);
  if (words.end() - on > 3)
    gpus_.devices = std::max(
        gpus_.devices, 1 + static_cast<int>(std::clamp<std::int64_t>(to_integer(on[3]).value_or(0), 0, max_gpus - 1)));
  if (const std::size_t bus = text.find(']'); bus != std::string_view::npos)
    gpus_.device_name = printable(trim(text.substr(bus + 1, 60)));
}

bool NcclReader::read_message(std::string_view line) {
  if (line.size() > longest_message) return false;
  if (contains(line, "Test NCCL failure") || contains(line, "Test CUDA failure") || contains(line, ": Test failure") ||
      contains(line, ": Test timeout")) {
    read_failure(line);
    return true;
  }
  const bool is_debug_line = contains(line, "NCCL INFO");
  if (!is_debug_line && !contains(line, "NCCL version ") && !contains(line, "nccl-library=")) return false;
  read_debug_line(line);
  // NCCL connects when it first needs to, so some of this comes after the header.
  if (builder_.is_reading(Tool::Nccl)) {
    const GpuRun& known = builder_.table()->run->gpus;
    if (known.uses_sockets != gpus_.uses_sockets || known.uses_gpudirect != gpus_.uses_gpudirect)
      builder_.table()->own_run().gpus = gpus_;
  }
  // It may have been printed into the middle of a row.
  return !contains(line.substr(0, line.find(':')), "   ");
}

void NcclReader::read_debug_line(std::string_view line) {
  const auto after = [&](std::string_view mark) { return line.substr(line.find(mark) + mark.size()); };
  const auto number = [](std::string_view text) {
    return static_cast<int>(std::clamp<std::int64_t>(to_integer(text).value_or(0), 0, 99'999));
  };
  if (contains(line, "NCCL version ")) {
    if (const std::vector<std::string_view> parts = split(after("NCCL version "), '.'); parts.size() > 2)
      gpus_.version = 100 * number(parts[0]) + number(parts[1]);
  } else if (contains(line, "nccl-library=")) {
    // Before 2.9, the minor number had one digit.
    const int code = number(split(after("nccl-library="), ' ').front()) / 100;
    gpus_.version = code < 100 ? code / 10 * 100 + code % 10 : code;
  }
  if (contains(line, "Using network Socket") || contains(line, "via NET/Socket")) gpus_.uses_sockets = true;
  if (contains(line, "via NET/IB"))
    gpus_.uses_gpudirect = gpus_.uses_gpudirect.value_or(false) || contains(line, "GDRDMA");
  if (contains(line, "NET/IB : Using [")) {
    const int ports = static_cast<int>(std::ranges::count_if(split_words(after("Using ")), [](std::string_view word) {
      return word.starts_with('[') && contains(word, "/");
    }));
    if (ports > 0) gpus_.adapters = std::min(ports, gpus_.adapters.value_or(ports));
  }
}

/// `wren02: Test NCCL failure common.cu:900 'unhandled system error'`, and then ` .. wren02 pid 41005: Test failure`
void NcclReader::read_failure(std::string_view line) {
  if (!std::exchange(has_died_, true)) {
    DiedRun& run = died_runs_.emplace_back(DiedRun{.table = {.file = file_,
                                                             .line = builder_.line_number(),
                                                             .tool = Tool::Nccl,
                                                             .run = std::make_shared<const RunInfo>()},
                                                   .message = printable(trim(line.substr(line.find("Test "), 200)))});
    describe(run.table);
    if (builder_.is_reading(Tool::Nccl) && !builder_.table()->rows.empty()) {
      run.table.benchmark = builder_.table()->benchmark;
      run.last_size = builder_.table()->rows.back().bytes;
    }
  }
  const std::vector<std::string_view> words = split_words(line.substr(0, line.find(": Test ")));
  const std::size_t behind_host = words.size() > 2 && words[words.size() - 2] == "pid" ? 2 : 0;
  std::vector<std::string>& hosts = died_runs_.back().hosts;
  if (!words.empty() && contains(line, ": Test ") && hosts.size() < most_failed_hosts)
    add_once(hosts, printable(words[words.size() - 1 - behind_host]));
}

/// `Out of bounds values : 2 FAILED` counts the failed checks of all ranks, where `error` shows those of one process.
void NcclReader::read_footer(std::string_view text) {
  announced_.clear();
  if (contains(text, "FAILED")) builder_.report_wrong_data(Tool::Nccl);
  if (!contains(text, "OK") || !builder_.is_reading(Tool::Nccl) || std::ranges::find(header_, "error") == header_.end())
    return;
  for (Sample& row : builder_.table()->rows) {
    row.status = Status::Ok;
    row.has_defects = false;
  }
}

std::string_view NcclReader::cell_under(std::string_view name, const Cells& cells) const {
  const std::size_t position = std::ranges::find(header_, name) - header_.begin();
  return position < std::min(header_.size(), cells.size()) ? cells[position] : std::string_view();
}

void NcclReader::complete_row(std::string_view line, Sample& row) {
  if (!builder_.is_reading(Tool::Nccl)) return;
  const Cells cells = split_cells(line, delimiter_);
  if (announced_.empty()) name_from_row(cells);
  const double limit = largest_rounding_error(cell_under("type", cells), ranks_ > 0 ? ranks_ : many_gpus);
  for (std::size_t nth = 0; nth < std::min(header_.size(), cells.size()); ++nth) {
    if (header_[nth] != "error") continue;
    const std::optional<double> error = read_decimal(cells[nth]);
    if (error ? *error > limit : check_failed(cells[nth]).value_or(false)) row.mark_wrong_data();
  }
}

void NcclReader::name_from_row(const Cells& cells) {
  const auto cell = [&](std::string_view name) { return cell_under(name, cells); };
  const bool reduces = !cell("redop").empty() && cell("redop") != "none";
  const bool rooted = !cell("root").empty() && cell("root") != "-1";
  const double algorithm_rate = read_decimal(cell("algbw")).value_or(0);
  const double bus_rate = read_decimal(cell("busbw")).value_or(0);
  std::string& name = builder_.table()->benchmark;
  if (rooted) {
    name = reduces ? "Reduce" : "Bcast";
  } else if (reduces && ranks_ > 2 && algorithm_rate > 0 && bus_rate == algorithm_rate) {
    name = "Sendrecv";
  } else if (algorithm_rate > 0) {
    // Allgather and alltoall print the same figures, but the header of an alltoall has a redop column.
    const bool is_alltoall = cell("root").empty() && !cell("redop").empty();
    name = reduces                ? (bus_rate >= algorithm_rate ? "Allreduce" : "Reduce_scatter")
           : is_alltoall          ? "Alltoall"
           : cell("root").empty() ? "Allgather"
                                  : "Allgather or Alltoall";
  }
}

}  // namespace collsim
