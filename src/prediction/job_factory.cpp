#include "prediction/job_factory.hpp"

namespace collsim {

std::shared_ptr<const Library> JobFactory::library(const std::string& name) {
  if (name != library_of_platform) return files_->library(name, platform_->installation);
  if (!calibration_) return library(std::string(platform_->has_gpus() ? default_gpu_library : default_library));
  if (!own_library_)
    own_library_ = std::make_shared<const Library>(calibration_->library, "inferred", platform_->installation);
  return own_library_;
}

const Site& JobFactory::site(const Layout& layout, const std::string& library_name) {
  Site& known = sites_[{layout, library_name}];
  if (!known.machine) known = make_site(platform_, layout, library(library_name));
  return known;
}

bool JobFactory::runs_on_gpus(const std::string& library_name) {
  return platform_->has_gpus() && library(library_name)->is_nccl();
}

Method JobFactory::usual_method(const std::string& library_name) {
  return runs_on_gpus(library_name) ? Method::NcclTests : calibrated_method().value_or(Method::Single);
}

int JobFactory::usual_ranks_per_node(const std::string& library_name) {
  return platform_->usual_ranks_per_node(runs_on_gpus(library_name));
}

Job JobFactory::job(const Layout& layout, const std::string& library_name, const Operation& operation, Method method) {
  const Site& where = site(layout, library_name);
  if (method != Method::Single && (method == Method::NcclTests) != where.library->is_nccl()) {
    throw InputError(
        "--method {} cannot be used with {}. {}", to_string(method), where.library->name(),
        where.library->is_nccl() ? "Use nccl-tests or single" : "It needs GPUs, as on --platform dgx-a100");
  }
  return {.machine = where.machine, .program = BenchmarkLoop(where.world, where.library, operation, method)};
}

}  // namespace collsim
