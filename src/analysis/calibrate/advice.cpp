#include "analysis/calibrate/calibrate.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/quantity.hpp"
#include "core/statistics.hpp"
#include "core/text.hpp"

namespace collsim {
namespace {

/// A typical row that is still off by this factor means that the model does not describe the machine.
constexpr double hopeless_factor = 2;
/// A single table that is off by this factor was most likely run in another way than was assumed.
constexpr double poor_factor = 1.6;

double typical_factor(const std::vector<const FittedRow*>& rows) {
  return std::exp(median(mapped(rows, [](const FittedRow* row) { return std::abs(row->residual); })));
}

template <typename Test>
bool was_measured(const CalibratedPlatform& result, Test test) {
  return std::ranges::any_of(result.rows, [&](const FittedRow& row) { return test(row.observation); });
}

bool has_network(const Observation& observation) { return observation.experiment.nodes > 1; }
bool has_shared_node(const Observation& observation) {
  return observation.experiment.layout.ranks > observation.experiment.nodes;
}
bool is_large(const Observation& observation) { return observation.bytes >= 64 * KiB; }
bool is_small(const Observation& observation) { return observation.bytes <= KiB; }

/// The distinct node counts above one at which collectives were measured.
std::set<int> scales_of(const CalibratedPlatform& result) {
  std::set<int> scales;
  for (const FittedRow& row : result.rows) {
    const Experiment& experiment = row.observation.experiment;
    if (!traits(experiment.collective).pattern && experiment.nodes > 1) scales.insert(experiment.nodes);
  }
  return scales;
}

}  // namespace

void check_fit(CalibratedPlatform& result) {
  std::vector<const FittedRow*> all;
  std::map<int, std::vector<const FittedRow*>> tables;
  for (const FittedRow& row : result.rows) {
    all.push_back(&row);
    tables[row.observation.table].push_back(&row);
  }
  if (typical_factor(all) > hopeless_factor) {
    throw InputError(
        "no machine like {} explains these measurements: after the fit, a typical measurement is still off by a factor "
        "of {:.1f}. Check --ppn and the starting platform's fabric.link, and that all files are from one machine; "
        "'collsim validate' reports anomalies in them",
        result.start_name, typical_factor(all));
  }
  std::vector<std::string>& warnings = result.warnings;
  for (const auto& [number, rows] : tables) {
    const Experiment& experiment = rows.front()->observation.experiment;
    if (typical_factor(rows) > poor_factor)
      warnings.push_back(fmt::format("The model is off by a factor of {:.1f} on {} ({}). Check its ranks per node.",
                                     typical_factor(rows), experiment.title, experiment.file));
  }
  for (const Estimate& estimate : result.estimates) {
    if (estimate.key == "node.adapter_efficiency" && estimate.value == "100%" && estimate.start != "100%")
      warnings.push_back(
          fmt::format("The adapters are at least as fast as {} links allow. Check fabric.link and fabric.adapters.",
                      result.platform.fabric.link.name()));
    if (estimate.is_at_bound)
      warnings.push_back(fmt::format("{} stopped at its bound of {}, far from its starting value of {}.", estimate.key,
                                     estimate.value, estimate.start));
  }
  if (!was_measured(result, has_network)) {
    warnings.emplace_back("No measurement used more than one node, so all network values are assumed.");
  } else if (!result.loaded_uplinks) {
    warnings.emplace_back(
        "No run is known to have stressed the links between switches, so congestion there is simulated but not "
        "calibrated. The 80% ranges "
        "cover both compact and scattered allocations.");
  }
  if (!was_measured(result, has_shared_node))
    warnings.emplace_back("No measurement had two ranks on a node, so the intra-node values are assumed.");
  if (!was_measured(result, is_large)) warnings.emplace_back("No size reaches 64 KiB, so bandwidths are poorly known.");
  if (!was_measured(result, is_small))
    warnings.emplace_back("No size is 1 KiB or less, so latencies are poorly known.");
  if (result.library_is_inferred && scales_of(result).size() < 2)
    warnings.emplace_back(
        "To infer the algorithms well, collectives must be measured on two different numbers of nodes above one. With "
        "these files, they are a weak guess.");
}

void recommend_measurement(CalibratedPlatform& result) {
  const Platform& platform = result.platform;
  const auto recommend = [&](std::string reason, int nodes, int ranks_per_node, std::string_view benchmarks) {
    result.next_reason = std::move(reason);
    result.next_command = fmt::format("srun --nodes={} --ntasks-per-node={} IMB-MPI1 -npmin {} -msglog 0:{} {}", nodes,
                                      ranks_per_node, nodes * ranks_per_node, ranks_per_node > 2 ? 18 : 22, benchmarks);
  };
  const std::set<int> scales = scales_of(result);
  const int largest = scales.empty() ? 2 : *scales.rbegin();
  const int ranks_per_node = platform.usual_ranks_per_node();
  if (result.library->is_nccl()) {
    const int nodes = scales.empty() ? 2 : 2 * largest;
    result.next_reason = scales.empty() ? "the network's latency and bandwidth"
                                        : "the behaviour at large scale, which narrows the 80% ranges there";
    result.next_command =
        fmt::format("srun --nodes={} --ntasks-per-node={} all_reduce_perf -b 8 -e 4G -f 2 -g 1", nodes, ranks_per_node);
    return;
  }
  const auto has_pair = [&](int nodes) {
    return was_measured(result, [&](const Observation& observation) {
      return traits(observation.experiment.collective).two_ranks && observation.experiment.nodes == nodes;
    });
  };
  const int leaf = platform.fabric.adapters_per_leaf() / platform.fabric.adapters_per_node;
  if (!was_measured(result, has_network)) {
    recommend("the network's latency and bandwidth", 2, 1, "PingPong");
  } else if (scales.size() < 2) {
    recommend("at which sizes your MPI library changes algorithm", largest > 8 ? 4 : 2 * largest, ranks_per_node,
              "Allgather Allreduce Alltoall Bcast");
  } else if (!result.loaded_uplinks && platform.fabric.topology != Topology::SingleSwitch) {
    recommend("congestion between switches (give calibrate its node list with --hosts-of)",
              std::min(std::max(2 * leaf, 2 * largest), platform.fabric.node_count().value_or(max_nodes)),
              ranks_per_node, "Alltoall");
  } else if (!has_pair(2)) {
    recommend("the network's latency and bandwidth, separately from those inside a node", 2, 1, "PingPong");
  } else if (!has_pair(1) && ranks_per_node > 1) {
    recommend("latency and bandwidth inside a node", 1, 2, "PingPong");
  } else {
    recommend("the behaviour at large scale, which narrows the 80% ranges there", 2 * largest, ranks_per_node,
              "Allgather Allreduce Alltoall Bcast");
  }
}

}  // namespace collsim
