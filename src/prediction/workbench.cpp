#include "prediction/workbench.hpp"

namespace collsim {

std::shared_ptr<const Library> Workbench::library(const std::string& name) {
  std::shared_ptr<const Library>& known = libraries_[name];
  if (known) return known;
  if (name != library_of_platform)
    return known = std::make_shared<const Library>(Library::load(name, platform_->installation));
  return known = calibration_
                     ? std::make_shared<const Library>(calibration_->library, "inferred", platform_->installation)
                     : library(std::string(default_library));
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
