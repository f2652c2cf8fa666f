#include "programs/recording/recorded_program.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/quantity.hpp"
#include "core/random.hpp"
#include "core/text.hpp"
#include "programs/recording/recording.hpp"
#include "programs/runtime/local_work.hpp"
#include "programs/runtime/nonblocking.hpp"
#include "programs/workload/transfer.hpp"

namespace collsim {
namespace {

using Kind = RecordedCall::Kind;

CallRange calls_in(const Recording& recording, std::size_t stretch, int rank) {
  const std::vector<Stretch>& all = recording.stretches();
  return {.first = stretch > 0 ? all[stretch - 1].ends[rank] : recording.archive().calls_of_ranks[rank].first,
          .end = all[stretch].ends[rank]};
}

}  // namespace

/// What one rank has in flight.
class RecordedProgram::RankPlayer {
 public:
  RankPlayer(const RecordedProgram& replay, const Machine& machine, int rank)
      : replay_(replay), machine_(machine), rank_(rank) {}

  /// Those of a message, or of the wait for a request.
  Step step_for(const RecordedCall& call) {
    if (call.kind == Kind::Wait) return end_request(call.slot);
    const Region data{.size = call.size};
    const Rank peer{call.peer};
    Step step = call.kind == Kind::Send       ? step::send(data, peer)
                : call.kind == Kind::PostSend ? step::post_send(data, peer)
                : call.kind == Kind::Receive  ? step::receive(data, peer)
                                              : step::post_receive(data, peer);
    step.synchronous = call.is_synchronous;
    step.expects_data = receives_ > 0;
    step.context = context_of_transfers(call.channel);
    step.request = request_of_messages(RequestId{call.slot});
    if (call.is_pending()) begin_request(call);
    return step;
  }

  /// A send's buffers are those of `exec`: one to send from and one to receive into, on every rank of the node.
  std::optional<Step> buffers_for_send(const RecordedCall& call) {
    return use(call.size * (std::int64_t{2} * machine_.placement().most_ranks_per_node()));
  }

  void add_block(const RecordedCall& block) { blocks_.push_back(block); }
  void forget_blocks() { blocks_.clear(); }

  /// A started one leaves the rank outside the library.
  Steps collective(RecordedCall call) {
    const Communicator& group = replay_.communicator_of(call);
    const std::shared_ptr<const Operation> operation = std::make_shared<const Operation>(operation_of(call, group));
    TimedCall timed = replay_.timed_call(*operation, group);
    // The ranks of an alltoallv know different sizes, and must choose alike.
    if (call.collective == Collective::Alltoallv) timed.choice = replay_.typical_call(call.label).choice;
    if (const std::optional<Step> buffers = use(timed.working_set())) co_yield *buffers;
    const Seconds waiting = skew(timed.shape, &machine_);
    const bool is_started = call.kind == Kind::StartCollective && !replay_.waits_at_once;
    co_yield step::overhead(call_overhead(timed.shape, &machine_, Rank{rank_}) + (is_started ? Seconds(0) : waiting));
    Steps steps = perform(timed.choice, Call::of(timed.shape, position_in(group)));
    if (!is_started) {
      co_yield steps;
      co_return;
    }
    begin_request(call).operation = operation;
    const RequestId lane{static_cast<std::uint16_t>(1 + started_on_[call.channel]++ % most_requests)};
    if (machine_.needs_library_for_progress()) co_yield leave_library;
    co_yield start_call(ending_late(std::move(steps), waiting), RequestId{call.slot}, lane, group.context(), &machine_,
                        Rank{rank_}, mix(call.event, rank_));
  }

 private:
  struct Request {
    Kind kind = Kind::Poll;
    /// A started collective refers to it.
    std::shared_ptr<const Operation> operation;
  };

  Request& begin_request(const RecordedCall& call) {
    requests_.resize(std::max<std::size_t>(requests_.size(), call.slot + 1));
    receives_ += call.receives() ? 1 : 0;
    return requests_[call.slot] = {.kind = call.kind};
  }

  /// A collective that was not started has nothing to wait for.
  Step end_request(std::uint16_t slot) {
    const Kind kind = slot < requests_.size() ? std::exchange(requests_[slot].kind, Kind::Poll) : Kind::Poll;
    receives_ -= kind == Kind::PostReceive ? 1 : 0;
    return kind == Kind::StartCollective ? wait_for_call(RequestId{slot}) : wait_for_transfer(RequestId{slot});
  }

  std::optional<Step> use(Bytes working_set) {
    if (!machine_.uses_cache() || std::exchange(working_set_, working_set) == working_set) return std::nullopt;
    return step::use_buffers(working_set);
  }

