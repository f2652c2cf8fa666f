#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include <functional>
#include "collectives/library.hpp"
#include "core/parallel.hpp"
#include "platform/based_on.hpp"

namespace collsim {

class Recording;
struct Schedule;

/// The files of one request, each read once however many of a sweep's runs use it. Safe to use from several threads.
class FileCache {
 public:
  /// For a file that takes long to read.
  explicit FileCache(Workers workers = {}) : workers_(std::move(workers)) {}

  [[nodiscard]] const PlatformFile& platform(const std::filesystem::path& file,
                                             const std::function<PlatformFile(const Workers&)>& read);
  [[nodiscard]] const Setting& yaml(const std::filesystem::path& file);
  [[nodiscard]] std::shared_ptr<const Recording> recording(const std::filesystem::path& path);
  /// Of PyTorch's profiler.
  [[nodiscard]] std::shared_ptr<const Schedule> traces(const std::filesystem::path& path);
  /// By shipped name or file name.
  [[nodiscard]] std::shared_ptr<const Library> library(const std::string& name, const Installation& installation);

 private:
  Workers workers_;
  std::mutex mutex_;
  std::map<std::filesystem::path, PlatformFile> platforms_;
  std::map<std::filesystem::path, Setting> yaml_;
  std::map<std::filesystem::path, std::shared_ptr<const Recording>> recordings_;
  std::map<std::filesystem::path, std::shared_ptr<const Schedule>> traces_;
  std::map<std::string, std::shared_ptr<const Library>> libraries_;
};

}  // namespace collsim
