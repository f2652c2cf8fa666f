#include "programs/workload.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <numeric>
#include <utility>

#include "core/random.hpp"
#include "core/text.hpp"
#include "core/yaml.hpp"
#include "programs/local_work.hpp"
#include "programs/nonblocking.hpp"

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

void Workload::add_groups(Grid grid) {
  if (grid.size == world().size() || groups_.contains(grid)) return;
  std::vector<std::vector<Rank>> members(world().size() / grid.size);
  for (int rank = 0; rank < world().size(); ++rank) members[grid.group_of(rank)].push_back(Rank{rank});
  const int number = static_cast<int>(groups_.size());
  Groups& groups = groups_[grid];
  for (const std::vector<Rank>& ranks : members)
    groups.push_back(std::make_shared<const Communicator>(world(), ranks, number));
}

void Workload::move_to(std::shared_ptr<const Communicator> other_world) {
  Program::move_to(std::move(other_world));
  for (const auto& [grid, groups] : std::exchange(groups_, {})) add_groups(grid);
  count_buffers();
}

void Workload::count_buffers() {
  for (WorkloadEntry& entry : entries_) {
    if (entry.operation) entry.working_set = call_of(entry).working_set();
  }
  std::map<RequestId, Bytes> started;
  Bytes in_flight;
  for (Turn& turn : order_) {
    const WorkloadEntry& entry = entries_[turn.entry];
    turn.in_flight = in_flight;
    if (entry.starts != RequestId::None) in_flight += started[entry.starts] = entry.working_set;
    for (const RequestId request : entry.waits_for) in_flight -= started[request];
  }
}

const Communicator& Workload::communicator_of(const WorkloadEntry& entry, int group) const {
  return entry.grid.size < world().size() ? *groups_.at(entry.grid)[group] : world();
}

TimedCall Workload::call_of(const WorkloadEntry& entry, int group) const {
  if (!entry.operation) throw InternalError("the step {} is not a collective", entry.name);
  const Operation& operation = *entry.operation;
  const int groups = world().size() / entry.grid.size;
  const Shape shape = operation.shape(communicator_of(entry, group), *library);
  return {.shape = shape,
          .choice = entry.choice ? *entry.choice : library->choose(shape),
          .size = operation.bytes,
          .groups = groups,
          .job_ranks_per_node = world().placement().most_ranks_per_node()};
}

Steps Workload::steps_of(const WorkloadEntry& entry, int rank) const {
  TimedCall call = call_of(entry, entry.grid.group_of(rank));
  call.shape.most_rounds = most_rounds_;
  return perform(call.choice, Call::of(call.shape, entry.grid.position_of(rank)));
}

Seconds Workload::overhead_of(const WorkloadEntry& entry, const Machine* machine, int rank) const {
  return call_overhead(call_of(entry).shape, machine, Rank{rank});
}

/// A rank has the same share of the work in every repeat.
Seconds Workload::compute_time_of(std::size_t entry, const Machine& machine, int rank) const {
  const double draw = unit_interval(mix(mix(seed_for(machine.platform().seed, Purpose::ComputeSpread), entry), rank));
  return machine.compute_time(entries_[entry].compute * compute_factor * (1 + entries_[entry].spread * (2 * draw - 1)),
                              Rank{rank});
}

Seconds Workload::longest_computation(const Machine& machine) const {
  Seconds sum;
  for (std::size_t entry = 0; entry < entries_.size(); ++entry) {
    Seconds longest;
    for (int rank = 0; rank < world().size() && !entries_[entry].is_communication(); ++rank)
      longest = std::max(longest, compute_time_of(entry, machine, rank));
    sum += longest * entries_[entry].calls;
  }
  return sum;
}

/// A step of communication in a workload that has non-blocking calls. Each such step lets those move on.
Steps Workload::steps_beside_calls(std::size_t turn, const Machine* machine, int rank) const {
  const WorkloadEntry& entry = entries_[order_[turn].entry];
  const bool is_gated = needs_library_for_progress(*machine);
  if (is_gated) co_yield enter_library;
  if (entry.operation) co_yield step::overhead(overhead_of(entry, machine, rank));
  const bool is_started = entry.starts != RequestId::None && !waits_at_once;
  // On a GPU, a call that is waited for at once still queues behind the started ones of its communicator.
  if (is_started || (entry.operation && machine->is_on_gpus())) {
    const RequestId request = is_started ? entry.starts : RequestId::None;
    if (is_gated) co_yield leave_library;
    co_yield start_call(steps_of(entry, rank), request, communicator_of(entry, 0).context(), machine, Rank{rank},
                        mix(turn, rank));
    if (!is_started) co_yield wait_for_call(request);
    co_return;
  }
  if (entry.operation) co_yield steps_of(entry, rank);
  for (std::size_t nth = 0; nth < entry.waits_for.size() && !waits_at_once; ++nth)
    co_yield wait_for_call(entry.waits_for[nth]);
  if (is_gated) co_yield leave_library;
}

Steps Workload::steps(const Machine* machine, int rank) const {
  std::optional<Bytes> buffers;
  for (std::size_t turn = 0; turn < order_.size(); ++turn) {
    if (order_[turn].number >= most_turns_) continue;
    const WorkloadEntry& entry = entries_[order_[turn].entry];
    if (entry.operation && machine->uses_cache()) {
      const Bytes now = entry.working_set + (waits_at_once ? no_bytes : order_[turn].in_flight);
      if (std::exchange(buffers, now) != now) co_yield step::use_buffers(now);
    }
    co_yield step::start_clock;
    if (!entry.is_communication()) {
      co_yield step::compute(compute_time_of(order_[turn].entry, *machine, rank));
    } else if (has_nonblocking_calls()) {
      co_yield steps_beside_calls(turn, machine, rank);
    } else {
      if (const Seconds overhead = overhead_of(entry, machine, rank); overhead > Seconds(0))
        co_yield step::overhead(overhead);
      co_yield steps_of(entry, rank);
    }
    co_yield step::stop_clock;
  }
}

