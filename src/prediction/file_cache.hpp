#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "collectives/library.hpp"

namespace collsim {

/// The files of one request, each read once however many of a sweep's runs use it. Safe to use from several threads.
class FileCache {
 public:
  [[nodiscard]] const Setting& yaml(const std::filesystem::path& file);
  /// By shipped name or file name.
  [[nodiscard]] std::shared_ptr<const Library> library(const std::string& name, const Installation& installation);

 private:
  std::mutex mutex_;
  std::map<std::filesystem::path, Setting> yaml_;
  std::map<std::string, std::shared_ptr<const Library>> libraries_;
};

}  // namespace collsim
