#include "engines/smpi/exec/activity.hpp"

#include <utility>
#include <vector>

#include "core/random.hpp"
#include "engines/smpi/exec/recorder.hpp"
#include "engines/smpi/simgrid_platform.hpp"
#include "programs/runtime/on_platform.hpp"

namespace collsim::smpi::exec {

Activity& Activity::of(Rank rank) {
  // Never destroyed, since a call that the program has abandoned may outlive it.
  static std::vector<Activity>& all = *new std::vector<Activity>(program_run().site.machine->placement().ranks());
  return all[index(rank)];
}

/// Every rank of the node is taken to have such a buffer to send from, and one to receive into.
Delivery Activity::begin_send(Rank to, Bytes size, bool is_blocking) {
  const Machine& machine = *program_run().site.machine;
  use(in_collectives_ + size * (std::int64_t{2} * machine.placement().most_ranks_per_node()));
  if (const Platform& platform = machine.platform(); platform.node.noise > Seconds(0))
    spend(draw_pause(platform.node.noise,
                     mix(mix(seed_for(platform.seed, Purpose::Noise), index(own_rank())), ++sends_)));
  return history_.note(is_blocking ? step::send(step::nothing, to) : step::post_send(step::nothing, to));
}

void Activity::begin_receive() {
  ++open_receives_;
  history_.note({.kind = Step::Kind::PostReceive});
}

void Activity::end_receive() {
  if (--open_receives_ == 0) history_.note(step::wait_all());
}

void Activity::begin_wait() {
  history_.note(step::wait_send());
  announce_wait();
}

void Activity::begin_collective(Bytes working_set) { use(in_collectives_ += working_set); }

void Activity::use(Bytes working_set) {
  if (program_run().site.machine->uses_cache() && std::exchange(working_set_, working_set) != working_set)
    use_buffers(working_set);
}

}  // namespace collsim::smpi::exec
