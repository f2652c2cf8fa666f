#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "analysis/calibrate/calibrate.hpp"
#include "analysis/calibrate/plan.hpp"
#include "analysis/derive/derive.hpp"
#include "analysis/explain/explain.hpp"
#include "analysis/explain/timeline.hpp"
#include "analysis/fit/fit.hpp"
#include "analysis/locate/locate.hpp"
#include "analysis/locate/pair_plan.hpp"
#include "analysis/sweep/recommendation.hpp"
#include "analysis/sweep/shard.hpp"
#include "analysis/sweep/sweep.hpp"
#include "analysis/topology/figures.hpp"
#include "analysis/tune/tune.hpp"
#include "analysis/validate/validate.hpp"
#include "analysis/verify/verification.hpp"
#include "collsim/requests.hpp"
#include "engines/smpi/executable.hpp"
#include "programs/recording/write_archive.hpp"
#include "programs/traffic.hpp"

// What each command gives. A result owns all that it refers to, and may be copied.
namespace collsim {

struct RunResult {
  std::shared_ptr<const Study> study;

  /// Of each row if `is_explained`; otherwise of the leading row or of none.
  std::vector<Explanation> explanations;
  bool is_explained = false;
  std::optional<Timeline> timeline;
  std::optional<std::vector<PairTraffic>> traffic;
  ImbSettings imb;
  /// Whether it is to be written in the layout of nccl-tests, and not in IMB's.
  bool is_for_nccl_tests = false;
  /// It then has only the rows that were done, and nothing else that was asked for.
  bool was_stopped = false;
  /// The request as one scenario file.
  Setting scenario;
};

struct ReadResult {
  Measurements measurements;
};

struct ValidateResult {
  struct Excess {
    std::string table;
    double median_error = 0;
    double tolerance = 0;
  };

  Validation validation;
  /// The tables that fail the request's tolerance.
  std::vector<Excess> above_tolerance;
  /// Whether a finding is as severe as the request's `fail_on`.
  bool fails = false;
};

struct LocateResult {
  Localisation localisation;
  /// Whether the verdict is as severe as the request's `fail_on`.
  bool fails = false;
};

struct PairPlanResult {
  PairPlan plan;
  /// For `srun --mpi`; empty for the site's default.
  std::string mpi;
};

struct FitResult {
  Fit fit;
  /// The text of a file for `SimulationRequest::fit`.
  std::string saved;
};

struct CalibrateResult {
  CalibratedPlatform calibrated;
};

struct PlanResult {
  std::vector<PlannedRun> runs;
  bool is_on_gpus = false;
  /// For `srun --mpi`; empty for the site's default.
  std::string mpi;
};

struct VerifyResult {
  std::vector<Check> checks;
  bool all_passed = false;
};

struct TopologyResult {
  Platform platform;
  std::shared_ptr<const Network> network;
  Inventory inventory;
  std::optional<FabricFigures> figures;
};

struct SweepResult {
  std::shared_ptr<const SweepPlan> plan;
  Shard shard;
  /// Empty after a dry run, and while other shards have runs left.
  std::vector<SweepRow> rows;
  /// The places in the folder that are kept free for the table of the rows.
  std::filesystem::path csv_file;
  std::filesystem::path json_file;
  /// With the rows.
  Recommendation recommendation;
};

struct TuneResult {
  TunedLibrary tuned;
  /// For an export: how its instructions name the file.
  std::optional<std::string> export_path;
};

struct ExecResult {
  ProgramRun run;
  Profile profile;
  /// Why the program failed, if it did.
  std::optional<std::string> failure;
};

struct RecordResult {
  std::string folder;
  /// The command's exit status, or 128 plus the signal that ended it.
  int status = 0;
  ArchiveSummary written;
  /// Why a command that failed has left no recording.
  std::optional<std::string> failure;
};

struct WorkloadResult {
  DerivedWorkload workload;
};

struct ListResult {
  struct Entry {
    /// "platform", "library", "scenario" or "algorithm".
    std::string_view kind;
    std::string name;
    std::string description;
    std::string file;
    /// Of a library: what it was checked against.
    std::string checked;
    /// An algorithm has an entry for each collective that it offers.
    const Algorithm* algorithm = nullptr;
    Offer offer;
  };
  struct Section {
    std::string name;
    std::vector<Entry> entries;
  };

  std::vector<Section> sections;
};

}  // namespace collsim
