#include "programs/kineto/replay.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "core/quantity.hpp"
#include "core/text.hpp"
#include "platform/node/node_spec.hpp"
#include "programs/kineto/trace.hpp"

namespace collsim::kineto {
namespace {

/// An idle GPU that goes on so soon after a call has ended was waiting for it.
constexpr Seconds wake_up_time{50e-6};

/// When a rank's calls could start, and where its computation needed them, on the clock of its trace.
class Timeline {
 public:
  explicit Timeline(const Trace& trace) : trace_(trace), by_start_(trace.computation) {
    for (const Kernel& kernel : trace.computation) {
      ended_by_launch_.push_back(end_ = std::max(end_, kernel.end));
      streams_.insert(kernel.stream);
    }
    std::ranges::sort(by_start_, {}, &Kernel::start);
    for (const Kernel& kernel : by_start_)
      ended_by_start_.push_back(std::max(kernel.end, ended_by_start_.empty() ? Seconds(0) : ended_by_start_.back()));
    start_ = by_start_.front().start;
    for (const NcclCall& call : trace.calls) {
      start_ = std::min(start_, call.kernel.start);
      end_ = std::max(end_, call.kernel.end);
    }
    if (trace.step_ends.empty()) return;
    // The GPU may lag behind the host, by as much at the start as at the end.
    end_ = std::max(end_, trace.step_ends.back());
    start_ = std::min(start_, end_ - (trace.step_ends.back() - trace.first_step_start));
  }

  [[nodiscard]] Seconds length() const { return end_ - start_; }

  /// `calls` has the Start of each of the trace's. What is left between them is the time of computation and of the
  /// host.
  [[nodiscard]] std::vector<Action> actions(const std::vector<Action>& calls) const {
    // When each thing comes, and until when the rank then stood still for it.
    std::vector<std::tuple<Seconds, Action, Seconds>> events;
    Seconds ready = start_;
    for (std::size_t nth = 0; nth < calls.size(); ++nth) {
      const Kernel& call = trace_.calls[nth].kernel;
      const std::size_t before = launched_by(call.launch);
      ready = std::max(ready,
                       std::min(call.start, std::max(call.launch, before > 0 ? ended_by_launch_[before - 1] : start_)));
      const Action wait{.kind = Action::Kind::Wait, .phase = calls[nth].phase, .request = calls[nth].request};
      const std::size_t waiter = started_before(needed_at(call));
      events.emplace_back(ready, calls[nth], ready);
      events.emplace_back(std::max(ready, waiter > 0 ? ended_by_start_[waiter - 1] : start_), wait, call.end);
    }
    std::ranges::stable_sort(events, {},
                             [](const std::tuple<Seconds, Action, Seconds>& event) { return std::get<0>(event); });
    std::vector<Action> all;
    Seconds now = start_;
    for (const auto& [time, action, until] : events) {
      if (time > now) all.push_back({.duration = time - now});
      all.push_back(action);
      now = std::max({now, time, until});
    }
    all.push_back({.duration = end_ - now});
    return all;
  }

 private:
  [[nodiscard]] std::size_t launched_by(Seconds time) const {
    return std::ranges::upper_bound(trace_.computation, time, {}, &Kernel::launch) - trace_.computation.begin();
  }
  [[nodiscard]] std::size_t started_before(Seconds time) const {
    return std::ranges::lower_bound(by_start_, time, {}, &Kernel::start) - by_start_.begin();
  }
  /// Of the first kernel that the host launched after then.
  [[nodiscard]] Seconds next_start(Seconds launch) const {
    const std::size_t next = launched_by(launch);
    return next < trace_.computation.size() ? trace_.computation[next].start : end_;
  }

  /// The start of the first kernel that had to wait for the call.
  [[nodiscard]] Seconds needed_at(const Kernel& call) const {
    const std::size_t next = started_before(call.end);
    const bool woke_gpu = next < by_start_.size() && by_start_[next].start < call.end + wake_up_time &&
                          (next == 0 || ended_by_start_[next - 1] < call.end - wake_up_time);
    if (woke_gpu || streams_.contains(call.stream)) return call.end;
    const auto step_end = std::ranges::lower_bound(trace_.step_ends, call.launch);
    const Seconds latest = step_end != trace_.step_ends.end() ? std::max(call.end, next_start(*step_end)) : end_;
    // A wait that a kernel overtook was for another call.
    for (auto wait = std::ranges::upper_bound(trace_.waits, call.launch); wait != trace_.waits.end(); ++wait) {
      if (next_start(*wait) >= call.end) return std::min(latest, next_start(*wait));
    }
    return latest;
  }

