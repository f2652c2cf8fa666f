#pragma once

#include <cstdint>

#include "collectives/steps.hpp"
#include "platform/machine.hpp"

// How a program runs a call beside its other steps. docs/model.md describes the two kinds of progress.
namespace collsim {

/// The most calls that a rank may have in flight under different requests.
inline constexpr int most_requests = 255;
/// Each request has contexts of its own, if the program's communicators have none beyond this.
inline constexpr std::uint32_t contexts_per_request = 1 << 24;

/// Groups of ranks have contexts in the lower half of those. Calls match in their order, so groups may share one.
inline constexpr std::size_t contexts_of_groups = 140;

/// A non-blocking call waits for its slowest rank beside the rank's own work, and not before it.
[[nodiscard]] Steps ending_late(Steps call, Seconds delay);
/// What runs beside the rank for a call with these steps. `draw` is as for `on_platform`.
[[nodiscard]] Steps in_background(Steps call, const Machine& machine, Rank rank, std::uint64_t draw);
/// The rank must be outside the library. `lane` keeps the call's messages from those of others in flight: it is the
/// same on all its ranks, and at most `most_requests`. `communicator` is the context of the call's.
[[nodiscard]] Steps start_call(Steps call, RequestId request, RequestId lane, Context communicator,
                               const Machine* machine, Rank rank, std::uint64_t draw);
/// The rank must be in the library.
[[nodiscard]] inline Step wait_for_call(RequestId request) {
  return {.kind = Step::Kind::WaitCall, .request = request};
}

inline constexpr Step enter_library{.kind = Step::Kind::EnterLibrary};
inline constexpr Step leave_library{.kind = Step::Kind::LeaveLibrary};

}  // namespace collsim
