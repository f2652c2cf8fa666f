#pragma once

#include <optional>
#include "platform/machine.hpp"

namespace collsim::smpi {

/// Configures SimGrid and builds the machine in it, with one host for each rank. Messages below `eager_threshold` that
/// are not sent synchronously are eager. The machine must outlive the simulation.
void build_platform(const Machine& machine, Bytes eager_threshold);

// For a rank of the running simulation.
[[nodiscard]] Rank own_rank();
[[nodiscard]] Seconds simulated_time();
/// Call it before each send, with the size that SMPI will see.
void announce_send(Rank to, Bytes size, Delivery delivery);
/// The same for a transfer that starts at once, without SMPI.
void announce_transfer(Rank from, Rank to, Bytes size, Delivery delivery);
/// Call it before each wait for receives.
void announce_wait();
/// Call it before the wait for each receive of a schedule that may be thinned.
void announce_receive(Weight weight);
/// See Step::Kind::UseBuffers.
void use_buffers(Bytes on_node);
/// Simulated time passes for this rank.
void spend(Seconds time);
/// Until another rank calls `wake` for this one, or at once if it has already.
void sleep_until_woken();
void wake(Rank rank);
/// Waits for all ranks, at no cost in simulated time.
void meet(std::optional<int> ranks = std::nullopt);
[[nodiscard]] bool has_batched_starts();

}  // namespace collsim::smpi
