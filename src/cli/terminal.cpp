#include "cli/terminal.hpp"

#include <unistd.h>

#include <iostream>

#include "cli/progress.hpp"
#include "core/process.hpp"
#include "core/text.hpp"

namespace collsim::cli {
Styles styles_for(int descriptor) {
  const bool is_refused =
      !environment_variable("NO_COLOR").value_or("").empty() || environment_variable("TERM") == "dumb";
  return {.are_on = !is_refused && isatty(descriptor) != 0};
}

void show(const Note& note) {
  std::cerr << (note.kind == Note::Kind::Warning ? styles_for(STDERR_FILENO).caution("warning: ") : "note: ")
            << printable(note.text) << '\n';
}

std::function<void(const Progress&)> progress_display() {
  return ProgressDisplay(std::cerr, isatty(STDERR_FILENO) != 0);
}

}  // namespace collsim::cli
