#include "analysis/hardware/published_times.hpp"

#include <cmath>

namespace collsim {
namespace {

/// The published figures are for this many GPUs.
constexpr int gpus_of_published_node = 8;
/// From the B200's 401 GB/s at 64 MiB and 723 at 1 GiB.
constexpr double ramp_exponent = 0.7;
/// From this many times its half-rate size, a call shows the rate of the links, and the range is narrow.
constexpr double full_rate_from = 16;
constexpr double high_at_full_rate = 1.7;
constexpr double high_of_published_rate = 1.45;
constexpr double high_on_ramp = 3;
constexpr double high_of_sendrecv_on_ramp = 5;
constexpr double low_of_published = 0.7;

}  // namespace

int nvlink_domains(const KnownGpu& gpu, const ComparedTable& table) {
  const GpuRun& log = table.table.run->gpus;
  const int hosts = table.node_count();
  if (gpu.domain <= gpus_of_published_node || log.has_nvlink_between_hosts == false) return hosts;
  return std::min(hosts, log.nvlink_domains.value_or(divide_up(table.setup.layout.ranks, gpu.domain)));
}

Rate published_bus_rate(const KnownGpu& gpu, const Job& job, int domains) {
  const Shape shape = job.loop().shape();
  const int in_domain = divide_up(shape.ranks, domains);
  Rate inside =
      shape.collective == Collective::Allreduce && in_domain >= gpus_of_published_node ? gpu.allreduce : gpu.ring;
  if (gpu.has_direct_links) {
    const int links = shape.collective == Collective::Sendrecv ? 1 : in_domain - 1;
    inside = in_domain == 1 ? unlimited : inside * (static_cast<double>(links) / (gpu.domain - 1));
  }
  if (domains == 1) return inside;
  const Platform& platform = job.machine->platform();
  const Rate adapter = platform.fabric.link.rate() * platform.node.adapter_efficiency;
  const double adapters =
      std::max(1.0, in_domain * std::min(1.0, 1.0 * platform.fabric.adapters_per_node / platform.node.gpus));
  if (shape.collective == Collective::Sendrecv) return std::min(inside, adapter);
  // In an alltoall each GPU sends its own blocks out of the domain, where a ring passes through all adapters at once.
  const double share =
      shape.collective == Collective::Alltoall ? (shape.ranks - 1.0) / (shape.ranks - in_domain) / in_domain : 1;
  return std::min(inside, adapter * (adapters * share));
}

void expect_published_times(const KnownGpu& gpu, ComparedTable& table) {
  const int domains = nvlink_domains(gpu, table);
  for (ComparedRow& row : table.rows) {
    const Shape shape = row.prediction.job.loop().shape();
    const Rate full_rate = published_bus_rate(gpu, row.prediction.job, domains);
    // The ramp comes from delays, which a slower link hides sooner.
    const double half_rate_size = gpu.half_rate_size.real() * std::sqrt(1.0 * shape.ranks / gpus_of_published_node) *
                                  (domains > 1 ? full_rate / gpu.allreduce : 1);
    const double size = std::max(1.0, row.bytes().real());
    const Rate rate = full_rate / (1 + std::pow(half_rate_size / size, ramp_exponent));
    const Seconds time = gpu.latency * std::max(1.0, std::log2(2 * domains)) +
                         row.bytes() / rate * bus_factor(shape.collective, shape.ranks);
    const bool is_published = shape.collective == Collective::Allreduce || domains > 1;
    const double high = size >= full_rate_from * half_rate_size
                            ? (is_published ? high_of_published_rate : high_at_full_rate)
                        : shape.collective == Collective::Sendrecv ? high_of_sendrecv_on_ramp
                                                                   : high_on_ramp;
    row.prediction.timing = {.min = time, .max = time, .mean = time, .messages = shape.ranks};
    row.prediction.adjustment = Adjustment{.low = low_of_published, .high = high, .typical_coverage = 0};
  }
}

}  // namespace collsim
