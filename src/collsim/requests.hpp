#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/units.hpp"

// What each command can be asked. A field means what the flag of its name means, and messages call it by that flag.
// Names are text, spelt as on the command line. A field that is absent or empty has the flag's default.
namespace collsim {

struct PlatformRequest {
  /// A shipped platform or a file.
  std::optional<std::string> name;
  /// Each is KEY=VALUE.
  std::vector<std::string> set;
  std::optional<std::string> placement;
  std::optional<std::string> hosts;
  std::optional<std::string> hostfile;
  std::optional<int> seed;
  std::optional<bool> exact;
  std::optional<bool> empty_machine;
};

/// How calls are simulated.
struct SimulationRequest {
  std::optional<std::string> library;
  std::optional<std::string> method;
  std::optional<std::string> reduce_scatter_size;
  std::optional<std::string> engine;
  std::optional<Seconds> alpha;
  std::optional<ByteTime> beta;
  std::optional<ByteTime> gamma;
  std::optional<std::string> fit;
  std::optional<bool> approximate;
  bool force = false;
};

/// The calls to simulate: every combination of the lists. The other fields override those of the file.
struct ScenarioRequest {
  /// A shipped scenario, a file or a recording.
  std::optional<std::string> file;
  std::vector<std::string> collectives;
  std::vector<std::string> algorithms;
  std::vector<int> ranks;
  std::vector<int> ppn;
  std::vector<Bytes> sizes;
  /// As a scenario file gives them: `1,2,3`, or `[[1,2],[3,4]]` with a row for each sender.
  std::optional<std::string> counts;
  std::optional<std::string> workload;
  std::optional<int> root;
  std::optional<Bytes> segment;
  std::optional<int> radix;
  std::optional<int> fanout;
  std::optional<int> window;
  std::optional<bool> allow_fallback;
  PlatformRequest platform;
  SimulationRequest simulation;
  std::optional<double> compute;
  /// Each is KEY=VALUE, or several of those with commas between them.
  std::vector<std::string> training;
};

/// The IMB whose refusals a table in its layout marks.
struct ImbSettings {
  /// Absent: 3.2 for method imb3, otherwise 2019.
  std::optional<double> version;
  Bytes memory_limit = GiB;
};

struct RunRequest {
  ScenarioRequest scenario;
  bool explain = false;
  /// Without `explain`: explains the leading row, if that is quick.
  bool for_report = false;
  bool trace = false;
  /// Such as `0-15,512`.
  std::optional<std::string> trace_ranks;
  bool traffic = false;
  /// Present if the result is to be written in IMB's layout.
  std::optional<ImbSettings> imb;
  /// The same for the layout of nccl-tests.
  bool nccl_tests = false;
  /// After a stop, returns the rows that are done, if there are any, and does not throw Cancelled.
  bool keeps_finished_rows = false;
};

/// Also the part of other requests that names their measurements.
struct ReadRequest {
  /// `-` is standard input.
  std::vector<std::string> files;
  std::vector<std::string> benchmarks;
  std::vector<int> ranks;
};

/// Measured runs, and what is known about them. That overrides what the files say.
struct MeasuredRunsRequest {
  ReadRequest measurements;
  std::optional<int> ppn;
  std::optional<std::string> algorithm;
  PlatformRequest platform;
  SimulationRequest simulation;
  /// Each is FILE=VALUE.
  std::vector<std::string> ppn_of;
  std::vector<std::string> ranks_of;
  std::vector<std::string> hosts_of;
};

struct ValidateRequest {
  MeasuredRunsRequest runs;
  std::vector<std::string> baseline;
  /// 0.2 is 20%.
  std::optional<double> tolerance;
  /// `warning` or `fault`.
  std::optional<std::string> fail_on;
  std::optional<Seconds> smpi_budget;
  /// A known fabric or GPU, such as `EDR`, `Slingshot-11` or `B200`.
  std::optional<std::string> hardware;
  /// A rate, a time, or one of each.
  std::vector<std::string> pass_mark;
};

struct LocateRequest {
  std::vector<std::string> files;
  /// Each is FILE=HOST,HOST.
  std::vector<std::string> hosts_of;
  /// Without a name or a setting, nodes alone are solved for.
  PlatformRequest platform;
  std::optional<std::string> fail_on;
  /// As in `ValidateRequest`.
  std::optional<std::string> hardware;
  std::vector<std::string> pass_mark;
};

/// `locate --plan`.
struct PairPlanRequest {
  std::optional<int> nodes;
  PlatformRequest platform;
  std::optional<std::string> mpi;
};

struct FitRequest {
  ReadRequest measurements;
  std::optional<std::string> library;
  std::optional<std::string> algorithm;
  std::vector<Bytes> at;
};

struct CalibrateRequest {
  MeasuredRunsRequest runs;
  /// Of the new platform.
  std::string name = "calibrated";
  std::vector<std::string> hold;
};

/// `calibrate --plan`.
struct PlanRequest {
  std::optional<int> nodes;
  std::optional<int> ppn;
  PlatformRequest platform;
  std::optional<std::string> mpi;
};

struct VerifyRequest {
  std::vector<std::string> collectives;
  std::optional<std::string> algorithm;
  std::optional<std::string> library;
  std::vector<int> ranks;
  std::optional<int> ppn;
  std::optional<int> root;
  std::optional<int> count;
  std::optional<std::string> op;
  std::optional<std::string> type;
  /// Text, since the datatype decides how it is read.
  std::optional<std::string> values;
};

struct TopologyRequest {
  PlatformRequest platform;
  std::optional<int> ranks;
  std::optional<int> ppn;
  std::optional<std::string> import_file;
  std::optional<std::string> tables;
  /// The request itself writes these two.
  std::optional<std::string> draw;
  std::optional<std::string> export_file;
  /// They take seconds on a large fabric.
  bool figures = true;
};

struct SweepRequest {
  ScenarioRequest scenario;
  /// Each finished run is stored there.
  std::string folder;
  /// `I/N`. Absent: all runs, unless `follows_launcher`.
  std::optional<std::string> shard;
  /// Takes the shard from the variables of mpirun, srun or a job array.
  bool follows_launcher = false;
  bool dry_run = false;
  std::optional<int> draws;
  /// 0.1 is 10%.
  std::optional<double> within;
};

struct TuneRequest {
  ScenarioRequest scenario;
  std::optional<double> margin;
  /// `openmpi`, `mpich` or `intel`.
  std::optional<std::string> export_library;
  /// Where the caller will put the exported settings.
  std::optional<std::string> export_file;
};

struct ExecRequest {
  /// The program, then its arguments. It shares the standard streams of this process.
  std::vector<std::string> command;
  std::optional<int> ranks;
  std::optional<int> ppn;
  std::optional<std::string> library;
  std::optional<std::string> algorithm;
  double compute = 0;
  PlatformRequest platform;
  /// Sends the program's standard output to standard error.
  bool diverts_output = false;
};

struct RecordRequest {
  /// The launcher or the program, then its arguments. It shares the standard streams of this process.
  std::vector<std::string> command;
  std::string folder;
  std::optional<std::string> recorder;
};

struct WorkloadRequest {
  /// Recordings, or one profile.
  std::vector<std::string> sources;
  std::optional<std::string> scaling;
  bool keeps_jitter = true;
};

struct ListRequest {
  /// `platforms`, `libraries`, `scenarios` or `algorithms`. Absent: all four.
  std::optional<std::string> section;
};

}  // namespace collsim
