#include <algorithm>
#include <bit>
#include <cmath>

#include "analysis/findings/rules.hpp"
#include "core/quantity.hpp"
#include "core/text.hpp"
#include "measurements/imb_limits.hpp"

namespace collsim {
namespace {

ImbLimits limits_of(const ComparedTable& compared) {
  return {.collective = compared.setup.collective,
          .ranks = compared.setup.layout.ranks,
          .bytes_are_vector = compared.rows.front().prediction.job.loop().operation.bytes_are_vector};
}

/// The flag that ends IMB's sizes at the last power of two up to `largest`.
std::string stopping_flag(Bytes largest) {
  return fmt::format("-msglog 0:{}",
                     std::bit_width(static_cast<std::uint64_t>(std::max(Bytes(1), largest).value())) - 1);
}

std::string prediction(const ComparedRow& row) {
  return fmt::format(" In the simulation, that size takes {}.", format_time(row.simulated_time()));
}

Symptom explain_overflow(const ComparedTable& compared, const ComparedRow& row) {
  const ImbLimits limits = limits_of(compared);
  const Bytes buffer = limits.larger_buffer(row.bytes());
  Symptom symptom{.kind = "int-overflow",
                  .summary = fmt::format("IMB refused {} at {}", compared.title(), format_size(row.bytes()))};
  if (buffer <= int_limit) {
    symptom.evidence =
        fmt::format("IMB reports an int overflow, but its larger buffer is only {}.", format_memory(buffer));
    symptom.advice = fmt::format("Check that the table really ran on {}.", counted(limits.ranks, "rank"));
    symptom.command = "collsim read " + shell_word(compared.table.file);
    return symptom;
  }
  const std::int64_t blocks = buffer / std::max(Bytes(4), row.bytes());
  const Bytes largest = int_limit / blocks;
  const Bytes power(static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(largest.value()))));
  symptom.summary += fmt::format(", since {} x {} overflows an int", blocks, format_size(row.bytes()));
  symptom.evidence = fmt::format(
      "{} x {} = {} bytes{}, and an int holds at most 2^31 - 1. IMB checks this product itself, because MPI takes "
      "counts and displacements as int, and refuses the row without calling MPI. Changing how it allocates memory "
      "therefore does not help. The largest size that works at {} is {} bytes; among IMB's sizes, {} ({}).{}",
      blocks, format_size(row.bytes()), buffer.value(), buffer == int_limit + Bytes(1) ? " = 2^31" : "",
      counted(limits.ranks, "rank"), largest.value(), format_size(power), power.value(), prediction(row));
  symptom.advice = fmt::format("Stop {} at {} with {}, or list sizes with -msglen FILE.", compared.table.benchmark,
                               format_size(power), stopping_flag(largest));
  symptom.command = fmt::format("mpirun -n {0} IMB-MPI1 -npmin {0} {1} {2}", limits.ranks, stopping_flag(largest),
                                shell_word(compared.table.benchmark));
  return symptom;
}

Symptom explain_memory_limit(const ComparedTable& compared, const ComparedRow& row) {
  const ImbLimits limits = limits_of(compared);
  const double needed = limits.needed_gib(row.bytes());
  const int ranks_per_node = compared.most_ranks_per_node();
  const std::optional<Bytes> reported = row.measured.sample.needed;
  const bool disagrees = reported && std::abs(reported->real() / GiB.real() - needed) > 0.0015;
  return {.kind = "out-of-mem",
          .evidence = fmt::format(
              "Its buffers need {:.3f} GB per rank{}, more than IMB's own budget (-mem {}); no allocation failed.{}",
              needed, disagrees ? fmt::format(" (IMB says {:.3f})", reported->real() / GiB.real()) : "",
              printable(compared.table.run->argument("-mem").value_or("1")), prediction(row)),
          .advice = fmt::format(
              "To run it, give -mem {:.2f} and have {} free on a node of {}.{}", needed + 0.01,
              format_memory(limits.memory(row.bytes()) * ranks_per_node), counted(ranks_per_node, "rank"),
              limits.overflows(row.bytes()) ? " But its int displacements would then overflow, so this size cannot run."
                                            : "")};
}

std::string in_whole_units(Bytes size) {
  return fmt::format("{:.0f} {}", size.real() / (size >= GiB ? GiB : MiB).real(), size >= GiB ? "GiB" : "MiB");
}

