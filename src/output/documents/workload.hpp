#pragma once

#include "analysis/study.hpp"
#include "output/document.hpp"
#include "output/text_table.hpp"

// A study whose rows are workloads.
namespace collsim {

[[nodiscard]] std::vector<std::string> study_notes(const WorkloadStudy& study);
[[nodiscard]] Document document_of(const WorkloadStudy& study);

// The pieces that reports share.
[[nodiscard]] std::string workload_title(const WorkloadPrediction& prediction);
[[nodiscard]] std::string workload_verdict(const WorkloadPrediction& prediction);
[[nodiscard]] TextTable phase_table(const WorkloadPrediction& prediction);

}  // namespace collsim
