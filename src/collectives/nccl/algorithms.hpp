#pragma once

#include <span>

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

}  // namespace collsim::nccl
