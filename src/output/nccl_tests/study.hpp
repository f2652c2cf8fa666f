#pragma once

#include <ostream>
#include <string>

#include "analysis/study.hpp"

namespace collsim {

/// `all_reduce_perf`
[[nodiscard]] std::string nccl_tests_program(Collective collective);

/// In the layout of nccl-tests, which `read`, `validate` and `calibrate` take.
void write_study_nccl_tests(std::ostream& out, const Study& study);

}  // namespace collsim
