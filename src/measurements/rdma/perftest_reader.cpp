#include "measurements/rdma/perftest_reader.hpp"

#include <absl/strings/str_replace.h>

#include <algorithm>

#include "core/text.hpp"
#include "measurements/tidy_line.hpp"

namespace collsim {
namespace {

constexpr std::size_t longest_perftest_heading = 400;

/// From `RDMA_Write Bidirectional BW Test`; empty for any other line.
std::string benchmark_of_title(const std::string& words) {
  const bool is_latency = words.ends_with("Latency Test");
  if (!is_latency && !words.ends_with("BW Test")) return {};
  for (const std::string_view verb : {"RDMA_Write", "RDMA_Read", "Send", "Atomic"}) {
    if (!words.starts_with(verb)) continue;
    return fmt::format("ib_{}_{}", lower_case(verb.substr(verb.find('_') + 1)),
                       is_latency                         ? "lat"
                       : contains(words, "Bidirectional") ? "bibw"
                                                          : "bw");
  }
  return {};
}

/// Its minimum and maximum are over iterations, and not over ranks.
std::vector<Column> perftest_columns(const std::string& header) {
  const std::string joined = absl::StrReplaceAll(header, {{"BW ", "BW"}, {"% ", "%"}, {"tps ", "tps"}, {"# ", "#"}});
  const std::string_view time = contains(header, "t_typical") ? "t_typical" : "t_avg";
  std::vector<Column> columns;
  for (const std::string_view name : split_words(joined)) {
    columns.push_back(name.ends_with("bytes")         ? Column::Size
                      : name.ends_with("iterations")  ? Column::Repetitions
                      : name.starts_with("BWaverage") ? Column::Bandwidth
                      : name.starts_with(time)        ? Column::Time
                                                      : Column::OtherText);
  }
  return columns;
}

void read_perftest_header(TableBuilder& builder, std::string_view line, const std::string& words) {
  if (!builder.is_reading(Tool::Perftest) || builder.has_columns()) begin_pair_below_mpi(builder, Tool::Perftest);
  MeasuredTable& table = *builder.table();
  const std::vector<std::string>& command = table.run->arguments;
  if (table.benchmark.empty()) {
    const bool is_bandwidth = contains(words, "BW average");
    const std::string verb = command.empty() ? "" : printable(command.front().substr(command.front().rfind("ib_")));
    table.benchmark = verb.ends_with(is_bandwidth ? "_bw" : "_lat") ? verb : is_bandwidth ? "ib_bw" : "ib_lat";
  }
  builder.set_columns(perftest_columns(words), delimiter_of(line));
  // Its MB has always been 2^20 bytes.
  builder.set_megabyte(contains(words, "Gb/sec") ? 1e9 / 8 : MiB.real());
}

}  // namespace

MeasuredTable& begin_pair_below_mpi(TableBuilder& builder, Tool tool) {
  MeasuredTable& table = builder.begin(tool, std::make_shared<const RunInfo>());
  table.ranks = 2;
  const std::optional<Launch> launch = builder.take_launch(table);
  RunInfo& run = table.own_run();
  if (launch) launch->place(run, 2);
  run.ranks_per_node = 1;
  run.is_placed_by_command = false;
  run.uses_gpu_buffers = std::ranges::any_of(run.arguments, [](const std::string& word) {
    return word.starts_with("--use_cuda") || word.starts_with("--use_rocm") || word == "cuda" || word == "rocm";
  });
  return table;
}

bool read_perftest_line(TableBuilder& builder, std::string_view line, std::string_view text) {
  if (line.size() > longest_perftest_heading) return false;
  if (builder.is_reading(Tool::Perftest)) {
    MeasuredTable& table = *builder.table();
    // With -a the sizes double from 2 bytes, and a rule follows the last.
    if (table.rows.size() > 1 && !table.run->largest_size) table.own_run().largest_size = 8 * MiB;
    if (text.empty() && contains(line, "---") && !contains(line, "\t") && !table.rows.empty()) {
      table.own_run().finished = true;
      builder.end();
    }
    if (text.starts_with("Conflicting CPU frequency")) return true;
  }
  if (!text.ends_with("Test") && !contains(text, "iterations")) return false;
  const std::string words = without_cell_marks(text);
  if (const std::string benchmark = benchmark_of_title(words); !benchmark.empty()) {
    begin_pair_below_mpi(builder, Tool::Perftest).benchmark = benchmark;
    return true;
  }
  const bool has_result =
      contains(words, "BW average[") || contains(words, "t_typical[") || contains(words, "tps average");
  if (!words.starts_with("bytes") || !has_result) return false;
  read_perftest_header(builder, line, words);
  return true;
}

}  // namespace collsim
