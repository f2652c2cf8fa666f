#include "programs/workload/workload.hpp"
#include <algorithm>
#include <nlohmann/json.hpp>
#include <numeric>
#include "core/random.hpp"
#include "core/text.hpp"
#include "core/yaml.hpp"
#include "programs/runtime/local_work.hpp"
#include "programs/runtime/nonblocking.hpp"

namespace collsim {
namespace {

/// A workload with fewer messages takes seconds, and is played whole.
constexpr double least_messages_sampled = 1e7;
/// The first turn starts with all ranks together, so it must not weigh much.
constexpr int turns_sampled = 8;
/// From the second turn of a `repeat` on, the same calls are in flight in each.
constexpr int turns_that_differ = 2;

double messages_with(TimedCall call, int most_rounds) {
  call.shape.most_rounds = most_rounds;
  return estimate_work(call.choice, call.shape).messages * call.groups;
}

}  // namespace

Workload::Workload(Setting source, std::shared_ptr<const Communicator> world, std::shared_ptr<const Library> chooser)
    : Program(std::move(world), std::move(chooser)),
      source_(std::make_shared<const Setting>(std::move(source))),
      script_(std::make_shared<const WorkloadScript>(read_workload(*source_, this->world().size(), *library))),
      choices_(script_->entries.size()) {
  divide_ranks();
  for (std::size_t phase = 0; phase < choices_.size(); ++phase) {
    const WorkloadEntry& entry = script_->entries[phase];
    if (!entry.operation) continue;
    const Setting step{.origin = entry.place};
    const Shape shape = step.blame([&] { return entry.operation->shape(communicator_of(entry, 0), *library); });
    if (entry.algorithm) {
      const Choice choice = entry.algorithm->as([&](std::string_view text) { return parse_choice(shape, text); });
      if (!fits(*choice.algorithm, shape.ranks))
        entry.algorithm->fail(fmt::format("{} needs {}, and the group has {}", choice.algorithm->name,
                                          describe(choice.algorithm->rank_counts), shape.ranks));
      choices_[phase] = choice;
    }
    static_cast<void>(step.blame([&] { return decide(call_of(phase).choice, shape); }));
  }
  count_buffers();
}

void Workload::divide_ranks() {
  groups_.clear();
  for (const WorkloadEntry& entry : script_->entries) {
    if (!entry.operation || entry.grid.size == world().size() || groups_.contains({entry.ranks.get(), entry.grid}))
      continue;
    const int ranks = entry.ranks ? static_cast<int>(entry.ranks->size()) : world().size();
    std::vector<std::vector<Rank>> members(ranks / entry.grid.size);
    for (int nth = 0; nth < ranks; ++nth)
      members[entry.grid.group_of(nth)].push_back(Rank{entry.ranks ? (*entry.ranks)[nth] : nth});
    const int number = static_cast<int>(groups_.size() % contexts_of_groups);
    Groups& groups = groups_[{entry.ranks.get(), entry.grid}];
    for (const std::vector<Rank>& group : members)
      groups.push_back(std::make_shared<const Communicator>(world(), group, number));
  }
}

void Workload::move_to(std::shared_ptr<const Communicator> other_world) {
  Program::move_to(std::move(other_world));
  divide_ranks();
  count_buffers();
}

void Workload::count_buffers() {
  std::vector<Bytes> of_entry;
  for (const WorkloadEntry& entry : script_->entries)
    of_entry.push_back(entry.operation ? call_of(of_entry.size()).working_set() : no_bytes);
  std::map<RequestId, Bytes> started;
  Bytes in_flight;
  buffers_.clear();
  for (const WorkloadTurn turn : script_->order) {
    const WorkloadEntry& entry = script_->entries[turn.entry];
    buffers_.emplace_back(of_entry[turn.entry], in_flight);
    if (entry.starts != RequestId::None) in_flight += started[entry.starts] = of_entry[turn.entry];
    for (const RequestId request : entry.waits_for) in_flight -= started[request];
  }
}

const Communicator& Workload::communicator_of(const WorkloadEntry& entry, int group) const {
  return entry.grid.size < world().size() ? *groups_.at({entry.ranks.get(), entry.grid})[group] : world();
}

TimedCall Workload::call_of(std::size_t phase, int group) const {
  const WorkloadEntry& entry = script_->entries[phase];
  if (!entry.operation) throw InternalError("the step {} is not a call", entry.name);
  const Operation& operation = *entry.operation;
  const Shape shape = operation.shape(communicator_of(entry, group), *library);
  const std::optional<Choice>& choice = choices_[phase];
  const int ranks = entry.ranks && !entry.transfer ? static_cast<int>(entry.ranks->size()) : world().size();
  return {.shape = shape,
          .choice = choice ? *choice : library->choose(shape),
          .size = operation.bytes,
          .groups = ranks / entry.grid.size,
          // Ranks that have no part in a call put no buffers on their nodes.
          .job_ranks_per_node = (ranks == shape.ranks ? *shape.placement : world().placement()).most_ranks_per_node(),
          .is_uneven = operation.counts && !operation.counts->are_equal()};
}

TimedCall Workload::played_call_of(std::size_t phase, int group) const {
  TimedCall call = call_of(phase, group);
  call.shape.most_rounds = most_rounds;

  const int groups_per_node = call.job_ranks_per_node / call.shape.placement->most_ranks_per_node();
  call.shape.thinning = {.shifts_per_node = shifts_per_node,
                         .groups_per_node = static_cast<std::uint16_t>(groups_per_node)};
  return call;
}

Steps Workload::transfer_of(std::size_t phase, int rank, RequestId request, bool expects_data) const {
  const std::optional<Transfer>& transfer = script_->entries[phase].transfer;
  return transfer ? transfer_steps(&*transfer, Call::of(call_of(phase).shape, rank), request, expects_data) : Steps();
}

Steps Workload::steps_of(std::size_t phase, int rank) const {
  const WorkloadEntry& entry = script_->entries[phase];
  const std::optional<int> position = entry.position_of(rank);
  if (!entry.operation || !position) return {};
  if (entry.transfer) return transfer_of(phase, rank, RequestId::None, false);
  const TimedCall call = played_call_of(phase, entry.grid.group_of(*position));
  return perform(call.choice, Call::of(call.shape, entry.grid.position_of(*position)));
}

Seconds Workload::overhead_of(std::size_t phase, const Machine* machine, int rank) const {
  const Shape shape = call_of(phase).shape;
  const bool is_started = script_->entries[phase].starts != RequestId::None && !waits_at_once;
  return call_overhead(shape, machine, Rank{rank}) + (is_started ? Seconds(0) : skew(shape, machine));
}

/// A rank has the same share of the work in every repeat.
Seconds Workload::compute_time_of(std::size_t phase, const Machine& machine, int rank) const {
  const WorkloadEntry& entry = script_->entries[phase];
  const std::optional<int> position = entry.position_of(rank);
  if (entry.compute.empty() || !position) return {};
  const double draw =
      is_balanced ? 0.5
                  : unit_interval(mix(mix(seed_for(machine.platform().seed, Purpose::ComputeSpread), phase), rank));
  return machine.compute_time(
      entry.compute[*position % entry.compute.size()] * compute_factor * (1 + entry.spread * (2 * draw - 1)),
      Rank{rank});
}

Seconds Workload::longest_computation(const Machine& machine) const {
  Seconds sum;
  for (std::size_t phase = 0; const WorkloadEntry& entry : script_->entries) {
    Seconds longest;
    for (int rank = 0; rank < world().size() && !entry.compute.empty(); ++rank)
      longest = std::max(longest, compute_time_of(phase, machine, rank));
    sum += longest * entry.calls;
    ++phase;
  }
  return sum;
}

bool Workload::has_transfers() const {
  return std::ranges::any_of(script_->entries, [](const WorkloadEntry& entry) { return entry.transfer.has_value(); });
}

bool Workload::ranks_differ() const {
  return has_transfers() || std::ranges::any_of(script_->entries, [](const WorkloadEntry& entry) {
           return entry.ranks || entry.compute.size() > 1;
         });
}

double Workload::share_of(std::size_t phase, int rank) const {
  const WorkloadEntry& entry = script_->entries[phase];
  const std::optional<int> position = entry.position_of(rank);
  if (!position) return 0;
  if (entry.transfer) return static_cast<double>(entry.transfer->peers_of(rank, world().size()).size());
  return entry.longest_compute > Seconds(0) ? entry.compute[*position % entry.compute.size()] / entry.longest_compute
                                            : 1;
}

/// A collective that runs beside the rank. On a stream, even one that is waited for at once queues behind the others.
Steps Workload::start_of(std::size_t turn, const Machine* machine, int rank) const {
  const std::size_t phase = script_->order[turn].entry;
  const WorkloadEntry& entry = script_->entries[phase];
  const RequestId request = waits_at_once ? RequestId::None : entry.starts;
  co_yield start_call(ending_late(steps_of(phase, rank), skew(call_of(phase).shape, machine)), request, request,
                      communicator_of(entry, 0).context(), machine, Rank{rank}, mix(turn, rank));
  if (request == RequestId::None) co_yield wait_for_call(request);
}

/// A step of communication in a workload that has non-blocking calls. Each such step lets those move on.
Steps Workload::steps_beside_calls(std::size_t turn, const Machine* machine, int rank, Started* started) const {
  const std::size_t phase = script_->order[turn].entry;
  const WorkloadEntry& entry = script_->entries[phase];
  const bool is_gated = machine->needs_library_for_progress();
  // A transfer that waited at once could deadlock.
  const bool is_started = entry.starts != RequestId::None && (!waits_at_once || entry.transfer);
  if (is_started) (*started)[index(entry.starts)] = &entry;
  if (is_gated) co_yield enter_library;
  if (entry.transfer) {
    const auto is_receive = [](const WorkloadEntry* other) {
      return other != nullptr && other->transfer && !other->transfer->is_send;
    };
    co_yield transfer_of(phase, rank, entry.starts, std::ranges::any_of(*started, is_receive));
  } else if (entry.operation) {
    co_yield step::overhead(overhead_of(phase, machine, rank));
    if (is_started || machine->has_streams()) {
      if (is_gated) co_yield leave_library;
      co_yield start_of(turn, machine, rank);
      co_return;
    }
    co_yield steps_of(phase, rank);
  }
  for (const RequestId request : entry.waits_for) {
    const WorkloadEntry* call = std::exchange((*started)[index(request)], nullptr);
    if (call == nullptr) continue;
    const Step wait = call->transfer ? wait_for_transfer(request) : wait_for_call(request);
    co_yield wait;
  }
  if (is_gated) co_yield leave_library;
}

Steps Workload::steps(const Machine* machine, int rank) const {
  std::optional<Bytes> buffers;
  Started started(script_->request_names.empty() ? 0 : 1 + script_->request_names.size());
  for (std::size_t turn = 0; turn < script_->order.size(); ++turn) {
    const auto [phase, number] = script_->order[turn];
    if (number >= most_turns) continue;
    const WorkloadEntry& entry = script_->entries[phase];
    const bool takes_part = entry.position_of(rank).has_value();
    if (takes_part && entry.operation && machine->uses_cache()) {
      const Bytes now = buffers_[turn].first + (waits_at_once ? no_bytes : buffers_[turn].second);
      if (std::exchange(buffers, now) != now) co_yield step::use_buffers(now);
    }
    co_yield step::start_clock;
    if (!takes_part || !entry.compute.empty()) {
      co_yield step::compute(compute_time_of(phase, *machine, rank));
    } else if (!started.empty()) {
      co_yield steps_beside_calls(turn, machine, rank, &started);
    } else {
      if (const Seconds overhead = overhead_of(phase, machine, rank); overhead > Seconds(0))
        co_yield step::overhead(overhead);
      co_yield steps_of(phase, rank);
    }
    co_yield step::stop_clock;
  }
}

Timing Workload::summarise(const Clocks& clocks) const {
  Timing timing = clocks.per_call(1);
  timing.phases.assign(script_->entries.size(), Seconds(0));
  for (std::size_t lap = 0; const WorkloadTurn turn : script_->order) {
    if (turn.number < most_turns)
      timing.phases[turn.entry] += clocks.laps.at(lap++) / static_cast<double>(world().size());
  }
  return timing;
}

void Workload::blame_deadlock(const std::vector<StuckRank>& stuck) const {
  if (!has_transfers()) return;
  constexpr std::size_t most_named = 4;
  std::map<std::size_t, std::vector<std::string>> by_entry;
  for (const auto [rank, lap] : stuck) by_entry[script_->order.at(lap).entry].push_back(std::to_string(rank));
  std::vector<std::string> clauses;
  bool is_in_send = false;
  for (const auto& [phase, ranks] : by_entry) {
    const WorkloadEntry& entry = script_->entries[phase];
    is_in_send = is_in_send || (entry.transfer && entry.transfer->is_send);
    clauses.push_back(fmt::format("{} {} in the step {} ({})", ranks.size() == 1 ? "rank" : "ranks",
                                  first_few(ranks, most_named), quote(entry.name), entry.place));
  }
  throw InputError(
      "deadlock: these wait for each other: {}. {}", first_few(clauses, most_named, "; "),
      is_in_send
          ? "A send above the eager limit ends only once it is received, so post the receives first, with 'start'"
          : "Each waits for a message that is sent only later; change the order of the steps");
}

std::vector<Phase> Workload::phases() const {
  std::vector<Phase> all;
  for (const WorkloadEntry& entry : script_->entries) {
    Phase phase{.name = entry.name,
                .repeats = entry.calls,
                .compute = entry.longest_compute * compute_factor,
                .is_started = entry.starts != RequestId::None && (!waits_at_once || entry.transfer),
                .ranks = entry.ranks_text,
                .stride = entry.grid.stride};
    if (entry.operation) phase.call = call_of(all.size());
    if (entry.transfer) phase.transfer = entry.transfer->is_send ? "send" : "receive";
    all.push_back(std::move(phase));
  }
  std::map<RequestId, std::size_t> started;
  for (const WorkloadTurn turn : script_->order) {
    const WorkloadEntry& entry = script_->entries[turn.entry];
    Phase& phase = all[turn.entry];
    if (turn.number < turns_that_differ && entry.compute.empty()) {
      for (const auto& [request, earlier] : started) {
        add_once(phase.in_flight, earlier);
        if (contains(entry.waits_for, request)) add_once(phase.awaited, earlier);
      }
    }
    for (const RequestId request : entry.waits_for) started.erase(request);
    if (phase.is_started) started[entry.starts] = turn.entry;
  }
  return all;
}

std::vector<int> Workload::calls_played() const {
  std::vector<int> calls(script_->entries.size());
  for (const WorkloadTurn turn : script_->order) calls[turn.entry] += turn.number < most_turns ? 1 : 0;
  return calls;
}

Work Workload::plan_replay(int most_rounds_played) {
  const Work whole = work();
  // Where ranks differ, the first turns fill a pipeline, and a send may meet its receive in any turn.
  if (most_rounds_played >= most_rounds || whole.messages < least_messages_sampled || ranks_differ()) return whole;
  const int earlier_rounds = std::exchange(most_rounds, most_rounds_played);
  const int earlier_turns = std::exchange(most_turns, turns_sampled);
  if (const Work sampled = work(); sampled.messages < 0.99 * whole.messages) return sampled;
  most_rounds = earlier_rounds;
  most_turns = earlier_turns;
  return whole;
}

std::optional<Program::Sample> Workload::sample() const {
  if (most_rounds == all_rounds && most_turns == all_rounds) return std::nullopt;
  Sample sample{.scales = {}};
  const std::vector<int> played = calls_played();
  const std::vector<Phase> all_phases = phases();
  for (const Phase& phase : all_phases) {
    const int calls = played[sample.scales.size()];
    Sample::Scale& scale = sample.scales.emplace_back(Sample::Scale{.calls = 1.0 * phase.repeats / calls});
    if (!phase.call) continue;
    const double all = messages_with(*phase.call, all_rounds);
    const double sampled = messages_with(*phase.call, most_rounds);
    const double fixed = messages_with(*phase.call, 0);
    if (fixed < sampled && sampled < all) scale.rounds = (all - fixed) / (sampled - fixed);
    sample.messages_left_out += all * phase.repeats - sampled * calls;
  }
  for (std::size_t nth = 0; nth < all_phases.size(); ++nth) {
    for (const std::size_t start : all_phases[nth].awaited)
      sample.scales[nth].rounds = std::max(sample.scales[nth].rounds, sample.scales[start].rounds);
  }
  if (std::ranges::any_of(sample.scales, [](Sample::Scale scale) { return scale.rounds > 1; })) {
    const std::shared_ptr<Workload> bare = std::make_shared<Workload>(*this);
    bare->most_rounds = 0;
    sample.without_rounds = bare;
  }
  return sample;
}

Work Workload::work() const {
  Work all{.is_sample = most_rounds != all_rounds,
           .ranks_drift = !script_->request_names.empty() || has_random_steps(*source_) || ranks_differ()};
  const std::vector<int> played = calls_played();
  for (std::size_t nth = 0; nth < played.size(); ++nth) {
    const WorkloadEntry& entry = script_->entries[nth];
    if (!entry.operation || (entry.transfer && !entry.transfer->is_send)) continue;
    const TimedCall call = played_call_of(nth);
    Work one{.largest_message = call.size};
    if (entry.transfer) {
      for (int rank = 0; rank < world().size(); ++rank) one.distinct_pairs = one.messages += share_of(nth, rank);
    } else {
      one = estimate_work(call.choice, call.shape);
    }
    // A rank that only sends can be all of its calls ahead.
    const double unanswered = traits(call.shape.collective).overlaps || entry.transfer ? one.messages * played[nth] : 0;
    all.messages += one.messages * call.groups * played[nth];
    const double in_flight = std::max(one.in_flight, unanswered) * call.groups;
    all.in_flight = entry.starts != RequestId::None ? all.in_flight + in_flight : std::max(all.in_flight, in_flight);
    all.distinct_pairs += one.distinct_pairs * call.groups;
    all.largest_message = std::max(all.largest_message, one.largest_message);
    all.merges_slices = all.merges_slices || one.merges_slices;
  }
  return all;
}

nlohmann::json Workload::to_json() const { return {{"workload", to_yaml(*source_)}}; }

}  // namespace collsim
