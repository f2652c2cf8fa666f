#include "platform/node/gpu_spec.hpp"

namespace collsim {

const std::vector<std::string>& gpu_model_names() {
  static const std::vector<std::string> names{"V100", "A100", "H100"};
  return names;
}

const GpuDatasheet& GpuSpec::datasheet() const {
  // Links and memory are from NVIDIA's datasheets. The other rates are those that NCCL 2.27 counts on: its capacities
  // of NVLink and PCIe; for LL, its cap on one node over that node's channels; and half of its caps on a route of two.
  static constexpr std::array<GpuDatasheet, 3> models{{
      {.device_name = "Tesla V100-SXM2",
       .nvlinks = 6,
       .per_nvlink = Rate(20e9),
       .pcie = Rate(12e9),
       .memory = Rate(900e9),
       .channel = {Rate(39e9 / 12), Rate(20e9 / 2), Rate(26.5e9 / 2)}},
      {.device_name = "NVIDIA A100-SXM4",
       .nvlinks = 12,
       .per_nvlink = Rate(20e9),
       .pcie = Rate(24e9),
       .memory = Rate(2039e9),
       .channel = {Rate(87.7e9 / 24), Rate(20e9 / 2), Rate(24e9 / 2)}},
      {.device_name = "NVIDIA H100 80GB HBM3",
       .nvlinks = 18,
       .per_nvlink = Rate(20.6e9),
       .pcie = Rate(48e9),
       .memory = Rate(3350e9),
       .channel = {Rate(141e9 / 24), Rate(36.7e9 / 2), Rate(41.4e9 / 2)}},
  }};
  return models[index(model)];
}

}  // namespace collsim
