#include "output/nccl_tests/study.hpp"

#include "core/text.hpp"
#include "output/documents/pieces.hpp"
#include "platform/fabric/network.hpp"

namespace collsim {
namespace {

void write_devices(std::ostream& out, const Machine& machine) {
  out << "#\n# Using devices\n";
  for (int rank = 0; rank < machine.placement().ranks(); ++rank) {
    const Location& location = machine.placement().location_of(Rank{rank});
    out << fmt::format("#  Rank {:2} Group  0 Pid {:6} on {:>10} device {:2} [0x00] {}\n", rank, 0,
                       printable(machine.network().fabric.node(location.host).name),
                       location.device % machine.platform().node.gpus, machine.platform().gpu.model.device_name);
  }
}

/// The simulation does not tell the two loops apart, and checks no data.
void write_nccl_tests_row(std::ostream& out, const Prediction& prediction) {
  constexpr Bytes float_size{4};
  const Shape shape = prediction.job.loop().shape();
  const CollectiveTraits& kind = traits(shape.collective);
  const Seconds time = prediction.timing.mean;
  const std::string result = fmt::format("  {:7.2f}  {:6.2f}  {:6.2f}  {:>6}", time / microsecond,
                                         prediction.job.loop().algorithm_bandwidth(time).value() / 1e9,
                                         prediction.job.loop().bus_bandwidth(time).value() / 1e9, "N/A");
  out << fmt::format("{:12}  {:12}  {:>8}  {:>6}  {:6}{}{}\n", shape.total().value(), shape.bytes / float_size, "float",
                     kind.reduces || kind.pattern ? "sum" : "none", kind.rooted ? shape.root : -1, result, result);
}

void write_nccl_tests_table(std::ostream& out, const RowGroup& group) {
  const BenchmarkLoop& first = group.front()->prediction.job.loop();
  out << fmt::format("# Collective test starting: {}\n", nccl_tests_program(first.operation.collective))
      << fmt::format(
             "# nThread 1 nGpus 1 minBytes {} maxBytes {} warmup iters: 0 iters: {} agg iters: 1 validation: 0 graph: "
             "0\n",
             first.operation.bytes.value(), group.back()->prediction.job.loop().operation.bytes.value(),
             first.iterations);
  write_devices(out, *group.front()->prediction.job.machine);
  out << fmt::format("#\n#{:>74}{:>31}\n", "out-of-place", "in-place")
      << fmt::format("#{:>11}{:>14}{:>10}{:>8}{:>8}{}{}\n", "size", "count", "type", "redop", "root",
                     "     time   algbw   busbw  #wrong", "     time   algbw   busbw  #wrong")
      << fmt::format("#{:>11}{:>14}{:>51}{:>33}\n", "(B)", "(elements)", "(us)  (GB/s)  (GB/s)",
                     "(us)  (GB/s)  (GB/s)");
  Rate sum;
  for (const StudyRow* row : group) {
    write_nccl_tests_row(out, row->prediction);
    sum += row->prediction.job.loop().bus_bandwidth(row->prediction.timing.mean);
  }
  out << fmt::format("# Out of bounds values : 0 OK\n# Avg bus bandwidth    : {:.6g}\n#\n",
                     sum.value() / 1e9 / static_cast<double>(group.size()));
}

}  // namespace

std::string nccl_tests_program(Collective collective) {
  switch (collective) {
    case Collective::Allreduce: return "all_reduce_perf";
    case Collective::Allgather: return "all_gather_perf";
    case Collective::Bcast: return "broadcast_perf";
    case Collective::ReduceScatterBlock: return "reduce_scatter_perf";
    default: return fmt::format("{}_perf", traits(collective).name);
  }
}

void write_study_nccl_tests(std::ostream& out, const Study& study) {
  const Job& first = study.rows.front().prediction.job;
  const LibraryVersion version = first.program->library->version().value_or(LibraryVersion());
  out << fmt::format("# Simulated by collsim {} on {}, not measured\n", COLLSIM_VERSION,
                     printable(first.machine->platform().name))
      << fmt::format("NCCL version {}.{}.0\n", version.major, version.minor);
  for (const RowGroup& group : group_rows(study, true)) write_nccl_tests_table(out, group);
}

}  // namespace collsim
