#pragma once

#include "programs/verify/trial.hpp"

namespace collsim {

/// The first place where the outputs differ from what the MPI standard says, in words; empty if there is none. That is
/// computed serially, without any algorithm's steps.
[[nodiscard]] std::string find_mistake(const Trial& trial, const Shape& shape, const std::vector<Data>& inputs,
                                       const std::vector<Data>& outputs);

}  // namespace collsim
