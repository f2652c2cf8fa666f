// What is commonly wrong with a run of nccl-tests. docs/diagnosis.md gives each rule.

#include <algorithm>
#include <cmath>

#include "analysis/validate/diagnosis.hpp"
#include "core/statistics.hpp"
#include "core/text.hpp"

namespace collsim {
namespace {

/// From here on, a table's largest rows show its bandwidth, and up to here its smallest show its latency.
constexpr Bytes bandwidth_bound_on_gpus = 16 * MiB;
constexpr Bytes latency_bound_on_gpus = 4 * KiB;
constexpr Bytes full_rate_per_rank = 6 * MiB;
constexpr Bytes full_rate_of_sendrecv = 256 * MiB;
constexpr std::size_t telling_rows = 3;
/// Factors on the simulated time. Sound clusters came within the first; half of the adapters give 2.
constexpr double suspect_slowdown = 1.7;
constexpr double faulty_slowdown = 2.4;
constexpr double slow_start = 3;
constexpr double unexpected_speedup = 1.5;
/// Sockets seldom carry more than this out of a node, and no InfiniBand that GPUs use is so slow.
constexpr Rate most_through_sockets{4e9};
/// A cause is named if its simulation is within this factor of the measurement.
constexpr double matching_factor = 1.3;

constexpr std::string_view network_log = "NCCL_DEBUG=INFO all_reduce_perf -b 1G -e 1G | grep -E 'NET/|GDRDMA'";

class GpuExaminer {
 public:
  GpuExaminer(const Examination& examination, const SimulationOptions& options)
      : examination_(examination),
        options_(options),
        table_(examination.compared()),
        log_(table_.table.run->gpus),
        rows_(timed_rows(table_)),
        largest_(*rows_.back()),
        job_(largest_.prediction.job),
        slowdown_(slowdown_of(std::span(rows_).last(std::min(telling_rows, rows_.size())))) {}

  [[nodiscard]] bool check() const {
    const bool spans_nodes = table_.machine().placement().node_count() > 1;
    const bool shows_bandwidth = largest_.bytes() >= bandwidth_bound_on_gpus;
    if (spans_nodes && (log_.uses_sockets || (shows_bandwidth && is_as_slow_as_sockets()))) return report(sockets());
    if (shows_bandwidth && slowdown_ > (is_at_full_rate() ? suspect_slowdown : suspect_slowdown_on_ramp()))
      return report(spans_nodes ? slow_network() : slow_node());
    if (shows_bandwidth && slowdown_ < 1 / unexpected_speedup) static_cast<void>(report(faster_machine()));
    const double start = slowdown_of(std::span(rows_).first(std::min(telling_rows, rows_.size())));
    return rows_.front()->bytes() <= latency_bound_on_gpus && start > slow_start && report(slow_latency(start));
  }

 private:
  /// The least, so that one odd row does not count.
  static double slowdown_of(std::span<const ComparedRow* const> rows) {
    return std::ranges::min(rows, {}, &ComparedRow::slowdown)->slowdown();
  }

  [[nodiscard]] bool is_at_full_rate() const {
    const bool is_sendrecv = job_.program.operation.collective == Collective::Sendrecv;
    return largest_.bytes() >= (is_sendrecv ? full_rate_of_sendrecv : full_rate_per_rank * table_.setup.layout.ranks);
  }
  /// Below that, the model is too fast by up to these factors on a sound cluster.
  [[nodiscard]] double suspect_slowdown_on_ramp() const {
    return job_.program.operation.collective == Collective::Sendrecv ? 5 : 2.7;
  }

  [[nodiscard]] bool report(Symptom symptom) const {
    symptom.factor = std::max(symptom.factor, slowdown_);
    examination_.report_whole(std::move(symptom));
    return true;
  }

  [[nodiscard]] Rate bus_rate(Seconds time) const {
    const Shape shape = job_.program.shape();
    return shape.total() / time * bus_factor(shape.collective, shape.ranks);
  }
  [[nodiscard]] Rate measured_rate() const { return bus_rate(largest_.measured_time().value_or(Seconds(1))); }

  [[nodiscard]] std::string comparison() const {
    return fmt::format("At {}, busbw is {} where {} should reach {}.", format_size(largest_.bytes()),
                       format_rate(measured_rate()), table_.machine().platform().name,
                       format_rate(bus_rate(largest_.simulated_time())));
  }

