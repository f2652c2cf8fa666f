#pragma once

#include "engines/smpi/background.hpp"
#include "engines/smpi/exec/communicators.hpp"
#include "engines/smpi/exec/data/buffers.hpp"
#include "programs/program.hpp"

// A collective's time comes from its algorithm, whose messages have sizes and no payloads. Its data goes beside them:
// each rank leaves its input as it enters, and takes its output as it leaves. No correct algorithm lets a rank leave
// before those whose data it needs have entered.
namespace collsim::smpi::exec {

/// One rank's part in one collective call. Its functions throw InputError for a mistake of the program.
class CollectiveCall {
 public:
  explicit CollectiveCall(MPI_Comm comm);
  CollectiveCall(const CollectiveCall&) = delete;
  CollectiveCall& operator=(const CollectiveCall&) = delete;
  ~CollectiveCall();

  [[nodiscard]] int rank() const { return own_.rank; }
  [[nodiscard]] int ranks() const { return own_.ranks(); }

  void give(const Block& block) { shared_.inputs[rank()].push_back(block.pack_for_collective()); }
  void give_each(const BlockRow& row);
  /// Settles what is played. Unless `is_shared`, each rank knows only its own sizes.
  void agree_on(const Operation& operation, bool is_shared);
  /// Lets the algorithm's time pass.
  void play();
  /// The same beside the rank. `owner` keeps this object alive.
  [[nodiscard]] std::shared_ptr<BackgroundCall> start(std::shared_ptr<const void> owner);
  /// The `nth` block that a rank gave.
  void take(const Block& into, int from, int nth = 0) const;
  /// That of every rank.
  void take_each(const BlockRow& into, int nth = 0) const;
  /// The reduction of the inputs of ranks 0 to `last`, each of the count and type of `like`.
  [[nodiscard]] const Packed& reduced(int last, const Block& like, MPI_Op op);

 private:
  [[nodiscard]] const Communicator& group() const { return own_.communicator->group; }
  [[nodiscard]] TimedCall timed_call() const;
  /// Spends the time of entering the call.
  [[nodiscard]] Steps begin();
  [[nodiscard]] Packed& input(int from, int nth) const;

  Membership own_;
  std::int64_t number_;
  SharedCall& shared_;
  Operation operation_;
  Bytes working_set_;
};

}  // namespace collsim::smpi::exec
