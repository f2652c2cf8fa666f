#include "cli/terminal.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <chrono>
#include <iostream>

#include "core/process.hpp"
#include "core/text.hpp"

namespace collsim::cli {
namespace {

std::string format_wait(double seconds) {
  return seconds < 100 ? fmt::format("{:.0f} s", std::max(1.0, seconds)) : fmt::format("{:.0f} min", seconds / 60);
}

}  // namespace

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
  if (isatty(STDERR_FILENO) == 0) return {};
  using Clock = std::chrono::steady_clock;
  return [start = Clock::now(), is_running = false](const Progress& progress) mutable {
    if (!std::exchange(is_running, progress.done < progress.total)) start = Clock::now();
    const double spent = std::chrono::duration<double>(Clock::now() - start).count();
    std::string line = fmt::format("{}: {} of {} done", progress.activity, progress.done, progress.total);
    if (spent > 1) {
      line += progress.share_of_work > 0
                  ? fmt::format(", about {} left", format_wait(spent / progress.share_of_work - spent))
                  : fmt::format(", {} so far", format_wait(spent));
    }
    // The cursor returns to the start, so that an error message overwrites the line.
    std::cerr << fmt::format("{:<60}\r", is_running ? line : "") << std::flush;
  };
}

}  // namespace collsim::cli
