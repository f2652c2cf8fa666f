#include "cli/file_guard.hpp"

#include "core/error.hpp"
#include "core/files.hpp"
#include "core/text.hpp"

namespace collsim::cli {

FileGuard::FileGuard(const Arguments& arguments) {
  inputs_.assign(arguments.operands.begin(), arguments.operands.end());
  for (const std::string_view flag :
       {"platform", "library", "workload", "fit", "hostfile", "baseline", "import", "tables"}) {
    for (const std::string& name : arguments.all(flag)) inputs_.emplace_back(name);
  }
  for (const std::string flag : {"output", "report", "trace", "traffic", "draw"}) {
    const std::string name = arguments.text(flag).value_or("");
    if (!name.empty() && name != "-") add_output(flag, name);
  }
}

void FileGuard::require_different(const Output& output, const std::filesystem::path& input) {
  std::error_code missing;
  if (std::filesystem::is_regular_file(output.file, missing) &&
      std::filesystem::equivalent(input == "-" ? "/dev/stdin" : input, output.file, missing)) {
    throw InputError("--{}: {} is an input of this command, and would be lost", output.flag,
                     printable(output.file.string()));
  }
}

void FileGuard::add_inputs(const std::vector<std::filesystem::path>& files) {
  for (const std::filesystem::path& file : files) {
    for (const Output& output : outputs_) require_different(output, file);
    inputs_.push_back(file);
  }
}

void FileGuard::add_output(const std::string& flag, const std::filesystem::path& file) {
  const Output output{flag, file};
  for (const std::filesystem::path& input : inputs_) require_different(output, input);
  for (const Output& other : outputs_) {
    if (target_of(other.file) == target_of(file))
      throw InputError("--{} and --{} both name {}", other.flag, flag, printable(file.string()));
  }
  outputs_.push_back(output);
}

}  // namespace collsim::cli
