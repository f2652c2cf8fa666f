#pragma once

#include "analysis/validate/validate.hpp"
#include "prediction/workbench.hpp"

namespace collsim {

/// The platform, with as many cores as the measured runs evidently had.
[[nodiscard]] Platform platform_for(const std::vector<MeasuredTable>& tables, const ValidateOptions& options,
                                    std::vector<std::string>& assumptions);

/// Decides each table's layout, library and method: from the user, else the file, else a stated guess. For tables with
/// no banner the guess is the method and library that fit best. Then gives each row its job.
void set_up(std::vector<ComparedTable>& tables, Workbench& bench, const ValidateOptions& options,
            std::vector<std::string>& assumptions);

/// Whether the table's shortest time is too short to have crossed the platform's network.
[[nodiscard]] bool is_too_quick_for_network(const ComparedTable& table, const Platform& platform);

}  // namespace collsim
