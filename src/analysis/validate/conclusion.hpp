#pragma once

#include "analysis/findings/examination.hpp"

namespace collsim {

/// Joins the cases of one cause into findings, orders those, and gives the verdict.
void conclude(Inquiry& inquiry, Validation& validation);

}  // namespace collsim
