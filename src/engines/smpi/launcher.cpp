// Does the work of smpirun, without its shell script, host file and temporary files. Its first argument is the module
// that holds both the platform and the MPI program, and any others are options for SimGrid.

#include <smpi/smpi.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include <csignal>
#include <string>
#include <vector>

// SMPI reads the thread's CPU clock around every MPI call, even when it is told to ignore the result. That is a system
// call, and a fifth of a run's time. These take the place of its two functions for that.
extern "C" [[gnu::visibility("default")]] void xbt_os_threadtimer_start(void* /*timer*/) {}
extern "C" [[gnu::visibility("default")]] void xbt_os_threadtimer_stop(void* /*timer*/) {}

int main(int argc, char** argv) {
  if (argc < 2) return 2;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const rlimit no_core_file{0, 0};
  setrlimit(RLIMIT_CORE, &no_core_file);

  const std::string module = argv[1];
  // Ranks share the module's variables.
  std::vector<std::string> words{module, module, "--cfg=smpi/privatization:no", "--log=root.thres:error",
                                 "--log=no_loc"};
  words.insert(words.end(), argv + 2, argv + argc);
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  return smpi_main(module.c_str(), static_cast<int>(words.size()), arguments.data());
}
