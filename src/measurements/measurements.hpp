#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "collectives/collective.hpp"
#include "core/units.hpp"
#include "measurements/log/complaint.hpp"
#include "programs/method.hpp"

namespace collsim {

enum class Tool : std::uint8_t { Imb, Osu, Nccl, Csv, Plain, Perftest, Ucx };
enum class Status : std::uint8_t { Ok, OutOfMemory, IntOverflow, TimeOut, WrongData };

[[nodiscard]] std::string_view to_string(Tool tool);
[[nodiscard]] std::string_view to_string(Status status);
/// From a word that starts with its name.
[[nodiscard]] std::optional<Status> find_status(std::string_view word);

/// One row of a table. Times are over the ranks.
struct Sample {
  Bytes bytes;
  std::int64_t line = 0;
  std::optional<std::int64_t> repetitions;
  std::optional<Seconds> min;
  std::optional<Seconds> max;
  std::optional<Seconds> mean;
  std::optional<Rate> bandwidth;
  /// Of a non-blocking call, whose times are those with nothing beside it: the share that computation hid.
  std::optional<double> overlap;
  /// What an out-of-mem row says that it needs.
  std::optional<Bytes> needed;
  /// With IMB's `-multi 1`.
  std::optional<int> group;
  Status status = Status::Ok;
  /// The benchmark's check failed: in this row or, for a median over runs, in any of them.
  bool has_defects = false;
  /// The file has only the bandwidth.
  bool time_is_derived = false;

  /// The slowest rank's, or else the mean. A call that delivered wrong data has no time worth using.
  [[nodiscard]] std::optional<Seconds> time() const {
    if (status == Status::WrongData) return std::nullopt;
    return max ? max : mean;
  }
  void mark_wrong_data() {
    status = Status::WrongData;
    has_defects = true;
  }
};

/// What a log of nccl-tests says about the GPUs, and about how NCCL reached the network.
struct GpuRun {
  /// As the list of devices has it.
  std::string device_name;
  /// One more than the highest number in that list.
  int devices = 0;
  /// The node of each rank, counted from 0.
  std::vector<NodeId> nodes;
  std::optional<int> iterations;
  /// Of NCCL: 208 for 2.8.
  std::optional<int> version;
  /// With `-z` or `-m`, a small call's time is not that of one call among others.
  bool is_blocking = false;
  int aggregated = 1;
  int gpus_per_thread = 1;
  /// The list of devices is whole, and the bus bandwidths agree with it.
  bool has_sure_ranks = false;
  /// It has the column `error`, which nccl-tests dropped in 2022.
  bool has_old_layout = false;
  // These need NCCL_DEBUG=INFO.
  bool uses_sockets = false;
  std::optional<bool> uses_gpudirect;
  /// The fewest InfiniBand ports that any process found.
  std::optional<int> adapters;
  /// `MNNVL`: whether NVLink joins hosts. If so, `nNodes` counts its domains.
  std::optional<bool> has_nvlink_between_hosts;
  std::optional<int> nvlink_domains;
};

/// What the lines around a table say about the network that it ran on.
struct Clues {
  /// Of libfabric or the library: `psm2`, `efa`, `cxi`, `tcp`.
  std::string provider;
  /// The highest that ibstat lists.
  std::optional<Rate> port_rate;
  std::optional<bool> is_ethernet;
  /// Those that the run was told to use, such as `mlx5_0`.
  std::vector<std::string> adapters;
  /// The two on a line above the table.
  std::vector<std::string> hosts;

  bool operator==(const Clues&) const = default;
};

/// What a file says about one run of a benchmark program, which may hold many tables.
struct RunInfo {
  /// 3.2 for "V3.2.4", 2019.3 for "2019 Update 3".
  std::optional<double> imb_version;
  std::vector<std::string> arguments;
  /// The size that it was asked to go up to.
  std::optional<Bytes> largest_size;
  /// It printed its last line. OSU has none.
  bool finished = false;
  /// Only collsim's own output records these.
  bool simulated = false;
  std::optional<Method> method;
  std::optional<bool> bytes_are_vector;
  std::string library;
  /// From collsim's own output, the launcher's command, or the user.
  std::optional<int> ranks_per_node;
  /// The launcher dealt the ranks out to the nodes in turn.
  bool is_cyclic = false;
  bool is_placed_by_command = false;
  /// A Slurm host list, from the script of `calibrate --plan` or from the user.
  std::string hosts;
  /// Those that the launcher's command or the output names. They need not be in the order of the ranks.
  std::vector<std::string> named_hosts;
  bool is_placed_by_user = false;
  bool uses_gpu_buffers = false;
  GpuRun gpus;

  /// The word after a flag of the command line.
  [[nodiscard]] std::optional<std::string> argument(std::string_view flag) const;
};

struct MeasuredTable {
  std::string file;
  std::int64_t line = 0;
  Tool tool = Tool::Plain;
  std::shared_ptr<const RunInfo> run;
  /// As the file names it; empty if it does not.
  std::string benchmark;
  /// IMB-EXT's AGGREGATE or NON-AGGREGATE.
  std::string mode;
  /// Only collsim's own output records an algorithm that was asked for.
  std::string algorithm;
  std::optional<int> ranks;
  /// Ranks of the job that took no part.
  int waiting = 0;
  /// Copies of the benchmark that ran at the same time.
  int groups = 1;
  /// With IMB's `-map` or `-multi`: the job's rank of each rank of the (first) group.
  std::vector<int> rank_order;
  /// OSU's messages in flight for each pair, where it says.
  std::optional<int> window;
  /// The size of OSU's datatype.
  Bytes element{1};
  /// From a build that checks results inside the timed loop.
  bool checks_results = false;
  Clues clues;
  /// The error or warning of its log that says most.
  std::optional<Complaint> complaint;
  std::vector<Sample> rows;

  /// To change: a copy of `run` that no other table shares.
  RunInfo& own_run();
  /// Takes MPI's, IMB's or OSU's name for the benchmark, with what that name implies.
  void set_benchmark(std::string_view name);
  /// Whether it is a test between two ranks, also as the only pair of OSU's tests of many.
  [[nodiscard]] bool is_one_pair() const;
  /// Whether it is a test of perftest or ucx_perftest, which run below MPI.
  [[nodiscard]] bool is_below_mpi() const;
  /// Whether its times are whole round trips, as those of RDMA reads are.
  [[nodiscard]] bool times_round_trips() const;
  /// As the user, the command, the output or the line above it names them.
  [[nodiscard]] std::vector<std::string> hosts() const;
  /// "Allgather at 1024 ranks"
  [[nodiscard]] std::string title() const;
  /// Of MPI, or OSU's test that does the same as one below MPI. Absent for what collsim does not simulate.
  [[nodiscard]] std::optional<Collective> collective() const;
  /// Whether it is that collective of MPI, blocking or not.
  [[nodiscard]] bool is_form_of(Collective blocking) const;
  /// Of MPI or NCCL.
  [[nodiscard]] std::optional<Collective> any_collective() const;
};

struct Measurements {
  std::vector<MeasuredTable> tables;
  /// Each starts with its file and line.
  std::vector<std::string> warnings;
  /// Runs that printed no row. Each has a complaint.
  std::vector<MeasuredTable> failed_runs;
};

/// Whether the benchmark of that name prints MB/s where others print a time.
[[nodiscard]] bool reports_bandwidth(std::string_view benchmark);

/// Gives each row that has only a bandwidth the time of one message. That time depends on the table's benchmark and
/// ranks, so call this again when either changes.
void derive_times(MeasuredTable& table);

}  // namespace collsim
