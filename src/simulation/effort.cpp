#include "simulation/effort.hpp"

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>

#include "core/error.hpp"

namespace collsim {
namespace {

constexpr Seconds longest_run{2 * 3600};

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
  const double subflows = machine.subflows();
  const double links = machine.link_count();
  const double messages = work.calls * (work.messages + work.barrier_messages);
  // Where ranks post many messages at once, each that ends changes the rates of some of the busy pairs of nodes.
  const double nodes = machine.placement().node_count();
  const double tangled_pairs =
      std::min(nodes * nodes, std::max(0.0, work.in_flight - ranks) * (nodes / ranks) * (nodes / ranks));
  // A large job that changes its peers all the time misses the cache at every step.
  const double misses = work.distinct_pairs > 64 * ranks ? std::clamp(ranks / 8192, 1.0, 8.0) : 1;
  // Where a rank sends about one message a call, hundreds of calls cost more to set up than to send.
  const double setting_up = work.calls > most_pattern_calls ? 7e-7 * work.calls * ranks : 0;
  switch (engine) {
    case Engine::Flow:
      return {Seconds(messages * (3e-7 * misses + 1.5e-9 * tangled_pairs) + 1e-7 * links + 2e-6 * ranks + setting_up),
              2.4e3 * ranks + 200 * (work.in_flight + links) + 300 * tangled_pairs};
    // SMPI searches its queues and solves all sharing again for each message, so it slows with those in flight.
    case Engine::Smpi:
      return {Seconds(0.02 + 1e-4 * ranks + 1e-5 * links +
                      messages * (2.5e-5 + 5e-9 * work.in_flight * subflows + 1e-8 * subflows * subflows)),
              2e7 + 4e4 * ranks + 1e3 * links + 3e3 * work.in_flight + 200 * work.distinct_pairs};
    default: return {Seconds(2e-8 * std::min(work.messages, most_messages_counted))};
  }
}

double usable_memory() {
  static const double memory = read_memory_limit();
  return memory;
}

int require_feasible(const std::vector<Effort>& efforts, const SimulationOptions& options) {
  Seconds total;
  Effort most;
  for (const Effort& effort : efforts) {
    total += effort.time;
    most = {std::max(most.time, effort.time), std::max(most.memory, effort.memory)};
  }
  const double memory = usable_memory();
  const int jobs = static_cast<int>(std::clamp<double>(memory / (most.memory + 1), 1, options.workers.jobs));
  const Seconds wall = std::max(most.time, total / static_cast<double>(jobs));
  const std::string way_out = fmt::format("Use fewer ranks or sizes, --engine {}, or --force to start anyway",
                                          options.engine == Engine::Smpi ? "flow" : "hockney");
  if (!options.force && most.memory > memory) {
    throw InputError("this would need about {:.0f} GiB of memory, and there is {:.3g}. {}",
                     std::ceil(most.memory / GiB.real()), memory / GiB.real(), way_out);
  }
  if (!options.force && wall > longest_run) {
    throw InputError("this would take about {:.1f} hours. {}{}", wall.value() / 3600, way_out,
                     options.approximate ? "" : ". For a ring or a pairwise exchange, --approximate is far quicker");
  }
  return jobs;
}

}  // namespace collsim
