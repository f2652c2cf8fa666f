#pragma once

#include <ostream>

#include "analysis/study.hpp"
#include "output/sheet.hpp"
#include "output/text_table.hpp"

// A study whose rows are workloads.
namespace collsim {

void write_workloads(std::ostream& out, const Study& study, Format format);

// The pieces that reports share.
[[nodiscard]] std::string workload_title(const Outcome& outcome);
[[nodiscard]] std::string workload_verdict(const Outcome& outcome);
[[nodiscard]] TextTable phase_table(const Outcome& outcome);

}  // namespace collsim
