#pragma once

#include <algorithm>
#include <array>
#include <map>
#include <vector>

#include "collectives/collective.hpp"
#include "core/setting.hpp"
#include "platform/node/gpu_model.hpp"

namespace collsim::nccl {

/// For LL, LL128 and Simple; or for 1, 2 and more nodes.
using Triple = std::array<double, 3>;

/// The `nccl` section of a library: the constants of a release's tuning model, in microseconds and GB/s.
/// libraries/nccl.yaml explains each.
struct Constants {
  struct Latencies {
    Triple base{};
    Triple nvlink{};
    Triple pcie{};
    Triple network{};
  };
  struct Caps {
    Triple tree{};
    Triple tree_ll128{};
    double ring_ll128 = 0;
    double ll_on_one_node = 0;
  };

  int most_channels = 0;
  Latencies ring;
  Latencies tree;
  double nvls_latency = 0;
  double collnet_latency = 0;
  /// For Volta and before, for Ampere, for Hopper, and from Blackwell on.
  std::array<Caps, 4> caps;
  /// On 2 nodes, and on more.
  std::vector<double> ll_cap_on_amd;
  std::vector<double> ll_cap_elsewhere;
  /// Where it has the collective, this takes the place of both caps on LL128.
  std::map<Collective, double> ll128_caps;
  double tree_ll128_share = 0;
  /// By protocol, and then for each doubling from 64 bytes.
  std::array<std::vector<double>, 3> tree_factors;

  [[nodiscard]] const Caps& caps_for(const GpuModel& gpu) const {
    constexpr std::array generations{GpuModel::ampere, GpuModel::hopper, GpuModel::blackwell};
    return caps[std::ranges::upper_bound(generations, gpu.compute_capability) - generations.begin()];
  }
};

/// Throws InputError.
[[nodiscard]] Constants read_constants(const Setting& section);

}  // namespace collsim::nccl
