#pragma once

#include <map>
#include <memory>
#include <string>

#include "prediction/file_cache.hpp"
#include "prediction/typical_range.hpp"
#include "programs/calibration.hpp"
#include "programs/job.hpp"

namespace collsim {

/// In place of a name: the library of a calibrated platform, or else the default one.
inline constexpr std::string_view library_of_platform;

/// Makes jobs on one platform, building each machine and loading each library once.
class JobFactory {
 public:
  explicit JobFactory(Platform platform, std::shared_ptr<FileCache> files = std::make_shared<FileCache>())
      : platform_(std::make_shared<const Platform>(std::move(platform))),
        calibration_(read_calibration(*platform_)),
        files_(std::move(files)) {
    // A mistake in them should show before the simulations, and not after.
    static_cast<void>(read_typical_ranges(*platform_));
  }

  [[nodiscard]] const Platform& platform() const { return *platform_; }
  [[nodiscard]] std::optional<Method> calibrated_method() const {
    return calibration_ ? std::optional(calibration_->method) : std::nullopt;
  }
  [[nodiscard]] bool runs_on_gpus(const std::string& library_name);
  [[nodiscard]] Method usual_method(const std::string& library_name);
  [[nodiscard]] int usual_ranks_per_node(const std::string& library_name);
  /// By shipped name or file name.
  [[nodiscard]] std::shared_ptr<const Library> library(const std::string& name);
  /// Throws InputError if the layout does not fit the platform.
  [[nodiscard]] const Site& site(const Layout& layout, const std::string& library_name);
  /// Its algorithm is still to be chosen.
  [[nodiscard]] Job job(const Layout& layout, const std::string& library_name, const Operation& operation,
                        Method method);

 private:
  std::shared_ptr<const Platform> platform_;
  std::optional<Calibration> calibration_;
  std::shared_ptr<FileCache> files_;
  std::shared_ptr<const Library> own_library_;
  std::map<std::pair<Layout, std::string>, Site> sites_;
};

}  // namespace collsim
