#pragma once

#include <ostream>

#include "analysis/study.hpp"
#include "collsim/requests.hpp"

namespace collsim {

/// Marks the rows that IMB would refuse, or that would not fit in a node's memory.
void write_study_imb(std::ostream& out, const Study& study, const ImbSettings& imb);

}  // namespace collsim
