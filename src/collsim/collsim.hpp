#pragma once

#include <map>
#include <string>
#include <vector>

#include "collsim/context.hpp"
#include "collsim/requests.hpp"
#include "collsim/results.hpp"
#include "collsim/simulator.hpp"

// The C++ interface of collsim. docs/api.md says what is promised of it.
namespace collsim {

// One function for each command. None prints, and any number may run at a time. Each throws InputError for a bad
// request, Cancelled after a stop, and InternalError for a fault of collsim.
[[nodiscard]] RunResult run(const RunRequest& request, const RequestContext& context = {});
[[nodiscard]] ValidateResult run(const ValidateRequest& request, const RequestContext& context = {});
[[nodiscard]] LocateResult run(const LocateRequest& request, const RequestContext& context = {});
[[nodiscard]] PairPlanResult run(const PairPlanRequest& request, const RequestContext& context = {});
[[nodiscard]] ReadResult run(const ReadRequest& request, const RequestContext& context = {});
[[nodiscard]] FitResult run(const FitRequest& request, const RequestContext& context = {});
[[nodiscard]] CalibrateResult run(const CalibrateRequest& request, const RequestContext& context = {});
[[nodiscard]] PlanResult run(const PlanRequest& request, const RequestContext& context = {});
[[nodiscard]] VerifyResult run(const VerifyRequest& request, const RequestContext& context = {});
[[nodiscard]] TopologyResult run(const TopologyRequest& request, const RequestContext& context = {});
[[nodiscard]] SweepResult run(const SweepRequest& request, const RequestContext& context = {});
[[nodiscard]] TuneResult run(const TuneRequest& request, const RequestContext& context = {});
[[nodiscard]] ExecResult run(const ExecRequest& request, const RequestContext& context = {});
[[nodiscard]] RecordResult run(const RecordRequest& request, const RequestContext& context = {});
[[nodiscard]] WorkloadResult run(const WorkloadRequest& request, const RequestContext& context = {});
[[nodiscard]] ListResult run(const ListRequest& request, const RequestContext& context = {});

/// The names that requests take, by their kind: "platform", "engine" and so on.
[[nodiscard]] std::map<std::string, std::vector<std::string>> known_names(const RequestContext& context = {});

}  // namespace collsim
