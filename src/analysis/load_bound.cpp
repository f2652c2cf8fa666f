#include "analysis/load_bound.hpp"

#include <algorithm>
#include <boost/pending/disjoint_sets.hpp>
#include <map>

#include "platform/fabric/network.hpp"
#include "programs/traffic.hpp"

namespace collsim {
namespace {

/// The switches, divided into parts: the subtrees up to a level, or each switch alone.
struct Subtrees {
  std::vector<std::size_t> part_of;
  /// What the job has of the links out of each part, and of those into it.
  std::vector<Rate> outward;
  std::vector<Rate> inward;
  std::vector<double> leaving;
  std::vector<double> entering;
};

Subtrees subtrees_up_to(const Machine& machine, const std::vector<int>& levels, int top) {
  const Fabric& fabric = machine.network().fabric;
  const std::size_t devices = fabric.device_count();
  boost::disjoint_sets_with_storage<> sets(devices);
  for (const DeviceId from : fabric.switches()) {
    for (const LinkId link : fabric.links_to_switches(from)) {
      const std::size_t to = index(fabric.end_of(link));
      if (levels[index(from)] < levels[to] && levels[to] <= top) sets.union_set(index(from), to);
    }
  }
  Subtrees cut{.part_of = std::vector<std::size_t>(devices),
               .outward = std::vector<Rate>(devices),
               .inward = std::vector<Rate>(devices),
               .leaving = std::vector<double>(devices),
               .entering = std::vector<double>(devices)};
  for (const DeviceId from : fabric.switches()) {
    const std::size_t part = cut.part_of[index(from)] = sets.find_set(index(from));
    for (const LinkId link : fabric.links_to_switches(from)) {
      const std::size_t other = sets.find_set(index(fabric.end_of(link)));
      if (other == part) continue;
      cut.outward[part] += machine.capacity(link);
      cut.inward[other] += machine.capacity(link);
    }
  }
  return cut;
}

bool is_tree(const Machine& machine) { return std::ranges::max(machine.network().fabric.levels()) > 1; }

class Ledger {
 public:
  explicit Ledger(const Machine& machine)
      : machine_(machine),
        fabric_(machine.network().fabric),
        is_tree_(is_tree(machine)),
        on_link_(machine.link_count()) {
    const std::vector<int> levels = fabric_.levels();
    const int top = is_tree_ && !machine.network().lacks_uplinks ? std::ranges::max(levels) : 1;
    // The top level's parts are the groups of a dragonfly+, and otherwise the whole fabric.
    for (int level = 1; level <= top; ++level) cuts_.push_back(subtrees_up_to(machine, levels, level));
  }

  void add(Rank from, const Step& send) {
    const MessageCost cost = machine_.cost(send.source.size, from, send.to, send.delivery());
    const double bytes = cost.copies * send.source.size.real() / cost.efficiency;
    if (cost.path_type == PathType::Rails) {
      for (const Rail& rail : machine_.rails(from, send.to)) add_between(rail.from, rail.to, bytes * rail.share);
    } else if (cost.path_type != PathType::ToSwitches && cost.path_type != PathType::FromSwitches &&
               machine_.use_fabric(from, send.to)) {
      const auto [sender, receiver] = machine_.adapters_between(from, send.to, cost.path_type);
      add_between(sender, receiver, bytes);
    } else {
      for (const Hop hop : machine_.path(from, send.to, cost.path_type).hops) on_link_[index(hop.link)] += bytes;
    }
  }

  void add_between(AdapterId sender, AdapterId receiver, double bytes) {
    on_link_[index(Fabric::forward(fabric_.cable_of(sender)))] += bytes;
    on_link_[index(Fabric::backward(fabric_.cable_of(receiver)))] += bytes;
    const DeviceId first = fabric_.switch_of(sender);
    const DeviceId last = fabric_.switch_of(receiver);
    for (Subtrees& cut : cuts_) {
      if (cut.part_of[index(first)] == cut.part_of[index(last)]) break;
      cut.leaving[cut.part_of[index(first)]] += bytes;
      cut.entering[cut.part_of[index(last)]] += bytes;
    }
    if (!is_tree_ && first != last) between_switches_[first][last] += bytes;
  }

  void add(const Ledger& other, double times) {
    const auto add_all = [times](std::vector<double>& sums, const std::vector<double>& more) {
      for (std::size_t nth = 0; nth < sums.size(); ++nth) sums[nth] += times * more[nth];
    };
    // A memory has another rate for each working set.
    for (int link = 0; link < machine_.link_count(); ++link)
      on_link_[link] +=
          times * other.on_link_[link] * (machine_.capacity(LinkId{link}) / other.machine_.capacity(LinkId{link}));
    for (std::size_t level = 0; level < cuts_.size(); ++level) {
      add_all(cuts_[level].leaving, other.cuts_[level].leaving);
      add_all(cuts_[level].entering, other.cuts_[level].entering);
    }
    for (const auto& [first, traffic] : other.between_switches_) {
      for (const auto& [last, bytes] : traffic) between_switches_[first][last] += times * bytes;
    }
  }

