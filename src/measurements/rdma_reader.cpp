#include "measurements/rdma_reader.hpp"

#include <absl/strings/str_replace.h>

#include <algorithm>
#include <cmath>

#include "core/quantity.hpp"
#include "core/text.hpp"
#include "measurements/tidy_line.hpp"

namespace collsim {
namespace {

constexpr std::size_t longest_rdma_line = 400;
/// Iterations; the median, average and overall time; the average and overall bandwidth; and the same of the rate.
constexpr std::size_t ucx_values = 8;
constexpr double largest_ucx_value = 1e12;

/// Starts a table of a test below MPI: between two nodes, with the arguments of its command if the file has that.
MeasuredTable& begin_pair_below_mpi(TableBuilder& builder, Tool tool) {
  MeasuredTable& table = builder.begin(tool);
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
  return mapped(split_words(joined), [&](const std::string_view name) {
    return name.ends_with("bytes")         ? Column::Size
           : name.ends_with("iterations")  ? Column::Repetitions
           : name.starts_with("BWaverage") ? Column::Bandwidth
           : name.starts_with(time)        ? Column::Time
                                           : Column::OtherText;
  });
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

std::optional<Bytes> ucx_size_in(std::string_view text) {
  const std::int64_t size = read_whole(trim(text)).value_or(0);
  return size > 0 && size <= max_size.value() ? std::optional(Bytes(size)) : std::nullopt;
}

/// A client prints no size, and its rate has no decimals.
Bytes implied_size(Rate bandwidth, double messages_per_second) {
  const double size = std::clamp(bandwidth.value() / std::max(1.0, messages_per_second), 1.0, max_size.real());
  const double power = std::exp2(std::round(std::log2(size)));
  return Bytes(std::llround(std::abs(size / power - 1) < 0.02 ? power : size));
}

}  // namespace

bool read_perftest_line(TableBuilder& builder, std::string_view line, std::string_view text) {
  if (line.size() > longest_rdma_line) return false;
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

void UcxReader::begin(std::string_view line) {
  MeasuredTable& table = begin_pair_below_mpi(builder_, Tool::Ucx);
  size_ = std::exchange(next_size_, {});
  streams_ = std::exchange(next_streams_, {});
  if (!size_) size_ = ucx_size_in(table.run->argument("-s").value_or(""));
  const std::string test = printable(table.run->argument("-t").value_or("").substr(0, 40));
  if (test.ends_with("_bw") || test.ends_with("_lat")) table.benchmark = "ucx_" + test;
  delimiter_ = delimiter_of(line);
  builder_.set_columns({Column::OtherText}, delimiter_);
}

bool UcxReader::read_row(std::string_view text) {
  const bool is_progress = text.starts_with("[thread");
  const std::size_t label = is_progress ? text.find(']') + 1 : text.starts_with("Final:") ? 6 : 0;
  std::vector<double> values;
  for (const std::string& cell : split_cells(bare_text(text.substr(label)), delimiter_)) {
    const double value = read_decimal(cell).value_or(-1);
    if (value < 0 || value > largest_ucx_value) return false;
    values.push_back(value);
  }
  if (values.size() != ucx_values) return false;
  const Rate bandwidth(values[5] * MiB.real());
  Sample row{.bytes = size_.value_or(implied_size(bandwidth, values[7])),
             .line = builder_.line_number(),
             .repetitions = std::llround(values[0]),
             .bandwidth = bandwidth};
  MeasuredTable& table = *builder_.table();
  // Only the CSV form does not say, and at a large size the two kinds of test are much alike.
  if (table.benchmark.empty()) table.benchmark = streams_.value_or(row.bytes >= 64 * KiB) ? "ucx_bw" : "ucx_lat";
  if (table.benchmark.ends_with("_lat")) row.min = row.max = row.mean = values[3] * microsecond;
  table.rows = {row};
  table.own_run().finished = !is_progress;
  return true;
}

bool UcxReader::read(std::string_view line, std::string_view text) {
  if (line.size() > longest_rdma_line) return false;
  if (text.starts_with("Message size:")) {
    next_size_ = ucx_size_in(bare_text(text.substr(text.find(':') + 1)));
  } else if (contains(text, "message rate (msg/s)")) {
    next_streams_ = contains(text, "overhead");
  } else if (contains(text, "iterations") &&
             (contains(text, "overall_lat") || (contains(text, "average") && contains(text, "overall")))) {
    begin(line);
  } else {
    return builder_.is_reading(Tool::Ucx) && (line.starts_with("+-") || read_row(text));
  }
  return true;
}

}  // namespace collsim
