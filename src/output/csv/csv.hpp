#pragma once

#include <ostream>

#include "output/document.hpp"

namespace collsim {

/// Text that a spreadsheet would run as a formula gets an apostrophe in front.
void write_csv(std::ostream& out, const Sheet& sheet);
void write_as_csv(std::ostream& out, const Document& document, Styles styles);

}  // namespace collsim
