#pragma once

#include <memory>
#include <optional>
#include <vector>
#include "collectives/call.hpp"
#include "collectives/steps.hpp"

namespace collsim {

/// Point-to-point messages of one size: what some ranks send in one step, or what they receive.
struct Transfer {
  bool is_send = false;
  /// The peer is this far ahead, if that is still a rank or `is_periodic`. Without an offset, `peers` has them.
  std::optional<int> offset;
  bool is_periodic = false;
  std::shared_ptr<const std::vector<int>> peers;
  /// Messages match only those of their size, as if that were their tag.
  Context context{};

  /// Never the rank itself.
  [[nodiscard]] std::vector<int> peers_of(int rank, int ranks) const;
};

/// What the point-to-point messages of a program's request, and of its channel with that number, are known by.
[[nodiscard]] RequestId request_of_messages(RequestId request);
[[nodiscard]] Context context_of_transfers(std::size_t nth);

/// Sends or receives the bytes of `call`, a Sendrecv on all ranks. With a `request`, it only posts the messages.
/// `expects_data` tells a send that its rank has a receive posted.
[[nodiscard]] Steps transfer_steps(const Transfer* transfer, Call call, RequestId request = RequestId::None,
                                   bool expects_data = false);
/// Waits for those that were posted with that request.
[[nodiscard]] Step wait_for_transfer(RequestId request);

}  // namespace collsim
