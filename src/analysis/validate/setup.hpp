#pragma once

#include "analysis/validate/validate.hpp"
#include "prediction/job_factory.hpp"

namespace collsim {

/// Works out what the runs ran on: from the user, else from their logs, else from their figures. Puts its platform
/// into `options`, and says for each of the validation's tables what it can be held against. Throws InputError.
void recognise_hardware(const std::vector<MeasuredTable>& runs, ValidateOptions& options, Validation& validation);

/// The platform, with as many cores as the measured runs evidently had.
[[nodiscard]] Platform platform_for(const std::vector<MeasuredTable>& tables, const ValidateOptions& options,
                                    std::vector<std::string>& assumptions);

/// Decides each table's layout, library and method: from the user, else the file, else a stated guess. For tables with
/// no banner the guess is the method and library that fit best. Then gives each row its job.
void set_up(std::vector<ComparedTable>& tables, JobFactory& factory, const ValidateOptions& options,
            std::vector<std::string>& assumptions);

/// Whether the table's shortest time is too short to have crossed the platform's network.
[[nodiscard]] bool is_too_quick_for_network(const ComparedTable& table, const Platform& platform);

/// Moves the jobs of a table onto its hosts. False if they are not known, or cannot be used.
bool place_on_hosts(ComparedTable& table, std::vector<std::string>& assumptions);
[[nodiscard]] Platform on_hosts(Platform platform, const std::string& hosts);

}  // namespace collsim
