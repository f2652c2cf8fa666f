#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <set>

#include "analysis/locate/locate.hpp"
#include "core/random.hpp"
#include "platform/fabric/network.hpp"

// Trials of `locate`. The faults are the platform's own, and the times come from its routes and not from the solver.
namespace collsim::test {

struct PlantedTrial {
  std::set<std::string> planted;
  Localisation found;

  [[nodiscard]] bool is_exact() const {
    std::set<std::string> named;
    for (const Suspect& suspect : found.suspects) named.insert(suspect.part.name);
    return named == planted;
  }
};

/// Slows one to three of `parts` to 25 to 80%, and gives each pair a ping-pong with 3% of noise.
inline PlantedTrial plant_and_locate(const Platform& platform, const Wiring& wiring, const std::vector<Part>& parts,
                                     const std::vector<HostPair>& pairs, std::uint64_t seed) {
  const auto draw = [&] { return unit_interval(seed = mix(seed, 1)); };
  const auto pick = [&](std::size_t count) { return static_cast<std::size_t>(draw() * static_cast<double>(count)); };
  const Machine& machine = *wiring.machine();
  const Fabric& fabric = machine.network().fabric;
  const std::vector<std::string> cable_names = fabric.cable_names();
  std::vector<double> speeds(fabric.cable_count(), 1);
  PlantedTrial trial;
  for (const std::size_t count = 1 + pick(3); trial.planted.size() < count;) {
    // Nodes, cables and switches are equally likely.
    const Part::Kind kind = static_cast<Part::Kind>(pick(3));
    std::vector<Part> of_kind = parts;
    std::erase_if(of_kind, [&](const Part& part) { return part.kind != kind; });
    if (of_kind.empty()) continue;
    const std::string& name = of_kind[pick(of_kind.size())].name;
    const double speed = 0.25 + 0.55 * draw();
    if (!trial.planted.insert(name).second) continue;
    for (int cable = 0; cable < fabric.cable_count(); ++cable) {
      const Cable& ends = fabric.cable(CableId{cable});
      if (cable_names[cable] == name || fabric.device(ends.first).name == name ||
          fabric.device(ends.second).name == name)
        speeds[cable] *= speed;
    }
  }
  const auto byte_time = [&](int from, int to) {
    double time = 0;
    for (const Hop hop : machine.path(Rank{from}, Rank{to}).hops)
      time = std::max(time, 1 / (machine.capacity(hop.link).value() * speeds[index(Fabric::cable_of(hop.link))]));
    return time;
  };
  PairRuns runs;
  for (int host = 0; host < wiring.host_count(); ++host) runs.hosts.push_back(wiring.parts()[host].name);
  for (const HostPair pair : pairs) {
    const double radius = std::sqrt(-2 * std::log(1 - draw()));
    const double noise = 1 + 0.03 * radius * std::cos(2 * std::numbers::pi * draw());
    const double time = (byte_time(pair.source, pair.target) + byte_time(pair.target, pair.source)) / 2;
    runs.runs.push_back({.hosts = pair, .bandwidth = Rate(noise / time)});
  }
  trial.found = locate(std::move(runs), {.platform = platform, .uses_routes = true});
  return trial;
}

/// The parts that the pairs cover and can tell apart.
inline std::vector<Part> parts_that_show(const Wiring& wiring, const std::vector<HostPair>& pairs) {
  std::vector<PairRun> runs(pairs.size());
  std::ranges::transform(pairs, runs.begin(), [](HostPair pair) { return PairRun{.hosts = pair}; });
  const Coverage coverage = coverage_of(wiring, runs);
  std::set<std::string> hidden;
  for (const Part& part : coverage.not_covered) hidden.insert(part.name);
  for (const Part& part : coverage.with_spare_capacity) hidden.insert(part.name);
  for (const std::vector<Part>& group : coverage.inseparable) {
    for (const Part& part : group) hidden.insert(part.name);
  }
  std::vector<Part> parts = wiring.parts();
  std::erase_if(parts, [&](const Part& part) { return hidden.contains(part.name); });
  return parts;
}

}  // namespace collsim::test
