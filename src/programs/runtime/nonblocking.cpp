#include "programs/runtime/nonblocking.hpp"

#include <vector>

#include "programs/runtime/on_platform.hpp"

namespace collsim {
namespace {

constexpr Step await_library{.kind = Step::Kind::AwaitLibrary};

bool is_waiting(const Step& step) {
  return step.concerns_messages() && step.kind != Step::Kind::PostSend && step.kind != Step::Kind::PostReceive;
}

/// The call that starts it does its first local work and eager sends. All else needs a later call: a rendezvous, since
/// its receiver must answer, and whatever follows a wait.
Steps progressing_in_calls(Steps steps, const Machine* machine, Rank rank) {
  std::vector<Step> receives;
  const Step* next = steps.next();
  for (; next != nullptr && !is_waiting(*next); next = steps.next()) {
    if (next->sends() && !machine->cost(next->source.size, rank, next->to, next->delivery()).eager) break;
    if (next->receives()) {
      receives.push_back(*next);
    } else {
      co_yield *next;
    }
  }
  co_yield await_library;
  for (const Step& receive : receives) co_yield receive;
  receives = std::vector<Step>();
  for (; next != nullptr; next = steps.next()) {
    co_yield *next;
    if (is_waiting(*next)) co_yield await_library;
  }
}

Steps in_contexts_of(RequestId request, Steps steps) {
  while (const Step* next = steps.next()) {
    if (next->kind == Step::Kind::Fork) *next->branch = in_contexts_of(request, std::move(*next->branch));
    Step moved = *next;
    moved.context = static_cast<Context>(index(next->context) + index(request) * contexts_per_request);
    co_yield moved;
  }
}

}  // namespace

Steps ending_late(Steps call, Seconds delay) {
  co_yield call;
  if (delay > Seconds(0)) co_yield step::overhead(delay);
}

Steps in_background(Steps call, const Machine& machine, Rank rank, std::uint64_t draw) {
  if (machine.needs_library_for_progress()) call = progressing_in_calls(std::move(call), &machine, rank);
  return on_platform(std::move(call), machine, rank, draw);
}

Steps start_call(Steps call, RequestId request, RequestId lane, Context communicator, const Machine* machine, Rank rank,
                 std::uint64_t draw) {
  call = in_background(in_contexts_of(lane, std::move(call)), *machine, rank, draw);
  const Step start{.kind = Step::Kind::StartCall,
                   .synchronous = machine->needs_library_for_progress(),
                   .is_on_stream = machine->has_streams(),
                   .request = request,
                   .context = communicator,
                   .branch = &call};
  co_yield start;
}

}  // namespace collsim
