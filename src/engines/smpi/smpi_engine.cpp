#include "engines/smpi/smpi_engine.hpp"

#include <csignal>

#include "collectives/registry.hpp"
#include "core/error.hpp"
#include "core/process.hpp"
#include "core/text.hpp"
#include "engines/flow/flow_engine.hpp"
#include "engines/smpi/protocol.hpp"

namespace collsim {
namespace {

smpi::Reply ask_smpi(const std::string& order, const Machine& machine, const Monitor& monitor) {
  const Installation& installation = machine.platform().installation;
  // Ranks keep their state on the heap, so small stacks do.
  const ProcessResult child = run_process({installation.helper("smpi-launcher"), installation.helper("smpi-runner.so"),
                                           "--cfg=contexts/stack-size:64", "--cfg=contexts/guard-size:0"},
                                          order, monitor.stop);
  if (child.status == 128 + SIGKILL)
    throw InputError("SMPI was killed, probably for lack of memory. Try --jobs 1 or --engine flow");
  if (child.status != 0 || child.output.empty()) {
    throw InternalError("SMPI ended with status {}: {}", child.status,
                        printable(split(trim(child.errors), '\n').front()));
  }
  smpi::Reply reply = smpi::decode_reply(child.output);
  if (!reply.error.empty()) throw InternalError("under SMPI: {}", reply.error);
  return reply;
}

}  // namespace

std::optional<SmpiLimit> limit_of_smpi(const Machine& machine) {
  if (machine.is_on_gpus())
    return SmpiLimit{.key = "node.gpus", .cause = "SMPI cannot run a GPU's channels side by side"};
  if (machine.platform().fabric.spreads_congestion)
    return SmpiLimit{.key = "fabric.congestion_spreading",
                     .cause = "SMPI shares a link among its flows, and not among a switch's inputs"};
  if (machine.routes_by_load())
    return SmpiLimit{
        .key = "fabric.routing",
        .cause = machine.platform().fabric.routing == RoutingRule::Auto
                     ? "a dragonfly has load-adaptive routing by default, and SMPI cannot choose routes by their load"
                     : "SMPI cannot choose routes by their load, as load-adaptive does"};
  return std::nullopt;
}

void require_smpi_can_run(const Machine& machine, std::string_view way_out) {
  if (const std::optional<SmpiLimit> limit = limit_of_smpi(machine))
    machine.platform().origins.fail(limit->key, fmt::format("{}; {}", limit->cause, way_out));
}

Timing run_on_smpi(const Job& job, const Monitor& monitor) {
  const std::string order = smpi::encode(job);
  // SMPI aborts on messages of a user's algorithm that do not fit together, and flow names them.
  if (!registered_in(order).empty()) static_cast<void>(run_on_flow(job, monitor));
  return ask_smpi(order, *job.machine, monitor).timing;
}

std::vector<TrialResult> run_trials_on_smpi(const Site& site, const std::vector<Trial>& trials,
                                            const Monitor& monitor) {
  if (trials.empty()) return {};
  return ask_smpi(smpi::encode(site, trials), *site.machine, monitor).trials;
}

}  // namespace collsim
