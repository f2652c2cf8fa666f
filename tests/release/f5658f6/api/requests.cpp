// Uses each name that docs/api.md and the algorithms of docs/development.md showed at this release.

#include <collsim/collsim.hpp>
#include <iostream>
#include <stop_token>
#include <string>
#include <type_traits>

namespace {

template <typename... Requests>
constexpr bool all_can_run = (std::is_class_v<decltype(collsim::run(std::declval<Requests>()))> && ...);

static_assert(
    all_can_run<collsim::RunRequest, collsim::ValidateRequest, collsim::LocateRequest, collsim::PairPlanRequest,
                collsim::ReadRequest, collsim::FitRequest, collsim::CalibrateRequest, collsim::PlanRequest,
                collsim::VerifyRequest, collsim::TopologyRequest, collsim::SweepRequest, collsim::TuneRequest,
                collsim::ExecRequest, collsim::ListRequest>);
static_assert(std::is_base_of_v<std::exception, collsim::InternalError>);
static_assert(collsim::GiB == 1024 * collsim::MiB && collsim::MiB == 1024 * collsim::KiB);

constexpr const char* frozen_platform = "platforms/fdr-fat-tree.yaml";
constexpr const char* frozen_library = "libraries/openmpi-4.1.yaml";

collsim::Steps relay(collsim::Call call) {
  const int me = call.from_root();
  if (me > 0) co_yield collsim::step::receive(call.output, call.peer_from_root(me - 1));
  if (me + 1 < call.ranks) co_yield collsim::step::send(call.output, call.peer_from_root(me + 1));
}

collsim::Cost relay_cost(const collsim::Shape& shape) {
  return collsim::messages(shape.ranks - 1, shape.bytes).exact_if(true).as_bound();
}

collsim::Steps by_nodes(collsim::Call call) {
  using collsim::Collective;
  constexpr collsim::Locality level = collsim::Locality::Node;
  const collsim::Communicator& group = call.group(level);
  const collsim::Region sum = call.scratch(0, call.bytes);
  co_yield perform(call.part(call.as(Collective::Reduce, call.bytes).on(group), call.input, sum));
  if (call.is_leader(level)) co_yield perform(call.part(call.on(call.communicator->leaders(level)), sum, call.output));
  co_yield perform(call.part(call.as(Collective::Bcast, call.bytes).on(group), {}, call.output));
}

collsim::RunRequest ring_request() {
  return {.scenario = {.collectives = {"allgather"},
                       .algorithms = {"ring"},
                       .ranks = {9},
                       .sizes = {collsim::Bytes(1000), collsim::Bytes(4000)},
                       .platform = {.name = frozen_platform},
                       .simulation = {.library = frozen_library}}};
}

void print_requests() {
  collsim::RequestContext context{.jobs = 2};
  context.on_progress = [](const auto& /*progress*/) {};
  context.on_note = [](const auto& /*note*/) {};
  context.prefix = context.prefix / ".";
  context.outputs.clear();
  const collsim::RunResult result = collsim::run(ring_request(), context);
  for (const collsim::StudyRow& row : result.study->rows)
    std::cout << row.prediction.timing.max / collsim::microsecond << '\n';

  const std::stop_source stopped;
  stopped.request_stop();
  context.stop = stopped.get_token();
  try {
    static_cast<void>(collsim::run(ring_request(), context));
  } catch (const collsim::Cancelled&) {
    std::cout << "cancelled\n";
  }
  try {
    static_cast<void>(collsim::run(collsim::RunRequest()));
  } catch (const collsim::InputError&) {
    std::cout << "refused\n";
  }
}

void print_queries() {
  collsim::Simulator simulator(frozen_platform, {"fabric.link=EDR"}, collsim::RequestContext().prefix.string());
  for (const auto& [collective, algorithm] : {std::pair("bcast", "relay"), std::pair("allreduce", "by-nodes")}) {
    const collsim::Result result = simulator.simulate(collsim::Query{.collective = collective,
                                                                     .ranks = 16,
                                                                     .bytes = collsim::KiB,
                                                                     .algorithm = algorithm,
                                                                     .ppn = 4,
                                                                     .root = 0,
                                                                     .library = frozen_library,
                                                                     .method = "single"});
    std::cout << result.algorithm << ' ' << result.messages;
    for (const collsim::Seconds time : {result.t_min, result.t_max, result.t_avg, result.hockney})
      std::cout << ' ' << time / collsim::microsecond;
    std::cout << '\n';
  }
}

}  // namespace

int main() {
  try {
    collsim::register_algorithm(collsim::Algorithm{.name = "relay",
                                                   .offers = {{.collective = collsim::Collective::Bcast}},
                                                   .formula = "(P-1)(α + nβ)",
                                                   .steps = relay,
                                                   .cost = relay_cost});
    collsim::register_algorithm({.name = "by-nodes",
                                 .offers = {{.collective = collsim::Collective::Allreduce}},
                                 .steps = by_nodes,
                                 .levels = {collsim::Locality::Node}});
    print_requests();
    print_queries();
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