  Operation operation_of(const RecordedCall& call, const Communicator& group) const {
    Operation operation = replay_.recording_->operation_of(call);
    if (call.collective != Collective::Alltoallv || !replay_.recording_->archive().is_own) return operation;
    std::vector<Bytes> sent(group.size());
    std::vector<Bytes> received(group.size());
    for (const RecordedCall& block : blocks_)
      (block.kind == Kind::BlockSent ? sent : received)[block.peer] = block.size;
    operation.counts = std::make_shared<const Counts>(Counts::seen_by_one(std::move(sent), received));
    return operation;
  }

  int position_in(const Communicator& group) {
    const auto [entry, is_new] = positions_.try_emplace(&group, 0);
    while (is_new && group.member(entry->second) != Rank{rank_}) ++entry->second;
    return entry->second;
  }

  const RecordedProgram& replay_;
  const Machine& machine_;
  int rank_;
  /// By slot.
  std::vector<Request> requests_;
  int receives_ = 0;
  std::optional<Bytes> working_set_;
  std::vector<RecordedCall> blocks_;
  std::map<const Communicator*, int> positions_;
  /// For each communicator, how many collectives it has started.
  std::map<std::uint32_t, int> started_on_;
};

RecordedProgram::RecordedProgram(std::shared_ptr<const Recording> recording, std::shared_ptr<const Communicator> world,
                                 std::shared_ptr<const Library> chooser)
    : Program(std::move(world), std::move(chooser)), recording_(std::move(recording)) {
  if (this->world().size() != recording_->ranks()) {
    throw InputError(
        "the recording has {}, and cannot be replayed on {}. 'collsim workload' turns it into a workload for any rank "
        "count",
        counted(recording_->ranks(), "rank"), this->world().size());
  }
  if (library->is_nccl())
    throw InputError("a recording has MPI's calls, and {} is not an MPI library. Give a platform such as hdr-fat-tree",
                     library->name());
  make_groups();
  for (const RecordedPhase& phase : recording_->phases()) {
    const std::int64_t ranks = std::ssize(phase.calls_of_ranks) - std::ranges::count(phase.calls_of_ranks, 0);
    calls_per_rank_.push_back(
        ranks == 0 ? 1 : static_cast<int>(std::min<std::int64_t>((phase.calls + ranks / 2) / ranks, all_rounds)));
  }
}

void RecordedProgram::make_groups() {
  groups_.clear();
  for (const std::vector<Rank>& members : recording_->archive().groups) {
    const bool is_world = std::ssize(members) == world().size() && std::ranges::is_sorted(members);
    groups_.push_back(is_world || members.empty()
                          ? nullptr
                          : std::make_shared<const Communicator>(
                                world(), members, static_cast<int>(groups_.size() % contexts_of_groups)));
  }
}

void RecordedProgram::move_to(std::shared_ptr<const Communicator> other_world) {
  Program::move_to(std::move(other_world));
  make_groups();
}

const Communicator& RecordedProgram::communicator_of(const RecordedCall& call) const {
  const std::shared_ptr<const Communicator>& group = groups_[recording_->archive().communicators[call.channel]];
  return group ? *group : world();
}

TimedCall RecordedProgram::timed_call(const Operation& operation, const Communicator& ranks) const {
  const Shape shape = operation.shape(ranks, *library);
  return {.shape = shape,
          .choice = library->choose(shape),
          .size = operation.bytes,
          .job_ranks_per_node = world().placement().most_ranks_per_node()};
}

/// A Sendrecv stands in for messages.
TimedCall RecordedProgram::typical_call(std::size_t phase) const {
  const RecordedPhase& calls = recording_->phases()[phase];
  const RecordedCall& example = calls.example;
  if (!example.is_collective())
    return timed_call({.collective = Collective::Sendrecv, .bytes = calls.mean_size()}, world());
  TimedCall call = timed_call({.collective = example.called(), .bytes = calls.mean_size(), .root = example.peer},
                              communicator_of(example));
  call.groups = static_cast<int>(world().size() - std::ranges::count(calls.calls_of_ranks, 0)) / call.shape.ranks;
  return call;
}

std::vector<SampledStretch> RecordedProgram::stretches_played() const {
  return sample_of(recording_->stretches(), most_stretches);
}

/// Each call but a block is two laps: the computation before it, and itself.
Steps RecordedProgram::steps(const Machine* machine, int rank) const {
  const bool is_gated = recording_->starts_collectives() && machine->needs_library_for_progress();
  RankPlayer player(*this, *machine, rank);
  co_yield step::start_clock;
  for (const auto [stretch, weight] : stretches_played()) {
    CallReader reader(recording_->archive().store, calls_in(*recording_, stretch, rank));
    while (const RecordedCall* call = reader.next()) {
      if (call->computation > 0)
        co_yield step::compute(machine->compute_time(Seconds(call->computation * compute_factor), Rank{rank}));
      if (call->is_block()) {
        player.add_block(*call);
        continue;
      }
      co_yield step::end_lap(0, weight);
      if (is_gated) co_yield enter_library;
      if (const std::optional<Step> buffers = call->sends() ? player.buffers_for_send(*call) : std::nullopt)
        co_yield *buffers;
      if (call->is_collective()) {
        co_yield player.collective(*call);
      } else if (call->kind != Kind::Poll) {
        co_yield player.step_for(*call);
      }
      if (is_gated) co_yield leave_library;
      player.forget_blocks();
      co_yield step::end_lap(call->label, weight);
    }
  }
  co_yield wait_for_transfer(RequestId{RecordedCall::detached_slot});
}

Timing RecordedProgram::summarise(const Clocks& clocks) const {
  Timing timing = clocks.per_call(1);
  timing.phases = clocks.laps;
  timing.phases.resize(recording_->phases().size());
  for (Seconds& time : timing.phases) time = time / static_cast<double>(world().size());
  if (most_stretches != all_rounds) timing.messages = std::llround(whole_work().messages);
  return timing;
}

std::vector<Phase> RecordedProgram::phases() const {
  std::vector<Phase> all{{.name = recording_->phases().front().name,
                          .compute = std::ranges::max(recording_->computation()) * compute_factor}};
  for (const RecordedPhase& calls : std::span(recording_->phases()).subspan(1)) {
    const RecordedCall& example = calls.example;
    all.push_back({.name = calls.name,
                   .repeats = calls_per_rank_[all.size()],
                   .call = typical_call(all.size()),
                   .is_started = example.kind == Kind::StartCollective && !waits_at_once,
                   .transfer = example.sends()      ? "send"
                               : example.receives() ? "receive"
                                                    : ""});
  }
  return all;
}

Work RecordedProgram::whole_work() const {
  Work all{.in_flight = 2.0 * world().size(), .ranks_drift = true};
  for (std::size_t phase = 1; phase < recording_->phases().size(); ++phase) {
    const RecordedPhase& calls = recording_->phases()[phase];
    // The sizes of a phase are within a factor of four.
    all.largest_message = std::max(all.largest_message, 4 * calls.mean_size());
    if (calls.example.sends()) all.messages += static_cast<double>(calls.calls);
    if (!calls.example.is_collective()) continue;
    const TimedCall call = typical_call(phase);
    const Work one = estimate_work(call.choice, call.shape);
    all.messages += one.messages * static_cast<double>(calls.calls) / call.shape.ranks;
    all.in_flight = std::max(all.in_flight, one.in_flight * call.groups);
    all.distinct_pairs = std::max(all.distinct_pairs, one.distinct_pairs * call.groups);
    all.largest_message = std::max(all.largest_message, one.largest_message);
  }
  return all;
}

Work RecordedProgram::work() const {
  Work work = whole_work();
  if (most_stretches == all_rounds) return work;
  double played = 0;
  for (const SampledStretch part : stretches_played()) {
    for (int rank = 0; rank < world().size(); ++rank) {
      const CallRange calls = calls_in(*recording_, part.stretch, rank);
      played += static_cast<double>(calls.end - calls.first);
    }
  }
  work.messages *= played / static_cast<double>(recording_->archive().store.size());
  return work;
}

nlohmann::json RecordedProgram::to_json() const {
  return {{"recording", std::filesystem::absolute(recording_->archive().anchor).string()},
          {"digest", recording_->digest()}};
}

Seconds RecordedProgram::longest_computation(const Machine& machine) const {
  Seconds longest;
  for (int rank = 0; const Seconds own : recording_->computation())
    longest = std::max(longest, machine.compute_time(own * compute_factor, Rank{rank++}));
  return longest;
}

double RecordedProgram::share_of(std::size_t phase, int rank) const {
  if (phase > 0) return static_cast<double>(recording_->phases()[phase].calls_of_ranks[rank]) / calls_per_rank_[phase];
  const Seconds own = recording_->computation()[rank];
  return own > Seconds(0) ? own / std::ranges::max(recording_->computation()) : 0;
}

void RecordedProgram::blame_deadlock(const std::vector<StuckRank>& stuck) const {
  const auto call_at = [this](StuckRank at) {
    for (const SampledStretch part : stretches_played()) {
      CallReader reader(recording_->archive().store, calls_in(*recording_, part.stretch, at.rank));
      while (const RecordedCall* call = reader.next()) {
        if (call->is_block()) continue;
        if (at.lap < 2) return *call;
        at.lap -= 2;
      }
    }
    return RecordedCall();
  };
  const RecordedCall call = call_at(stuck.front());
  recording_->archive().fail_at(
      stuck.front().rank, call.event,
      fmt::format("deadlock: it waits for ever in {}, and {} in all do. The program may rely on sends that do not wait "
                  "for their receives, which this library's do above its eager limit; raise "
                  "messages.inter_node.eager_below and messages.intra_node.eager_below with --set",
                  recording_->phases()[call.label].name, counted(std::ssize(stuck), "rank")));
}

}  // namespace collsim
