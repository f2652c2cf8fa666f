#pragma once

#include <absl/container/flat_hash_map.h>

#include <span>
#include <tuple>

#include "programs/recording/read_archive.hpp"

namespace collsim {

/// Checks that each message of an archive is received as it was sent, and that the ranks of a communicator make the
/// same collective calls. It keeps only a digest of each sequence, and reads the calls again to name a difference.
class ConsistencyCheck {
 public:
  explicit ConsistencyCheck(const Archive& archive) : archive_(archive) {}

  /// Takes all calls of one rank, then those of the next. `blocks` are those of an alltoallv. Throws InputError.
  void add(int rank, const RecordedCall& call, std::span<const RecordedCall> blocks);
  /// Throws InputError, naming a rank and an event.
  void finish() const;

 private:
  /// Sender, receiver, and a channel or else, beyond those, a communicator for the blocks of its alltoallvs.
  using Route = std::tuple<int, int, std::uint64_t>;
  struct Digests {
    std::uint64_t sent = 0;
    std::uint64_t received = 0;
  };

  void add_message(int rank, int peer, bool is_sent, std::uint64_t channel, std::uint64_t content);
  [[noreturn]] void fail_for_messages(const Route& route) const;
  [[noreturn]] void fail_for_collectives(std::uint32_t communicator, int one, int other) const;
  [[noreturn]] void fail(int rank, const RecordedCall& call, const std::string& cause) const;

  const Archive& archive_;
  absl::flat_hash_map<Route, Digests> messages_;
  /// By communicator and rank.
  absl::flat_hash_map<std::pair<std::uint32_t, int>, std::uint64_t> collectives_;
};

}  // namespace collsim
