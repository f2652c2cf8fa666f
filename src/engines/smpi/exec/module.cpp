// What SMPI loads to run a user's program: the platform, and a main function for each rank.

#include <csignal>
#include <cstdio>
#include <simgrid/s4u/Engine.hpp>

#include "core/error.hpp"
#include "engines/smpi/exec/recorder.hpp"
#include "engines/smpi/exec/replacements.hpp"
#include "engines/smpi/simgrid_platform.hpp"
#include "platform/platform_file.hpp"

extern "C" [[gnu::visibility("default")]] void load_platform(const simgrid::s4u::Engine& /*engine*/) {
  using namespace collsim::smpi;
  // SimGrid's own handlers would list every rank, or print a backtrace.
  std::signal(SIGINT, SIG_DFL);
  struct sigaction on_crash{};
  on_crash.sa_handler = exec::fail_by_signal;
  on_crash.sa_flags = static_cast<int>(SA_ONSTACK | SA_RESETHAND | SA_NODEFER);
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGABRT}) sigaction(signal, &on_crash, nullptr);
  // So that a crash loses no line.
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  build_platform(*exec::program_run().site.machine, exec::eager_threshold());
  simgrid::s4u::Engine::on_deadlock_cb(exec::fail_in_deadlock);
  simgrid::s4u::Engine::on_simulation_end_cb(exec::report);
}

[[gnu::visibility("default")]] int main() {
  using namespace collsim::smpi;
  try {
    static const exec::Replacements replacements = exec::all_replacements();
    exec::end_rank(exec::run_own_copy(exec::program_run().words, replacements));
  } catch (const collsim::InputError& error) {
    exec::refuse(error.what());
  } catch (const std::exception& error) {
    exec::fail(fmt::format("rank {} threw an exception: {}", collsim::index(own_rank()), error.what()));
  }
  return 0;
}
