#include "engines/smpi/exec/visit.hpp"

#include "core/error.hpp"
#include "core/quantity.hpp"
#include "core/random.hpp"
#include "engines/smpi/exec/recorder.hpp"
#include "engines/smpi/exec/transfers.hpp"
#include "engines/smpi/timed_stage.hpp"

namespace collsim::smpi::exec {
namespace {

/// Keeps a communicator's messages apart from those of all others.
class CommunicatorStage final : public TimedStage {
 public:
  explicit CommunicatorStage(const Communicator& communicator)
      : TimedStage(*program_run().job.machine, own_rank(), eager_threshold()),
        first_tag_(collective_tag(communicator.number)) {}

  [[nodiscard]] int tag(Bytes size) const override { return first_tag_ + TimedStage::tag(size); }

 private:
  int first_tag_;
};

std::string in_words(const Operation& call) {
  const CollectiveTraits& kind = traits(call.collective);
  return fmt::format("{} of {}{}", kind.name, format_size(call.bytes),
                     kind.rooted ? fmt::format(" with root {}", call.root) : "");
}

}  // namespace

Visit::Visit(MPI_Comm comm)
    : own_(membership_in(comm)), number_(own_.own().blocking_calls++), meeting_(own_.communicator->meetings[number_]) {}

Visit::~Visit() {
  if (++meeting_.departures == ranks()) own_.communicator->meetings.erase(number_);
}

void Visit::give_each(const BlockRow& row) {
  for (int other = 0; other < ranks(); ++other) give(row[other]);
}

void Visit::agree_on(const Operation& operation, bool with_size) {
  own_.require_root(operation.root);
  if (const std::optional<Operation>& first = meeting_.operation) {
    if (first->collective != operation.collective || first->root != operation.root ||
        (with_size && first->bytes != operation.bytes)) {
      throw InputError("it calls {}, where rank {} called {}", in_words(operation),
                       index(group().members()[meeting_.first_rank]), in_words(*first));
    }
    return;
  }
  const Library& library = *program_run().job.library;
  meeting_.operation = operation;
  meeting_.first_rank = rank();
  meeting_.choice = library.choose(operation.shape(group().placement(), library));
}

void Visit::run(const Operation& operation) const {
  const Job& job = program_run().job;
  const Shape shape = operation.shape(group().placement(), *job.library);
  if (rank() == shape.root && ranks() > 1 && !shape.is_empty()) note_algorithm(shape, meeting_.choice);
  CommunicatorStage stage(*own_.communicator);
  Steps steps = on_platform(group().in_job(perform(meeting_.choice, Call::of(shape, rank()))), job.machine->platform(),
                            mix(number_, index(own_rank())));
  static_cast<void>(collsim::play(std::move(steps), stage));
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
