// A schedule makes a few calls very many times. Each is simulated once, on the group that the fabric treats worst, with
// that group's share of every link that the other groups use too. The schedule is then played with one rank for each
// role, whose calls just take those times.

#include <algorithm>
#include <boost/pending/disjoint_sets.hpp>
#include <cmath>
#include <map>
#include <tuple>

#include "core/lists.hpp"
#include "engines/flow/flow_engine.hpp"
#include "programs/runtime/on_platform.hpp"
#include "programs/schedule/scheduled_program.hpp"
#include "simulation/shortcuts.hpp"

namespace collsim {
namespace {

/// One group in one call.
using Part = std::pair<int, int>;

/// Calls that differ only in where their groups lie, and so are taken to run at once.
class Batch {
 public:
  Batch(const Machine& machine, const ScheduledProgram& program, std::vector<int> calls, const Monitor& monitor)
      : machine_(machine), program_(program), calls_(std::move(calls)), monitor_(monitor) {}

  void time_into(std::vector<Seconds>& times) {
    std::vector<Part> parts;
    for (const int call : calls_) {
      for (int group = 0; group < std::ssize(groups_of(call)); ++group) parts.emplace_back(call, group);
    }
    // Routes that follow the load exist only while all groups run.
    if (machine_.routes_by_load()) {
      const std::vector<Seconds> ends = play(machine_, parts);
      for (std::size_t nth = 0; nth < parts.size(); ++nth)
        times[parts[nth].first] = std::max(times[parts[nth].first], ends[nth]);
      return;
    }
    loads_.resize(machine_.link_count());
    for (const Part& part : parts)
      for_each_link(part, [this](LinkId link, double bytes) { loads_[index(link)] += bytes; });
    std::map<int, std::pair<Hindrance, Part>> worst;
    for (const Part& part : parts) {
      const std::pair<Hindrance, Part> own{hindrance_of(part), part};
      std::pair<Hindrance, Part>& so_far = worst.try_emplace(part.first, own).first->second;
      if (own.first > so_far.first) so_far = own;
    }
    std::map<Hindrance, Seconds> known;
    for (const auto& [call, found] : worst) {
      const auto [entry, is_new] = known.try_emplace(found.first);
      if (is_new) entry->second = play(with_share_of(found.second), {found.second}).front();
      times[call] = entry->second;
    }
  }

 private:
  /// What a group sends between two of its positions.
  using Traffic = std::map<std::tuple<int, int, PathType>, double>;
  /// Groups take the same time if they agree in these: the time of their busiest link in steps of half a percent, their
  /// slowest node, and which of their ranks share a node.
  using Hindrance = std::tuple<long, Seconds, std::vector<int>>;

  [[nodiscard]] const Division& groups_of(int call) const {
    return program_.schedule().divisions[program_.schedule().calls[call].division];
  }
  [[nodiscard]] const std::vector<Rank>& members_of(Part part) const { return groups_of(part.first)[part.second]; }

  [[nodiscard]] std::vector<int> nodes_of(Part part) const {
    std::map<int, int> numbers;
    return mapped(members_of(part), [&](const Rank rank) {
      return numbers.try_emplace(machine_.placement().group_of(rank), numbers.size()).first->second;
    });
  }

  const Traffic& traffic_of(Part part) {
    const auto [entry, is_new] = traffic_.try_emplace(nodes_of(part));
    const std::vector<Rank>& members = members_of(part);
    for (int from = 0; is_new && from < std::ssize(members); ++from) {
      monitor_.throw_if_cancelled();
      std::map<std::pair<Rank, PathType>, double> sent;
      Steps steps = program_.steps_of_call(part.first, part.second, from);
      while (const Step* next = steps.next()) {
        if (next->sends()) sent[{next->to, next->channel.path_type}] += next->source.size.real();
      }
      for (const auto& [way, bytes] : sent) {
        const int to = static_cast<int>(index_of(members, way.first));
        entry->second[{from, to, way.second}] = bytes;
      }
    }
    return entry->second;
  }

  template <typename Visit>
  void for_each_link(Part part, Visit visit) {
    monitor_.throw_if_cancelled();
    const std::vector<Rank>& members = members_of(part);
    for (const auto& [way, bytes] : traffic_of(part)) {
      const auto [from, to, path_type] = way;
      for (const Hop hop : machine_.path(members[from], members[to], path_type).hops)
        visit(hop.link, (1 + bytes) * hop.subflows);
    }
  }