  [[nodiscard]] LoadBound bound() const {
    LoadBound most;
    const std::string inner_links = name_of_inner_links(machine_);
    const auto consider = [&](double bytes, Rate capacity, const std::string& resource) {
      if (bytes > 0 && Seconds(bytes / capacity.value()) > most.time)
        most = {Seconds(bytes / capacity.value()), resource};
    };
    for (int link = 0; link < machine_.link_count(); ++link)
      consider(on_link_[link], machine_.capacity(LinkId{link}),
               machine_.node_around(LinkId{link}) ? machine_.name_of_node_links() : "adapters");
    for (const Subtrees& cut : cuts_) {
      for (std::size_t part = 0; part < cut.outward.size(); ++part) {
        consider(cut.leaving[part], cut.outward[part], inner_links);
        consider(cut.entering[part], cut.inward[part], inner_links);
      }
    }
    // Without a tree's cuts, what limits is all cables together: each byte takes one for each step of its shortest
    // path.
    double byte_steps = 0;
    for (const auto& [first, traffic] : between_switches_) {
      const std::vector<int> distances = fabric_.distances_from({first});
      for (const auto& [last, bytes] : traffic) byte_steps += bytes * distances[index(last)];
    }
    Rate all_cables;
    for (const Rate capacity : cuts_.front().outward) all_cables += capacity;
    consider(byte_steps, all_cables, inner_links);
    return most;
  }

 private:
  const Machine& machine_;
  const Fabric& fabric_;
  bool is_tree_;
  /// Of adapters' cables and of memories.
  std::vector<double> on_link_;
  /// Each is made of whole parts of the one before.
  std::vector<Subtrees> cuts_;
  std::map<DeviceId, std::map<DeviceId, double>> between_switches_;
};

/// A recording's phase has no one call, so all its steps are read. Memory counts at its fastest.
LoadBounds bounds_of_recording(const Job& job, const Monitor& monitor) {
  const Machine machine = job.machine->with_working_set(no_bytes);
  Ledger whole(machine);
  std::vector<Ledger> of_phases(job.program->phases().size(), whole);
  std::vector<Step> sends;
  AnyProgram in_turn = job.program;
  in_turn->waits_at_once = true;
  for (int rank = 0; rank < in_turn->world().size(); ++rank) {
    monitor.throw_if_cancelled();
    Steps steps = in_turn->steps(job.machine.get(), rank);
    while (const Step* next = steps.next()) {
      if (next->sends()) sends.push_back(*next);
      if (next->kind != Step::Kind::EndLap) continue;
      for (const Step& send : sends) of_phases[next->lap.phase].add(Rank{rank}, send);
      sends.clear();
    }
  }
  LoadBounds bounds;
  for (const Ledger& ledger : of_phases) {
    bounds.steps.push_back(ledger.bound());
    whole.add(ledger, 1);
  }
  bounds.communication = whole.bound();
  return bounds;
}

}  // namespace

std::string LoadBound::bottleneck_of(Seconds taken) const {
  // A resource that is busy for less of the time than this is not what holds the work up.
  constexpr double least_busy_share = 0.3;
  return time > taken * least_busy_share ? resource : "latency and waiting";
}

Seconds LoadBounds::of_whole(const Prediction& prediction) const {
  const Timing& simulated = prediction.simulated.timing;

  return std::max(communication.time * prediction.correction(),
                  simulated.mean - prediction.job.program->communication_time(simulated));
}

std::string name_of_inner_links(const Machine& machine) { return is_tree(machine) ? "uplinks" : "switch links"; }

LoadBounds load_bounds(const Job& job, const Monitor& monitor) {
  if (job.program->gathers_calls()) return bounds_of_recording(job, monitor);
  const std::vector<Phase> phases = job.program->phases();
  std::optional<Ledger> whole;
  if (phases.size() > 1) whole.emplace(*job.machine);
  LoadBounds bounds;
  for (const Phase& phase : phases) {
    LoadBound& bound = bounds.steps.emplace_back();
    if (!phase.call) continue;
    const TimedCall& call = *phase.call;
    const Machine machine = job.machine->with_working_set(call.working_set());
    Ledger ledger(machine);
    for (int rank = 0; rank < job.program->world().size(); ++rank) {
      monitor.throw_if_cancelled();
      Steps steps = job.program->steps_of(bounds.steps.size() - 1, rank);
      while (const Step* next = steps.next()) {
        if (next->sends()) ledger.add(Rank{rank}, *next);
      }
    }
    bound = ledger.bound();
    bound.time = bound.time * (1.0 * phase.repeats / traits(call.shape.collective).time_divisor);
    if (whole) whole->add(ledger, phase.repeats);
  }
  bounds.communication = whole ? whole->bound() : bounds.steps.front();
  return bounds;
}

}  // namespace collsim
