#pragma once

#include <string_view>

namespace collsim {

/// A digest of all the code behind a stored run. The build computes it, so that no change of the model can miss it.
[[nodiscard]] std::string_view model_version();

}  // namespace collsim
