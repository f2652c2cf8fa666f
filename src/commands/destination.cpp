#include "commands/destination.hpp"

#include <sstream>

#include "core/files.hpp"

namespace collsim::commands {

Destination::Destination(const Arguments& arguments, std::string_view flag)
    : arguments_(&arguments), name_(arguments.text(flag)) {
  if (name_ && is_file()) require_writable(*name_);
}

void Destination::write_styled(const std::function<void(std::ostream&, Styles)>& writer) const {
  if (!name_ || !is_file()) return arguments_->console->print(writer);
  std::ostringstream text;
  writer(text, {});
  replace_file(*name_, text.view());
}

void Destination::write(const std::function<void(std::ostream&)>& writer) const {
  write_styled([&](std::ostream& out, Styles /*styles*/) { writer(out); });
}

void Destination::print_document(const Document& document) const {
  const Format& format = arguments_->format();
  arguments_->show(notes_beside(document, format));
  write_styled([&](std::ostream& out, Styles styles) { format.write(out, document, styles); });
}

void require_report_name(const Arguments& arguments) {
  if (arguments.text("report") == "-") throw InputError("--report needs a file name");
}

}  // namespace collsim::commands