  const Trace& trace_;
  std::vector<Kernel> by_start_;
  /// When all kernels up to each had ended, in the two orders.
  std::vector<Seconds> ended_by_launch_;
  std::vector<Seconds> ended_by_start_;
  std::set<std::int64_t> streams_;
  Seconds start_;
  Seconds end_;
};

std::string name_of(const Trace& trace) { return printable(trace.file.string()); }

class ReplayBuilder {
 public:
  /// In the order of their ranks.
  explicit ReplayBuilder(const std::vector<Trace>& traces) : traces_(traces), stage_ranks_(traces.front().world) {}

  Schedule build() {
    assign_roles();
    schedule_.device = traces_.front().device;
    schedule_.steps = std::max(1, static_cast<int>(traces_.front().step_ends.size()));
    Seconds measured;
    for (int role = 0; const Trace& trace : traces_) {
      std::vector<Action> starts;
      starts.reserve(trace.calls.size());
      for (const NcclCall& call : trace.calls) starts.push_back(start_of(call, role, starts.size()));
      const Timeline timeline(trace);
      schedule_.roles.push_back({schedule_.add_block(timeline.actions(starts))});
      schedule_.files.push_back(trace.file);
      measured = std::max(measured, timeline.length());
      ++role;
    }
    require_equal_calls();
    describe(measured);
    return std::move(schedule_);
  }

 private:
  /// The calls of one division, in their order.
  struct History {
    std::vector<int> calls;
    /// How many of them each role has made.
    std::map<int, std::size_t> made;
  };

  /// The stages of a pipeline are runs of ranks, as long as the shortest distance of a send.
  void assign_roles() {
    const int world = traces_.front().world;
    for (const Trace& trace : traces_) {
      for (const NcclCall& call : trace.calls) {
        if (call.is_transfer) stage_ranks_ = std::min(stage_ranks_, std::abs(call.ranks[1] - call.ranks[0]));
      }
    }
    for (int first = 0; first < world; first += stage_ranks_) {
      const int end = std::min(world, first + stage_ranks_);
      const int first_role =
          static_cast<int>(std::ranges::lower_bound(traces_, first, {}, &Trace::rank) - traces_.begin());
      const int roles =
          static_cast<int>(std::ranges::lower_bound(traces_, end, {}, &Trace::rank) - traces_.begin()) - first_role;
      if (roles == 0)
        throw InputError(
            "{}: its sends show a pipeline, and no trace is of the stage with the ranks {} to {}. Profile a rank of "
            "each stage",
            name_of(traces_.front()), first, end - 1);
      for (int rank = first; rank < end; ++rank) schedule_.role_of.push_back(first_role + (rank - first) % roles);
    }
    for (int role = 0; const Trace& trace : traces_) schedule_.role_of[trace.rank] = role++;
  }

  /// The other groups are the call's own, moved along the stage of its lowest rank.
  int division_of(const NcclCall& call, const Trace& trace) {
    const int lowest = std::ranges::min(call.ranks);
    const int first = lowest / stage_ranks_ * stage_ranks_;
    std::vector<int> pattern = call.ranks;
    for (int& rank : pattern) rank -= lowest;
    const auto [known, is_new] = divisions_.try_emplace({first, pattern, call.is_transfer}, schedule_.divisions.size());
    if (!is_new) return known->second;
    Division& division = schedule_.divisions.emplace_back();
    histories_.emplace_back();
    std::vector<bool> is_taken(trace.world);
    for (int start = first; start < std::min(trace.world, first + stage_ranks_); ++start) {
      if (is_taken[start]) continue;
      std::vector<Rank>& group = division.emplace_back();
      for (const int offset : pattern) {
        if (start + offset >= trace.world || is_taken[start + offset])
          throw InputError(
              "{}: a group of {} ranks from rank {} is too irregular to tell the other ranks' groups from it",
              name_of(trace), pattern.size(), lowest);
        is_taken[start + offset] = true;
        group.push_back(Rank{start + offset});
      }
    }
    return known->second;
  }

