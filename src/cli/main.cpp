#include "cli/command_line.hpp"
#include "commands/commands.hpp"

int main(int argc, char** argv) {
  using namespace collsim::commands;
  std::ios::sync_with_stdio(false);
  return static_cast<int>(collsim::cli::run_program("collsim", std::string(collsim_summary), all_commands(),
                                                    {argv, static_cast<std::size_t>(argc)}));
}
