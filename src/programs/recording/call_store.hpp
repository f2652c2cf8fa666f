#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "collectives/collective.hpp"
#include "core/process.hpp"
#include "core/units.hpp"

namespace collsim {

/// One thing that a recorded rank did in MPI. A call such as MPI_Waitall is several.
struct RecordedCall {
  enum class Kind : std::uint8_t {
    /// It only gives the library a chance to move non-blocking collectives on.
    Poll,
    Send,
    Receive,
    PostSend,
    PostReceive,
    Collective,
    StartCollective,
    /// For the message or the collective that has its slot.
    Wait,
    /// Of the alltoallv that follows. Empty blocks are left out.
    BlockSent,
    BlockReceived
  };

  /// Of a message, or of the rank's own block. Once a recording is loaded, a collective whose blocks may differ has its
  /// number among those here instead.
  Bytes size;
  /// In seconds, before the call.
  float computation = 0;
  /// Its position in the archive's events of the rank, from 1.
  std::uint32_t event = 0;
  /// For a message, a rank of the world. A root, and the peer of a block, count within the communicator.
  std::int32_t peer = 0;
  /// For a message, the number of its communicator and tag together. For a collective, that of its communicator.
  std::uint32_t channel = 0;
  /// Tells apart the requests that a rank has in flight.
  std::uint16_t slot = 0;
  /// The number of its MPI function and, once a recording is loaded, of its phase.
  std::uint16_t label = 0;
  Kind kind = Kind::Poll;
  /// In its blocking form.
  Collective collective{};
  bool is_synchronous = false;

  [[nodiscard]] bool sends() const { return kind == Kind::Send || kind == Kind::PostSend; }
  [[nodiscard]] bool receives() const { return kind == Kind::Receive || kind == Kind::PostReceive; }
  [[nodiscard]] bool is_collective() const { return kind == Kind::Collective || kind == Kind::StartCollective; }
  [[nodiscard]] Collective called() const {
    return kind == Kind::StartCollective ? nonblocking_form(collective) : collective;
  }
  [[nodiscard]] bool is_block() const { return kind >= Kind::BlockSent; }
  /// Whether a Wait for it follows.
  [[nodiscard]] bool is_pending() const {
    return (kind == Kind::PostSend || kind == Kind::PostReceive || kind == Kind::StartCollective) &&
           slot != detached_slot;
  }

  /// For sends that nobody waits for: buffered ones, and those whose request is freed.
  static constexpr std::uint16_t detached_slot = 0;
  static constexpr std::uint16_t most_slots = 60'000;
};

/// Positions in a CallStore.
struct CallRange {
  std::int64_t first = 0;
  std::int64_t end = 0;
};

/// The calls of all ranks, in a temporary file that has no name. So memory does not grow with a recording's length, and
/// any part of it can be played without reading what comes before. Throws InputError if the disk is full.
class CallStore {
 public:
  CallStore();

  [[nodiscard]] std::int64_t size() const { return written_ + std::ssize(unwritten_); }
  void append(const RecordedCall& call);
  /// Several threads may read at once.
  void read(std::int64_t first, std::span<RecordedCall> calls) const;
  void write(std::int64_t first, std::span<const RecordedCall> calls);

 private:
  void write_to_file(std::int64_t first, std::span<const RecordedCall> calls) const;

  Descriptor file_;
  std::int64_t written_ = 0;
  std::vector<RecordedCall> unwritten_;
};

/// Reads a range of a store in order, a few calls at a time.
class CallReader {
 public:
  CallReader(const CallStore& store, CallRange range) : store_(&store), left_(range) {}

  /// Valid until the next call; null at the end.
  const RecordedCall* next() {
    if (taken_ == calls_.size() && !refill()) return nullptr;
    return &calls_[taken_++];
  }

 private:
  bool refill();

  const CallStore* store_;
  CallRange left_;
  std::vector<RecordedCall> calls_;
  std::size_t taken_ = 0;
};

}  // namespace collsim
