#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>
#include "core/setting.hpp"
#include "programs/operation.hpp"
#include "programs/workload/transfer.hpp"

namespace collsim {

inline constexpr int most_workload_steps = 100'000;

/// A division of some ranks into groups of `size` that are `stride` apart, as along one dimension of a grid.
struct Grid {
  int size = 1;
  int stride = 1;

  [[nodiscard]] int group_of(int position) const { return position / (size * stride) * stride + position % stride; }
  [[nodiscard]] int position_of(int position) const { return position / stride % size; }
  auto operator<=>(const Grid&) const = default;
};

/// One entry of a workload: computation, a collective that all groups of a grid run at once, a transfer, or a wait.
struct WorkloadEntry {
  std::string name;
  /// Where it was stated.
  std::string place;
  /// How often it comes in the whole workload.
  int calls = 0;
  /// Ascending, and as the user gave them. Null and empty for all.
  std::shared_ptr<const std::vector<int>> ranks;
  std::string ranks_text;

  /// One time for all its ranks, or one for each.
  std::vector<Seconds> compute;
  Seconds longest_compute;
  /// The share by which a rank's computation may be longer or shorter.
  double spread = 0;

  /// For a transfer, a Sendrecv of its size.
  std::optional<Operation> operation;
  std::optional<Transfer> transfer;
  Grid grid;
  /// Absent: the library's.
  std::optional<Setting> algorithm;
  /// Of a call that runs beside the steps after it.
  RequestId starts = RequestId::None;
  std::vector<RequestId> waits_for;

  /// Among its ranks; absent if the rank has no part in it.
  [[nodiscard]] std::optional<int> position_of(int rank) const;
};

/// One call of an entry.
struct WorkloadTurn {
  std::size_t entry = 0;
  /// The latest turn, from 0, that any `repeat` around it is in.
  int number = 0;
};

/// A workload as its file states it, for one rank count. docs/scenarios.md gives the format.
struct WorkloadScript {
  std::vector<WorkloadEntry> entries;
  /// With repeats written out.
  std::vector<WorkloadTurn> order;
  /// Of the requests from 1 on.
  std::vector<std::string> request_names;
};

/// Throws InputError, also for a call that is not waited for once, and for a message that is not received.
[[nodiscard]] WorkloadScript read_workload(const Setting& steps, int ranks, const Library& library);
/// Whether the seed matters to a workload with these steps.
[[nodiscard]] bool has_random_steps(const Setting& steps);

/// The `steps` of a workload's step. If it has `measured_on` and `scaling`, their times and sizes are those for
/// `ranks`. Throws InputError.
[[nodiscard]] Setting scaled_steps(const Setting& step, int ranks);

}  // namespace collsim