Symptom explain_stop(const ComparedTable& compared, const ComparedRow& row, Bytes last) {
  const ImbLimits limits = limits_of(compared);
  const int ranks_per_node = compared.most_ranks_per_node();
  const Bytes of_node = limits.memory(row.bytes()) * ranks_per_node;
  const std::optional<Bytes> installed = compared.platform().node.memory;
  const Complaint complaint = compared.table.complaint.value_or(Complaint());
  const std::string abort_message = complaint.ended_run ? complaint.text : "";
  // A job that the scheduler ended is no fault of the machine.
  const bool has_crashed = complaint.ended_run && complaint.known->gravity != Gravity::Stop;
  Symptom symptom{
      .kind = "table-stops",
      .severity = has_crashed ? Severity::Fault : Severity::Warning,
      .summary = fmt::format("{} {} at {}", compared.title(), has_crashed ? "died" : "stops", format_size(row.bytes())),
      .evidence =
          fmt::format("The table stops after {} with no failure row{}. At {} the buffers take {} per rank and {} per "
                      "node of {}{}.{} ",
                      format_size(last), abort_message.empty() ? "" : fmt::format(" (\"{}\")", abort_message),
                      format_size(row.bytes()), in_whole_units(limits.memory(row.bytes())), in_whole_units(of_node),
                      counted(ranks_per_node, "rank"),
                      installed ? "; the platform's nodes have " + format_memory(*installed) : "", prediction(row)),
      .advice = fmt::format("Stop {} before that size with {}", compared.table.benchmark, stopping_flag(last)),
      .command = "dmesg | grep -i 'out of memory'    # on the job's nodes"};
  std::vector<std::string> causes;
  const Bytes last_offset = limits.larger_buffer(row.bytes()) - row.bytes();
  if (last_offset > int_limit && limits.larger_buffer(last) - last <= int_limit) {
    symptom.candidates.emplace_back("a 32-bit overflow in the MPI library");
    causes.push_back(
        fmt::format("a 32-bit overflow in the MPI library, since this is the first size with offsets past 2^31 (the "
                    "last block starts at {} bytes), and Open MPI up to 1.6, for one, computes them as int",
                    last_offset.value()));
  }
  if (of_node > installed.value_or(32 * GiB) / 2) {
    symptom.candidates.push_back(fmt::format("running out of memory ({} per node)", in_whole_units(of_node)));
    causes.emplace_back("the node running out of memory, which the kernel would have logged in dmesg on that node");
  }
  if (causes.empty()) {
    symptom.evidence += "Neither memory nor 32-bit offsets explain it.";
    symptom.advice = symptom.command = "";
    return symptom;
  }
  symptom.summary += ", from " + join(symptom.candidates, " or ");
  symptom.evidence += causes.size() == 1 ? fmt::format("The likely cause is {}.", causes[0])
                                         : fmt::format(
                                               "There are two candidate causes, and the file cannot tell which: "
                                               "{}; or {}.",
                                               causes[0], causes[1]);
  symptom.advice += causes.size() == 1 ? "."
                                       : ". To find the cause, run it with half the ranks per node on twice the nodes: "
                                         "if it still dies, it is the overflow.";
  return symptom;
}

}  // namespace

void test_defects(const Examination& examination) {
  std::vector<Point> wrong;
  for (const ComparedRow& row : examination.compared().rows) {
    if (row.measured.sample.has_defects) wrong.push_back(row.measured);
  }
  if (wrong.empty()) return;
  const std::string sizes = sizes_with_wrong_data(wrong);
  examination.report(
      {.kind = "defects",
       .summary = fmt::format("{} delivered wrong data at {}", examination.compared().table.title(), sizes),
       .evidence =
           fmt::format("The benchmark's own check found wrong data at {}. That is a fault of the library or the "
                       "hardware, and matters more than any time; the times of those calls were not compared.",
                       sizes)},
      wrong.front().sample.bytes, wrong.back().sample.bytes);
}

void test_failure_rows(const Examination& examination) {
  const ComparedTable& compared = examination.compared();
  Bytes last;
  for (const ComparedRow& row : compared.rows) {
    const Status status = row.measured.sample.status;
    if (row.is_missing) examination.report(explain_stop(compared, row, last), row.bytes());
    if (status == Status::IntOverflow) examination.report(explain_overflow(compared, row), row.bytes());
    if (status == Status::OutOfMemory) examination.report(explain_memory_limit(compared, row), row.bytes());
    if (status == Status::TimeOut) {
      examination.report({.kind = "time-out",
                          .evidence = "The table had used up IMB's time limit before this size." + prediction(row)},
                         row.bytes());
    }
    last = row.bytes();
  }
  if (compared.table.checks_results) {
    examination.report_whole({.kind = "checked-build",
                              .evidence =
                                  "This IMB was built with -DCHECK, which checks results inside the timed loop, "
                                  "so its times are not those of MPI."});
  }
}

}  // namespace collsim
