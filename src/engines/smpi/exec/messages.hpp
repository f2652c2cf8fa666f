#pragma once

#include <mpi.h>

#include <cstdint>
#include <memory>

#include "engines/smpi/exec/communicators.hpp"
#include "engines/smpi/exec/data/buffers.hpp"
#include "engines/smpi/exec/held.hpp"
#include "engines/smpi/exec/transfers.hpp"

// MPI's matching: a send takes the oldest receive that fits it, and a receive the oldest send, whatever their sizes and
// modes. The data passes in memory as the two match, and a transfer then decides when each side ends.
namespace collsim::smpi::exec {

/// In a receive, the source and the tag may be wildcards until it is matched.
struct Envelope {
  int source = MPI_ANY_SOURCE;
  int tag = MPI_ANY_TAG;
  /// The number of a call of MPI_Alltoallw, from 1; 0 for the program's own messages.
  std::int64_t collective = 0;
};

/// The first two are MPI's standard mode, from a call that returns at once and from one that waits.
enum class SendMode : std::uint8_t { Standard, Blocking, Synchronous, Buffered };

/// A send or a receive.
struct Message {
  /// The rank that receives.
  Membership target;
  Envelope envelope;
  Block data;
  /// A send's data, where the program may change its buffer before the match.
  std::shared_ptr<const Packed> copy;
  std::shared_ptr<HeldType> type;
  /// What is sent, or has been received.
  Bytes size;
  Channel channel;
  /// Null once this side has ended.
  MPI_Request transfer = MPI_REQUEST_NULL;
  bool is_receive = false;
  bool is_matched = false;
  bool is_truncated = false;
  bool is_cancelled = false;

  /// After SMPI has completed `transfer`.
  void end_transfer();
  /// Has no effect once it is matched.
  void cancel();
  /// Frees an unmatched send from the program's buffer.
  void keep_copy();
  /// Leaves MPI_ERROR alone, as MPI asks of calls with one status.
  void describe(MPI_Status* status) const;
};

// The peer may be MPI_PROC_NULL. The data of a send is `copy`, if there is one.
[[nodiscard]] std::shared_ptr<Message> post_send(const Membership& sender, int to, Envelope envelope, const Block& data,
                                                 SendMode mode, std::shared_ptr<const Packed> copy = nullptr);
[[nodiscard]] std::shared_ptr<Message> post_receive(const Membership& receiver, Envelope envelope, const Block& data);

/// The send that a receive would match, or null. With `waits`, the rank sleeps until there is one.
[[nodiscard]] std::shared_ptr<Message> find_send(const Membership& receiver, Envelope envelope, bool waits);
/// Takes a send out of the queue, so that only `receive_claimed` can receive it.
void claim_send(Message& send);
[[nodiscard]] std::shared_ptr<Message> receive_claimed(Message& send, const Block& data);

}  // namespace collsim::smpi::exec
