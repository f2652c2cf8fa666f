#pragma once

#include <functional>

#include "collsim/context.hpp"
#include "output/styles.hpp"

// What goes to standard error while a command runs.
namespace collsim::cli {

/// Colour is for a terminal, unless NO_COLOR is set.
[[nodiscard]] Styles styles_for(int descriptor);
void show(const Note& note);

/// Keeps one line up to date with the tasks done and the time left, and clears it at the end. Empty unless standard
/// error is a terminal.
[[nodiscard]] std::function<void(const Progress&)> progress_display();

}  // namespace collsim::cli
