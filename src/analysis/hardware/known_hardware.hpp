#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/installation.hpp"
#include "platform/platform.hpp"

// The files of `hardware/`, which explain each field.
namespace collsim {

struct KnownFabric {
  std::string name;
  std::vector<std::string> aliases;
  std::vector<std::string> providers;
  bool is_told_by_rate = false;
  std::string platform;
  /// If not, the platform only lends its nodes and its tree.
  bool is_simulated = false;
  LinkType link;
  Seconds latency;
  Rate bandwidth;
};

struct KnownGpu {
  std::string name;
  std::vector<std::string> aliases;
  std::string platform;
  /// If not, the platform only lends its adapters, and runs are held against the figures below.
  bool is_simulated = false;
  Rate allreduce;
  Rate ring;
  Bytes half_rate_size;
  Seconds latency;

  bool has_direct_links = false;
};

class KnownHardware {
 public:
  /// Throws InputError.
  explicit KnownHardware(Installation installation);

  /// Slowest first.
  [[nodiscard]] const std::vector<KnownFabric>& fabrics() const { return fabrics_; }
  [[nodiscard]] std::optional<KnownFabric> fabric(std::string_view name) const;
  /// By its name, or by a device's name such as `NVIDIA A100-SXM4-80GB`.
  [[nodiscard]] std::optional<KnownGpu> gpu(std::string_view name) const;
  /// Throws InputError unless it is a fabric's or a GPU's.
  void require(std::string_view name) const;
  /// The typical cluster with that fabric, and then the user's own changes.
  [[nodiscard]] Platform platform_of(const KnownFabric& fabric, int rails, const std::vector<Override>& changes) const;

 private:
  Installation installation_;
  std::vector<KnownFabric> fabrics_;
  std::vector<KnownGpu> gpus_;
};

/// An empty message through one switch.
[[nodiscard]] Seconds nearest_network_latency(const Platform& platform);

}  // namespace collsim
