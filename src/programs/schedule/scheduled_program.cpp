#include "programs/schedule/scheduled_program.hpp"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <mutex>
#include <nlohmann/json.hpp>
#include <tuple>

#include "collectives/nccl/schemes.hpp"
#include "core/random.hpp"
#include "core/text.hpp"
#include "programs/runtime/nonblocking.hpp"

namespace collsim {
namespace {

Steps transfer_between_gpus(Call call) {
  co_yield nccl::launch(call, nccl::Scheme::PointToPoint, GpuProtocol::LL);
  const Step message = call.rank == 0 ? nccl::single_send(call, 1) : step::post_receive(call.output, call.peer(0));
  co_yield message;
  co_yield step::wait_all();
}

}  // namespace

struct ScheduledProgram::Shared {
  std::mutex mutex;
  /// By division and group.
  std::map<std::pair<int, int>, std::unique_ptr<const Communicator>> communicators;
  /// By division and rank.
  std::map<int, absl::flat_hash_map<Rank, std::pair<int, int>>> seats;
  std::map<std::weak_ptr<const Machine>, std::vector<Seconds>, std::owner_less<>> times;
  std::once_flag has_work;
  Work work;
  std::vector<double> messages;
};

ScheduledProgram::ScheduledProgram(std::shared_ptr<const Schedule> schedule, std::shared_ptr<const Communicator> world,
                                   std::shared_ptr<const Library> chooser)
    : Program(std::move(world), std::move(chooser)),
      schedule_(std::move(schedule)),
      shared_(std::make_shared<Shared>()) {
  if (!library->is_nccl())
    throw InputError("a training step runs on GPUs with NCCL, and not with {}. Give a platform such as dgx-h100",
                     library->name());
  if (this->world().size() != schedule_->ranks())
    throw InputError("the traces are of {}, and cannot be replayed on {}", counted(schedule_->ranks(), "rank"),
                     this->world().size());
  compute_doubt = schedule_->compute_doubt;
  count_calls();
}

void ScheduledProgram::count_calls() {
  counts_.resize(schedule_->calls.size());
  is_started_.resize(counts_.size());
  std::vector<double> ranks(schedule_->roles.size());
  for (const int role : schedule_->role_of) ++ranks[role];
  for (std::size_t role = 0; role < ranks.size(); ++role) {
    std::map<int, double> uses;
    for (const int block : schedule_->roles[role]) ++uses[block];
    Seconds computation;
    for (const auto& [block, count] : uses) {
      for (const Action& action : schedule_->blocks[block]) {
        computation += action.duration * count;
        if (action.kind == Action::Kind::Start) is_started_[action.call] = true;
        if (action.kind == Action::Kind::Start || action.kind == Action::Kind::Call)
          counts_[action.call] += count * ranks[role];
      }
    }
    longest_computation_ = std::max(longest_computation_, computation);
  }
}

void ScheduledProgram::move_to(std::shared_ptr<const Communicator> other_world) {
  Program::move_to(std::move(other_world));
  shared_ = std::make_shared<Shared>();
}

std::pair<int, int> ScheduledProgram::seat_of(int division, int rank) const {
  const std::scoped_lock<std::mutex> lock(shared_->mutex);
  absl::flat_hash_map<Rank, std::pair<int, int>>& seats = shared_->seats[division];
  const Division& groups = schedule_->divisions[division];
  for (int group = seats.empty() ? 0 : static_cast<int>(groups.size()); group < std::ssize(groups); ++group) {
    for (int position = 0; const Rank member : groups[group]) seats[member] = {group, position++};
  }
  return seats.at(Rank{rank});
}

TimedCall ScheduledProgram::timed_call(int call, int group) const {
  const ScheduledCall& stated = schedule_->calls[call];
  const Division& groups = schedule_->divisions[stated.division];
  std::unique_lock<std::mutex> lock(shared_->mutex);
  std::unique_ptr<const Communicator>& ranks = shared_->communicators[{stated.division, group}];
  if (!ranks)
    ranks = std::make_unique<const Communicator>(world(), groups[group], stated.division % contexts_of_groups);
  lock.unlock();
  // NCCL returns at once from a collective without data, so a meeting has one value.
  const Bytes size = stated.is_transfer ? stated.size : std::max(stated.size, Bytes(4));
  const Shape shape =
      Operation{.collective = stated.collective, .bytes = size, .bytes_are_vector = true}.shape(*ranks, *library);
  return {
      .shape = shape, .choice = library->choose(shape), .size = stated.size, .groups = static_cast<int>(groups.size())};
}

Steps ScheduledProgram::steps_of_call(int call, int group, int position) const {
  const TimedCall timed = timed_call(call, group);
  const Call own = Call::of(timed.shape, position);
  return schedule_->calls[call].is_transfer ? transfer_between_gpus(own).in(timed.shape.communicator->context())
                                            : perform(timed.choice, own);
}

/// Time that passes without any other rank is summed up by phase, and played only when the rank next meets one.
Steps ScheduledProgram::steps_of_role(int role, double slowdown, CallPlayer player) const {
  std::vector<Seconds> pending(schedule_->phases.size());
  const auto catch_up = [](std::vector<Seconds>* times) -> Steps {
    for (std::size_t phase = 0; phase < times->size(); ++phase) {
      if ((*times)[phase] == Seconds(0)) continue;
      co_yield step::compute(std::exchange((*times)[phase], {}));
      co_yield step::end_lap(static_cast<std::uint16_t>(phase));
    }
  };
  co_yield step::start_clock;
  for (const int block : schedule_->roles[role]) {
    for (const Action& action : schedule_->blocks[block]) {
      const bool is_call = action.kind == Action::Kind::Call || (action.kind == Action::Kind::Start && waits_at_once &&
                                                                 !schedule_->calls[action.call].is_transfer);
      const std::optional<Seconds> plain =
          is_call && !player.plain_times.empty() ? player.plain_times[action.call] : std::nullopt;
      if (plain || action.kind == Action::Kind::Compute) {
        pending[action.phase] += plain.value_or(action.duration * (compute_factor * slowdown));
        continue;
      }
      co_yield catch_up(&pending);
      if (action.kind != Action::Kind::Wait) co_yield player.start(action.call, action.request);
      if (action.kind == Action::Kind::Start && !is_call) continue;
      co_yield wait_for_call(action.request);
      co_yield step::end_lap(action.phase);
    }
  }
  co_yield catch_up(&pending);
}

Steps ScheduledProgram::steps(const Machine* machine, int rank) const {
  const auto start = [this, machine, rank, draw = mix(0, rank)](int call, RequestId request) mutable {
    const int division = schedule_->calls[call].division;
    const auto [group, position] = seat_of(division, rank);
    const RequestId lane{static_cast<std::uint16_t>(division / contexts_of_groups % most_requests)};
    return start_call(steps_of_call(call, group, position), request, lane, static_cast<Context>(division), machine,
                      Rank{rank}, ++draw);
  };
  return steps_of_role(schedule_->role_of[rank], machine->compute_time(Seconds(1), Rank{rank}).value(),
                       {.start = start});
}

Timing ScheduledProgram::summarise(const Clocks& clocks) const {
  Timing timing = clocks.per_call(schedule_->steps);
  timing.phases = clocks.laps;
  timing.phases.resize(schedule_->phases.size());
  for (Seconds& time : timing.phases) time = time / static_cast<double>(clocks.totals.size() * schedule_->steps);
  return timing;
}

/// The call that moves most stands for its phase. One that moves no data stands for none, so such a phase is idle time.
std::vector<Phase> ScheduledProgram::phases() const {
  std::vector<Phase> all;
  for (const std::string& name : schedule_->phases) {
    double calls = 0;
    double most = 0;
    int typical = 0;
    for (int call = 0; call < std::ssize(counts_); ++call) {
      const ScheduledCall& stated = schedule_->calls[call];
      if (stated.phase != all.size()) continue;
      calls += counts_[call];
      if (counts_[call] * stated.size.real() <= most) continue;
      most = counts_[call] * stated.size.real();
      typical = call;
    }
    Phase& phase = all.emplace_back(Phase{.name = name});
    if (most == 0) continue;
    phase.repeats =
        static_cast<int>(std::clamp<double>(std::round(calls / world().size() / schedule_->steps), 1, all_rounds));
    phase.call = timed_call(typical, 0);
    phase.call->groups = world().size() / phase.call->shape.ranks;
    phase.is_started = is_started_[typical] && !waits_at_once && !schedule_->calls[typical].is_transfer;
    phase.transfer = schedule_->calls[typical].is_transfer ? "send" : "";
  }
  all.front().compute = longest_computation_ * (compute_factor / schedule_->steps);
  return all;
}

Work ScheduledProgram::work() const {
  std::call_once(shared_->has_work, [this] {
    Work& all = shared_->work;
    all.ranks_drift = true;
    std::map<std::tuple<Collective, Bytes, int, int>, Work> known;
    for (int call = 0; call < std::ssize(counts_); ++call) {
      const TimedCall timed = timed_call(call, 0);
      const Shape& shape = timed.shape;
      const auto [entry, is_new] = known.try_emplace({shape.collective, timed.size, shape.ranks, shape.nodes()});
      const Work& one = is_new ? entry->second = estimate_work(timed.choice, shape) : entry->second;
      shared_->messages.push_back(schedule_->calls[call].is_transfer ? 1 : one.messages);
      all.messages += shared_->messages.back() * counts_[call] / shape.ranks;
      all.in_flight = std::max(all.in_flight, one.in_flight * world().size() / shape.ranks);
      all.distinct_pairs += one.distinct_pairs * timed.groups;
      all.largest_message = std::max(all.largest_message, one.largest_message);
      all.merges_slices = all.merges_slices || one.merges_slices;
    }
  });
  return shared_->work;
}

double ScheduledProgram::messages_of(int call) const {
  static_cast<void>(work());
  return shared_->messages[call];
}

std::vector<Seconds> ScheduledProgram::times_on(const std::shared_ptr<const Machine>& machine,
                                                const std::function<std::vector<Seconds>()>& find) const {
  std::unique_lock<std::mutex> lock(shared_->mutex);
  if (const auto known = shared_->times.find(machine); known != shared_->times.end()) return known->second;
  lock.unlock();
  const std::vector<Seconds> found = find();
  lock.lock();
  return shared_->times[machine] = found;
}

nlohmann::json ScheduledProgram::to_json() const { return {{"schedule", schedule_->digest()}}; }

void ScheduledProgram::blame_deadlock(const std::vector<StuckRank>& /*stuck*/) const {
  if (schedule_->training) return;
  throw InputError(
      "{}: deadlock: the ranks of these traces make their calls in orders that do not fit together. "
      "Profile the same steps on all",
      printable(schedule_->files.front().parent_path().string()));
}

const Schedule* schedule_of(const Program& program) {
  const ScheduledProgram* scheduled = dynamic_cast<const ScheduledProgram*>(&program);
  return scheduled != nullptr ? &scheduled->schedule() : nullptr;
}

const TrainingFigures* training_of(const Program& program) {
  const Schedule* schedule = schedule_of(program);
  return schedule != nullptr && schedule->training ? &*schedule->training : nullptr;
}

}  // namespace collsim
