// What is commonly wrong with a run of nccl-tests. docs/diagnosis.md gives each rule.

#include <algorithm>
#include <cmath>

#include "analysis/findings/rules.hpp"
#include "analysis/findings/trial.hpp"
#include "core/statistics.hpp"
#include "core/text.hpp"
#include "platform/platform_file.hpp"

namespace collsim {
namespace {

/// From here on, a table's largest rows show its bandwidth, and up to here its smallest show its latency.
constexpr Bytes bandwidth_bound_on_gpus = 16 * MiB;
constexpr Bytes latency_bound_on_gpus = 4 * KiB;
constexpr Bytes full_rate_per_rank = 6 * MiB;
constexpr Bytes full_rate_of_sendrecv = 256 * MiB;
constexpr std::size_t telling_rows = 3;
/// Factors on the simulated time. Sound clusters came within the first; half of the adapters give 2.
constexpr double suspect_slowdown = 1.56;
constexpr double faulty_slowdown = 2.4;
constexpr double slow_start = 4.5;
constexpr double unexpected_speedup = 1.5;
/// Sockets seldom carry more than this out of a node, and no InfiniBand that GPUs use is so slow.
constexpr Rate most_through_sockets{4e9};
/// A cause is named if its simulation is within this factor of the measurement.
constexpr double matching_factor = 1.3;

constexpr std::string_view network_log = "NCCL_DEBUG=INFO all_reduce_perf -b 1G -e 1G | grep -E 'NET/|GDRDMA'";

class GpuExaminer {
 public:
  explicit GpuExaminer(const Examination& examination)
      : examination_(examination),
        table_(examination.compared()),
        log_(table_.table.run->gpus),
        rows_(timed_rows(table_)),
        largest_(*rows_.back()),
        job_(largest_.prediction.job),
        gpu_(examination.inquiry().hardware.gpu.value_or(KnownGpu())),
        slowdown_(slowdown_of(telling_end())) {}

  [[nodiscard]] std::string comparison() const {
    return fmt::format("At {}, busbw is {} where {} should reach {}.", format_size(largest_.bytes()),
                       format_rate(measured_rate()), is_simulated() ? table_.platform().name : gpu_.name,
                       format_rate(job_.loop().bus_bandwidth(largest_.simulated_time())));
  }

  [[nodiscard]] bool is_as_slow_as_sockets() const {
    const int senders = job_.loop().operation.collective == Collective::Alltoall ? table_.most_ranks_per_node() : 1;
    return shows_bandwidth() && slowdown_ > faulty_slowdown && measured_rate() * senders < most_through_sockets;
  }

  /// Trays that NVLink could join, and that the log or the rate shows to use their adapters.
  void check_domain() const {
    const Layout& layout = table_.setup.layout;
    const int hosts = divide_up(layout.ranks, layout.ranks_per_node);
    if (!is_simulated() || hosts == 1) return;
    const Platform& platform = table_.platform();
    const bool says_so = log_.has_nvlink_between_hosts == false;
    if (says_so ? is_slow() : log_.has_nvlink_between_hosts || platform.gpu.domain_nodes == 1 || !is_slow()) return;
    const std::string& usual = platform.gpu.model.platform;
    const int rack = says_so && !usual.empty() ? load_platform(usual, {}, platform.installation).gpu.domain_nodes
                                               : platform.gpu.domain_nodes;
    if (rack == 1) return;
    if (!says_so) {
      const Rate of_adapters = rate_with_domains_of(1);
      if (measured_rate() > matching_factor * of_adapters || measured_rate() < of_adapters / suspect_slowdown) return;
    }
    report({.kind = "no-nvlink",
            .summary = fmt::format("the {} trays talk through their adapters, at {}, and not through NVLink", hosts,
                                   format_rate(measured_rate())),
            .evidence = fmt::format("{} That is normal only between racks: inside one, busbw should reach {}.",
                                    says_so ? "The log says MNNVL 0." : "The rate is that of the adapters.",
                                    format_rate(rate_with_domains_of(rack)))});
  }

