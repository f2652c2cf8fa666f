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
[[nodiscard]] RunResult run(const RunRequest& request, const Context& context = {});
[[nodiscard]] ValidateResult run(const ValidateRequest& request, const Context& context = {});
[[nodiscard]] ReadResult run(const ReadRequest& request, const Context& context = {});
[[nodiscard]] FitResult run(const FitRequest& request, const Context& context = {});
[[nodiscard]] CalibrateResult run(const CalibrateRequest& request, const Context& context = {});
[[nodiscard]] PlanResult run(const PlanRequest& request, const Context& context = {});
[[nodiscard]] VerifyResult run(const VerifyRequest& request, const Context& context = {});
[[nodiscard]] TopologyResult run(const TopologyRequest& request, const Context& context = {});
[[nodiscard]] SweepResult run(const SweepRequest& request, const Context& context = {});
[[nodiscard]] TuneResult run(const TuneRequest& request, const Context& context = {});
[[nodiscard]] ExecResult run(const ExecRequest& request, const Context& context = {});
[[nodiscard]] ListResult run(const ListRequest& request, const Context& context = {});

/// The names that requests take, by their kind: "platform", "engine" and so on.
[[nodiscard]] std::map<std::string, std::vector<std::string>> known_names(const Context& context = {});

}  // namespace collsim
