#include "analysis/findings/trial.hpp"
#include "core/text.hpp"
#include "platform/fabric/network.hpp"
#include "platform/levers.hpp"

namespace collsim {
namespace {

template <typename Degree>
std::vector<Damage> in_degrees(const std::vector<Degree>& degrees, void (*damage)(Platform&, Degree)) {
  std::vector<Damage> all;
  all.reserve(degrees.size());
  for (const Degree degree : degrees) all.emplace_back([=](Platform& platform) { damage(platform, degree); });
  return all;
}

/// Assumed, from public reports of MPI over IPoIB and Ethernet.
void use_tcp(Platform& platform, Rate rate) {
  SizeClass& costs = platform.inter_node.smallest;
  costs.send_overhead = costs.receive_overhead = 3 * microsecond;
  costs.latency = 14 * microsecond;
  platform.node.adapter_bandwidth = rate;
}

void lose_lanes(Platform& platform, double share) {
  platform.fabric.efficiency *= share;
  platform.node.adapter_efficiency *= share;
}

void narrow_slot(Platform& platform, double share) {
  platform.node.adapter_bandwidth = platform.fabric.link.rate() * share;
}

/// Ranks move between the sockets, away from their caches and their memory.
void unbind_ranks(Platform& platform, double share) {
  const MemorySystem memory = platform.node.memory_system();
  platform.node.memory_bandwidth = platform.node.cache_bandwidth = memory.bandwidth * share;
  platform.node.copy_bandwidth = platform.node.copy_bandwidth * share;
  platform.intra_node.smallest.latency += 2.0 * platform.node.socket_latency;
}

void oversubscribe(Platform& platform, double ratio) { platform.fabric.oversubscription = {ratio}; }

}  // namespace

std::vector<CandidateFault> candidate_faults(const Machine& machine) {
  const Placement& placement = machine.placement();
  const FabricSpec& fabric = machine.platform().fabric;
  const std::string bindings = "mpirun --bind-to core --report-bindings true";
  std::vector<CandidateFault> faults{{"shared-core", "ranks that share cores, or cores at a low clock",
                                      "Give each rank a core of its own, and set the performance governor.", bindings,
                                      in_degrees<double>({0.5, 0.3}, scale_cores)},
                                     {"too-slow", "ranks that are not bound to cores", "Bind the ranks to cores.",
                                      bindings, in_degrees<double>({0.5, 0.3}, unbind_ranks)}};
  if (placement.node_count() == 1) return faults;

  const std::string first_node = machine.network().fabric.node(placement.node_of(Rank{0})).name;
  const auto slow_node = [&](double speed) -> Damage {
    return [=](Platform& platform) {
      platform.faults.slow_nodes = std::vector{first_node};
      platform.faults.speed = speed;
    };
  };
  const std::string by_pairs =
      fmt::format("collsim locate --plan --nodes {} -o pairs.sbatch", std::max(3, placement.node_count()));
  faults.insert(
      faults.end(),
      {{"too-slow", "one slow node", "Test the job's nodes in pairs.", by_pairs, {slow_node(0.5), slow_node(0.25)}},
       {"tcp", "MPI running over TCP", std::string(tcp_advice), std::string(tcp_check),
        in_degrees<Rate>({Rate(3e9), Rate(1.2e9), Rate(0.117e9)}, use_tcp)},
       {"slow-link", "links that have lost lanes", "Check the links' rate and width.", "iblinkinfo",
        in_degrees<double>({0.5, 0.25}, lose_lanes)},
       {"slow-link", "adapters in narrow PCIe slots", "Check the width and speed of the adapters' slots.",
        "lspci -vv -d 15b3: | grep LnkSta", in_degrees<double>({0.5, 0.25}, narrow_slot)}});
  if (fabric.topology == Topology::Imported) return faults;
  if (fabric.adapters_per_node > 1) {
    faults.push_back({"one-rail",
                      "one rail, with the others down or unused",
                      "Check that all ports are active, and that the library may use them.",
                      "ibstat",
                      {[](Platform& platform) { platform.fabric.adapters_per_node = 1; }}});
  }
  if (placement.groups_by(Locality::Leaf).group_count() > 1) {
    faults.push_back({"too-slow", "a fabric that is more oversubscribed than the platform, or busy",
                      "Import the real fabric, and repeat the run while it is idle.",
                      "ibnetdiscover > fabric.txt && collsim topology --import fabric.txt",
                      in_degrees<double>({3, 8}, oversubscribe)});
  }
  return faults;
}

std::string describe_candidates(const std::vector<std::string>& names) {
  if (names.size() == 1) return fmt::format("That is consistent with {}.", names.front());
  return fmt::format("Possible causes, which these runs cannot tell apart: {}.", join(names, "; "));
}

}  // namespace collsim
