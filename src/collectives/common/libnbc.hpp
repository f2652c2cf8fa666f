#pragma once

#include "collectives/algorithm.hpp"

// What non-blocking algorithms share. Open MPI has its own in a component called libnbc.
namespace collsim {

/// Keeps the wait for a blocking step apart from what the algorithm itself has posted.
inline constexpr RequestId in_place_of_blocking{0xfffe};

/// The same steps, where each blocking send or receive is posted and then waited for, as in any non-blocking call.
[[nodiscard]] Steps with_nonblocking_messages(Steps steps, RequestId request = in_place_of_blocking);

/// libnbc roots its trees by letting the root and rank 0 change places.
[[nodiscard]] constexpr int with_root_swapped(int rank, int root) { return rank == root ? 0 : rank == 0 ? root : rank; }

namespace libnbc {

/// Sums `call.input` up a binomial tree, in whole messages, and leaves the result in the root's `sum`.
[[nodiscard]] Steps reduce(Call call, int root, Region sum);
/// Down a binomial tree whose distances double.
[[nodiscard]] Steps bcast(Call call, int root, Region data);
/// The root posts a send of its block of `all` to each rank, even of an empty one.
[[nodiscard]] Steps scatter(Call call, int root, Region all);

}  // namespace libnbc
}  // namespace collsim
