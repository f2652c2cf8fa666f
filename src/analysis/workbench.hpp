#pragma once

#include <map>
#include <memory>
#include <string>

#include "engines/job.hpp"

namespace collsim {

/// Makes jobs on one platform, building each machine and loading each library once.
class Workbench {
 public:
  explicit Workbench(Platform platform) : platform_(std::make_shared<const Platform>(std::move(platform))) {}

  [[nodiscard]] const Platform& platform() const { return *platform_; }
  /// By shipped name or file name.
  [[nodiscard]] std::shared_ptr<const Library> library(const std::string& name);
  /// Its algorithm is still to be chosen. Throws InputError if the layout does not fit the platform.
  [[nodiscard]] Job job(const Layout& layout, const std::string& library_name, const Operation& operation,
                        Method method);

 private:
  std::shared_ptr<const Platform> platform_;
  std::map<std::string, std::shared_ptr<const Library>> libraries_;
  std::map<std::pair<Layout, std::string>, std::shared_ptr<const Machine>> machines_;
};

/// The algorithms that would run this call without falling back, each with its default settings. A two-level one counts
/// only where there are two levels.
[[nodiscard]] std::vector<Choice> fitting_choices(const Shape& shape);

}  // namespace collsim
