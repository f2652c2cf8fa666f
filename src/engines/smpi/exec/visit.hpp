#pragma once

#include <map>
#include <unordered_map>

#include "engines/job.hpp"
#include "engines/smpi/exec/buffers.hpp"
#include "engines/subgroup.hpp"

// A collective's time comes from its algorithm, whose messages have sizes and no payloads. Its data goes beside them:
// each rank leaves its input as it enters, and takes its output as it leaves. No correct algorithm lets a rank leave
// before those whose data it needs have entered.
namespace collsim::smpi::exec {

/// What the ranks of one call share.
struct Meeting {
  /// As the first rank to enter stated it.
  std::optional<Operation> operation;
  Choice choice;
  int first_rank = 0;
  std::unordered_map<int, std::vector<Packed>> inputs;
  /// In a reduction, the inputs up to this rank's have become running results.
  int reduced_to = 0;
  int departures = 0;
};

/// All communicators with the same ranks in the same order.
struct Circle {
  Subgroup group;
  /// For each member, how many collectives it has entered.
  std::vector<std::int64_t> entered;
  std::map<std::int64_t, Meeting> meetings;
};

/// Throws InputError for MPI_COMM_NULL.
[[nodiscard]] Circle& circle_of(MPI_Comm comm);
/// Before a communicator is freed, since another may get its address.
void forget(MPI_Comm comm);
/// The calling rank's copy of MPI_COMM_WORLD for the algorithms' messages, which the program cannot receive by mistake.
[[nodiscard]] MPI_Comm& private_world();

/// One rank's part in one collective call. Its functions throw InputError for a mistake of the program.
class Visit {
 public:
  explicit Visit(MPI_Comm comm);
  Visit(const Visit&) = delete;
  Visit& operator=(const Visit&) = delete;
  ~Visit();

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int ranks() const { return static_cast<int>(circle_.entered.size()); }

  void give(const Block& block) { meeting_.inputs[rank_].push_back(block.pack()); }
  void give_each(const BlockRow& row);
  /// Lets the algorithm's time pass.
  void play(const Operation& operation);
  /// The same where each rank knows only its own sizes.
  void play_own_part(const Operation& operation);
  /// The `nth` block that a rank gave.
  void take(const Block& into, int from, int nth = 0) const;
  /// That of every rank.
  void take_each(const BlockRow& into, int nth = 0) const;
  /// The reduction of the inputs of ranks 0 to `last`, each of the count and type of `like`.
  [[nodiscard]] const Packed& reduced(int last, const Block& like, MPI_Op op);

 private:
  void agree_on(const Operation& operation, bool with_size);
  void run(const Operation& operation) const;
  [[nodiscard]] Packed& input(int from, int nth) const;

  Circle& circle_;
  int rank_;
  std::int64_t number_;
  Meeting& meeting_;
};

}  // namespace collsim::smpi::exec
