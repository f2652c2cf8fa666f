#include "simulation/merged_slices.hpp"

#include <cmath>

#include "platform/fabric/network.hpp"
#include "simulation/approximation.hpp"

namespace collsim {
namespace {

constexpr double alike_within = 0.005;

bool are_alike(Seconds one, Seconds other) { return std::abs(one / other - 1) <= alike_within; }

}  // namespace

bool merging_holds(const Job& job, const Timing& merged, const Monitor& monitor) {
  // No rank of a single call was held up more than another.
  if (merged.phases.size() == 1 && are_alike(merged.min, merged.max)) return true;
  const Machine& machine = *job.machine;
  if (!machine.network().faults.empty() || machine.platform().placement.background_load > 0 ||
      !machine.layout().others().empty() || !machine.placement().has_equal_groups())
    return false;
  if (machine.network().fabric.switch_count() == 1) return true;
  const Timing unhindered = run_and_extrapolate(
      job.on(std::make_shared<const Machine>(machine.with_unlimited_fabric())), Engine::Flow, monitor);
  return are_alike(unhindered.max, merged.max) && are_alike(unhindered.mean, merged.mean);
}

PlannedJob with_every_slice(const Job& job) {
  const Job whole = job.on(std::make_shared<const Machine>(job.machine->with_every_slice()));
  return {.job = whole, .work = whole.program->work()};
}

}  // namespace collsim
