// Does the work of smpirun, without its shell script, host file and temporary files. Its one argument is the module
// that holds both the platform and the MPI program.

#include <smpi/smpi.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include <csignal>
#include <string>
#include <vector>

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const rlimit no_core_file{0, 0};
  setrlimit(RLIMIT_CORE, &no_core_file);

  const std::string module = argv[1];
  std::vector<std::string> words{module, module,
                                 // Ranks share the request and their results, and keep their state on the heap.
                                 "--cfg=smpi/privatization:no", "--cfg=contexts/stack-size:64",
                                 "--cfg=contexts/guard-size:0", "--log=root.thres:error", "--log=no_loc"};
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  return smpi_main(module.c_str(), static_cast<int>(words.size()), arguments.data());
}