  [[nodiscard]] bool is_as_slow_as_sockets() const {
    const int senders = job_.program.operation.collective == Collective::Alltoall
                            ? table_.machine().placement().most_ranks_per_node()
                            : 1;
    return slowdown_ > faulty_slowdown && measured_rate() * senders < most_through_sockets;
  }

  /// How far the largest row would be from its measurement on that platform, as a factor.
  [[nodiscard]] double misfit_on(Platform platform) const {
    CollectiveJob job = job_.on(std::move(platform));
    job.program.choice = job.program.library->choose(job.program.shape());
    SimulationOptions options = options_;
    options.engine = Engine::Flow;
    const double ratio = simulate(job, options).timing.mean * largest_.prediction.correction() /
                         largest_.measured_time().value_or(Seconds(1));
    return std::max(ratio, 1 / ratio);
  }

  /// The count that explains the times best, if any does. A generated fabric is built anew with that many.
  [[nodiscard]] std::optional<int> matching_adapters() const {
    Platform platform = table_.machine().platform();
    if (platform.fabric.topology == Topology::Imported) return std::nullopt;
    std::optional<int> best;
    double least = matching_factor;
    for (int& adapters = platform.fabric.adapters_per_node; (adapters /= 2) > 0;) {
      if (const double misfit = misfit_on(platform); misfit < least) {
        least = misfit;
        best = adapters;
      }
    }
    return best;
  }

  [[nodiscard]] Symptom sockets() const {
    return {.kind = "tcp",
            .severity = Severity::Fault,
            .summary =
                fmt::format("NCCL {} TCP sockets in place of InfiniBand", log_.uses_sockets ? "used" : "probably used"),
            .evidence = comparison() + (log_.uses_sockets ? " The log says that its network is Socket."
                                                          : " That is the rate of sockets."),
            .advice =
                "Check that NCCL_IB_DISABLE is unset, that NCCL_IB_HCA names active ports, and that the job or its "
                "container has /dev/infiniband and libibverbs.",
            .command = "ibv_devinfo; " + std::string(network_log)};
  }

  [[nodiscard]] Symptom slow_network() const {
    const int expected = table_.machine().platform().fabric.adapters_per_node;
    const bool log_lacks_adapters =
        log_.adapters && *log_.adapters < std::min(expected, table_.machine().placement().most_ranks_per_node());
    const std::optional<int> adapters = log_lacks_adapters ? log_.adapters : matching_adapters();
    const bool could_be_staged = table_.machine().platform().gpu.has_gpudirect && log_.uses_gpudirect != true;
    const bool blames_gpudirect =
        !log_lacks_adapters &&
        (log_.uses_gpudirect == false ? could_be_staged : slowdown_ > faulty_slowdown || !adapters);
    std::vector<std::string> candidates{could_be_staged ? "no GPUDirect RDMA, or PCIe ACS on" : "PCIe ACS on"};
    if (adapters)
      candidates.insert(blames_gpudirect ? candidates.end() : candidates.begin(),
                        counted(*adapters, "adapter") + " per node");
    candidates.emplace_back("slower links than " + table_.machine().platform().fabric.link.name());
    Symptom symptom{
        .severity = slowdown_ > faulty_slowdown || log_lacks_adapters ? Severity::Fault : Severity::Warning,
        .evidence = fmt::format("{}{} Any of these could cause that: {}.", comparison(),
                                log_.uses_gpudirect == false ? " No connection in the log is marked GDRDMA." : "",
                                join(candidates, "; ")),
        .candidates = candidates};
    if (blames_gpudirect) {
      symptom.kind = "no-gpudirect";
      symptom.summary = fmt::format(
          "the bus bandwidth between nodes is {:.0f}% of what the adapters allow, as without GPUDirect RDMA or with "
          "PCIe ACS on",
          100 / slowdown_);
      symptom.advice =
          "Check that nvidia-peermem or DMA-BUF works, so that NCCL logs GDRDMA, and that ACS is off on the PCIe "
          "switches.";
      symptom.command = "lsmod | grep peermem; sudo lspci -vvv | grep ACSCtl; " + std::string(network_log);
    } else {
      symptom.kind = "one-rail";
      symptom.summary = fmt::format("NCCL {} {} per node, not {}", log_lacks_adapters ? "found" : "runs as if it had",
                                    counted(adapters.value_or(1), "adapter"), expected);
      symptom.advice = fmt::format(
          "Check that every port is active and that NCCL_IB_HCA lists it, and then GPUDirect and ACS. If the nodes "
          "have no more, give --set fabric.adapters={}.",
          adapters.value_or(1));
      symptom.command = "ibstat | grep -E 'CA |State|Rate'; " + std::string(network_log);
    }
    return symptom;
  }

