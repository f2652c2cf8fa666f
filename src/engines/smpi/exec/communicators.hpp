#pragma once

#include <mpi.h>

#include <cstdint>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <unordered_map>
#include <vector>

#include "collectives/communicator.hpp"
#include "engines/smpi/exec/data/buffers.hpp"
#include "programs/job.hpp"

// SMPI gives each rank a handle of its own for a communicator. Here the members find what they share behind those.
namespace collsim::smpi::exec {

struct Message;

/// What the ranks of one collective call share.
struct SharedCall {
  /// As the first rank to enter stated it.
  std::optional<Operation> operation;
  Choice choice;
  int first_rank = 0;
  std::unordered_map<int, std::vector<Packed>> inputs;
  /// In a reduction, the inputs up to this rank's have become running results.
  int reduced_to = 0;
  int departures = 0;
  Seconds last_entry;
};

/// One rank's state in a communicator.
struct Member {
  /// MPI's two queues, oldest first: receives that wait for a send, and sends to this rank that wait for a receive.
  std::list<std::shared_ptr<Message>> posted;
  std::list<std::shared_ptr<Message>> unexpected;
  bool waits_in_probe = false;
  /// How many collectives it has entered.
  std::int64_t calls = 0;
  std::int64_t alltoallw_calls = 0;
};

struct CommunicatorState {
  /// A communicator made from this one, until all its members have their handles.
  struct Child {
    std::shared_ptr<CommunicatorState> communicator;
    std::vector<bool> has_joined;
    int joined = 0;
  };

  const Communicator& group;
  /// No two have the same.
  int number = 0;
  std::vector<Member> members;
  /// By the number of the call.
  std::map<std::int64_t, SharedCall> open_calls;
  /// By their group, oldest first.
  std::map<const Communicator*, std::list<Child>> children;
};

/// A communicator, as one of its ranks sees it.
struct Membership {
  std::shared_ptr<CommunicatorState> communicator;
  int rank = 0;

  [[nodiscard]] int ranks() const { return static_cast<int>(communicator->members.size()); }
  [[nodiscard]] Member& own() const { return communicator->members[rank]; }
  /// Throws InputError for a root that is not a member.
  void require_root(int root) const;
};

/// Of the calling rank. Throws InputError for MPI_COMM_NULL, and outside MPI_Init and MPI_Finalize.
[[nodiscard]] Membership membership_in(MPI_Comm comm);
/// After SMPI has made `child`, which may be null, by a collective call on `parent`.
void note_communicator(MPI_Comm parent, MPI_Comm child);
/// Before a communicator is freed, since another may get its address.
void forget_communicator(MPI_Comm comm);

}  // namespace collsim::smpi::exec
