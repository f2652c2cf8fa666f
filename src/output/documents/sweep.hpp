#pragma once

#include "collsim/results.hpp"
#include "output/text_table.hpp"

namespace collsim {

// The pieces that reports share.
[[nodiscard]] std::string point_title(const SweepPlan& plan, std::span<const SweepRow> rows);
[[nodiscard]] TextTable point_table(const SweepPlan& plan, std::span<const SweepRow> rows);
[[nodiscard]] std::vector<std::string> sweep_legend(const SweepPlan& plan, const std::vector<SweepRow>& rows);
[[nodiscard]] std::string sweep_verdict(const SweepResult& result);

}  // namespace collsim
