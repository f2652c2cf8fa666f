#include "collsim/native.hpp"

#include <mpi.h>

#include <algorithm>

#include "collsim/inputs.hpp"
#include "core/text.hpp"
#include "programs/benchmark_loop.hpp"
#include "programs/mpi/player.hpp"
#include "programs/mpi/real_buffers.hpp"

namespace collsim {
namespace {

/// As in IMB, a size gets no more calls than fit in this time.
constexpr Seconds time_per_size{10};

/// Real buffers of zeros. Reductions are sums of floats as in IMB, or of bytes where the size holds no whole floats.
class NativeStage final : public Stage {
 public:
  explicit NativeStage(Bytes element) : element_(element) {}

  void* address(Region region) override { return buffers.at(region).data(); }
  void copy(const Step& step) override { buffers.copy(step); }
  void reduce(const Step& step) override {
    const auto add = [this](const std::byte* left, std::byte* right, Bytes size) {
      MPI_Reduce_local(left, right, static_cast<int>(size / element_),
                       element_ == Bytes(1) ? MPI_UNSIGNED_CHAR : MPI_FLOAT, MPI_SUM);
    };
    buffers.reduce(step, add, true);
  }

  RealBuffers buffers;

 private:
  Bytes element_;
};

int world_rank() {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

/// The node of each rank, named by its lowest rank.
std::vector<NodeId> nodes_of_ranks() {
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  int leader = world_rank();
  MPI_Bcast(&leader, 1, MPI_INT, 0, node);
  MPI_Comm_free(&node);
  int ranks = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  std::vector<NodeId> nodes(ranks);
  MPI_Allgather(&leader, 1, MPI_INT32_T, nodes.data(), 1, MPI_INT32_T, MPI_COMM_WORLD);
  return nodes;
}

/// Ranks beyond those of the loop take no part, and wait.
Timing time_calls(BenchmarkLoop loop, int calls, int world_size) {
  const int rank = world_rank();
  const int ranks = loop.world().size();
  NativeStage stage(loop.shape().element);
  // Under imb3 the root moves on with each call, and its buffers with it.
  loop.calls = std::min(calls, loop.method == Method::Imb3 ? ranks : 1);
  if (rank < ranks) stage.buffers.reserve_for(loop.steps(nullptr, rank));
  loop.calls = calls;
  MPI_Barrier(MPI_COMM_WORLD);
  const Seconds clocked = rank < ranks ? play(loop.steps(nullptr, rank), stage).clocked : Seconds(0);
  std::vector<Seconds> all(world_size);
  MPI_Allgather(&clocked, 1, MPI_DOUBLE, all.data(), 1, MPI_DOUBLE, MPI_COMM_WORLD);
  all.resize(ranks);
  return loop.summarise({.totals = all});
}

void measure_table(const MeasureRequest& request, const MeasureListener& listener, Operation operation, Method method,
                   const std::shared_ptr<const Library>& library, std::vector<NodeId> nodes) {
  const int world_size = static_cast<int>(nodes.size());
  const Collective collective = operation.collective;
  if (traits(collective).two_ranks && world_size < 2) throw InputError("{} needs 2 ranks", traits(collective).name);
  if (traits(collective).two_ranks) nodes.resize(2);
  const std::shared_ptr<const Communicator> world =
      std::make_shared<const Communicator>(std::make_shared<const Placement>(nodes));
  const Placement& placement = world->placement();
  const std::optional<int> iterations = in_range("--iterations", request.iterations, 1, 1 << 30);
  std::optional<Choice> named;
  if (!same_name(request.algorithm.value_or("auto"), "auto"))
    named =
        parsed("--algorithm", request.algorithm, [&](std::string_view name) { return parse_choice(collective, name); });
  const bool has_own_sizes = blocking_form(collective) != Collective::Barrier && !request.sizes.empty();
  const ImbLimits limits{.collective = collective,
                         .ranks = placement.ranks(),
                         .bytes_are_vector = operation.bytes_are_vector,
                         .version = 2021,
                         .memory_limit = request.memory_limit};

  listener.on_table(collective, {.ranks = placement.ranks(), .ranks_per_node = placement.most_ranks_per_node()},
                    named ? to_string(*named) : "");
  std::vector<std::string> fallbacks;
  for (const Bytes size : has_own_sizes ? request.sizes : imb_sizes(collective)) {
    if (limits.status(size) != Status::Ok) {
      listener.on_refusal(limits, size);
      continue;
    }
    operation.bytes = size;
    BenchmarkLoop loop(world, library, operation, method);
    loop.choice = named ? *named : library->choose(loop.shape());
    for (const std::string& fallback : loop.decision().fallbacks) add_once(fallbacks, fallback);
    // The first call warms up, and the second shows how many can be afforded.
    Seconds trial;
    for (int call = 0; call < 2 && !iterations; ++call) trial = time_calls(loop, 1, world_size).max;
    const int affordable =
        static_cast<int>(std::min<double>(imb_repetitions(size), 1 + time_per_size / (trial + microsecond)));
    const int calls = iterations.value_or(method == Method::Single ? 1 : affordable);
    listener.on_row(collective, size, calls, time_calls(loop, calls, world_size));
  }
  for (const std::string& fallback : fallbacks) listener.on_remark(fallback_note(fallback));
}

}  // namespace

void measure(const MeasureRequest& request, const RequestContext& context, const MeasureListener& listener) {
  Inputs inputs(context);
  std::vector<Collective> collectives = mapped(request.collectives, parse_collective);
  if (collectives.empty()) throw InputError("name a --collective");
  const std::shared_ptr<const Library> library = std::make_shared<const Library>(
      Library::load(inputs.library(request.library).value_or(std::string(default_library)), inputs.installation()));
  const Method method = parsed("--method", request.method, parse_method).value_or(Method::Imb);
  const std::vector<NodeId> nodes = nodes_of_ranks();
  Operation operation{
      .root = in_range("--root", request.root, 0, static_cast<int>(nodes.size()) - 1).value_or(0),
      .bytes_are_vector = parsed("--reduce-scatter-size", request.reduce_scatter_size, parse_size_meaning)
                              .value_or(counts_whole_vector(method))};
  listener.on_start(library->name(), method, operation.bytes_are_vector);
  for (const Collective collective : collectives) {
    operation.collective = collective;
    measure_table(request, listener, operation, method, library, nodes);
  }
}

}  // namespace collsim
