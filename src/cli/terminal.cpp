#include "cli/terminal.hpp"

#include <unistd.h>

#include <iostream>

#include "commands/progress.hpp"
#include "core/error.hpp"
#include "core/installation.hpp"
#include "core/process.hpp"
#include "core/text.hpp"

namespace collsim::cli {
namespace {

Styles styles_for(int descriptor) {
  const bool is_refused =
      !environment_variable("NO_COLOR").value_or("").empty() || environment_variable("TERM") == "dumb";
  return {.are_on = !is_refused && isatty(descriptor) != 0};
}

}  // namespace

RequestContext Terminal::context() {
  return {.prefix = Installation().prefix(),
          .on_progress = commands::ProgressDisplay(std::cerr, isatty(STDERR_FILENO) != 0)};
}

/// A shell that a launcher started passes its variables on to commands that no other task runs.
bool Terminal::may_be_one_of_many() const { return isatty(STDIN_FILENO) == 0; }

void Terminal::show(const Note& note) {
  std::cerr << (note.kind == Note::Kind::Warning ? styles_for(STDERR_FILENO).caution("warning: ") : "note: ")
            << printable(note.text) << '\n';
}

void Terminal::show_failure(const std::string& line) { std::cerr << line << '\n'; }

void Terminal::print(const std::function<void(std::ostream&, Styles)>& writer) {
  writer(std::cout, styles_for(STDOUT_FILENO));
  if (!std::cout.flush()) throw InputError("standard output cannot be written");
}

}  // namespace collsim::cli
