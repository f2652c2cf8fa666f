#include "engines/smpi/exec/collective_call.hpp"

#include "core/error.hpp"
#include "core/quantity.hpp"
#include "core/random.hpp"
#include "engines/smpi/exec/activity.hpp"
#include "engines/smpi/exec/recorder.hpp"
#include "engines/smpi/exec/transfers.hpp"
#include "engines/smpi/timed_stage.hpp"
#include "programs/runtime/local_work.hpp"
#include "programs/runtime/nonblocking.hpp"

namespace collsim::smpi::exec {
namespace {

/// Keeps a communicator's messages apart from those of all others.
class CommunicatorStage final : public TimedStage {
 public:
  explicit CommunicatorStage(const CommunicatorState& communicator)
      : TimedStage(*program_run().site.machine, own_rank(), eager_threshold()), communicator_(communicator.number) {}

  [[nodiscard]] int tag(Context context, Bytes size) const override {
    return collective_tag(communicator_, context) + TimedStage::tag(Context::World, size);
  }

 private:
  int communicator_;
};

std::string in_words(const Operation& call) {
  const CollectiveTraits& kind = traits(call.collective);
  return fmt::format("{} of {}{}", kind.name, format_size(call.bytes),
                     kind.rooted ? fmt::format(" with root {}", call.root) : "");
}

}  // namespace

CollectiveCall::CollectiveCall(MPI_Comm comm)
    : own_(membership_in(comm)), number_(own_.own().calls++), shared_(own_.communicator->open_calls[number_]) {}

CollectiveCall::~CollectiveCall() {
  Activity::of(group().member(rank())).end_collective(working_set_);
  if (++shared_.departures == ranks()) own_.communicator->open_calls.erase(number_);
}

void CollectiveCall::give_each(const BlockRow& row) {
  for (int other = 0; other < ranks(); ++other) give(row[other]);
}

void CollectiveCall::agree_on(const Operation& operation, bool is_shared) {
  own_.require_root(operation.root);
  if (const std::optional<Operation>& first = shared_.operation) {
    if (first->collective != operation.collective || first->root != operation.root ||
        (is_shared && first->bytes != operation.bytes)) {
      throw InputError("it calls {}, where rank {} called {}", in_words(operation),
                       index(group().member(shared_.first_rank)), in_words(*first));
    }
    // Ranks may describe the same data with different types, and must divide it alike.
    operation_ = is_shared ? *first : operation;
    return;
  }
  const Library& library = *program_run().site.library;
  shared_.operation = operation_ = operation;
  shared_.first_rank = rank();
  shared_.choice = library.choose(operation.shape(group(), library));
}

TimedCall CollectiveCall::timed_call() const {
  const Site& site = program_run().site;
  return {.shape = operation_.shape(group(), *site.library),
          .choice = shared_.choice,
          .size = operation_.bytes,
          .job_ranks_per_node = site.machine->placement().most_ranks_per_node(),
          .is_uneven = operation_.counts && !operation_.counts->are_equal()};
}

Steps CollectiveCall::begin() {
  const Site& site = program_run().site;
  const TimedCall call = timed_call();
  const Shape& shape = call.shape;
  shared_.last_entry = simulated_time();
  working_set_ = call.working_set();
  Activity::of(own_rank()).begin_collective(working_set_);
  if (rank() == shape.root && ranks() > 1 && !shape.is_empty()) note_algorithm(shape, shared_.choice);
  const Seconds waiting = skew(shape, site.machine.get());
  spend(call_overhead(shape, site.machine.get(), own_rank()) + (shape.is_nonblocking ? Seconds(0) : waiting));
  if (shape.is_nonblocking) return ending_late(perform(shared_.choice, Call::of(shape, rank())), waiting);
  return perform(shared_.choice, Call::of(shape, rank()));
}

/// The wait for ranks that come later is not the algorithm's time, so it gets no correction.
void CollectiveCall::play() {
  CommunicatorStage stage(*own_.communicator);
  static_cast<void>(collsim::play(
      on_platform(begin(), *program_run().site.machine, own_rank(), mix(number_, index(own_rank()))), stage));
  if (const std::optional<Calibration>& learnt = calibration())
    correct_clock((simulated_time() - shared_.last_entry) * (learnt->factor_for(timed_call()) - 1));
}

std::shared_ptr<BackgroundCall> CollectiveCall::start(std::shared_ptr<const void> owner) {
  const Machine& machine = *program_run().site.machine;
  std::shared_ptr<BackgroundCall> call = std::make_shared<BackgroundCall>(
      BackgroundCall{.key = {own_.communicator->number, number_},
                     .steps = in_background(begin(), machine, own_rank(), mix(number_, index(own_rank()))),
                     .owner = std::move(owner)});
  set_in_library(false);
  start_in_background(call, machine);
  return call;
}

Packed& CollectiveCall::input(int from, int nth) const {
  const auto given = shared_.inputs.find(from);
  if (given == shared_.inputs.end())
    throw InputError("it expects data that rank {} of the communicator does not send", from);
  return given->second.at(nth);
}

void CollectiveCall::take(const Block& into, int from, int nth) const {
  if (into.size() > no_bytes) into.unpack(input(from, nth));
}

void CollectiveCall::take_each(const BlockRow& into, int nth) const {
  for (int other = 0; other < ranks(); ++other) take(into[other], other, nth);
}

const Packed& CollectiveCall::reduced(int last, const Block& like, MPI_Op op) {
  for (int& done = shared_.reduced_to; done < last; ++done) combine(input(done, 0), input(done + 1, 0), like, op);
  return input(last, 0);
}

}  // namespace collsim::smpi::exec
