#pragma once

#include "engines/verify/trial.hpp"

namespace collsim {

/// What the MPI standard says each rank ends with, computed serially and without any algorithm's steps.
[[nodiscard]] std::vector<Data> expected_outputs(const Trial& trial, const Shape& shape,
                                                 const std::vector<Data>& inputs);

/// The first place where the outputs differ from those, in words; empty if there is none.
[[nodiscard]] std::string find_mistake(const Trial& trial, const Shape& shape, const std::vector<Data>& inputs,
                                       const std::vector<Data>& outputs);

}  // namespace collsim