  Hindrance hindrance_of(Part part) {
    constexpr double step_of_time = 0.005;
    double busiest = 1e-12;
    for_each_link(part, [&](LinkId link, double /*bytes*/) {
      busiest = std::max(busiest, loads_[index(link)] / machine_.capacity(link).value());
    });
    Seconds slowest;
    for (const Rank rank : members_of(part)) slowest = std::max(slowest, machine_.compute_time(Seconds(1), rank));
    return {std::lround(std::log(busiest) / step_of_time), slowest, nodes_of(part)};
  }

  Machine with_share_of(Part part) {
    std::map<LinkId, double> own;
    for_each_link(part, [&](LinkId link, double bytes) { own[link] += bytes; });
    std::vector<NewCapacity> shares;
    shares.reserve(own.size());
    for (const auto& [link, bytes] : own)
      shares.push_back({.link = link, .rate = machine_.capacity(link) * (bytes / loads_[index(link)])});
    return machine_.with_capacities(shares);
  }

  /// When the last rank of each part ends. A rank may be in two, as a sender and as a receiver.
  [[nodiscard]] std::vector<Seconds> play(const Machine& machine, const std::vector<Part>& parts) const {
    std::vector<std::vector<Steps>> calls_of_ranks(machine.placement().ranks());
    for (const Part& part : parts) {
      for (int position = 0; const Rank rank : members_of(part))
        calls_of_ranks[index(rank)].push_back(program_.steps_of_call(part.first, part.second, position++));
    }
    const auto side_by_side = [](std::vector<Steps> calls) -> Steps {
      co_yield step::start_clock;
      for (Steps& call : calls) co_yield beside(std::move(call));
      co_yield step::join;
      co_yield step::stop_clock;
    };
    const auto steps = [&](int rank) {
      return on_platform(side_by_side(std::move(calls_of_ranks[rank])), machine, Rank{rank}, rank);
    };
    const Clocks clocks = play_on_flow({.machine = machine, .steps = steps, .monitor = monitor_});
    std::vector<Seconds> ends(parts.size());
    for (std::size_t nth = 0; nth < parts.size(); ++nth) {
      for (const Rank rank : members_of(parts[nth])) ends[nth] = std::max(ends[nth], clocks.totals[index(rank)]);
    }
    return ends;
  }

