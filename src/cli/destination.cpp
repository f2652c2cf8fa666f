#include "cli/destination.hpp"

#include <iostream>
#include <sstream>

#include "core/files.hpp"

namespace collsim::cli {

Destination::Destination(const Arguments& arguments, std::string_view flag)
    : file_(arguments.get(flag, [](const std::string& name) { return name; })), is_given_(file_.has_value()) {
  if (file_ == "-") file_.reset();
  if (file_) require_writable(*file_);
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
