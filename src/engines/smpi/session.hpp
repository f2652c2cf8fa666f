#pragma once

#include "engines/smpi/protocol.hpp"
#include "programs/all_jobs.hpp"

// The state of the SMPI child. All ranks are in one process and take turns, so they share it without locks.
namespace collsim::smpi {

[[nodiscard]] const Order& order();
[[nodiscard]] const AllJobs& all_jobs();
/// SMPI has one eager limit for the whole platform. It is the larger of the machine's two, and the runner sends
/// synchronously above the one that applies. Trials have none, so that no algorithm gets by on buffering.
/// Nor has a job without eager messages, since SMPI is then faster.
[[nodiscard]] Bytes eager_threshold();

/// See Step::Kind::EndCall. `calls_ended` includes this one.
void pass_call_gate(int calls_ended);

/// This rank's part in all trials of the order. Reductions go through MPI_Reduce_local; rank 0 holds the results
/// against the serial computation, and answers collsim.
void run_trials(int rank);

/// Answers collsim and ends the process, without the seconds that SimGrid takes to tidy up.
[[noreturn]] void finish(const Reply& reply);

}  // namespace collsim::smpi
