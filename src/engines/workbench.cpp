#include "engines/workbench.hpp"

#include "collectives/registry.hpp"

namespace collsim {

std::shared_ptr<const Library> Workbench::library(const std::string& name) {
  std::shared_ptr<const Library>& known = libraries_[name];
  if (known) return known;
  if (name != platforms_library) return known = std::make_shared<const Library>(Library::load(name));
  return known = calibration_ ? std::make_shared<const Library>(calibration_->library, "inferred")
                              : library(std::string(default_library));
}

Job Workbench::job(const Layout& layout, const std::string& library_name, const Operation& operation, Method method) {
  Job job{.library = library(library_name), .operation = operation, .method = method};
  std::shared_ptr<const Machine>& machine = machines_[{layout, library_name}];
  if (!machine) machine = std::make_shared<const Machine>(platform_, layout, job.library->eager_limits());
  job.machine = machine;
  return job;
}

std::vector<Choice> fitting_choices(const Shape& shape) {
  std::vector<Choice> choices;
  for (const Algorithm* algorithm : algorithms_for(shape.collective)) {
    const Choice choice{algorithm, algorithm->defaults};
    if (algorithm->name == two_level && !shape.has_two_levels()) continue;
    if (fits(*algorithm, shape.ranks) && resolve(choice, shape) == choice) choices.push_back(choice);
  }
  return choices;
}

}  // namespace collsim
