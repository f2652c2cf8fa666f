#include "simulation/merged_slices.hpp"

#include <cmath>

#include "engines/flow/flow_engine.hpp"
#include "platform/fabric/network.hpp"
#include "simulation/approximation.hpp"

namespace collsim {
namespace {

constexpr double alike_within = 0.005;

bool are_alike(Seconds one, Seconds other) { return std::abs(one / other - 1) <= alike_within; }

}  // namespace

bool merging_holds(const JobView& job, const Timing& merged, const Monitor& monitor) {
  // No rank of a single call was held up more than another.
  if (merged.phases.size() == 1 && are_alike(merged.min, merged.max)) return true;
  const Machine& machine = *job.machine;
  if (!machine.network().faults.empty() || machine.platform().placement.background_load > 0 ||
      !machine.placement().has_equal_groups())
    return false;
  if (machine.network().fabric.switch_count() == 1) return true;
  const Timing unhindered = run_and_extrapolate(
      {.machine = std::make_shared<const Machine>(machine.with_unlimited_fabric()), .program = job.program},
      run_on_flow, monitor);
  return are_alike(unhindered.max, merged.max) && are_alike(unhindered.mean, merged.mean);
}

PlannedJob with_every_slice(const JobView& job, std::unique_ptr<Program>& owner) {
  const std::shared_ptr<const Machine> machine = std::make_shared<const Machine>(job.machine->with_every_slice());
  owner = job.program->copy();
  owner->move_to(std::make_shared<const Communicator>(machine->shared_placement()));
  return {.job = {.machine = machine, .program = owner.get()}, .work = owner->work()};
}

}  // namespace collsim
