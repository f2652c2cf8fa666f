#pragma once

#include "collectives/choice.hpp"

// NCCL's own estimate of each algorithm and protocol, by which it chooses. It selects, and has no part in the time.
namespace collsim::nccl {

[[nodiscard]] Seconds estimate(const Algorithm& algorithm, const Shape& shape);
/// The least estimate among those that can run and whose names start so. The algorithm is null if there is none.
[[nodiscard]] Choice cheapest(const Shape& shape, std::string_view prefix = {});

}  // namespace collsim::nccl