  [[nodiscard]] Symptom slow_node() const {
    const bool has_nvlink = table_.machine().platform().gpu.nvlink != Nvlink::None;
    return {.kind = "slow-peer-access",
            .severity = slowdown_ > faulty_slowdown && has_nvlink ? Severity::Fault : Severity::Warning,
            .summary = fmt::format("the bus bandwidth inside the node is {:.0f}% of what its {} allow", 100 / slowdown_,
                                   has_nvlink ? "NVLinks" : "PCIe links"),
            .evidence = comparison() + " The GPUs may be talking through host memory, or over fewer links.",
            .advice =
                "Check that NCCL_P2P_DISABLE is unset, that all NVLinks are up, and that PCIe ACS is off. If the GPUs "
                "have no NVSwitch, give --set gpu.nvlink=direct or none.",
            .command = "nvidia-smi topo -m; nvidia-smi nvlink --status"};
  }

  [[nodiscard]] Symptom slow_latency(double factor) const {
    return {.kind = "slow-latency",
            .severity = Severity::Warning,
            .summary = fmt::format("small calls of NCCL take {:.1f} times as long as they should", factor),
            .evidence = fmt::format("At {}, a call takes {} where {} is expected.", format_size(rows_.front()->bytes()),
                                    measured_text(*rows_.front()), format_time(rows_.front()->simulated_time())),
            .advice =
                "Check that NCCL_PROTO and NCCL_ALGO are unset, and that each rank has cores of its own for NCCL's "
                "proxy threads.",
            .command = "env | grep NCCL_; srun --cpu-bind=verbose true",
            .factor = factor};
  }

  [[nodiscard]] Symptom faster_machine() const {
    return {.kind = "too-fast",
            .evidence = comparison() + " The machine is better than the platform, so a fault could go unnoticed.",
            .advice = "Describe it with --set fabric.link=, fabric.adapters= or fabric.sharp=yes."};
  }

  const Examination& examination_;
  const SimulationOptions& options_;
  const ComparedTable& table_;
  const GpuRun& log_;
  std::vector<const ComparedRow*> rows_;
  const ComparedRow& largest_;
  const CollectiveJob& job_;
  /// Of the largest rows.
  double slowdown_;
};

}  // namespace

bool check_for_gpu_faults(const Examination& examination, const SimulationOptions& options) {
  return !timed_rows(examination.compared()).empty() && GpuExaminer(examination, options).check();
}

Finding finding_of_death(const DiedRun& run) {
  const std::string where = run.hosts.empty() ? "" : " on " + run.hosts.front();
  const std::string when = run.last_size ? "after " + format_size(*run.last_size) : "before its first row";
  const bool lacks_memory = contains(run.message, "out of memory");
  const Bytes size = run.last_size.value_or(no_bytes);
  return finding_of(
      {.kind = "run-died",
       .severity = Severity::Fault,
       .summary = fmt::format("{} died{} {}", run.table.benchmark.empty() ? "the run" : run.table.title(), where, when),
       .evidence = fmt::format("The first failure{} was {}.{}", where, quote(run.message),
                               run.hosts.size() > 1 ? " Other hosts may only have lost their peer." : ""),
       .advice = lacks_memory ? "Lower -e, or check that no other process holds the GPUs' memory."
                              : fmt::format("Run it again with NCCL_DEBUG=WARN, which names the cause, and check the "
                                            "GPUs, the adapters and the limit on locked memory{}.",
                                            where),
       .command = "nvidia-smi; ibstat; ulimit -l; dmesg | grep -iE 'xid|mlx5'"},
      run.table, {.hosts = run.hosts}, size, size);
}

}  // namespace collsim
