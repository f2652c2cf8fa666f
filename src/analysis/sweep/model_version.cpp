#include "analysis/sweep/model_version.hpp"

namespace collsim {

std::string_view model_version() { return COLLSIM_MODEL_VERSION; }

}  // namespace collsim
