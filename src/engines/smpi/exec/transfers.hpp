#pragma once

#include <mpi.h>

#include <cstdint>
#include <optional>

#include "collectives/step.hpp"
#include "core/units.hpp"
#include "platform/node/protocols.hpp"
#include "platform/placement/placement.hpp"

// SMPI's part in a message: its time. SMPI keeps eager and rendezvous messages in separate queues, and lets one kind
// overtake the other. So it never gets a choice: each transfer has a tag that no other has at that time. Transfers have
// sizes and no payloads, and all use MPI_COMM_WORLD, on which the program's own messages never reach SMPI.
namespace collsim::smpi::exec {

/// The tag of one transfer to `target`.
struct Channel {
  Rank target{};
  /// Absent if any rank may use it.
  std::optional<Rank> source;
  int tag = 0;
};

[[nodiscard]] Channel open_channel(Rank target, std::optional<Rank> source);
/// Once its receive has ended.
void close_channel(const Channel& channel);
/// The first of the two tags for the blocking collectives of the communicator with that number.
[[nodiscard]] int collective_tag(int communicator, Context context);

enum class Protocol : std::uint8_t { Eager, Rendezvous, Buffered };

/// Returns a null request unless the sender has to wait for the transfer.
[[nodiscard]] MPI_Request send_on(const Channel& channel, Bytes size, Protocol protocol, Delivery delivery);
/// For a transfer of any size.
[[nodiscard]] MPI_Request receive_on(const Channel& channel);

}  // namespace collsim::smpi::exec
