#pragma once

#include "analysis/study.hpp"
#include "output/document.hpp"
#include "output/text_table.hpp"

// A study whose rows are workloads.
namespace collsim {

inline constexpr std::string_view workload_legend =
    "A step's time is the total of its calls, averaged over the ranks. It includes waiting for others. bound: a lower "
    "bound on the time: the bytes that must cross the step's busiest resource, divided by its bandwidth. groups: '4 x "
    "16 /2' means 4 groups of 16 ranks, with a stride of 2.";

[[nodiscard]] std::vector<std::string> study_notes(const WorkloadStudy& study);
[[nodiscard]] Document document_of(const WorkloadStudy& study);

// The pieces that reports share.
[[nodiscard]] std::string workload_title(const WorkloadPrediction& prediction);
[[nodiscard]] std::string workload_verdict(const WorkloadStudy& study, const WorkloadPrediction& prediction);
[[nodiscard]] TextTable phase_table(const WorkloadStudy& study, const WorkloadPrediction& prediction);

}  // namespace collsim
