#include <algorithm>
#include <bit>
#include <cmath>

#include "analysis/validate/diagnosis.hpp"
#include "core/quantity.hpp"
#include "core/text.hpp"
#include "measurements/imb_limits.hpp"

namespace collsim {
namespace {

ImbLimits limits_of(const ComparedTable& compared) {
  return {.collective = compared.setup.collective,
          .ranks = compared.setup.layout.ranks,
          .bytes_are_vector = compared.rows.front().prediction.job.program.operation.bytes_are_vector};
}

/// The flag that ends IMB's sizes at the last power of two up to `largest`.
std::string stopping_flag(Bytes largest) {
  return fmt::format("-msglog 0:{}",
                     std::bit_width(static_cast<std::uint64_t>(std::max(Bytes(1), largest).value())) - 1);
}

std::string prediction(const ComparedRow& row) {
  return fmt::format(" Simulated, the row takes {}.", format_time(row.simulated_time()));
}

std::string explain_overflow(const ComparedTable& compared, const ComparedRow& row) {
  const ImbLimits limits = limits_of(compared);
  const Bytes buffer = limits.larger_buffer(row.bytes());
  if (buffer <= int_limit)
    return fmt::format(
        "IMB reports an int overflow, but its larger buffer is only {}. Check that the table really ran on {}.",
        format_memory(buffer), counted(limits.ranks, "rank"));
  const std::int64_t blocks = buffer / std::max(Bytes(4), row.bytes());
  const Bytes largest = int_limit / blocks;
  const Bytes power(static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(largest.value()))));
  return fmt::format(
      "{} x {} = {} bytes{}, and an int holds at most 2^31 - 1. IMB checks this product itself, because MPI takes "
      "counts and displacements as int, and refuses the row "
      "without calling MPI. So no change to how it allocates memory helps. The largest size that works at {} is {} "
      "bytes; among IMB's sizes, {} ({}). Stop there with {}, or list sizes with -msglen FILE.{}",
      blocks, format_size(row.bytes()), buffer.value(), buffer == int_limit + Bytes(1) ? " = 2^31" : "",
      counted(limits.ranks, "rank"), largest.value(), format_size(power), power.value(), stopping_flag(largest),
      prediction(row));
}

std::string explain_memory_limit(const ComparedTable& compared, const ComparedRow& row) {
  const ImbLimits limits = limits_of(compared);
  const double needed = limits.needed_gib(row.bytes());
  const int ranks_per_node = compared.machine().placement().most_ranks_per_node();
  const std::optional<Bytes> reported = row.measured.sample.needed;
  const bool disagrees = reported && std::abs(reported->real() / GiB.real() - needed) > 0.0015;
  return fmt::format(
      "Its buffers need {:.3f} GB a rank{}, more than IMB's own budget (-mem {}); no allocation failed. To run it, "
      "give -mem {:.2f} and have {} free on a node of {}.{}{}",
      needed, disagrees ? fmt::format(" (IMB says {:.3f})", reported->real() / GiB.real()) : "",
      printable(compared.table.run->argument("-mem").value_or("1")), needed + 0.01,
      format_memory(limits.memory(row.bytes()) * ranks_per_node), counted(ranks_per_node, "rank"),
      limits.overflows(row.bytes()) ? " But its int displacements would then overflow, so this size cannot run." : "",
      prediction(row));
}

std::string explain_stop(const ComparedTable& compared, const ComparedRow& row, Bytes last) {
  const ImbLimits limits = limits_of(compared);
  const int ranks_per_node = compared.machine().placement().most_ranks_per_node();
  const Bytes of_node = limits.memory(row.bytes()) * ranks_per_node;
  const std::optional<Bytes> installed = compared.machine().platform().node.memory;
  std::string text = fmt::format("The table stops after {} with no failure row", format_size(last));
  if (!compared.table.abort_message.empty()) text += fmt::format(" (\"{}\")", compared.table.abort_message);
  text += fmt::format(". At {} the buffers take {:.0f} {} a rank and {:.0f} {} a node of {}", format_size(row.bytes()),
                      limits.memory(row.bytes()).real() / (limits.memory(row.bytes()) >= GiB ? GiB : MiB).real(),
                      limits.memory(row.bytes()) >= GiB ? "GiB" : "MiB",
                      of_node.real() / (of_node >= GiB ? GiB : MiB).real(), of_node >= GiB ? "GiB" : "MiB",
                      counted(ranks_per_node, "rank"));
  text += installed ? fmt::format("; the platform's nodes have {}. ", format_memory(*installed)) : ". ";

  std::vector<std::string> causes;
  const Bytes last_offset = limits.larger_buffer(row.bytes()) - row.bytes();
  if (last_offset > int_limit && limits.larger_buffer(last) - last <= int_limit) {
    causes.push_back(
        fmt::format("a 32-bit overflow in the MPI library, since this is the first size with offsets past 2^31 (the "
                    "last block starts at {} bytes), and Open MPI up to 1.6, for one, computes them as int",
                    last_offset.value()));
  }
  if (of_node > installed.value_or(32 * GiB) / 2)
    causes.emplace_back("the node running out of memory, which the kernel would have logged in dmesg on that node");
  if (causes.size() == 2) {
    text += fmt::format(
        "There are two candidate causes, and the file cannot tell which: {}; or {}. To tell them apart, run this size "
        "with half the ranks a node on twice the nodes: if it still dies, it is the overflow.",
        causes[0], causes[1]);
  } else {
    text += causes.empty() ? "Neither memory nor 32-bit offsets explain it; look for a time limit, a failed node, or a "
                             "paste that was cut short."
                           : fmt::format("The likely cause is {}.", causes[0]);
  }
  return text + fmt::format(" IMB stops before this size with {}.{}", stopping_flag(last), prediction(row));
}

}  // namespace

std::optional<Finding> find_wrong_data(const Series& series) {
  const auto first = std::ranges::find_if(series.points, [](const Point& point) { return point.sample.has_defects; });
  if (first == series.points.end()) return std::nullopt;
  return Finding{
      .kind = "defects",
      .benchmark = series.table.benchmark,
      .ranks = series.table.ranks.value_or(0),
      .bytes = first->sample.bytes,
      .message = fmt::format("The benchmark's own check found wrong data at {}. That is a fault of the library or the "
                             "hardware, and matters more than any time; the times of those calls were not compared. "
                             "Repeat it with another algorithm, another transport and other nodes to find which.",
                             sizes_with_wrong_data(series.points))};
}

void explain_failures(const Examination& examination) {
  const ComparedTable& compared = examination.compared();
  Bytes last;
  for (const ComparedRow& row : compared.rows) {
    const Status status = row.measured.sample.status;
    if (row.is_missing) examination.report("table-stops", row.bytes(), explain_stop(compared, row, last));
    if (status == Status::IntOverflow)
      examination.report(to_string(status), row.bytes(), explain_overflow(compared, row));
    if (status == Status::OutOfMemory)
      examination.report(to_string(status), row.bytes(), explain_memory_limit(compared, row));
    if (status == Status::TimeOut) {
      examination.report(to_string(status), row.bytes(),
                         "The table had used up IMB's time limit before this size. Raise it with -time SECONDS, or run "
                         "the large sizes alone with -msglog." +
                             prediction(row));
    }
    last = row.bytes();
  }
  if (compared.table.checks_results) {
    examination.report("checked-build", compared.rows.front().bytes(),
                       "This IMB was built with -DCHECK, which checks results inside the timed loop, so its times are "
                       "not those of MPI. Measure with a normal build.");
  }
}

}  // namespace collsim
