#pragma once

#include <ostream>

#include "analysis/calibrate/calibrate.hpp"
#include "collsim/results.hpp"
#include "output/document.hpp"

// The document of each command's result.
namespace collsim {

[[nodiscard]] Document document_of(const RunResult& result);

[[nodiscard]] Document document_of(const ValidateResult& result);
[[nodiscard]] Document document_of(const LocateResult& result);
/// Its prose is a Slurm script.
[[nodiscard]] Document document_of(const PairPlanResult& result);
[[nodiscard]] Document document_of(const ReadResult& result);
/// Its sheet has the residuals, and the predictions as rows without a measurement.
[[nodiscard]] Document document_of(const FitResult& result);
[[nodiscard]] Document document_of(const CalibrateResult& result);
/// Its prose is a Slurm script.
[[nodiscard]] Document document_of(const PlanResult& result);
/// With given values: who sent what to whom, and the result. Otherwise a line for each algorithm.
[[nodiscard]] Document document_of(const VerifyResult& result);
/// Its sheet lists the cables. The other parts need the figures.
[[nodiscard]] Document document_of(const TopologyResult& result);
/// For a result that has rows.
[[nodiscard]] Document document_of(const SweepResult& result);
[[nodiscard]] Document document_of(const TuneResult& result);
[[nodiscard]] Document document_of(const ExecResult& result);
[[nodiscard]] Document document_of(const RecordResult& result);
/// Its prose is a scenario file.
[[nodiscard]] Document document_of(const WorkloadResult& result);
[[nodiscard]] Document document_of(const ListResult& result);

/// For a run that was asked for its traffic.
[[nodiscard]] Sheet traffic_sheet(const RunResult& result);
/// Writes the sweep's table into its folder, as CSV and as JSON. Throws InputError.
void save_tables(const SweepResult& result, const std::string& command = "");

/// In the Trace Event format: a process for each node, a thread for each rank, and an arrow for each message between
/// two ranks that are shown. The run must have been asked for a trace.
void write_trace(std::ostream& out, const RunResult& result);

/// The platform file, with the origin of each value beside it.
void write_calibrated_platform(std::ostream& out, const CalibratedPlatform& result);

}  // namespace collsim
