#include "prediction/file_cache.hpp"

#include "core/yaml.hpp"

namespace collsim {

const PlatformFile& FileCache::platform(const std::filesystem::path& file,
                                        const std::function<PlatformFile(const Workers&)>& read) {
  const std::scoped_lock<std::mutex> lock(mutex_);
  if (!platforms_.contains(file)) platforms_.emplace(file, read(workers_));
  return platforms_.at(file);
}

const Setting& FileCache::yaml(const std::filesystem::path& file) {
  const std::scoped_lock<std::mutex> lock(mutex_);
  if (!yaml_.contains(file)) yaml_.emplace(file, load_yaml(file));
  return yaml_.at(file);
}

std::shared_ptr<const Library> FileCache::library(const std::string& name, const Installation& installation) {
  const std::scoped_lock<std::mutex> lock(mutex_);
  std::shared_ptr<const Library>& known = libraries_[name];
  if (!known) known = std::make_shared<const Library>(Library::load(name, installation));
  return known;
}

}  // namespace collsim
