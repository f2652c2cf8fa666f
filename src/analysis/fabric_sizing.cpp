#include "analysis/fabric_sizing.hpp"

#include <algorithm>

#include "platform/fabric/network.hpp"

namespace collsim {
namespace {

/// A job that has a large share of a cluster has an eighth of it.
constexpr int larger_by = 8;
constexpr double notable_factor = 1.1;
}  // namespace

bool is_sized_to_job(const Machine& machine) {
  const FabricSpec& fabric = machine.platform().fabric;
  return !fabric.node_count() && !fabric.is_fat_tree() && machine.placement().spans_leaves();
}

std::optional<std::string> note_on_sizing(const Prediction& row, const std::string& what, const Monitor& monitor) {
  if (row.simulated.engine == Engine::Hockney || row.timing.messages == 0 || !is_sized_to_job(*row.job.machine))
    return std::nullopt;
  const Job& job = row.job;
  Platform larger = job.machine->platform();
  const int nodes = std::min(max_nodes, larger_by * job.machine->network().fabric.node_count());
  larger.fabric.nodes = nodes;
  const std::string advice = "Give the cluster's real size with --set fabric.nodes=N.";
  std::shared_ptr<const Machine> machine;
  try {
    machine = job.on(larger).machine;
  } catch (const InputError&) {
    // No such cluster can be built, so the job's is near the largest.
    return std::nullopt;
  }
  const double ratio = time_ratios(job, row.simulated.timing.max, {machine}, monitor).front();
  if (std::max(ratio, 1 / ratio) < notable_factor) return std::nullopt;
  return fmt::format(
      "The simulated fabric is only as large as the job, and that affects the result: in a cluster of {} nodes, {} "
      "takes {:.1f} times as long. {}",
      nodes, what, ratio, advice);
}

}  // namespace collsim
