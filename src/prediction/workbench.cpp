#include "prediction/workbench.hpp"

namespace collsim {

std::shared_ptr<const Library> Workbench::library(const std::string& name) {
  if (name != library_of_platform) return files_->library(name, platform_->installation);
  if (!calibration_) return library(std::string(default_library));
  if (!own_library_)
    own_library_ = std::make_shared<const Library>(calibration_->library, "inferred", platform_->installation);
  return own_library_;
}

const Site& Workbench::site(const Layout& layout, const std::string& library_name) {
  Site& known = sites_[{layout, library_name}];
  if (!known.machine) known = make_site(platform_, layout, library(library_name));
  return known;
}

CollectiveJob Workbench::job(const Layout& layout, const std::string& library_name, const Operation& operation,
                             Method method) {
  const Site& where = site(layout, library_name);
  return {.machine = where.machine, .program = BenchmarkLoop(where.world, where.library, operation, method)};
}

}  // namespace collsim
