// Registers a broadcast in which each rank hands the message to the next, checks it on real data, and races it
// against a tree on 1024 ranks under SMPI.

#include <collsim/collsim.hpp>
#include <iostream>

namespace {

collsim::Steps relay(collsim::Call call) {
  const int place = call.from_root();
  if (place > 0) co_yield collsim::step::receive(call.output, call.peer_from_root(place - 1));
  if (place + 1 < call.ranks) co_yield collsim::step::send(call.output, call.peer_from_root(place + 1));
}

collsim::Cost relay_cost(const collsim::Shape& shape) { return collsim::messages(shape.ranks - 1, shape.bytes); }

}  // namespace

int main(int argc, char** argv) {
  try {
    collsim::register_algorithm(
        {.name = "relay", .offers = {{collsim::Collective::Bcast}}, .steps = relay, .cost = relay_cost});
    const collsim::VerifyResult checked = collsim::run(collsim::VerifyRequest{.algorithm = "relay"});
    std::cout << (checked.all_passed ? "right" : "wrong") << " on real data\n";
    const collsim::RunResult race =
        collsim::run(collsim::RunRequest{.scenario = {.collectives = {"bcast"},
                                                      .algorithms = {"relay", "binomial"},
                                                      .ranks = {1024},
                                                      .sizes = {collsim::Bytes(1000)},
                                                      .platform = {.name = argc > 1 ? argv[1] : "fdr-fat-tree"},
                                                      .simulation = {.engine = "smpi"}}});
    for (const collsim::StudyRow& row : race.study->rows)
      std::cout << row.requested() << ": " << row.prediction.timing.max / collsim::microsecond << " us\n";
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
