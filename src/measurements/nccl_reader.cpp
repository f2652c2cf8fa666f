#include "measurements/nccl_reader.hpp"

#include <algorithm>

#include "core/text.hpp"

namespace collsim {

bool NcclReader::read(std::string_view line, std::string_view text) {
  if (text.starts_with("Collective test starting:")) {
    const std::string_view program = trim(text.substr(text.find(':') + 1, 60));
    const std::optional<Collective> known = find_collective(program.substr(0, program.rfind("_perf")));
    announced_ = known ? traits(*known).title : printable(program);
    return true;
  }
  if (text.starts_with("nThread ") || text.starts_with("Out of bounds values")) {
    builder_.end();
    ranks_ = 0;
    return true;
  }
  if (text.starts_with("Rank") && contains(text, " Pid ")) {
    ranks_ = std::min(ranks_ + 1, max_ranks);
    return true;
  }
  if (text.starts_with("(B)") && builder_.is_reading(Tool::Nccl)) return true;
  if (!text.starts_with("size") || !contains(text, "algbw")) return false;

  const char delimiter = delimiter_of(line);
  std::vector<Column> columns;
  header_.clear();
  for (const std::string_view name : split_cells(text, delimiter)) {
    const bool is_first = std::ranges::find(header_, name) == header_.end();
    columns.push_back(name == "size"                                      ? Column::Size
                      : is_first && (name == "time" || name == "cputime") ? Column::Mean
                                                                          : Column::OtherText);
    header_.emplace_back(name);
  }
  MeasuredTable& table = builder_.begin(Tool::Nccl, std::make_shared<const RunInfo>());
  table.benchmark = announced_;
  if (ranks_ > 0) table.ranks = ranks_;
  builder_.set_columns(columns, delimiter);
  return true;
}

void NcclReader::name_from_row(std::string_view line) {
  if (!builder_.is_reading(Tool::Nccl) || !announced_.empty()) return;
  const std::vector<std::string_view> cells = split_words(line);
  const auto cell = [&](std::string_view name) {
    const std::size_t position = std::ranges::find(header_, name) - header_.begin();
    return position < std::min(header_.size(), cells.size()) ? cells[position] : std::string_view();
  };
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
