#include "analysis/fabric_sizing.hpp"

#include <algorithm>

#include "engines/flow/flow_engine.hpp"
#include "platform/fabric/network.hpp"
#include "simulation/approximation.hpp"

namespace collsim {
namespace {

/// A job that has a large share of a cluster has an eighth of it.
constexpr int larger_by = 8;
constexpr double notable_factor = 1.1;
/// The two are compared on a sample of this many rounds.
constexpr int compared_rounds = 192;

}  // namespace

bool is_sized_to_job(const Machine& machine) {
  const FabricSpec& fabric = machine.platform().fabric;
  const Placement& placement = machine.placement();
  return !fabric.node_count() && !fabric.is_fat_tree() && std::ranges::any_of(placement.leaders(), [&](Rank leader) {
    return placement.locality(Rank{0}, leader) > Locality::Leaf;
  });
}

template <typename Kind>
std::optional<std::string> note_on_sizing(const Prediction<Kind>& row, const std::string& what,
                                          const Monitor& monitor) {
  if (row.simulated.engine == Engine::Hockney || row.timing.messages == 0 || !is_sized_to_job(*row.job.machine))
    return std::nullopt;
  Job<Kind> job = row.job;
  Platform larger = job.machine->platform();
  const int nodes = std::min(max_nodes, larger_by * job.machine->network().fabric.node_count());
  larger.fabric.nodes = nodes;
  const std::string advice = "Give the cluster's real size with --set fabric.nodes=N.";
  const Seconds usual = job.program.plan_replay(compared_rounds).is_sample
                            ? run_and_extrapolate(job, run_on_flow, monitor).max
                            : row.simulated.timing.max;
  try {
    job = job.on(larger);
  } catch (const InputError&) {
    // No such cluster can be built, so the job's is near the largest.
    return std::nullopt;
  }
  const double ratio = run_and_extrapolate(job, run_on_flow, monitor).max / usual;
  if (std::max(ratio, 1 / ratio) < notable_factor) return std::nullopt;
  return fmt::format(
      "The simulated fabric is only as large as the job, and that affects the result: in a cluster of {} nodes, {} "
      "takes {:.1f} times as long. {}",
      nodes, what, ratio, advice);
}

template std::optional<std::string> note_on_sizing(const CollectivePrediction&, const std::string&, const Monitor&);
template std::optional<std::string> note_on_sizing(const WorkloadPrediction&, const std::string&, const Monitor&);

}  // namespace collsim
