#pragma once

#include "collectives/algorithm.hpp"

// For algorithms that send each block straight to where it belongs.
namespace collsim {

/// (P-1)(α + mβ). With unequal blocks it takes the largest, and is a bound.
[[nodiscard]] inline Cost one_block_per_peer_cost(const Shape& shape) {
  return messages(shape.ranks - 1, shape.blocks.largest()).exact_if(shape.has_equal_blocks());
}

/// The root gives each rank its block, in rank order, with `send` or `post_send`.
[[nodiscard]] Steps scatter_directly(Call call, Step (*give)(Region, Rank));

/// An all-to-all with up to `window` receives and sends in flight; the oldest to end is replaced by the next.
[[nodiscard]] Steps alltoall_in_window(Call call, int window);

/// An all-to-all's blocks for and from each rank. Rank numbers are taken round the ring.
class Mailboxes {
 public:
  explicit Mailboxes(const Call& call)
      : call_(call), sent_(call.sent_by(call.rank)), received_(call.received_by(call.rank)) {}

  [[nodiscard]] Region for_rank(int rank) const { return sent_.of(call_.input, call_.wrap(rank)); }
  [[nodiscard]] Region from_rank(int rank) const { return received_.of(call_.output, call_.wrap(rank)); }
  [[nodiscard]] Step keep_own() const { return step::copy(for_rank(call_.rank), from_rank(call_.rank)); }
  [[nodiscard]] Step post_send(int to) const { return step::post_send(for_rank(to), call_.peer(to)); }
  [[nodiscard]] Step post_receive(int from) const { return step::post_receive(from_rank(from), call_.peer(from)); }
  [[nodiscard]] Step exchange(int to, int from) const {
    return step::exchange(for_rank(to), call_.peer(to), from_rank(from), call_.peer(from));
  }

 private:
  const Call& call_;
  Blocks sent_;
  Blocks received_;
};

}  // namespace collsim
