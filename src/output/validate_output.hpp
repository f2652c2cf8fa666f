#pragma once

#include "analysis/validate/validate.hpp"
#include "output/sheet.hpp"

namespace collsim {

/// CSV has the rows alone.
void write_validation(std::ostream& out, const Validation& validation, Format format);

}  // namespace collsim
