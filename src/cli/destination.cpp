#include "cli/destination.hpp"

#include <iostream>
#include <sstream>

#include "core/files.hpp"

namespace collsim::cli {

Destination::Destination(const Arguments& arguments, std::string_view flag)
    : file_(arguments.get(flag, [](const std::string& name) { return name; })), is_given_(file_.has_value()) {
  if (file_ == "-") file_.reset();
  if (!file_) return;
  require_writable(*file_);
  for (const std::string_view other : {"output", "report", "trace", "traffic"}) {
    const std::optional<std::string> name = arguments.text(other);
    if (other != flag && name && !name->empty() &&
        std::filesystem::absolute(*name).lexically_normal() == std::filesystem::absolute(*file_).lexically_normal())
      throw InputError("--{} and --{} both name {}", flag, other, *file_);
  }
  for (const std::string& operand : arguments.operands) {
    std::error_code missing;
    if (std::filesystem::equivalent(operand, *file_, missing))
      throw InputError("--{}: {} is an input of this command, and would be lost", flag, *file_);
  }
}

void Destination::write(const std::function<void(std::ostream&)>& writer) const {
  if (file_) {
    std::ostringstream text;
    writer(text);
    replace_file(*file_, text.view());
    return;
  }
  writer(std::cout);
  if (!std::cout.flush()) throw InputError("standard output cannot be written");
}

}  // namespace collsim::cli
