// The ranks of a class are consecutive, and share a socket and an adapter. They take the same steps, and each exchanges
// messages only with the ranks at its own position in other classes, or within its class. By induction over the events,
// they then do everything at the same time. So one of them can be played, with messages that load the links as all do.

#include <algorithm>
#include <atomic>
#include <numeric>
#include <tuple>

#include "simulation/shortcuts.hpp"

namespace collsim {
namespace {

/// The largest size of class that the hardware allows.
int ranks_on_same_hardware(const Machine& machine) {
  int size = machine.placement().ranks();
  for (int rank = 1; rank < machine.placement().ranks() && size > 1; ++rank) {
    const Rank before{rank - 1};
    if (machine.locality(before, Rank{rank}) != Locality::Socket ||
        machine.adapter_of(before) != machine.adapter_of(Rank{rank}))
      size = std::gcd(size, rank);
  }
  return size;
}

/// In all but their peers, and where in the buffers their data lies.
bool take_the_same_time(const Step& one, const Step& other) {
  const auto timed = [](const Step& step) {
    return std::tuple(step.kind, step.synchronous, step.expects_data, step.request, step.context, step.source.size,
                      step.target.size, step.duration, step.shuffle != nullptr ? step.shuffle->count : 0);
  };
  return timed(one) == timed(other);
}

/// What follows these depends on the simulation, or treats one rank as special.
bool rules_out_classes(const Step& step) {
  return step.branch != nullptr || step.kind == Step::Kind::WaitEither || step.medium != Medium::Transport;
}

/// Takes the ranks of a class through their steps side by side.
class ClassCheck {
 public:
  ClassCheck(const Job& job, int size) : job_(job), size_(size), steps_(size), current_(size) {}

  [[nodiscard]] bool holds_for(int first) {
    for (int member = 0; member < size_; ++member) steps_[member] = job_.steps(first + member);
    for (;;) {
      std::ranges::transform(steps_, current_.begin(), &Steps::next);
      const std::ptrdiff_t ended = std::ranges::count(current_, nullptr);
      if (ended > 0) return ended == size_;
      if (rules_out_classes(*current_.front())) return false;
      for (int member = 0; member < size_; ++member) {
        if (!take_the_same_time(*current_.front(), *current_[member]) || !has_matching_peers(first, member))
          return false;
      }
    }
  }

 private:
  [[nodiscard]] bool has_matching_peers(int first, int member) const {
    const Step& lead = *current_.front();
    const Step& step = *current_[member];
    const auto position_of = [first](Rank peer) { return static_cast<int>(peer) - first; };
    const auto is_inside = [&](Rank peer) { return position_of(peer) >= 0 && position_of(peer) < size_; };
    if (lead.kind == Step::Kind::Exchange && is_inside(lead.to))
      return is_inside(step.to) && position_of(current_[position_of(step.to)]->from) == member;
    const auto is_parallel = [&](Rank of_lead, Rank own) {
      return !is_inside(of_lead) && static_cast<int>(of_lead) % size_ == 0 && index(own) == index(of_lead) + member;
    };
    return (!lead.sends() || is_parallel(lead.to, step.to)) && (!lead.receives() || is_parallel(lead.from, step.from));
  }

  const Job& job_;
  int size_;
  std::vector<Steps> steps_;
  std::vector<const Step*> current_;
};

std::optional<Timing> play_classes(const Job& job, const PlayJobs& play, const Workers& workers) {
  std::atomic<bool> holds = true;
  std::vector<Task> tasks(workers.jobs);
  for (int share = 0; share < workers.jobs; ++share) {
    tasks[share].run = [&, share](const Monitor& monitor) {
      ClassCheck check(job, job.class_size);
      for (int nth = share; holds && nth < job.machine->placement().ranks() / job.class_size; nth += workers.jobs) {
        monitor.throw_if_cancelled();
        if (!check.holds_for(nth * job.class_size)) holds = false;
      }
    };
  }
  workers.run(std::move(tasks));
  return holds ? std::optional(play({job}).front().timing) : std::nullopt;
}

}  // namespace

std::optional<Attempt> by_symmetry(const Job& job) {
  const Machine& machine = *job.machine;
  // Only a max-min share of a link is the same for one large message as for several small ones.
  if (!machine.ranks_share_links() || machine.platform().fabric.spreads_congestion) return std::nullopt;
  const int most = ranks_on_same_hardware(machine);
  for (int size = most; size > 1; --size) {
    if (most % size != 0 || !ClassCheck(job, size).holds_for(0)) continue;
    Job folded = job;
    folded.class_size = size;
    return Attempt{
        .shortcut = Shortcut::Symmetry, .share_played = 1.0 / size, .run = std::bind_front(play_classes, folded)};
  }
  return std::nullopt;
}

}  // namespace collsim
