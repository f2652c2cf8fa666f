#include "engines/smpi/exec/visit.hpp"

#include <numeric>

#include "core/error.hpp"
#include "core/quantity.hpp"
#include "core/random.hpp"
#include "engines/smpi/exec/recorder.hpp"
#include "engines/smpi/timed_stage.hpp"

namespace collsim::smpi::exec {
namespace {

std::unordered_map<MPI_Comm, Circle*> circles_by_handle;

std::vector<Rank> members_of(MPI_Comm comm) {
  MPI_Group own = MPI_GROUP_NULL;
  MPI_Group world = MPI_GROUP_NULL;
  int size = 0;
  MPI_Comm_group(comm, &own);
  MPI_Comm_group(MPI_COMM_WORLD, &world);
  MPI_Comm_size(comm, &size);
  std::vector<int> numbers(size);
  std::vector<int> in_world(size);
  std::iota(numbers.begin(), numbers.end(), 0);
  MPI_Group_translate_ranks(own, size, numbers.data(), world, in_world.data());
  MPI_Group_free(&own);
  MPI_Group_free(&world);
  std::vector<Rank> members(size);
  std::ranges::transform(in_world, members.begin(), [](int rank) { return Rank{rank}; });
  return members;
}

int rank_in(MPI_Comm comm) {
  int rank = 0;
  MPI_Comm_rank(comm, &rank);
  return rank;
}

std::string in_words(const Operation& call) {
  const CollectiveTraits& kind = traits(call.collective);
  return fmt::format("{} of {}{}", kind.name, format_size(call.bytes),
                     kind.rooted ? fmt::format(" with root {}", call.root) : "");
}

}  // namespace

Circle& circle_of(MPI_Comm comm) {
  static std::map<std::vector<Rank>, Circle> circles;
  if (comm == MPI_COMM_NULL) throw InputError("the communicator is MPI_COMM_NULL");
  if (private_world() == MPI_COMM_NULL) throw InputError("it comes before MPI_Init or after MPI_Finalize");
  Circle*& known = circles_by_handle[comm];
  if (known != nullptr) return *known;
  const std::vector<Rank> members = members_of(comm);
  if (!circles.contains(members)) {
    circles.emplace(members, Circle{Subgroup(program_run().job.machine->placement(), members),
                                    std::vector<std::int64_t>(members.size())});
  }
  return *(known = &circles.at(members));
}

void forget(MPI_Comm comm) { circles_by_handle.erase(comm); }

MPI_Comm& private_world() {
  static std::vector<MPI_Comm> worlds(program_run().job.machine->placement().ranks(), MPI_COMM_NULL);
  return worlds[index(own_rank())];
}

Visit::Visit(MPI_Comm comm)
    : circle_(circle_of(comm)),
      rank_(rank_in(comm)),
      number_(circle_.entered[rank_]++),
      meeting_(circle_.meetings[number_]) {}

Visit::~Visit() {
  if (++meeting_.departures == ranks()) circle_.meetings.erase(number_);
}

void Visit::give_each(const BlockRow& row) {
  for (int other = 0; other < ranks(); ++other) give(row[other]);
}

void Visit::agree_on(const Operation& operation, bool with_size) {
  if (operation.root < 0 || operation.root >= ranks())
    throw InputError("the root is {}, in a communicator of {} ranks", operation.root, ranks());
  if (const std::optional<Operation>& first = meeting_.operation) {
    if (first->collective != operation.collective || first->root != operation.root ||
        (with_size && first->bytes != operation.bytes)) {
      throw InputError("it calls {}, where rank {} called {}", in_words(operation),
                       index(circle_.group.members()[meeting_.first_rank]), in_words(*first));
    }
    return;
  }
  const Library& library = *program_run().job.library;
  meeting_.operation = operation;
  meeting_.first_rank = rank_;
  meeting_.choice = library.choose(operation.shape(circle_.group.placement(), library));
}

void Visit::run(const Operation& operation) const {
  const Job& job = program_run().job;
  const Shape shape = operation.shape(circle_.group.placement(), *job.library);
  if (rank_ == shape.root && ranks() > 1 && !shape.is_empty()) note_algorithm(shape, meeting_.choice);
  TimedStage stage(*job.machine, own_rank(), eager_threshold());
  Steps steps = on_platform(circle_.group.in_job(perform(meeting_.choice, Call::of(shape, rank_))),
                            job.machine->platform(), mix(number_, index(own_rank())));
  static_cast<void>(collsim::play(std::move(steps), stage, private_world()));
}

void Visit::play(const Operation& operation) {
  agree_on(operation, true);
  // Ranks may describe the same data with different types, and must divide it alike.
  run(meeting_.operation.value_or(operation));
}

void Visit::play_own_part(const Operation& operation) {
  agree_on(operation, false);
  run(operation);
}

Packed& Visit::input(int from, int nth) const {
  const auto given = meeting_.inputs.find(from);
  if (given == meeting_.inputs.end())
    throw InputError("it expects data that rank {} of the communicator does not send", from);
  return given->second.at(nth);
}

void Visit::take(const Block& into, int from, int nth) const {
  if (into.size() > no_bytes) into.unpack(input(from, nth));
}

void Visit::take_each(const BlockRow& into, int nth) const {
  for (int other = 0; other < ranks(); ++other) take(into[other], other, nth);
}

const Packed& Visit::reduced(int last, const Block& like, MPI_Op op) {
  for (int& done = meeting_.reduced_to; done < last; ++done) combine(input(done, 0), input(done + 1, 0), like, op);
  return input(last, 0);
}

}  // namespace collsim::smpi::exec
