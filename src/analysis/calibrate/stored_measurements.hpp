#pragma once

#include <filesystem>
#include <vector>
#include "analysis/calibrate/corrections.hpp"
#include "prediction/file_cache.hpp"

// A calibration keeps the times that were measured, so that its corrections can follow the model.
namespace collsim {

/// The `calibration` section for that platform, with the rows that its corrections were learnt from.
[[nodiscard]] Setting calibration_section(const Calibration& calibration, const std::vector<FittedRow>& rows,
                                          const Platform& platform);

/// Loads a platform for predictions. If another version of the model calibrated it, its measurements are simulated
/// again, and it gets this version's corrections. The overrides come after that. Throws InputError.
[[nodiscard]] Platform open_platform(const std::filesystem::path& file, const std::vector<Override>& overrides,
                                     const Installation& installation, FileCache& cache);

}  // namespace collsim
