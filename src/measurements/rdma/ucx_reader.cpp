#include "measurements/rdma/ucx_reader.hpp"

#include <cmath>

#include "core/quantity.hpp"
#include "core/text.hpp"
#include "measurements/rdma/perftest_reader.hpp"
#include "measurements/tidy_line.hpp"

namespace collsim {
namespace {

constexpr std::size_t longest_ucx_line = 400;
/// Iterations; the median, average and overall time; the average and overall bandwidth; and the same of the rate.
constexpr std::size_t ucx_values = 8;
constexpr double largest_ucx_value = 1e12;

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
  if (line.size() > longest_ucx_line) return false;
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
