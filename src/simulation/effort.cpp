#include "simulation/effort.hpp"

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>

#include "core/error.hpp"
#include "programs/schedule/scheduled_program.hpp"

namespace collsim {
namespace {

constexpr Seconds longest_run{2 * 3600};

// Seconds and bytes for one of each, as a rough fit to runs like those of docs/performance.md. They decide what `auto`
// gives to SMPI and what a calibration samples, so a change of them changes results.
namespace flow_costs {
constexpr double message_time = 3e-7;
constexpr double busy_pair_time = 1.5e-9;
constexpr double crowded_time = 5e-10;
constexpr double spreading_time = 2e-7;
constexpr double link_time = 1e-7;
constexpr double rank_time = 2e-6;
constexpr double call_time = 7e-7;
constexpr double rank_bytes = 2.4e3;
constexpr double message_or_link_bytes = 200;
constexpr double busy_pair_bytes = 300;
constexpr double many_peers = 64;
constexpr double ranks_in_cache = 8192;
constexpr double most_slowdown = 8;
}  // namespace flow_costs

namespace gpu_costs {
constexpr double message_time = 1.2e-6;
constexpr double all_to_all_message_time = 6e-6;
constexpr double most_slowdown = 3;
constexpr double branch_bytes = 2.5e3;
constexpr double most_branches = 32;
}  // namespace gpu_costs

namespace smpi_costs {
constexpr double start_time = 0.02;
constexpr double rank_time = 1e-4;
constexpr double link_time = 1e-5;
constexpr double message_time = 2.5e-5;
constexpr double in_flight_time = 5e-9;
constexpr double subflow_pair_time = 1e-8;
constexpr double process_bytes = 2e7;
constexpr double rank_bytes = 4e4;
constexpr double link_bytes = 1e3;
constexpr double message_bytes = 3e3;
constexpr double pair_bytes = 200;
}  // namespace smpi_costs

/// The hockney engine's, for one message.
constexpr double counting_time = 2e-8;

double read_memory_limit() {
  double memory = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  std::string group;
  std::getline(std::ifstream("/proc/self/cgroup"), group);
  if (!group.starts_with("0::/")) return memory;
  for (std::filesystem::path path = group.substr(4);; path = path.parent_path()) {
    if (double limit = 0; std::ifstream("/sys/fs/cgroup" / path / "memory.max") >> limit)
      memory = std::min(memory, limit);
    if (!path.has_relative_path()) return memory;
  }
}

}  // namespace

Effort effort_of(Engine engine, const Machine& machine, const Work& work) {
  const double ranks = machine.placement().ranks();
  const double links = machine.link_count();
  const double messages = work.calls * (work.messages + work.barrier_messages + work.other_messages);
  if (engine == Engine::Flow && machine.is_on_gpus()) {
    using namespace gpu_costs;
    const double each = work.distinct_pairs > flow_costs::many_peers * ranks ? all_to_all_message_time : message_time;
    return {.time = Seconds(messages * each * std::clamp(ranks / flow_costs::ranks_in_cache, 1.0, most_slowdown) +
                            flow_costs::link_time * links),
            .memory = branch_bytes * std::min(work.messages, most_branches * ranks) +
                      flow_costs::message_or_link_bytes * (work.in_flight + links)};
  }
  if (engine == Engine::Flow) {
    using namespace flow_costs;
    // Where ranks post many messages at once, each that ends changes the rates of some of the busy pairs of nodes.
    const double nodes = machine.placement().node_count();
    const double busy_pairs =
        std::min(nodes * nodes, std::max(0.0, work.in_flight - ranks) * (nodes / ranks) * (nodes / ranks));
    // A large job that changes its peers all the time, or whose ranks drift, misses the cache at every step.
    const double least_slowdown = machine.routes_by_load() ? 2 : 1;
    const double misses = work.distinct_pairs > many_peers * ranks || work.ranks_drift
                              ? std::clamp(ranks / ranks_in_cache, least_slowdown, most_slowdown)
                              : least_slowdown;
    // Where a rank sends about one message per call, hundreds of calls cost more to set up than to send.
    const double setting_up = work.calls > most_pattern_calls ? call_time * work.calls * ranks : 0;
    // With shortcuts, what is left of that is the size of the tables.
    const double sharing = machine.platform().is_solved_exactly
                               ? busy_pair_time * busy_pairs
                               : std::min(busy_pair_time * busy_pairs, crowded_time * std::sqrt(work.in_flight));
    // A lossless fabric is solved anew, over all busy routes, whenever messages end.
    const double spreading = machine.platform().fabric.spreads_congestion ? spreading_time * (nodes + busy_pairs) : 0;
    return {
        .time = Seconds(messages * (message_time * misses + sharing + spreading) + link_time * links +
                        rank_time * ranks + setting_up),
        .memory = rank_bytes * ranks + message_or_link_bytes * (work.in_flight + links) + busy_pair_bytes * busy_pairs};
  }
  if (engine == Engine::Smpi) {
    using namespace smpi_costs;
    // SMPI searches its queues and solves all sharing again for each message, so it slows with those in flight.
    const double subflows = machine.subflows();
    const double each =
        message_time + in_flight_time * work.in_flight * subflows + subflow_pair_time * subflows * subflows;
    return {.time = Seconds(start_time + rank_time * ranks + link_time * links + messages * each),
            .memory = process_bytes + rank_bytes * ranks + link_bytes * links + message_bytes * work.in_flight +
                      pair_bytes * work.distinct_pairs};
  }
  return {.time = Seconds(counting_time * std::min(work.messages, most_messages_counted))};
}

Effort effort_of(const Job& job, const SimulationOptions& options) {
  return effort_of(options.engine, *job.machine, plan(job, options).work);
}

Seconds wall_time(const std::vector<Effort>& efforts, int jobs) {
  Seconds total;
  Seconds longest;
  for (const Effort& effort : efforts) {
    total += effort.time;
    longest = std::max(longest, effort.time);
  }
  return std::max(longest, total / static_cast<double>(jobs));
}

std::string_view advice_on_speed(const PlannedJob& planned, Engine engine) {
  if (engine == Engine::Smpi) return "--engine flow is far quicker.";
  const Machine& machine = *planned.job.machine;
  if (schedule_of(*planned.job.program) != nullptr)
    return machine.platform().is_solved_exactly ? "It is far quicker without --exact." : "";
  if (planned.work.other_messages > planned.work.messages)
    return "Most messages are those of other_jobs; larger ones are quicker.";
  if (plan_sample(planned.job, rounds_to_sample(machine.placement().ranks())).work.messages < planned.work.messages / 2)
    return "--approximate is quicker.";
  const GpuNodes* gpus = machine.placement().gpus().get();
  if (gpus != nullptr && gpus->plays_every_slice && machine.platform().node.noise == Seconds(0)) {
    return machine.platform().is_solved_exactly
               ? "--set solver.exact=no is quicker."
               : "The hops between nodes differ, so every slice is simulated; --approximate is quicker.";
  }
  if (machine.platform().is_solved_exactly && planned.work.in_flight > flow_costs::many_peers * machine.layout().ranks)
    return "--set solver.exact=no is quicker, and within about 1%.";
  return "Fewer --ranks or --sizes are quicker, and --engine hockney gives a rough time at once.";
}

double usable_memory() {
  static const double memory = read_memory_limit();
  return memory;
}

int require_feasible(const std::vector<Effort>& efforts, const SimulationOptions& options) {
  Effort most;
  for (const Effort& effort : efforts) most.memory = std::max(most.memory, effort.memory);
  const double memory = usable_memory();
  const int jobs = static_cast<int>(std::clamp<double>(memory / (most.memory + 1), 1, options.workers.jobs));
  const Seconds wall = wall_time(efforts, jobs);
  const std::string way_out = fmt::format("Use fewer ranks or sizes, --engine {}, or --force to start anyway",
                                          options.engine == Engine::Smpi ? "flow" : "hockney");
  if (!options.force && most.memory > memory) {
    throw TooMuchWork("this would need about {:.0f} GiB of memory, and only {:.3g} GiB is available. {}",
                      std::ceil(most.memory / GiB.real()), memory / GiB.real(), way_out);
  }
  if (!options.force && wall > longest_run) {
    throw TooMuchWork("this would take about {:.1f} hours. {}{}", wall.value() / 3600, way_out,
                      options.approximate ? "" : ". For a ring or a pairwise exchange, --approximate is far quicker");
  }
  return jobs;
}

}  // namespace collsim
