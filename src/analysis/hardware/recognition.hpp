#pragma once

#include "analysis/validate/validate.hpp"

namespace collsim {

/// Works out what the runs ran on: from the user, else from their logs, else from their figures. Puts its platform
/// into `options`, and says for each of the validation's tables what it can be held against. Throws InputError.
void recognise_hardware(const std::vector<MeasuredTable>& runs, ValidateOptions& options, Validation& validation);

}  // namespace collsim
