#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "measurements/measurements.hpp"

namespace collsim {

/// What a command says about the job that it starts, through mpirun, mpiexec, srun or aprun, or without a launcher.
struct Launch {
  /// `osu_allreduce`, `IMB-MPI1`, `all_reduce_perf`, `ib_write_bw`, `ucx_perftest`.
  std::string program;
  /// The benchmark that IMB is asked for, if it is just one.
  std::string benchmark;
  std::optional<int> ranks;
  std::optional<int> nodes;
  std::optional<int> ranks_per_node;
  /// Consecutive ranks go to different nodes.
  bool is_cyclic = false;
  /// IMB's `-npmin`: it runs on that many ranks, then twice as many, and so on.
  int fewest_ranks = 2;
  /// As the command spells them.
  std::string hosts;
  /// From the program's name on.
  std::vector<std::string> arguments;

  bool operator==(const Launch&) const = default;
  /// Records where the ranks were, for a job of that many, as far as the command says.
  void place(RunInfo& run, std::optional<int> job_ranks) const;
};

/// The commands in a file that still wait for their output.
class LaunchLog {
 public:
  /// False unless the line is part of a command that starts a benchmark, or an `#SBATCH` line. `continues` says that
  /// it ended with a backslash.
  bool read(std::string_view line, bool continues);

  /// The program of the waiting commands, if they are all of one OSU test; otherwise empty.
  [[nodiscard]] std::string osu_program() const;
  /// Removes the waiting commands that could have printed the table, and returns the distinct ones.
  std::vector<Launch> take(const MeasuredTable& table);

 private:
  std::vector<Launch> waiting_;
  std::string unfinished_;
  /// The options of the `#SBATCH` lines, for a command that gives no counts of its own.
  std::string batch_options_;
};

}  // namespace collsim
