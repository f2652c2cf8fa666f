#include "collectives/nccl/algorithms.hpp"

#include "collectives/library.hpp"
#include "collectives/nccl/schemes.hpp"
#include "core/lists.hpp"

namespace collsim::nccl {
namespace {

using enum GpuProtocol;

std::vector<Offer> offers_for(std::initializer_list<Collective> collectives) {
  return mapped(collectives, [&](const Collective collective) { return Offer{.collective = collective}; });
}

/// It relies on stores of 128 bytes arriving whole.
bool lacks_ll128(const Shape& shape) {
  const GpuSpec& spec = gpus_of(shape).spec;
  return (spec.nvlink == Nvlink::None && shape.ranks > shape.nodes()) || (shape.nodes() > 1 && !spec.has_gpudirect);
}

bool lacks_nvls(const Shape& shape) {
  const GpuSpec& spec = gpus_of(shape).spec;
  return spec.model.compute_capability < GpuModel::hopper || spec.nvlink != Nvlink::Switch ||
         shape.library->version() < LibraryVersion{2, 18} || shape.placement->most_ranks_per_node() <= 2 ||
         !shape.has_equal_nodes();
}

/// An allgather or a reduce-scatter has it only inside a node whose GPUs all head a share.
bool lacks_plain_nvls(const Shape& shape) {
  if (traits(shape.collective).blocked) return shape.nodes() > 1 || shape.ranks > most_heads || lacks_nvls(shape);
  return (shape.nodes() > 1 && !shape.has_sharp()) || lacks_nvls(shape);
}

bool lacks_pat(const Shape& shape) {
  return shape.library->version() < LibraryVersion{2, 23} || shape.nodes() < shape.ranks || !shape.has_equal_blocks();
}

bool lacks_collnet_direct(const Shape& shape) {
  constexpr int most_gpus = 8;
  return !shape.has_sharp() || is_before_pxn(shape) || gpus_of(shape).spec.nvlink != Nvlink::Switch ||
         !shape.has_equal_nodes() || shape.placement->most_ranks_per_node() > most_gpus;
}

bool lacks_pxn(const Shape& shape) {
  const GpuSpec& spec = gpus_of(shape).spec;
  return is_before_pxn(shape) || spec.nvlink == Nvlink::None || !spec.has_gpudirect || gpus_of(shape).adapters == 1 ||
         !shape.has_two_levels() || !shape.has_equal_nodes();
}

template <GpuProtocol Protocol>
Pairing with_protocol(Scheme scheme, Algorithm algorithm, std::string_view simple_name) {
  if (Protocol == LL128) {
    algorithm.too_small = lacks_ll128;
    algorithm.too_small_when = "there is no NVLink, or no GPUDirect between nodes";
    algorithm.fallback = simple_name;
  }
  return {.scheme = scheme, .protocol = Protocol, .algorithm = std::move(algorithm)};
}

template <GpuProtocol Protocol>
Pairing ring(std::string_view name) {
  using enum Collective;
  return with_protocol<Protocol>(
      Scheme::Ring,
      {.name = name,
       .offers = offers_for({Allreduce, Allgather, ReduceScatter, ReduceScatterBlock, Bcast, Reduce}),
       .formula = "rings over all rails; with a root, chains along them",
       .steps =
           [](Call call) {
             return traits(call.collective).rooted ? chain_steps(call, Protocol) : ring_steps(call, Protocol);
           },
       .cost =
           [](const Shape& shape) {
             return traits(shape.collective).rooted ? chain_cost(shape, Protocol) : ring_cost(shape, Protocol);
           }},
      "ring-simple");
}

template <Scheme Kind, GpuProtocol Protocol = Simple>
Pairing tree(Algorithm algorithm) {
  algorithm.offers = offers_for({Collective::Allreduce});
  algorithm.steps = [](Call call) { return tree_steps(call, Kind, Protocol); };
  algorithm.cost = [](const Shape& shape) { return tree_cost(shape, Kind, Protocol); };
  return with_protocol<Protocol>(Kind, std::move(algorithm), "tree-simple");
}

Pairing nvls() {
  using enum Collective;
  return {.scheme = Scheme::Nvls,
          .protocol = Simple,
          .algorithm = {.name = "nvls",
                        .offers = offers_for({Allreduce, Allgather, ReduceScatter, ReduceScatterBlock}),
                        .formula = "NVSwitch reduces and multicasts; between nodes, SHARP does for an allreduce",
                        .steps =
                            [](Call call) {
                              return traits(call.collective).blocked ? multicast_steps(call)
                                                                     : tree_steps(call, Scheme::Nvls, Simple);
                            },
                        .cost =
                            [](const Shape& shape) {
                              return traits(shape.collective).blocked ? multicast_cost(shape)
                                                                      : tree_cost(shape, Scheme::Nvls, Simple);
                            },
                        .too_small = lacks_plain_nvls,
                        .too_small_when = "it is not one node, or for an allreduce equal nodes with SHARP, of more "
                                          "than 2 H100 on NVSwitch, with NCCL 2.18 or later",
                        .fallback = "ring-simple"}};
}

Pairing pat() {
  using enum Collective;
  return {.scheme = Scheme::Pat,
          .protocol = Simple,
          .algorithm = {.name = "pat",
                        .offers = offers_for({Allgather, ReduceScatter, ReduceScatterBlock}),
                        .formula = "a binomial tree for each block, with the most data between near ranks",
                        .steps = pat_steps,
                        .cost = pat_cost,
                        .too_small = lacks_pat,
                        .too_small_when = "it is not one GPU on each node, with equal blocks and NCCL 2.23 or later",
                        .fallback = "ring-simple"}};
}

template <bool UsesPxn>
Pairing point_to_point(Algorithm algorithm) {
  algorithm.offers = offers_for({Collective::Alltoall, Collective::Alltoallv, Collective::Sendrecv});
  algorithm.steps = [](Call call) { return point_to_point_steps(call, UsesPxn); };
  algorithm.cost = point_to_point_cost;
  return {.scheme = Scheme::PointToPoint, .protocol = Simple, .algorithm = std::move(algorithm)};
}

std::vector<Pairing> describe_pairings() {
  constexpr std::string_view double_tree = "a chain in each node, and a double binary tree of nodes";
  std::vector<Pairing> all{
      ring<LL>("ring-ll"),
      ring<LL128>("ring-ll128"),
      ring<Simple>("ring-simple"),
      tree<Scheme::Tree, LL>({.name = "tree-ll", .formula = double_tree}),
      tree<Scheme::Tree, LL128>({.name = "tree-ll128", .formula = double_tree}),
      tree<Scheme::Tree>({.name = "tree-simple", .formula = double_tree}),
      nvls(),
      tree<Scheme::NvlsTree>(
          {.name = "nvls-tree",
           .formula = "NVLS in each node, and a double binary tree of nodes on each rail",
           .too_small = [](const Shape& shape) { return shape.nodes() == 1 || lacks_nvls(shape); },
           .too_small_when = "it is not several equal nodes of more than 2 H100 on NVSwitch, with NCCL 2.18 or later",
           .fallback = "tree-simple"}),
      tree<Scheme::CollnetDirect>(
          {.name = "collnet-direct",
           .formula = "in each node, a GPU beside each adapter sums a share; SHARP between nodes",
           .too_small = lacks_collnet_direct,
           .too_small_when = "it is not equal nodes with SHARP, of at most 8 GPUs on NVSwitch, with NCCL 2.12 or later",
           .fallback = "collnet-chain"}),
      tree<Scheme::CollnetChain>(
          {.name = "collnet-chain",
           .formula = "a chain in each node, and SHARP between nodes",
           .too_small = [](const Shape& shape) { return !shape.has_sharp(); },
           .too_small_when = "fabric.sharp is off, the data reaches fabric.sharp_below, or there is only one node",
           .fallback = "tree-simple"}),
      pat(),
      point_to_point<true>(
          {.name = "p2p-pxn",
           .formula = "sends and receives, each leaving its node on the receiver's rail",
           .too_small = lacks_pxn,
           .too_small_when =
               "it is not several equal nodes with NVLink, GPUDirect and several adapters, with NCCL 2.12 or later",
           .fallback = "p2p"}),
      point_to_point<false>({.name = "p2p", .formula = "sends and receives, each through the GPUs' own adapters"})};
  for (Pairing& pairing : all) pairing.algorithm.runs_on_gpus = true;
  return all;
}

}  // namespace

std::span<const Pairing> all_pairings() {
  static const std::vector<Pairing> all = describe_pairings();
  return all;
}

const Pairing& pairing_of(const Algorithm& algorithm) {
  return *std::ranges::find(all_pairings(), &algorithm, [](const Pairing& pairing) { return &pairing.algorithm; });
}

}  // namespace collsim::nccl
