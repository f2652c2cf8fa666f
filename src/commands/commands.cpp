#include "commands/commands.hpp"

namespace collsim::commands {

std::vector<Command> all_commands() {
  return {run_command(),       validate_command(), locate_command(),   read_command(),      fit_command(),
          calibrate_command(), verify_command(),   topology_command(), sweep_command(),     tune_command(),
          exec_command(),      list_command(),     manual_command(),   completion_command()};
}

}  // namespace collsim::commands
