#include "cli/commands/commands.hpp"

int main(int argc, char** argv) {
  using namespace collsim::cli;
  std::ios::sync_with_stdio(false);
  return static_cast<int>(
      run_program("collsim", std::string(collsim_summary), all_commands(), {argv, static_cast<std::size_t>(argc)}));
}