  void check_bandwidth() const {
    if (is_slow()) {
      report(table_.node_count() > 1 ? slow_network() : slow_node());
    } else if (shows_bandwidth() && slowdown_of(std::span(rows_).last(1)) < 1 / unexpected_speedup) {
      report({.kind = "too-fast",
              .severity = largest_.slowdown() < 1 / faulty_slowdown ? Severity::Unknown : Severity::Note,
              .summary = fmt::format("{} is {:.1f}x faster than expected, so it ran on better hardware", table_.title(),
                                     1 / largest_.slowdown()),
              .evidence = comparison() + " The machine is better than the platform, so a fault could go unnoticed.",
              .advice = "Describe it with --set fabric.link=, fabric.adapters= or fabric.sharp=yes."});
    }
  }

  void check_latency() const {
    const double factor = slowdown_of(std::span(rows_).first(std::min(telling_rows, rows_.size())));
    if (rows_.front()->bytes() > latency_bound_on_gpus || factor < slow_start) return;
    report({.kind = "slow-latency",
            .summary = fmt::format("small calls of NCCL take {:.1f} times as long as they should", factor),
            .evidence = fmt::format("At {}, a call takes {} where {} is expected.", format_size(rows_.front()->bytes()),
                                    measured_text(*rows_.front()), format_time(rows_.front()->simulated_time())),
            .advice =
                "Check that NCCL_PROTO and NCCL_ALGO are unset, and that each rank has cores of its own for NCCL's "
                "proxy threads.",
            .command = "env | grep NCCL_; srun --cpu-bind=verbose true",
            .factor = factor});
  }

 private:
  /// The least, so that one odd row does not count.
  static double slowdown_of(std::span<const ComparedRow* const> rows) {
    return std::ranges::min(rows, {}, &ComparedRow::slowdown)->slowdown();
  }

  /// The last rows, unless they lie far apart.
  [[nodiscard]] std::span<const ComparedRow* const> telling_end() const {
    const auto is_near_end = [&](const ComparedRow* row) { return row->bytes() > largest_.bytes() / 5; };
    const std::size_t near = std::ranges::count_if(rows_, is_near_end);
    return std::span(rows_).last(std::min({telling_rows, rows_.size(), std::max<std::size_t>(2, near)}));
  }

  [[nodiscard]] bool is_simulated() const { return table_.expectation == Expectation::Simulated; }
  [[nodiscard]] bool shows_bandwidth() const { return largest_.bytes() >= bandwidth_bound_on_gpus; }

  /// Below the full rate, the model is too fast by up to 2.7 on a sound cluster, or 5 for a sendrecv; but not at
  /// every size.
  [[nodiscard]] bool is_slow() const {
    constexpr std::size_t rows_of_a_whole_curve = 12;
    if (!shows_bandwidth()) return false;
    if (!is_simulated()) return slowdown_ > largest_.highest_slowdown();
    const bool is_sendrecv = job_.loop().operation.collective == Collective::Sendrecv;
    if (largest_.bytes() >= (is_sendrecv ? full_rate_of_sendrecv : full_rate_per_rank * table_.setup.layout.ranks))
      return slowdown_ > suspect_slowdown;
    return slowdown_ > (is_sendrecv ? 5 : 2.7) ||
           (rows_.size() >= rows_of_a_whole_curve && slowdown_ > suspect_slowdown &&
            medians_of(rows_, &ComparedRow::slowdown).all > suspect_slowdown);
  }

  void report(Symptom symptom) const {
    symptom.factor = std::max(symptom.factor, slowdown_);
    examination_.report_whole(std::move(symptom));
  }

  [[nodiscard]] Rate measured_rate() const { return job_.loop().bus_bandwidth(largest_.time()); }

  [[nodiscard]] Rate rate_with_domains_of(int nodes) const {
    Platform platform = table_.platform();
    platform.gpu.domain_nodes = nodes;
    return job_.loop().bus_bandwidth(
        simulate_variant(job_.on(std::move(platform)), true, examination_.simulation().workers.monitor).mean);
  }

  /// The count that explains the times best, if any does. A generated fabric is built anew with that many.
  [[nodiscard]] std::optional<int> matching_adapters() const {
    const FabricSpec& fabric = table_.platform().fabric;
    if (fabric.topology == Topology::Imported) return std::nullopt;
    const FaultTrial trial({&table_}, examination_.simulation(), FaultTrial::Rows::Largest);
    std::optional<int> best;
    double least = std::log(matching_factor);
    for (int adapters = fabric.adapters_per_node / 2; adapters > 0; adapters /= 2) {
      const Damage fewer = [=](Platform& platform) { platform.fabric.adapters_per_node = adapters; };
      const double misfit = is_simulated() ? trial.misfits(with_damage(fewer)).front()
                                           : std::abs(std::log(slowdown_ * adapters / fabric.adapters_per_node));
      if (misfit < least) best = adapters;
      least = std::min(least, misfit);
    }
    return best;
  }

