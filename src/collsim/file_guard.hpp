#pragma once

#include <filesystem>
#include <vector>

#include "collsim/context.hpp"

namespace collsim {

/// The files that a command reads and writes. It throws InputError as soon as an output is also an input, or another
/// output, under whatever name.
class FileGuard {
 public:
  void add_input(const std::filesystem::path& file);
  void add_output(const OutputFile& output);

 private:
  std::vector<std::filesystem::path> inputs_;
  std::vector<OutputFile> outputs_;
};

}  // namespace collsim
