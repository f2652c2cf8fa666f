#pragma once

#include "analysis/validate/validate.hpp"

// How logs of nccl-tests are taken to have been run.
namespace collsim {

/// The shipped platform whose GPUs are most like the device of that name.
[[nodiscard]] std::string platform_for_gpu(const std::string& device_name, const Installation& installation);
/// The shipped platform for those who name none: by the GPUs, if all tables are NCCL's.
[[nodiscard]] std::string usual_platform_for(const std::vector<MeasuredTable>& tables,
                                             const Installation& installation);
/// Whether NCCL's tables are the ones to simulate.
[[nodiscard]] bool is_for_gpus(const std::vector<MeasuredTable>& tables, const ValidateOptions& options);
/// Empty if the table can be simulated.
[[nodiscard]] std::string reason_to_skip_on_gpus(const Series& series);
/// With the GPUs that the logs list, unless --set or a calibration says otherwise.
[[nodiscard]] Platform gpu_platform_for(const std::vector<MeasuredTable>& tables, const ValidateOptions& options,
                                        std::vector<std::string>& assumptions);
[[nodiscard]] Layout layout_on_gpus(const MeasuredTable& table, const Platform& platform,
                                    std::optional<int> ranks_per_node, std::vector<std::string>& assumptions);

}  // namespace collsim
