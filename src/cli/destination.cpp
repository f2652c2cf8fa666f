#include "cli/destination.hpp"

#include <unistd.h>

#include <algorithm>
#include <iostream>
#include <sstream>

#include "cli/terminal.hpp"
#include "core/files.hpp"

namespace collsim::cli {

Destination::Destination(const Arguments& arguments, std::string_view flag)
    : arguments_(&arguments), name_(arguments.text(flag)) {
  if (name_ && is_file()) require_writable(*name_);
}

void Destination::write(const std::function<void(std::ostream&)>& writer) const {
  if (name_ && is_file()) {
    std::ostringstream text;
    writer(text);
    replace_file(*name_, text.view());
    return;
  }
  writer(std::cout);
  if (!std::cout.flush()) throw InputError("standard output cannot be written");
}

void Destination::print_document(const Document& document) const {
  const Format& format = arguments_->format();
  std::ranges::for_each(notes_beside(document, format), show);
  write([&](std::ostream& out) { format.write(out, document, is_file() ? Styles() : styles_for(STDOUT_FILENO)); });
}

void require_report_name(const Arguments& arguments) {
  if (arguments.text("report") == "-") throw InputError("--report needs a file name");
}

}  // namespace collsim::cli
