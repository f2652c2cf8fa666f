#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "cli/arguments.hpp"

namespace collsim::cli {

/// The files that a command reads and writes. It throws InputError as soon as an output is also an input, or another
/// output, under whatever name.
class FileGuard {
 public:
  /// With all that the command line names itself.
  explicit FileGuard(const Arguments& arguments);

  /// Files that an input names, such as a scenario's platform.
  void add_inputs(const std::vector<std::filesystem::path>& files);
  void add_output(const std::string& flag, const std::filesystem::path& file);

 private:
  struct Output {
    std::string flag;
    std::filesystem::path file;
  };

  static void require_different(const Output& output, const std::filesystem::path& input);

  std::vector<std::filesystem::path> inputs_;
  std::vector<Output> outputs_;
};

}  // namespace collsim::cli
