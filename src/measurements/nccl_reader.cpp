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
    builder_.end();
    ranks_ = 0;
    hosts_.clear();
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
  table.benchmark = announced_;
  table.own_run().named_hosts = hosts_;
  if (ranks_ > 0) table.ranks = ranks_;
  builder_.set_columns(columns, delimiter_);
  return true;
}

/// `Rank 0 Group 0 Pid 41000 on wren01 device 0`
void NcclReader::read_device(std::string_view text) {
  ranks_ = std::min(ranks_ + 1, max_ranks);
  const std::vector<std::string_view> words = split_words(text);
  const auto on = std::ranges::find(words, "on");
  if (words.end() - on > 1 && (hosts_.empty() || hosts_.back() != on[1])) hosts_.push_back(printable(on[1]));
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