Timing Workload::summarise(const Clocks& clocks) const {
  Timing timing = clocks.per_call(1);
  timing.phases.assign(entries_.size(), Seconds(0));
  for (std::size_t lap = 0; const Turn turn : order_) {
    if (turn.number < most_turns_)
      timing.phases[turn.entry] += clocks.laps.at(lap++) / static_cast<double>(world().size());
  }
  return timing;
}

Seconds Workload::communication_time(const Timing& timing) const {
  Seconds sum;
  for (std::size_t nth = 0; nth < entries_.size(); ++nth) {
    if (entries_[nth].is_communication()) sum += timing.phases.at(nth);
  }
  return sum;
}

double Workload::communication_share(const Timing& timing) const {
  const Seconds all = std::accumulate(timing.phases.begin(), timing.phases.end(), Seconds(0));
  return all > Seconds(0) ? communication_time(timing) / all : 0;
}

std::vector<Phase> Workload::phases() const {
  std::vector<Phase> all;
  for (const WorkloadEntry& entry : entries_) {
    Phase& phase = all.emplace_back(Phase{.name = entry.name,
                                          .repeats = entry.calls,
                                          .compute = entry.compute * compute_factor,
                                          .is_started = entry.starts != RequestId::None && !waits_at_once});
    if (entry.operation) phase.call = call_of(entry);
  }
  std::map<RequestId, std::size_t> started;
  for (const Turn turn : order_) {
    const WorkloadEntry& entry = entries_[turn.entry];
    Phase& phase = all[turn.entry];
    if (turn.number < turns_that_differ && entry.is_communication() && !waits_at_once) {
      for (const auto& [request, earlier] : started) add_once(phase.in_flight, earlier);
      for (const RequestId request : entry.waits_for) add_once(phase.awaited, started.at(request));
    }
    for (const RequestId request : entry.waits_for) started.erase(request);
    if (entry.starts != RequestId::None) started[entry.starts] = turn.entry;
  }
  return all;
}

std::vector<int> Workload::calls_played() const {
  std::vector<int> calls(entries_.size());
  for (const Turn turn : order_) calls[turn.entry] += turn.number < most_turns_ ? 1 : 0;
  return calls;
}

void Workload::limit_replay(int most_rounds, int most_turns) {
  most_rounds_ = most_rounds;
  most_turns_ = most_turns;
}

Work Workload::plan_replay(int most_rounds) {
  const Work whole = work();
  if (most_rounds >= most_rounds_ || whole.messages < least_messages_sampled) return whole;
  const int earlier_rounds = std::exchange(most_rounds_, most_rounds);
  const int earlier_turns = std::exchange(most_turns_, turns_sampled);
  if (const Work sampled = work(); sampled.messages < 0.99 * whole.messages) return sampled;
  limit_replay(earlier_rounds, earlier_turns);
  return whole;
}

std::optional<Program::Sample> Workload::sample() const {
  if (most_rounds_ == all_rounds) return std::nullopt;
  Sample sample{.scales = {}};
  const std::vector<int> played = calls_played();
  const std::vector<Phase> all_phases = phases();
  for (const Phase& phase : all_phases) {
    const int calls = played[sample.scales.size()];
    Sample::Scale& scale = sample.scales.emplace_back(Sample::Scale{.calls = 1.0 * phase.repeats / calls});
    if (!phase.call) continue;
    const double all = messages_with(*phase.call, all_rounds);
    const double sampled = messages_with(*phase.call, most_rounds_);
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
    bare->most_rounds_ = 0;
    sample.without_rounds = bare;
  }
  return sample;
}

Work Workload::work() const {
  Work all{.is_sample = most_rounds_ != all_rounds, .ranks_drift = has_nonblocking_calls() || is_random(source_)};
  const std::vector<int> played = calls_played();
  for (std::size_t nth = 0; Phase & phase : phases()) {
    phase.repeats = played[nth++];
    if (!phase.call) continue;
    phase.call->shape.most_rounds = most_rounds_;
    const Work one = estimate_work(phase.call->choice, phase.call->shape);
    const double groups = phase.call->groups;
    // A rank that only sends can be all of its calls ahead.
    const double unanswered = traits(phase.call->shape.collective).overlaps ? one.messages * phase.repeats : 0;
    all.messages += one.messages * groups * phase.repeats;
    const double in_flight = std::max(one.in_flight, unanswered) * groups;
    all.in_flight =
        entries_[nth - 1].starts != RequestId::None ? all.in_flight + in_flight : std::max(all.in_flight, in_flight);
    all.distinct_pairs += one.distinct_pairs * groups;
    all.largest_message = std::max(all.largest_message, one.largest_message);
    all.merges_slices = all.merges_slices || one.merges_slices;
  }
  return all;
}

nlohmann::json Workload::to_json() const {
  Setting file;
  file.assign("workload", source_);
  return {
      {"workload", to_yaml(file)}, {"rounds", most_rounds_}, {"turns", most_turns_}, {"waits_at_once", waits_at_once}};
}

}  // namespace collsim
