#pragma once

#include <span>

#include "collectives/choice.hpp"
#include "collectives/nccl/channels.hpp"

namespace collsim::nccl {

/// One of NCCL's algorithms with one protocol, such as `tree-ll128`.
struct Pairing {
  Scheme scheme{};
  GpuProtocol protocol{};
  Algorithm algorithm;
};

[[nodiscard]] std::span<const Pairing> all_pairings();
/// Of an algorithm from that list.
[[nodiscard]] const Pairing& pairing_of(const Algorithm& algorithm);

// NCCL's own estimate of each algorithm and protocol, by which it chooses. It selects, and has no part in the time.

[[nodiscard]] Seconds estimate(const Algorithm& algorithm, const Shape& shape);
/// The least estimate among those that can run and whose names start so. The algorithm is null if there is none.
[[nodiscard]] Choice cheapest(const Shape& shape, std::string_view prefix = {});

}  // namespace collsim::nccl
