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

Steps with_synchronous_sends(Steps steps) {
  while (const Step* next = steps.next()) {
    Step step = *next;
    step.synchronous = step.sends();
    co_yield step;
    next->send_ended = step.send_ended;
  }
}

/// Empty if the messages of a user's algorithm fit together. SMPI aborts on those that do not.
std::string mismatch_in(const Trial& trial, const Site& site, const Monitor& monitor) {
  if (trial.choice.algorithm->registration == 0) return "";
  const Shape shape = trial.operation.shape(*site.world, *site.library);
  try {
    static_cast<void>(play_on_flow(
        {.machine = *site.machine,
         .steps = [&](int rank) { return with_synchronous_sends(perform(trial.choice, Call::of(shape, rank))); },
         .monitor = monitor}));
  } catch (const Deadlock& deadlock) {
    return fmt::format("{}, if each send waits for its receive, as MPI allows", deadlock.what());
  } catch (const InternalError& error) {
    return error.what();
  }
  return "";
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
  // As in `mismatch_in`.
  if (!registered_in(order).empty()) static_cast<void>(run_on_flow(job, monitor));
  return ask_smpi(order, *job.machine, monitor).timing;
}

std::vector<TrialResult> run_trials_on_smpi(const Site& site, const std::vector<Trial>& trials,
                                            const Monitor& monitor) {
  std::vector<TrialResult> results;
  std::vector<Trial> sound;
  for (const Trial& trial : trials) {
    results.push_back({.mistake = mismatch_in(trial, site, monitor), .outputs = RankValues(trial.values.size())});
    if (results.back().mistake.empty()) sound.push_back(trial);
  }
  if (sound.empty()) return results;
  std::vector<TrialResult> replies = ask_smpi(smpi::encode(site, sound), *site.machine, monitor).trials;
  for (std::size_t nth = 0; TrialResult& result : results) {
    if (result.mistake.empty()) result = std::move(replies[nth++]);
  }
  return results;
}

}  // namespace collsim
