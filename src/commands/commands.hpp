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
    "Predicts how long MPI and NCCL communication takes on a cluster, and checks benchmark results.";
inline constexpr std::string_view first_questions =
    R"(  Are my benchmark figures sane?     collsim validate imb.txt
  What will a collective cost?       collsim run --collective allreduce --ranks 4096
  And on my own cluster?             collsim calibrate imb.txt -o mine.yaml
  What would another fabric change?  collsim sweep oversubscription
  And for my own application?        collsim record -o recording -- mpirun -np 64 ./solver
  How long is a training step?       collsim run llama3-70b --ranks 2048
)";

/// Whether `--plan` is on. Throws InputError if the other arguments do not suit that.
[[nodiscard]] bool asks_for_plan(const Arguments& arguments, const std::vector<std::string>& not_with_plan);
/// Says why `--fail-on` fails.
[[nodiscard]] ExitStatus report_failure(const Arguments& arguments, const Verdict& verdict);

/// For a command that takes any number of files.
inline constexpr int many_files = 1 << 20;

}  // namespace collsim::commands
