#pragma once

#include "collectives/nccl/channels.hpp"

// The steps of NCCL's algorithms, and their costs in Hockney's model. Each has a file of its own.
namespace collsim::nccl {

[[nodiscard]] Steps ring_steps(Call call, GpuProtocol protocol);
[[nodiscard]] Cost ring_cost(const Shape& shape, GpuProtocol protocol);

[[nodiscard]] Steps chain_steps(Call call, GpuProtocol protocol);
[[nodiscard]] Cost chain_cost(const Shape& shape, GpuProtocol protocol);

/// Of the allreduces but Ring.
[[nodiscard]] Steps tree_steps(Call call, Scheme scheme, GpuProtocol protocol);
[[nodiscard]] Cost tree_cost(const Shape& shape, Scheme scheme, GpuProtocol protocol);

/// NVLS for an allgather or a reduce-scatter.
[[nodiscard]] Steps multicast_steps(Call call);
[[nodiscard]] Cost multicast_cost(const Shape& shape);

[[nodiscard]] Steps pat_steps(Call call);
[[nodiscard]] Cost pat_cost(const Shape& shape);

[[nodiscard]] Steps point_to_point_steps(Call call, bool uses_pxn);
/// Posts the call's input to one rank.
[[nodiscard]] Step single_send(const Call& call, int to);
[[nodiscard]] Cost point_to_point_cost(const Shape& shape);

}  // namespace collsim::nccl
