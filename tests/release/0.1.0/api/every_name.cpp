// Uses each name that docs/api.md promised at this release, and each kind of step.

#include <collsim/collsim.hpp>
#include <iostream>

namespace {

collsim::Steps pass_on(collsim::Call call) {
  namespace step = collsim::step;
  co_yield step::copy(call.input, call.output);
  const collsim::Region incoming = call.scratch(0, call.total());
  for (int distance = 1; distance < call.ranks; ++distance) {
    co_yield step::post_receive(incoming, call.peer(call.rank - distance));
    co_yield step::post_send(call.input, call.peer(call.wrap(call.rank + distance)));
    co_yield step::wait_receive();
    co_yield step::wait_send();
    co_yield step::accumulate(call.output, incoming, false);
  }
  co_yield step::exchange(call.output.first(call.element), call.peer(call.rank + 1), incoming.first(call.element),
                          call.peer(call.rank - 1));
  co_yield step::reduce(incoming, call.output, call.output);
  co_yield step::compute(collsim::microsecond);
  co_yield step::wait_sends();
  co_yield step::wait_all();
}

/// Each rank reports to the first of its node.
collsim::Steps report_on_node(collsim::Call part) {
  if (part.rank > 0) co_yield collsim::step::send_synchronously(collsim::step::nothing, part.peer(0));
  for (int other = 1; part.rank == 0 && other < part.ranks; ++other)
    co_yield collsim::step::receive(collsim::step::nothing, part.peer(other));
}

collsim::Steps by_node(collsim::Call call) {
  co_yield report_on_node(call.part_on_node(call.among(call.node_size()), {}, {}));
  if (call.is_leader())
    co_yield report_on_node(call.part_among_leaders(call.among(call.placement->node_count()), {}, {}));
  co_yield report_on_node(call.part(call.as(collsim::Collective::Barrier, collsim::no_bytes), {}, {}));
}

collsim::Cost pass_on_cost(const collsim::Shape& shape) {
  return (collsim::reduced_messages(shape.ranks - 1, shape.bytes) + collsim::reductions(1, shape.bytes)).as_bound();
}

collsim::Steps unmatched(collsim::Call call) {
  if (call.rank == 0) co_yield collsim::step::receive(call.output, call.peer(1));
}

void print(const collsim::Result& result) {
  std::cout << result.algorithm << ' ' << result.t_min / collsim::microsecond << ' '
            << result.t_max / collsim::microsecond << ' ' << result.t_avg / collsim::microsecond << ' '
            << result.hockney / collsim::microsecond << ' ' << result.messages << '\n';
}

void simulate_all() {
  collsim::register_algorithm({.name = "pass-on",
                               .offers = {{collsim::Collective::Allreduce, 0, "", "", 0}},
                               .formula = "P nβ",
                               .steps = pass_on,
                               .cost = pass_on_cost,
                               .parameters = {.segment = true},
                               .defaults = {.segment = collsim::KiB},
                               .rank_counts = collsim::RankCounts::Even,
                               .fallback = "ring",
                               .keeps_order = false});
  collsim::register_algorithm({.name = "by-node", .offers = {{collsim::Collective::Barrier}}, .steps = by_node});
  collsim::register_algorithm({.name = "unmatched", .offers = {{collsim::Collective::Bcast}}, .steps = unmatched});
  collsim::Simulator simulator("platforms/edr-fat-tree.yaml", {"fabric.oversubscription=2"});
  const std::string library = "libraries/openmpi-4.1.yaml";
  print(simulator.simulate({"reduce", 48, 64 * collsim::KiB, "auto", 4, 5, library, "imb"}));
  print(simulator.simulate(
      {.collective = "allreduce", .ranks = 6, .bytes = collsim::MiB, .algorithm = "pass-on", .library = library}));
  print(
      simulator.simulate({.collective = "barrier", .ranks = 12, .algorithm = "by-node", .ppn = 4, .library = library}));
  try {
    print(simulator.simulate({.collective = "no-such-collective"}));
  } catch (const collsim::InputError&) {
    std::cout << "InputError\n";
  }
  try {
    print(simulator.simulate({.collective = "bcast", .bytes = collsim::GiB, .algorithm = "unmatched"}));
  } catch (const collsim::InternalError&) {
    std::cout << "InternalError\n";
  }
}

}  // namespace

int main() {
  try {
    simulate_all();
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
