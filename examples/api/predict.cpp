// Predicts an allgather at two sizes, on the platform that its argument names.

#include <collsim/collsim.hpp>
#include <iostream>

int main(int argc, char** argv) {
  try {
    const collsim::RunRequest request{.scenario = {.collectives = {"allgather"},
                                                   .algorithms = {"ring"},
                                                   .ranks = {9},
                                                   .sizes = {collsim::Bytes(1000), collsim::Bytes(4000)},
                                                   .platform = {.name = argc > 1 ? argv[1] : "edr-fat-tree"}}};
    const collsim::RunResult result = collsim::run(request, {.jobs = 2});
    for (const collsim::StudyRow& row : result.study->rows)
      std::cout << row.prediction.timing.max / collsim::microsecond << " us\n";
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
