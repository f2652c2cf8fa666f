// Registers a broadcast in which each rank hands the message to the next, and compares it with a tree.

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
    collsim::Simulator simulator(argc > 1 ? argv[1] : "fdr-fat-tree");
    for (const char* algorithm : {"relay", "binomial"}) {
      const collsim::Result result = simulator.simulate(
          {.collective = "bcast", .ranks = 64, .bytes = collsim::Bytes(1000), .algorithm = algorithm});
      std::cout << result.algorithm << ": " << result.t_max / collsim::microsecond << " us\n";
    }
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
