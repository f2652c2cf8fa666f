#pragma once

#include "analysis/validate/validate.hpp"
#include "analysis/validate/validation.hpp"
#include "prediction/job_factory.hpp"

namespace collsim {

/// Works out what the runs ran on: from the user, else from their logs, else from their figures. Puts its platform
/// into `options`, and says for each of the validation's tables what it can be held against. Throws InputError.
void recognise_hardware(const std::vector<MeasuredTable>& runs, ValidateOptions& options, Validation& validation);

/// The platform, with as many cores as the measured runs evidently had.
[[nodiscard]] Platform platform_for(const std::vector<MeasuredTable>& tables, const ValidateOptions& options,
                                    std::vector<std::string>& assumptions);

/// Decides each table's layout, library and method: from the user, else the file, else a stated guess. For tables with
/// no banner the guess is the method and library that fit best. Then gives each row its job. Returns the misfit of
/// each file for which it had to guess.
std::vector<double> set_up(std::vector<ComparedTable>& tables, JobFactory& factory, const ValidateOptions& options,
                           std::vector<std::string>& assumptions);

/// Whether the table's shortest time is too short to have crossed the platform's network.
[[nodiscard]] bool is_too_quick_for_network(const ComparedTable& table, const Platform& platform);

/// Moves the jobs of a table onto its hosts. False if they are not known, or cannot be used.
bool place_on_hosts(ComparedTable& table, std::vector<std::string>& assumptions);
[[nodiscard]] Platform on_hosts(Platform platform, const std::string& hosts);

// What is expected of GPUs that are not simulated. docs/diagnosis.md gives the formula.

/// Gives each row, which has its job, a time and a range.
void expect_published_times(const KnownGpu& gpu, ComparedTable& table);

// How logs of nccl-tests are taken to have been run.

/// The shipped platform whose GPUs are most like the device of that name.
[[nodiscard]] std::string platform_for_gpu(const std::string& device_name, const Installation& installation);
/// The shipped platform for those who name none: by the GPUs, if all tables are NCCL's.
[[nodiscard]] std::string usual_platform_for(const std::vector<MeasuredTable>& tables,
                                             const Installation& installation);
/// Whether NCCL's tables are the ones to simulate.
[[nodiscard]] bool is_for_gpus(const std::vector<MeasuredTable>& tables, const ValidateOptions& options);
/// Empty if the table can be simulated.
[[nodiscard]] std::string reason_to_skip_on_gpus(const Series& series);
/// With the GPUs that the logs list, unless --set or a calibration says otherwise.
[[nodiscard]] Platform gpu_platform_for(const std::vector<MeasuredTable>& tables, const ValidateOptions& options,
                                        std::vector<std::string>& assumptions);
[[nodiscard]] Layout layout_on_gpus(const MeasuredTable& table, const Platform& platform,
                                    std::optional<int> ranks_per_node, std::vector<std::string>& assumptions);

}  // namespace collsim
