#include "analysis/validate/setup.hpp"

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

/// The bus bandwidth of the largest sizes.
Rate published_bus_rate(const KnownGpu& gpu, const Job& job, int nodes) {
  const Shape shape = job.loop().shape();
  const int on_node = divide_up(shape.ranks, nodes);
  Rate inside =
      shape.collective == Collective::Allreduce && on_node >= gpus_of_published_node ? gpu.allreduce : gpu.ring;
  if (gpu.has_direct_links) {
    const int links = shape.collective == Collective::Sendrecv ? 1 : on_node - 1;
    inside = on_node == 1 ? unlimited : inside * (static_cast<double>(links) / (gpus_of_published_node - 1));
  }
  if (nodes == 1) return inside;
  const Platform& platform = job.machine->platform();
  const Rate adapter = platform.fabric.link.rate() * platform.node.adapter_efficiency;
  const double adapters =
      std::max(1.0, on_node * std::min(1.0, 1.0 * platform.fabric.adapters_per_node / platform.node.gpus));
  if (shape.collective == Collective::Sendrecv) return std::min(inside, adapter);
  // In an alltoall each GPU sends its own blocks out of the node, where a ring passes through all adapters at once.
  const double share =
      shape.collective == Collective::Alltoall ? (shape.ranks - 1.0) / (shape.ranks - on_node) / on_node : 1;
  return std::min(inside, adapter * (adapters * share));
}

}  // namespace

void expect_published_times(const KnownGpu& gpu, ComparedTable& table) {
  const int nodes = table.node_count();
  for (ComparedRow& row : table.rows) {
    const Shape shape = row.prediction.job.loop().shape();
    const Rate full_rate = published_bus_rate(gpu, row.prediction.job, nodes);
    // The ramp comes from delays, which a slower link hides sooner.
    const double half_rate_size = gpu.half_rate_size.real() * std::sqrt(1.0 * shape.ranks / gpus_of_published_node) *
                                  (nodes > 1 ? full_rate / gpu.allreduce : 1);
    const double size = std::max(1.0, row.bytes().real());
    const Rate rate = full_rate / (1 + std::pow(half_rate_size / size, ramp_exponent));
    const Seconds time = gpu.latency * std::max(1.0, std::log2(2 * nodes)) +
                         row.bytes() / rate * bus_factor(shape.collective, shape.ranks);
    const bool is_published = shape.collective == Collective::Allreduce || nodes > 1;
    const double high = size >= full_rate_from * half_rate_size
                            ? (is_published ? high_of_published_rate : high_at_full_rate)
                        : shape.collective == Collective::Sendrecv ? high_of_sendrecv_on_ramp
                                                                   : high_on_ramp;
    row.prediction.timing = {.min = time, .max = time, .mean = time, .messages = shape.ranks};
    row.prediction.adjustment = Adjustment{.low = low_of_published, .high = high, .typical_coverage = 0};
  }
}

}  // namespace collsim
