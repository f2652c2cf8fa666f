#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "analysis/validate/diagnosis.hpp"
#include "analysis/validate/setup.hpp"
#include "core/quantity.hpp"
#include "core/text.hpp"

namespace collsim {
namespace {

/// An uncalibrated model is often out by a factor of two itself.
constexpr double far_slower = 3;
constexpr double wide_spread = 2;
constexpr double noisy_runs = 0.25;
constexpr double slow_link = 1.2;
constexpr std::int64_t enough_repetitions = 10;
/// Benchmarks print two decimals.
constexpr Seconds rounding = 0.01 * microsecond;

/// The messages that share a link with that of any one pair of a benchmark, at the least. Pairs that stream keep it
/// busy all the time, while those of a ping-pong may take turns.
std::int64_t fewest_pairs_on_a_link(const CollectiveJob& job) {
  const Placement& placement = job.machine->placement();
  const int pairs = placement.ranks() / 2;
  std::map<NodeId, std::int64_t> senders;
  for (int rank = 0; rank < pairs; ++rank) {
    if (placement.node_of(Rank{rank}) == placement.node_of(Rank{rank + pairs})) return 0;
    ++senders[placement.node_of(Rank{rank})];
  }
  std::int64_t fewest = job.program.operation.collective == Collective::OsuMultiLatency ? 1 : pairs;
  for (const auto& [node, count] : senders) fewest = std::min(fewest, count);
  return fewest;
}

/// The bytes that must cross one node's link in one direction, whatever the algorithm.
Bytes unavoidable_traffic(const CollectiveJob& job) {
  const Shape shape = job.program.shape();
  const std::int64_t here = job.machine->placement().most_ranks_per_node();
  const std::int64_t elsewhere = shape.ranks - here;
  if (elsewhere == 0) return no_bytes;
  using enum Collective;
  switch (shape.collective) {
    case Gather:
    case Gatherv:
    case Scatter:
    // With a rotating root, calls to different nodes overlap.
    case Scatterv: return shape.bytes * (job.program.method == Method::Imb3 ? 1 : elsewhere);
    case Allgather:
    case Allgatherv:
    case ReduceScatter:
    case ReduceScatterBlock: return shape.bytes * elsewhere;
    case Alltoall:
    case Alltoallv: return shape.bytes * (here * elsewhere);
    case Bcast:
    case Reduce: return job.program.method == Method::Imb3 ? shape.bytes / 2 : shape.bytes;
    case Uniband:
    case Biband:
    case OsuMultiLatency:
    case OsuMultiBandwidth: return shape.bytes * fewest_pairs_on_a_link(job);
    default: return shape.bytes;
  }
}

void check_physical_limit(const Examination& examination) {
  const Platform& platform = examination.compared().machine().platform();
  const Rate rate = examination.compared().machine().fastest_node_rate();
  const auto floor_of = [&](const ComparedRow& row) { return unavoidable_traffic(row.prediction.job) / rate; };
  examination.report_runs(
      "too-fast",
      [&](const ComparedRow& row) {
        // A mean over ranks includes those that do little.
        if (!row.measured.sample.max && traits(examination.compared().setup.collective).overlaps) return 0.0;
        return floor_of(row) / (1.01 * row.measured_time().value_or(Seconds(0)) + rounding);
      },
      [&](const std::string& sizes, const ComparedRow& worst) {
        return fmt::format(
            "{} the time is shorter than {} physically allows: {} must cross one node's link, which takes {} at {}, "
            "but {} was measured. "
            "The real machine has a faster link or several adapters, or the ranks were on fewer nodes. Check --ppn and "
            "--set fabric.link.",
            sizes, platform.name, format_memory(unavoidable_traffic(worst.prediction.job)),
            format_time(floor_of(worst)), format_rate(rate), measured_text(worst));
      });
}

void check_against_simulation(const Examination& examination) {
  examination.report_runs(
      "too-slow", [](const ComparedRow& row) { return row.slowdown() / far_slower; },
      [](const std::string& sizes, const ComparedRow& worst) {
        return fmt::format(
            "{} the time is {:.1f} times the simulated one ({} against {}, with {}). Either the library ran another "
            "algorithm, or the run met something that the model lacks: "
            "noise, other jobs, unpinned ranks, memory registration. Repeat the run, and force an algorithm to tell "
            "which.",
            sizes, worst.slowdown(), measured_text(worst), format_time(worst.simulated_time()),
            worst.prediction.job.program.decision().actual.algorithm->name);
      });
  // Eager senders return at once, so in a rooted collective a wide spread is normal.
  if (traits(examination.compared().setup.collective).overlaps && examination.compared().setup.method != Method::Imb3)
    return;
  examination.report_runs(
      "rank-spread",
      [](const ComparedRow& row) {
        const Sample& sample = row.measured.sample;
        if (!sample.min || !sample.max || row.prediction.simulated.engine == Engine::Hockney) return 0.0;
        const double expected = (row.prediction.timing.max + rounding) / (row.prediction.timing.min + rounding);
        return (*sample.max + rounding) / (*sample.min + rounding) / (expected * wide_spread);
      },
      [](const std::string& sizes, const ComparedRow& worst) {
        return fmt::format(
            "{} the ranks differ widely: the fastest took {} and the slowest {}, where the simulation has {} and {}. "
            "Look for a slow or shared node, and check that ranks are pinned.",
            sizes, format_time(worst.measured.sample.min.value_or(Seconds(0))), measured_text(worst),
            format_time(worst.prediction.timing.min), format_time(worst.prediction.timing.max));
      });
}

void check_sampling(const Examination& examination) {
  if (examination.compared().table.run->simulated) return;
  const auto repetitions = [](const ComparedRow& row) {
    return row.measured.sample.repetitions.value_or(enough_repetitions) * std::ssize(row.measured.times);
  };
  examination.report_runs(
      "few-repetitions",
      [&](const ComparedRow& row) {
        return static_cast<double>(enough_repetitions) /
               static_cast<double>(std::max<std::int64_t>(1, repetitions(row)));
      },
      [&](const std::string& sizes, const ComparedRow& worst) {
        return fmt::format(
            "{} the time rests on only {}, so one disturbance can move it a lot. Raise IMB's -time and -iter, or "
            "repeat the run.",
            sizes, counted(repetitions(worst), "repetition"));
      });
  examination.report_runs(
      "run-spread", [](const ComparedRow& row) { return row.measured.spread().value_or(0) / noisy_runs; },
      [](const std::string& sizes, const ComparedRow& worst) {
        return fmt::format(
            "{} the {} runs disagree, from {} to {}. Check that they had the same nodes and settings, and the fabric "
            "to themselves.",
            sizes, worst.measured.times.size(), format_time(std::ranges::min(worst.measured.times)),
            format_time(std::ranges::max(worst.measured.times)));
      });
}

/// True if the pair seems to have shared a node.
bool check_pair_placement(const Examination& examination) {
  const ComparedTable& compared = examination.compared();
  const Platform& platform = compared.machine().platform();
  const bool on_one_node = compared.machine().placement().node_count() == 1;
  const bool too_quick = is_too_quick_for_network(compared, platform);
  if (compared.table.run->ranks_per_node && !compared.table.run->is_placed_by_command) return on_one_node;
  if (!too_quick && !on_one_node) return false;
  std::vector<std::string> evidence;
  if (too_quick)
    evidence.push_back(fmt::format("its shortest time is well under the {} that {} needs through one switch",
                                   format_time(nearest_network_latency(platform)), platform.name));
  if (on_one_node) {
    evidence.push_back(
        fmt::format("it uses ranks 0 and 1, which share a node at {} a node{}",
                    counted(compared.setup.layout.ranks_per_node, "rank"),
                    compared.table.waiting > 0 ? fmt::format(", while {} others wait", compared.table.waiting) : ""));
  }
  examination.report(
      "intra-node", compared.rows.front().bytes(),
      fmt::format("{} {} inside one node, so it measured shared memory and not the network: {}. For the network, start "
                  "one rank on each of two nodes, or use IMB's -map.",
                  compared.table.benchmark, too_quick || compared.setup.layout_is_known ? "ran" : "probably ran",
                  join(evidence, "; and ")));
  return true;
}

void check_link_speed(const Examination& examination) {
  struct Suspect {
    std::string_view name;
    double gigabytes_per_second;
  };
  // What large messages reach through each.
  constexpr std::array<Suspect, 9> suspects{{{"an SDR link, or one that has dropped to a single lane", 0.95},
                                             {"a DDR link, or an FDR link on a single lane", 1.8},
                                             {"a PCIe 2 x8 or PCIe 3 x4 slot", 3.2},
                                             {"a QDR link", 3.8},
                                             {"an FDR10 link", 4.7},
                                             {"an FDR link or a PCIe 3 x8 slot", 6.3},
                                             {"an EDR link or a PCIe 3 x16 slot", 12},
                                             {"an HDR link or a PCIe 4 x16 slot", 24},
                                             {"an NDR link or a PCIe 5 x16 slot", 48}}};
  const ComparedRow* best = nullptr;
  for (const ComparedRow& row : examination.compared().rows) {
    if (row.is_comparable() && row.bytes() >= MiB && (best == nullptr || row.slowdown() < best->slowdown()))
      best = &row;
  }
  if (best == nullptr || best->slowdown() < slow_link) return;
  const Rate expected = best->bytes() / best->simulated_time();
  const Rate reached = expected / best->slowdown();
  const Suspect& nearest = *std::ranges::min_element(suspects, {}, [&](const Suspect& suspect) {
    return std::abs(std::log(suspect.gigabytes_per_second * 1e9 / reached.value()));
  });
  examination.report(
      "slow-link", best->bytes(),
      fmt::format("Large messages reach at most {}, where the stated {} link should give {}. That is nearest to {}. "
                  "Check the rate and width with ibstat, and the slot with lspci -vv (LnkSta).",
                  format_rate(reached), examination.compared().machine().platform().fabric.link.name(),
                  format_rate(expected), nearest.name));
}

}  // namespace

void check_plausibility(const Examination& examination) {
  check_physical_limit(examination);
  check_against_simulation(examination);
  check_sampling(examination);
  if (examination.compared().table.is_one_pair() && !check_pair_placement(examination)) check_link_speed(examination);
}

}  // namespace collsim
