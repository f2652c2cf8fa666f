#include "collsim/file_guard.hpp"

#include "core/error.hpp"
#include "core/files.hpp"
#include "core/text.hpp"

namespace collsim {
namespace {

void require_different(const OutputFile& output, const std::filesystem::path& input) {
  std::error_code missing;
  if (std::filesystem::is_regular_file(output.path, missing) &&
      std::filesystem::equivalent(input == "-" ? "/dev/stdin" : input, output.path, missing)) {
    throw InputError("--{}: {} is an input of this command, and would be lost", output.flag,
                     printable(output.path.string()));
  }
}

}  // namespace

void FileGuard::add_input(const std::filesystem::path& file) {
  for (const OutputFile& output : outputs_) require_different(output, file);
  inputs_.push_back(file);
}

void FileGuard::add_output(const OutputFile& output) {
  for (const std::filesystem::path& input : inputs_) require_different(output, input);
  for (const OutputFile& other : outputs_) {
    // A device such as /dev/null can take several outputs.
    if (std::error_code missing;
        target_of(other.path) == target_of(output.path) && !std::filesystem::is_other(output.path, missing))
      throw InputError("--{} and --{} both name {}", other.flag, output.flag, printable(output.path.string()));
  }
  outputs_.push_back(output);
}

}  // namespace collsim
