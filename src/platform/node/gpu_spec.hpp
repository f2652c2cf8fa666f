#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>

#include "core/units.hpp"
#include "platform/node/gpu_model.hpp"

namespace collsim {

inline constexpr int max_gpus = 64;
inline constexpr int max_domain_nodes = 256;
/// More GPUs are never all wired to each other.
inline constexpr int max_gpus_wired_directly = 4;

/// How the GPUs of a node reach each other. With none, they use PCIe.
enum class Nvlink : std::uint8_t { Switch, Direct, None };
/// How a GPU tells that data has arrived: by a flag beside each 4 or 120 bytes, or by a counter after a fence.
enum class GpuProtocol : std::uint8_t { LL, LL128, Simple };

struct ProtocolLatencies {
  Seconds ll;
  Seconds ll128;
  Seconds simple;

  [[nodiscard]] Seconds of(GpuProtocol protocol) const { return std::array{ll, ll128, simple}[index(protocol)]; }
};

/// The `gpu` section of a platform. Rates that are absent follow from the model.
struct GpuSpec {
  /// Empty on a platform without GPUs.
  GpuModel model;
  Nvlink nvlink = Nvlink::Switch;
  /// So many consecutive nodes share their NVLink switches.
  int domain_nodes = 1;
  bool has_gpudirect = true;
  bool has_amd_host = false;
  std::optional<Bytes> memory;
  std::optional<Rate> peer_bandwidth;
  std::optional<Rate> pcie_bandwidth;
  std::optional<Rate> staging_bandwidth;
  std::optional<Rate> ll_channel;
  std::optional<Rate> ll128_channel;
  std::optional<Rate> simple_channel;
  /// NVIDIA's figures for one hop, from the tuning model of NCCL 2.27.
  ProtocolLatencies peer_latency{.ll = Seconds(0.6e-6), .ll128 = Seconds(1.9e-6), .simple = Seconds(3.4e-6)};
  ProtocolLatencies network_latency{.ll = Seconds(5e-6), .ll128 = Seconds(8.5e-6), .simple = Seconds(14e-6)};
  /// On the time that the library takes to start a call.
  double launch_factor = 1;
  /// What the host's proxy thread takes to hand one message to the adapter. NCCL counts on this much.
  Seconds post_overhead{1e-6};
  bool has_fences = true;

  [[nodiscard]] int nodes_per_domain() const { return nvlink == Nvlink::Switch ? domain_nodes : 1; }
  [[nodiscard]] Rate pcie_rate() const { return pcie_bandwidth.value_or(model.pcie); }
  /// From one GPU to all others of its node together.
  [[nodiscard]] Rate peer_rate() const {
    return peer_bandwidth.value_or(nvlink == Nvlink::None ? pcie_rate() : model.all_nvlinks());
  }
  /// Without GPUDirect: through the memory of one socket.
  [[nodiscard]] Rate staging_rate() const { return staging_bandwidth.value_or(pcie_rate()); }
  /// The most that one adapter can move to or from a GPU.
  [[nodiscard]] Rate adapter_limit() const {
    return has_gpudirect ? pcie_rate() : std::min(pcie_rate(), staging_rate());
  }
  [[nodiscard]] Rate channel_rate(GpuProtocol protocol) const {
    return std::array{ll_channel, ll128_channel, simple_channel}[index(protocol)].value_or(
        model.channel[index(protocol)]);
  }
};

/// The nodes of a job on GPUs, as its library finds them when it starts.
struct GpuNodes {
  GpuSpec spec;
  int gpus = 1;
  int adapters = 1;
  Rate link_rate;
  /// If not, the middle of a long pipeline is played as a few large messages.
  bool plays_every_slice = true;

  /// The number of the adapter that is nearest to a GPU.
  [[nodiscard]] int rail_of(int gpu) const { return gpu * adapters / gpus; }
};

}  // namespace collsim
