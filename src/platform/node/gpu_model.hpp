#pragma once

#include <array>
#include <string>
#include <vector>
#include "core/installation.hpp"
#include "core/setting.hpp"
#include "core/units.hpp"

namespace collsim {

/// What is published about a GPU, with rates in one direction. docs/gpus.md gives the format of its file.
struct GpuModel {
  /// Compute capabilities, times ten.
  static constexpr int ampere = 80;
  static constexpr int hopper = 90;
  static constexpr int blackwell = 100;

  std::string name;
  /// As nccl-tests prints it.
  std::string device_name;
  /// Parts of the names of the devices that it is, and of those that are most like it.
  std::vector<std::string> names;
  std::vector<std::string> nearest_to;
  /// The shipped platform whose nodes usually hold it.
  std::string platform;
  int compute_capability = 0;
  int nvlinks = 0;
  Rate per_nvlink;
  Rate pcie;
  Rate memory;
  /// What one channel moves, by protocol.
  std::array<Rate, 3> channel;
  /// For training, and 0 where a file leaves them out. In operations a second on dense 16-bit matrices: the
  /// datasheet's, and the best that has been measured.
  double peak_flops = 0;
  double matmul_flops = 0;
  Bytes capacity;
  /// How a platform file states it: a shipped one by its name, and any other whole.
  Setting stated;
  /// Empty if the platform holds it.
  std::filesystem::path file;

  /// From a shipped name, a file's name, or a file's content. Throws InputError.
  [[nodiscard]] static GpuModel read(const Setting& setting, const Installation& installation);
  [[nodiscard]] static std::vector<GpuModel> shipped(const Installation& installation);

  [[nodiscard]] Rate all_nvlinks() const { return per_nvlink * static_cast<double>(nvlinks); }
};

inline constexpr std::string_view default_gpu_model = "A100";

}  // namespace collsim
