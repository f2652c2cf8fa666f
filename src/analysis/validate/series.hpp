#pragma once

#include <vector>

#include "core/installation.hpp"
#include "measurements/measurements.hpp"
#include "programs/job.hpp"

namespace collsim {

/// One size of a benchmark, over all runs that have it.
struct Point {
  /// Each time is the median over the runs. It counts as failed only if no run has a time. Runs that delivered wrong
  /// data give none.
  Sample sample;
  /// `Sample::time` in each run.
  std::vector<Seconds> times;

  /// The standard deviation of those, as a share of their mean; absent for one run.
  [[nodiscard]] std::optional<double> spread() const;
};

/// Which runs stand behind a table.
struct RunsOfTable {
  std::vector<std::string> hosts;
  /// Counts from 1 where runs of the same table disagree, and are judged apart; those share a `family`.
  int variant = 0;
  int family = 0;
  /// There are so many that each is held against the others, and their median against the model.
  bool are_peers = false;

  [[nodiscard]] std::string title_of(const MeasuredTable& table) const;
  /// The same for tables whose faults may have one cause.
  [[nodiscard]] std::string machine_key(const MeasuredTable& table) const;
};

/// All runs of one benchmark at one rank count.
struct Series {
  /// The first run.
  MeasuredTable table;
  int runs = 0;
  /// Ascending in size.
  std::vector<Point> points;
  RunsOfTable origin;
};

enum class DisagreeingRuns : bool { Combined, Apart };

inline constexpr std::size_t fewest_peers = 5;

/// The same for tables that were run in the same way, on whichever hosts.
[[nodiscard]] std::string manner_of(const MeasuredTable& table);
/// The size that a table should have had next, if it ends early.
struct EarlyEnd {
  Bytes next;
  Bytes planned;
  /// If not, the benchmark may have been asked for no more.
  bool is_certain = true;
};
/// `largest_in_run` is that of the other tables of its run.
[[nodiscard]] std::optional<EarlyEnd> early_end_of(const MeasuredTable& table, Bytes largest_in_run = no_bytes);

/// Tables that were run in the same way become one series. The groups of `-multi 1` count as runs.
[[nodiscard]] std::vector<Series> combine_runs(const std::vector<MeasuredTable>& tables,
                                               DisagreeingRuns disagreeing = DisagreeingRuns::Combined);

/// What the file itself says, or its banner and command line imply.
[[nodiscard]] std::optional<Method> recorded_method(const MeasuredTable& table);
[[nodiscard]] std::optional<std::string> recorded_library(const MeasuredTable& table, const Installation& installation);
/// Whether the sizes of a Reduce_scatter or Reduce_scatter_block are its whole vector; the method decides where the
/// file does not.
[[nodiscard]] bool sizes_are_vectors(const MeasuredTable& table, Method method);
/// Its own, but an alltoall for a gather or scatter of nccl-tests, whose root moves what each GPU does in that.
[[nodiscard]] std::optional<Collective> simulated_collective(const MeasuredTable& table);
/// The call that a row of that size measured. The table has a collective.
[[nodiscard]] Operation operation_of(const MeasuredTable& table, Bytes size, bool size_is_vector);
/// The sizes at which any run delivered wrong data, as in "4 KiB and 2 larger sizes"; empty if there are none.
[[nodiscard]] std::string sizes_with_wrong_data(const std::vector<Point>& points);

}  // namespace collsim
