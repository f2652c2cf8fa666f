#include <algorithm>
#include <cmath>
#include <map>

#include "analysis/findings/rules.hpp"
#include "core/quantity.hpp"
#include "core/text.hpp"

namespace collsim {
namespace {

constexpr double wide_spread = 2;
constexpr double noisy_runs = 0.25;
constexpr std::int64_t enough_repetitions = 10;
/// Benchmarks print two decimals.
constexpr Seconds rounding = 0.01 * microsecond;

/// The messages that share a link with that of any one pair of a benchmark, at the least. Pairs that stream keep it
/// busy all the time, while those of a ping-pong may take turns.
std::int64_t fewest_pairs_on_a_link(const Job& job) {
  const Placement& placement = job.machine->placement();
  const int pairs = placement.ranks() / 2;
  std::map<NodeId, std::int64_t> senders;
  for (int rank = 0; rank < pairs; ++rank) {
    if (placement.node_of(Rank{rank}) == placement.node_of(Rank{rank + pairs})) return 0;
    ++senders[placement.node_of(Rank{rank})];
  }
  std::int64_t fewest = job.loop().operation.collective == Collective::OsuMultiLatency ? 1 : pairs;
  for (const auto& [node, count] : senders) fewest = std::min(fewest, count);
  return fewest;
}

/// The bytes that must cross one node's link in one direction, whatever the algorithm.
Bytes unavoidable_traffic(const Job& job) {
  const Shape shape = job.loop().shape();
  const std::int64_t here = job.machine->placement().most_ranks_per_node();
  const std::int64_t elsewhere = shape.ranks - here;
  if (elsewhere == 0) return no_bytes;
  using enum Collective;
  switch (shape.collective) {
    case Gather:
    case Gatherv:
    case Scatter:
    // With a rotating root, calls to different nodes overlap.
    case Scatterv: return shape.bytes * (job.loop().method == Method::Imb3 ? 1 : elsewhere);
    case Allgather:
    case Allgatherv:
    case ReduceScatter:
    case ReduceScatterBlock: return shape.bytes * elsewhere;
    case Alltoall:
    case Alltoallv: return shape.bytes * (here * elsewhere);
    case Bcast:
    case Reduce: return job.loop().method == Method::Imb3 ? shape.bytes / 2 : shape.bytes;
    case Uniband:
    case Biband:
    case OsuMultiLatency:
    case OsuMultiBandwidth: return shape.bytes * fewest_pairs_on_a_link(job);
    default: return shape.bytes;
  }
}

/// The least time that the row's bytes need on a node's links, over the measured one.
double share_of_limit(const ComparedTable& table, const ComparedRow& row) {
  // A mean over ranks includes those that do little.
  if (!(row.measured_time() > Seconds(0)) || (!row.measured.sample.max && traits(table.setup.collective).overlaps))
    return 0;
  return unavoidable_traffic(row.prediction.job) / table.machine().fastest_node_rate() / (1.01 * row.time() + rounding);
}

}  // namespace

bool beats_its_links(const ComparedTable& table) {
  return std::ranges::any_of(table.rows, [&](const ComparedRow& row) { return share_of_limit(table, row) > 1; });
}

void test_physical_limit(const Examination& examination) {
  const Platform& platform = examination.compared().platform();
  const Rate rate = examination.compared().machine().fastest_node_rate();
  const auto floor_of = [&](const ComparedRow& row) { return unavoidable_traffic(row.prediction.job) / rate; };
  examination.report_runs(
      [&](const ComparedRow& row) { return share_of_limit(examination.compared(), row); },
      [&](const std::string& sizes, const ComparedRow& worst) -> Symptom {
        return {
            .kind = "too-fast",
            .severity = examination.inquiry().hardware.may_be_exceeded ? Severity::Note : Severity::Warning,
            .summary = fmt::format("{} is faster than the links of {} allow, so it ran on another machine or layout",
                                   examination.compared().title(), platform.name),
            .evidence = fmt::format("{} the time is shorter than {} physically allows: {} must cross one node's link, "
                                    "which takes {} at {}, but {} was measured. The real machine has a faster link or "
                                    "several adapters, or the ranks were on fewer nodes.",
                                    sizes, platform.name, format_memory(unavoidable_traffic(worst.prediction.job)),
                                    format_time(floor_of(worst)), format_rate(rate), measured_text(worst)),
            .factor = floor_of(worst) / worst.time()};
      });
}

void test_rank_spread(const Examination& examination) {
  // Eager senders return at once, so in a rooted collective a wide spread is normal.
  if (traits(examination.compared().setup.collective).overlaps && examination.compared().setup.method != Method::Imb3)
    return;
  examination.report_runs(
      [](const ComparedRow& row) {
        const Sample& sample = row.measured.sample;
        if (!sample.min || !sample.max || row.prediction.simulated.engine == Engine::Hockney) return 0.0;
        const double expected = (row.prediction.timing.max + rounding) / (row.prediction.timing.min + rounding);
        return (*sample.max + rounding) / (*sample.min + rounding) / (expected * wide_spread);
      },
      [](const std::string& sizes, const ComparedRow& worst) -> Symptom {
        return {.kind = "rank-spread",
                .evidence = fmt::format("{} the ranks differ widely: the fastest took {} and the slowest {}, where the "
                                        "simulation has {} and {}.",
                                        sizes, format_time(worst.measured.sample.min.value_or(Seconds(0))),
                                        measured_text(worst), format_time(worst.prediction.timing.min),
                                        format_time(worst.prediction.timing.max))};
      });
}

void test_sampling(const Examination& examination) {
  if (examination.compared().table.run->simulated) return;
  const auto repetitions = [](const ComparedRow& row) {
    return row.measured.sample.repetitions.value_or(enough_repetitions) * std::ssize(row.measured.times);
  };
  examination.report_runs(
      [&](const ComparedRow& row) {
        return static_cast<double>(enough_repetitions) /
               static_cast<double>(std::max<std::int64_t>(1, repetitions(row)));
      },
      [&](const std::string& sizes, const ComparedRow& worst) -> Symptom {
        return {.kind = "few-repetitions",
                .evidence = fmt::format("{} the time is based on only {}, so one disturbance can move it a lot.", sizes,
                                        counted(repetitions(worst), "repetition"))};
      });
  examination.report_runs(
      [](const ComparedRow& row) { return row.measured.spread().value_or(0) / noisy_runs; },
      [](const std::string& sizes, const ComparedRow& worst) -> Symptom {
        return {.kind = "run-spread",
                .severity = Severity::Note,
                .evidence = fmt::format("{} the {} runs disagree, from {} to {}.", sizes, worst.measured.times.size(),
                                        format_time(std::ranges::min(worst.measured.times)),
                                        format_time(std::ranges::max(worst.measured.times)))};
      });
}

}  // namespace collsim
