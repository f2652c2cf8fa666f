#include "prediction/file_cache.hpp"

#include "core/yaml.hpp"
#include "programs/kineto/replay.hpp"
#include "programs/recording/recording.hpp"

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

std::shared_ptr<const Schedule> FileCache::traces(const std::filesystem::path& path) {
  const std::scoped_lock<std::mutex> lock(mutex_);
  std::shared_ptr<const Schedule>& known = traces_[path];
  if (!known) known = std::make_shared<const Schedule>(kineto::schedule_of_traces(path, workers_));
  return known;
}

std::shared_ptr<const Recording> FileCache::recording(const std::filesystem::path& path) {
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<const Recording>& known = recordings_[path];
  const auto read = [&](const Monitor& monitor) { known = std::make_shared<const Recording>(path, monitor); };
  if (!known) workers_.doing("reading the recording").run({{.run = read, .steps = 1}});
  return known;
}

}  // namespace collsim
