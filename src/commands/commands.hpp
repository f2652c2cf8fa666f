#pragma once

#include "collsim/collsim.hpp"
#include "commands/command.hpp"
#include "commands/destination.hpp"
#include "output/documents/documents.hpp"

namespace collsim::commands {

[[nodiscard]] Command run_command();
[[nodiscard]] Command validate_command();
[[nodiscard]] Command locate_command();
[[nodiscard]] Command read_command();
[[nodiscard]] Command fit_command();
[[nodiscard]] Command calibrate_command();
[[nodiscard]] Command verify_command();
[[nodiscard]] Command topology_command();
[[nodiscard]] Command sweep_command();
[[nodiscard]] Command tune_command();
[[nodiscard]] Command record_command();
[[nodiscard]] Command workload_command();
[[nodiscard]] Command exec_command();
[[nodiscard]] Command list_command();
[[nodiscard]] Command manual_command();
[[nodiscard]] Command completion_command();

[[nodiscard]] std::vector<Command> all_commands();
inline constexpr std::string_view collsim_summary =
    "Predicts how long MPI collectives take on a cluster, and checks benchmark results.";

/// Whether `--plan` is on. Throws InputError if the other arguments do not suit that.
[[nodiscard]] bool asks_for_plan(const Arguments& arguments, const std::vector<std::string>& not_with_plan);
/// Says why `--fail-on` fails.
[[nodiscard]] ExitStatus report_failure(const Arguments& arguments, const Verdict& verdict);

/// For a command that takes any number of files.
inline constexpr int many_files = 1 << 20;

}  // namespace collsim::commands
