#include "analysis/explain/explain.hpp"

#include <algorithm>

#include "analysis/load_bound.hpp"
#include "core/lists.hpp"
#include "platform/fabric/network.hpp"
#include "simulation/effort.hpp"

namespace collsim {
namespace {

constexpr double lever_factor = 1.1;
/// A change of t_max below this is no help.
constexpr double negligible_change = 0.01;

Effort effort_of_run(const Job& job) { return effort_of(Engine::Flow, *job.machine, job.program->work()); }

BusyResource describe_link(const Machine& machine, LinkId link) {
  const Fabric& fabric = machine.network().fabric;
  if (const std::optional<NodeId> node = machine.node_around(link)) {
    const std::string& name = fabric.node(*node).name;
    if (machine.kind_of(link) == NodeGraph::LinkKind::Staging)
      return {"staging in the memory of " + name, "node memory"};
    return {(machine.is_on_gpus() ? "a link between the GPUs of " : "memory of ") + name, machine.name_of_node_links()};
  }
  const CableId cable = Fabric::cable_of(link);
  if (fabric.joins_switches(cable))
    return {fmt::format("cable {}, to {}", fabric.cable_names()[index(cable)], fabric.device(fabric.end_of(link)).name),
            name_of_inner_links(machine)};
  return {fmt::format("adapter of {}, {}", fabric.node(fabric.device(fabric.cable(cable).first).node).name,
                      link == Fabric::forward(cable) ? "sending" : "receiving"),
          "adapters"};
}

std::vector<BusyResource> busiest_of_each_kind(const Machine& machine, const std::vector<double>& loads) {
  const Fabric& fabric = machine.network().fabric;
  std::array<std::vector<LinkId>, 3> kinds;
  for (int link = 0; link < machine.link_count(); ++link) {
    const int kind = machine.node_around(LinkId{link})                       ? 0
                     : fabric.joins_switches(Fabric::cable_of(LinkId{link})) ? 1
                                                                             : 2;
    if (loads[link] > 0) kinds[kind].push_back(LinkId{link});
  }
  std::vector<BusyResource> busiest;
  const auto load_of = [&](LinkId link) { return loads[index(link)]; };
  for (const std::vector<LinkId>& links : kinds) {
    if (links.empty()) continue;
    const LinkId top = std::ranges::max(links, {}, load_of);
    BusyResource& resource = busiest.emplace_back(describe_link(machine, top));
    resource.load = load_of(top);
    resource.equals = static_cast<int>(std::ranges::count_if(
                          links, [&](LinkId link) { return load_of(link) > 0.99 * resource.load; })) -
                      1;
  }
  std::ranges::stable_sort(busiest, std::greater<>(), &BusyResource::load);
  return busiest;
}

/// The experiments decide, but only among what the critical path shows: ragged schedules jitter by a few percent.
void find_verdict(Explanation& explanation) {
  using enum PathPart;
  const Prediction& prediction = explanation.row->prediction;
  if (prediction.timing.max == Seconds(0)) {
    explanation.bottleneck = "nothing";
    explanation.verdict = "The call has nothing to send, and returns at once.";
    return;
  }
  const auto share = [&](std::initializer_list<PathPart> parts) {
    return sum_of(parts, [&](const PathPart part) { return explanation.parts[part] / prediction.timing.max; });
  };
  const auto gain = [&](LeverId lever) {
    return -explanation.sensitivities[index(lever)].change / (1 - 1 / lever_factor);
  };
  const double moving = share({Transfer, Contention});
  const double fixed = -gain(LeverId::Latency) - gain(LeverId::Overhead);
  const bool one_part_limits = std::max(gain(LeverId::Adapters), gain(LeverId::Uplinks)) > gain(LeverId::Network) / 2;
  const std::string inner = name_of_inner_links(*prediction.job.machine);
  const std::string inside = prediction.job.machine->name_of_node_links();
  const bool on_gpus = prediction.job.machine->is_on_gpus();
  struct Suspect {
    double blame;
    std::string name;
    std::string subject;
  };
  Suspect network{std::min(gain(LeverId::Network), moving), "adapters", "the adapters' bandwidth"};
  if (!one_part_limits) {
    network = {network.blame, "network bandwidth", "the bandwidth of adapters and " + inner + " alike"};
  } else if (gain(LeverId::Uplinks) > gain(LeverId::Adapters)) {
    // The bound holds for any routing, so it names another resource where only these routes crowd a cable.
    const bool is_forced = !explanation.bound || explanation.bound_cause.ends_with(inner);
    network = {network.blame, inner, "the " + inner + (is_forced ? "" : " on which its routes collide")};
  }
  enum Place : std::uint8_t { Fixed, Memory, Links };
  const std::vector<Suspect> suspects{
      {.blame = std::min(fixed, share({Latency, Overhead})),
       .name = "latency and overhead",
       .subject = "latency and overhead"},
      {.blame = std::min(gain(LeverId::Memory), moving), .name = inside, .subject = on_gpus ? "the " + inside : inside},
      network,
      {.blame = std::min(gain(LeverId::Copying) + (on_gpus ? gain(LeverId::Reducing) : 0), share({Overhead, Transfer})),
       .name = "copying",
       .subject = on_gpus ? "the rate at which the channels' threads copy" : "the rate at which one core copies"},
      {.blame = share({Reduction}), .name = "reduction", .subject = "the reduction arithmetic"},
      {.blame = share({Waiting}), .name = "waiting", .subject = "waiting for ranks that are late"}};
  const Suspect& culprit = *std::ranges::max_element(suspects, {}, &Suspect::blame);
  const double faster = network.blame * (1 - 1 / lever_factor);
  explanation.bottleneck = culprit.name;
  const std::string remedy = &culprit == &suspects[Fixed] ? "more network bandwidth" : "a faster network";
  const bool is_network = &culprit == &suspects[Links];
  explanation.verdict = fmt::format(
      "The run is {}bound by {}{}.", culprit.blame < 0.5 ? "partly " : "", culprit.subject,
      faster < negligible_change
          ? fmt::format(", and {} would not help", remedy)
          : fmt::format("; links 10% faster would save {}{:.0f}%", is_network ? "" : "only ", 100 * faster));
}

void dissect_row(Explanation& explanation, Seconds& own_time, const Monitor& monitor) {
  const Prediction& prediction = explanation.row->prediction;
  const Job& job = prediction.job;
  const Dissection dissection = dissect(job, monitor);
  own_time = dissection.parts.total();
  // The row's time may be smpi's, a sample's scaled up, or corrected.
  const double scale = own_time > Seconds(0) ? prediction.timing.max / own_time : 0;
  explanation.slowest = dissection.slowest;
  explanation.parts = dissection.parts.scaled(scale);
  explanation.loads.reserve(dissection.busy.size());
  for (const Seconds busy : dissection.busy)
    explanation.loads.push_back(own_time > Seconds(0) ? std::min(1.0, busy / own_time) : 0);
  explanation.busiest = busiest_of_each_kind(*job.machine, explanation.loads);
  if (!job.loop().calls_are_apart()) return;
  const LoadBound load = load_bounds(job).communication;
  explanation.bound = std::min(prediction.timing.max, std::max(load.time, dissection.uncontended) * scale);
  explanation.bound_cause = load.time > dissection.uncontended ? "the bytes that must pass through the " + load.resource
                                                               : "the same steps without contention";
}

}  // namespace

Seconds effort_to_explain(const StudyRow& row) {
  return effort_of_run(row.prediction.job).time * (static_cast<double>(lever_count) + 2);
}

std::vector<Explanation> explain(const std::vector<const StudyRow*>& rows, const SimulationOptions& options) {
  std::vector<Explanation> all(rows.size());
  std::vector<Seconds> own_times(rows.size());
  std::vector<std::vector<Seconds>> times_with_more(rows.size(), std::vector<Seconds>(lever_count));
  std::vector<Task> tasks;
  std::vector<Effort> efforts;
  for (std::size_t nth = 0; nth < rows.size(); ++nth) {
    const Job& job = rows[nth]->prediction.job;
    Explanation& explanation = all[nth] = {
        .row = rows[nth],
        .reason = rows[nth]->is_automatic ? job.program->library->reason_for(job.loop().shape()) : "as requested",
        .hockney = options.hockney.applied_to(*job.machine),
        .cost = cost_of(job.loop().choice, job.loop().shape())};
    const Effort effort = effort_of_run(job);
    const Work work = job.program->work();
    const double messages = work.messages * work.calls;
    efforts.push_back({2.0 * effort.time, 2 * effort.memory});
    tasks.push_back({.work = efforts.back().time.value(),
                     .run = [&explanation, &time = own_times[nth]](
                                const Monitor& monitor) { dissect_row(explanation, time, monitor); },
                     .steps = messages});
    for (const Lever& lever : levers_of(*job.machine)) {
      efforts.push_back(effort);
      tasks.push_back({.work = effort.time.value(),
                       .run =
                           [&job, &lever, &time = times_with_more[nth][index(lever.id)]](const Monitor& monitor) {
                             Platform platform = job.machine->platform();
                             lever.scale(platform, lever_factor);
                             time = observe(job.on(platform), nullptr, monitor).max;
                           },
                       .steps = messages});
    }
  }
  Workers workers = options.workers;
  workers.jobs = require_feasible(efforts, options);
  workers.run(std::move(tasks),
              {.wall_time = wall_time(efforts, workers.jobs),
               .advice = "--explain and --report simulate a row about ten times; fewer --sizes are quicker."});
  for (std::size_t nth = 0; nth < all.size(); ++nth) {
    for (const Lever& lever : levers_of(*rows[nth]->prediction.job.machine)) {
      const Seconds time = times_with_more[nth][index(lever.id)];
      all[nth].sensitivities.push_back({&lever, own_times[nth] > Seconds(0) ? time / own_times[nth] - 1 : 0});
    }
    find_verdict(all[nth]);
  }
  return all;
}

}  // namespace collsim
