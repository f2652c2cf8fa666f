#pragma once

#include "analysis/study.hpp"
#include "output/document.hpp"
#include "output/text_table.hpp"

// A study of programs that have phases, such as workloads.
namespace collsim {

inline constexpr std::string_view workload_legend =
    "A step's time is the total of its calls, averaged over the ranks. It includes waiting for others. bound: a lower "
    "bound on the time: the bytes that must cross the step's busiest resource, divided by its bandwidth. groups: '4 x "
    "16 /2' means 4 groups of 16 ranks, with a stride of 2.";

[[nodiscard]] Document document_by_phase(const Study& study);

// The pieces that reports share.
/// Whether it starts collectives, which a computation may hide.
[[nodiscard]] bool has_overlap(const Program& program);
[[nodiscard]] std::string workload_title(const Prediction& prediction);
[[nodiscard]] std::string workload_verdict(const StudyRow& run);
[[nodiscard]] TextTable phase_table(const StudyRow& run);

}  // namespace collsim