  [[nodiscard]] Symptom slow_network() const {
    const int expected = table_.platform().fabric.adapters_per_node;
    const bool log_lacks_adapters = log_.adapters && *log_.adapters < std::min(expected, table_.most_ranks_per_node());
    const std::optional<int> adapters = log_lacks_adapters ? log_.adapters : matching_adapters();
    const bool could_be_staged = table_.platform().gpu.has_gpudirect && log_.uses_gpudirect != true;
    const bool blames_gpudirect =
        !log_lacks_adapters &&
        (log_.uses_gpudirect == false ? could_be_staged : slowdown_ > faulty_slowdown || !adapters);
    std::vector<std::string> candidates{could_be_staged ? "no GPUDirect RDMA, or PCIe ACS on" : "PCIe ACS on"};
    if (adapters)
      candidates.insert(blames_gpudirect ? candidates.end() : candidates.begin(),
                        counted(*adapters, "adapter") + " per node");
    candidates.emplace_back("slower links than " + table_.platform().fabric.link.name());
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
    const bool has_nvlink = table_.platform().gpu.nvlink != Nvlink::None;
    return {.kind = "slow-peer-access",
            .severity = slowdown_ > faulty_slowdown && has_nvlink ? Severity::Fault : Severity::Warning,
            .summary = fmt::format("the bus bandwidth inside the {} is {:.0f}% of what its {} allow",
                                   table_.setup.layout.ranks > table_.setup.layout.ranks_per_node ? "rack" : "node",
                                   100 / slowdown_,
                                   gpu_.has_direct_links ? "links"
                                   : has_nvlink          ? "NVLinks"
                                                         : "PCIe links"),
            .evidence = comparison() + " The GPUs may be talking through host memory, or over fewer links.",
            .advice = gpu_.has_direct_links
                          ? "Check that NCCL_P2P_DISABLE is unset, and that all links between the GPUs are up."
                          : "",
            .command = gpu_.has_direct_links ? "rocm-smi --showtopo" : ""};
  }

  const Examination& examination_;
  const ComparedTable& table_;
  const GpuRun& log_;
  std::vector<const ComparedRow*> rows_;
  const ComparedRow& largest_;
  const Job& job_;
  KnownGpu gpu_;
  /// Of the largest rows.
  double slowdown_;
};

std::optional<GpuExaminer> examiner_of(const Examination& examination) {
  return timed_rows(examination.compared()).empty() ? std::nullopt : std::optional<GpuExaminer>(examination);
}

}  // namespace

void test_sockets(const Examination& examination) {
  const std::optional<GpuExaminer> examiner = examiner_of(examination);
  const bool says_so = examination.compared().table.run->gpus.uses_sockets;
  if (examination.compared().node_count() == 1 || !(says_so || (examiner && examiner->is_as_slow_as_sockets()))) return;
  examination.report_whole(
      {.kind = "tcp",
       .summary = fmt::format("NCCL {} TCP sockets in place of InfiniBand", says_so ? "used" : "probably used"),
       .evidence = (examiner ? examiner->comparison() + " " : "") +
                   (says_so ? "The log says that its network is Socket." : "That is the rate of sockets."),
       .advice = "Check that NCCL_IB_DISABLE is unset, that NCCL_IB_HCA names active ports, and that the job or its "
                 "container has /dev/infiniband and libibverbs.",
       .command = "ibv_devinfo; " + std::string(network_log),
       .factor = medians_of(timed_rows(examination.compared()), &ComparedRow::slowdown).all,
       .holds_anywhere = true});
}

void test_nvlink_domain(const Examination& examination) {
  if (const std::optional<GpuExaminer> examiner = examiner_of(examination)) examiner->check_domain();
}

void test_bus_bandwidth(const Examination& examination) {
  if (const std::optional<GpuExaminer> examiner = examiner_of(examination)) examiner->check_bandwidth();
}

void test_gpu_latency(const Examination& examination) {
  if (const std::optional<GpuExaminer> examiner = examiner_of(examination)) examiner->check_latency();
}

}  // namespace collsim