  const Machine& machine_;
  const ScheduledProgram& program_;
  std::vector<int> calls_;
  const Monitor& monitor_;
  /// By `nodes_of`.
  std::map<std::vector<int>, Traffic> traffic_;
  /// For each link, from all groups.
  std::vector<double> loads_;
};

/// A call without data only makes ranks wait for each other, and gets no time.
std::vector<std::vector<int>> batches_of(const Schedule& schedule) {
  std::map<std::tuple<Collective, Bytes, bool, std::size_t, int>, std::vector<int>> alike;
  for (int number = 0; number < std::ssize(schedule.calls); ++number) {
    const ScheduledCall& call = schedule.calls[number];
    const std::vector<Rank>& group = schedule.divisions[call.division].front();
    const int stride = static_cast<int>(group[1]) - static_cast<int>(group[0]);
    if (call.size > no_bytes)
      alike[{call.collective, call.size, call.is_transfer, group.size(), stride}].push_back(number);
  }
  std::vector<std::vector<int>> batches;
  batches.reserve(alike.size());
  for (auto& [kind, calls] : alike) batches.push_back(std::move(calls));
  return batches;
}

std::vector<Seconds> time_calls(const Machine& machine, const ScheduledProgram& program, const Workers& workers) {
  std::vector<Seconds> times(program.schedule().calls.size());
  std::vector<Task> tasks;
  for (const std::vector<int>& calls : batches_of(program.schedule()))
    tasks.push_back({.work = program.messages_of(calls.front()), .run = [&, calls](const Monitor& monitor) {
                       Batch(machine, program, calls, monitor).time_into(times);
                     }});
  workers.run(std::move(tasks));
  return times;
}

/// For each role in a division: all roles that its calls there hold up, itself among them.
using Meetings = std::map<int, std::vector<Rank>>;

Meetings meetings_in(const Division& division, const Schedule& schedule) {
  boost::disjoint_sets_with_storage<> sets(schedule.roles.size());
  std::map<int, std::size_t> set_of_role;
  for (const std::vector<Rank>& group : division) {
    for (const Rank rank : group) {
      sets.union_set(schedule.role_of[index(group.front())], schedule.role_of[index(rank)]);
      set_of_role[schedule.role_of[index(rank)]] = 0;
    }
  }
  std::map<std::size_t, std::vector<Rank>> members;
  for (auto& [role, set] : set_of_role) members[set = sets.find_set(role)].push_back(Rank{role});
  Meetings meetings;
  for (const auto& [role, set] : set_of_role) meetings[role] = members[set];
  return meetings;
}

/// The call starts once the first of the roles has heard from all.
Steps meet(const std::vector<Rank>* roles, Rank own, Seconds time) {
  const std::span<const Rank> peers = own == roles->front() ? std::span(*roles).subspan(1) : std::span(*roles).first(1);
  for (const Rank peer : peers)
    co_yield own == roles->front() ? step::receive(step::nothing, peer) : step::send(step::nothing, peer);
  if (own == roles->front()) co_yield step::overhead(time);
  for (const Rank peer : peers)
    co_yield own == roles->front() ? step::send(step::nothing, peer) : step::receive(step::nothing, peer);
}

Steps start_on_stream(Steps call, int division, RequestId request) {
  call = std::move(call).in(static_cast<Context>(1 + division));
  const Step start{.kind = Step::Kind::StartCall,
                   .is_on_stream = true,
                   .request = request,
                   .context = static_cast<Context>(division),
                   .branch = &call};
  co_yield start;
}

/// One node, inside which messages cost nothing.
Machine machine_for_roles(int roles) {
  Platform platform;
  platform.fabric.link = LinkType("NDR");
  platform.node.cores = roles;
  return {std::make_shared<const Platform>(std::move(platform)),
          {.ranks = roles, .ranks_per_node = roles},
          {.intra_node = {.eager_below = Bytes(1)}}};
}

Timing play_roles(const Machine& machine, const ScheduledProgram& program, const std::vector<Seconds>& times,
                  const Monitor& monitor) {
  const Schedule& schedule = program.schedule();
  std::vector<Meetings> meetings =
      mapped(schedule.divisions, [&](const Division& division) { return meetings_in(division, schedule); });
  std::vector<bool> has_queue(meetings.size());
  for (const std::vector<Action>& block : schedule.blocks) {
    for (const Action& action : block) {
      if (action.kind == Action::Kind::Start && !program.waits_at_once)
        has_queue[schedule.calls[action.call].division] = true;
    }
  }
  std::vector<std::optional<Seconds>> plain_times(times.size());
  for (std::size_t call = 0; call < times.size(); ++call) {
    const int division = schedule.calls[call].division;
    const auto is_alone = [](const Meetings::value_type& meeting) { return meeting.second.size() == 1; };
    if (!has_queue[division] && std::ranges::all_of(meetings[division], is_alone)) plain_times[call] = times[call];
  }
  std::vector<double> slowdowns(schedule.roles.size());
  for (int rank = 0; const int role : schedule.role_of)
    slowdowns[role] = std::max(slowdowns[role], machine.compute_time(Seconds(1), Rank{rank++}).value());

  const auto steps = [&](int role) {
    const auto start = [&, role](int call, RequestId request) {
      const int division = schedule.calls[call].division;
      return start_on_stream(meet(&meetings[division].at(role), Rank{role}, times[call]), division, request);
    };
    return program.steps_of_role(role, slowdowns[role], {.start = start, .plain_times = plain_times});
  };
  try {
    Clocks clocks = play_on_flow({.machine = machine_for_roles(static_cast<int>(slowdowns.size())),
                                  .steps = steps,
                                  .monitor = {.stop = monitor.stop}});
    clocks.messages = std::llround(program.work().messages);
    return program.summarise(clocks);
  } catch (const Deadlock& deadlock) {
    program.blame_deadlock(deadlock.stuck);
    throw;
  }
}

}  // namespace

std::optional<Attempt> by_timed_calls(const Job& job, const Work& work) {
  const ScheduledProgram& program = dynamic_cast<const ScheduledProgram&>(*job.program);
  double messages = 0;
  for (const std::vector<int>& calls : batches_of(program.schedule())) {
    const std::size_t groups = program.schedule().divisions[program.schedule().calls[calls.front()].division].size();
    messages += program.messages_of(calls.front()) *
                static_cast<double>(job.machine->routes_by_load() ? calls.size() * groups : 1);
  }
  const auto run = [job](const PlayJobs& /*play*/, const Workers& workers) {
    const ScheduledProgram& own = dynamic_cast<const ScheduledProgram&>(*job.program);
    const std::vector<Seconds> times =
        own.times_on(job.machine, [&] { return time_calls(*job.machine, own, workers); });
    return std::optional(play_roles(*job.machine, own, times, workers.monitor));
  };
  return Attempt{.shortcut = Shortcut::TimedCalls, .share_played = messages / work.messages, .run = run};
}

}  // namespace collsim