  /// The ranks of an all-to-all may give different sizes, of which the first counts.
  Action start_of(const NcclCall& call, int role, std::size_t nth) {
    constexpr std::size_t requests = 1 << 15;
    const int division = division_of(call, traces_[role]);
    History& history = histories_[division];
    const std::size_t turn = history.made[role]++;
    if (turn == history.calls.size()) {
      const std::string name = call.is_transfer
                                   ? "send and receive"
                                   : fmt::format("{} on {}", traits(call.collective).name, call.ranks.size());
      const Bytes unit = Bytes(4) * (traits(call.collective).blocked ? std::ssize(call.ranks) : 1);
      history.calls.push_back(schedule_.number_of({.collective = call.collective,
                                                   .size = unit * divide_up(call.size.value(), unit.value()),
                                                   .division = division,
                                                   .phase = schedule_.phase_named(name),
                                                   .is_transfer = call.is_transfer}));
    }
    const ScheduledCall& stated = schedule_.calls[history.calls[turn]];
    if (stated.collective != call.collective)
      throw InputError("{}: call {} of a group is {}, and {} in another trace. Profile the same steps on all ranks",
                       name_of(traces_[role]), turn + 1, traits(call.collective).name, traits(stated.collective).name);
    durations_[{division, std::ranges::min(call.ranks), turn}].push_back(call.kernel.end - call.kernel.start);
    return {.kind = Action::Kind::Start,
            .phase = stated.phase,
            .request = static_cast<RequestId>(1 + nth % requests),
            .call = history.calls[turn]};
  }

  void require_equal_calls() {
    for (std::size_t division = 0; division < histories_.size(); ++division) {
      History& history = histories_[division];
      for (const std::vector<Rank>& group : schedule_.divisions[division]) {
        for (const Rank rank : group) {
          const int role = schedule_.role_of[index(rank)];
          if (history.made[role] == history.calls.size()) continue;
          throw InputError(
              "{}: it has {} on groups of {}, and another trace has {}. Profile the same steps on all ranks",
              name_of(traces_[role]), counted(static_cast<std::int64_t>(history.made[role]), "call"), group.size(),
              history.calls.size());
        }
      }
    }
  }

  /// The rank that came last to a call did not wait, so the shortest kernel is the transfer.
  void describe(Seconds measured) {
    Seconds in_kernels;
    Seconds waiting;
    bool can_tell = false;
    for (const auto& [call, times] : durations_) {
      const Seconds transfer = std::ranges::min(times);
      can_tell = can_tell || times.size() > 1;
      for (const Seconds time : times) {
        in_kernels += time;
        waiting += time - transfer;
      }
    }
    const double steps = schedule_.steps;
    const double shares = steps * static_cast<double>(traces_.size());
    schedule_.notes.push_back(fmt::format(
        "In the traces, of {} of the {} ranks, a step took {}, and NCCL's kernels ran for {} of it. {}", traces_.size(),
        schedule_.ranks(), format_time(measured / steps), format_time(in_kernels / shares),
        can_tell ? fmt::format("{} of that was waiting for other ranks.", format_time(waiting / shares))
                 : "No two share a call, so how much of that was waiting is not known, and the replay has none."));
  }

  const std::vector<Trace>& traces_;
  int stage_ranks_;
  Schedule schedule_;
  /// By the first rank of its stage, the offsets of a group's ranks, and whether it is of transfers.
  std::map<std::tuple<int, std::vector<int>, bool>, int> divisions_;
  std::vector<History> histories_;
  /// Of the kernels of each call, by its division, its group's lowest rank and its turn.
  std::map<std::tuple<int, int, std::size_t>, std::vector<Seconds>> durations_;
};

}  // namespace

Schedule schedule_of_traces(const std::filesystem::path& path, const Workers& workers) {
  const std::vector<std::filesystem::path> files = traces_at(path);
  std::vector<Trace> traces(files.size());
  std::vector<Task> tasks;
  tasks.reserve(files.size());
  for (std::size_t nth = 0; nth < files.size(); ++nth)
    tasks.push_back({.run = [&, nth](const Monitor& monitor) { traces[nth] = read_trace(files[nth], monitor); }});
  workers.doing("reading the traces").run(std::move(tasks));
  std::ranges::stable_sort(traces, {}, &Trace::rank);
  for (std::size_t nth = 1; nth < traces.size(); ++nth) {
    const Trace& one = traces[nth - 1];
    const Trace& other = traces[nth];
    if (one.world != other.world || one.rank == other.rank || one.step_ends.size() != other.step_ends.size())
      throw InputError(
          "{} and {} are not of one run: they are of rank {} of {} with {}, and of rank {} of {} with {}. Give a "
          "folder with one trace for each profiled rank",
          name_of(one), name_of(other), one.rank, one.world, counted(std::ssize(one.step_ends), "step"), other.rank,
          other.world, other.step_ends.size());
  }
  if (std::ssize(traces) > max_cores)
    throw InputError("{}: has more than the limit of {} traces", printable(path.string()), max_cores);
  return ReplayBuilder(traces).build();
}

}  // namespace collsim::kineto
