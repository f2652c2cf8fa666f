#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "measurements/pairs/pair_runs.hpp"
#include "platform/machine.hpp"

namespace collsim {

/// What can be slow. A node includes its adapter and that one's cable, unless the runs name several rails.
struct Part {
  enum class Kind : std::uint8_t { Node, Cable, Switch, Adapter };

  Kind kind = Kind::Node;
  /// As the `faults` of a platform name it.
  std::string name;
  /// With switch and port, as in "port 7 of leaf3"; empty for a switch, and without a fabric.
  std::string place;
  /// Of a cable: the parts that are its switches.
  std::vector<int> switches;
};

[[nodiscard]] std::string_view to_string(Part::Kind kind);

/// The nanoseconds that a byte takes, from a pair's source to its target and on the way back.
struct ByteTimes {
  float there = 0;
  float back = 0;
};

/// What a part in good order takes of a pair's bytes; 0 in a direction that does not cross it.
struct PartUse {
  int part = 0;
  ByteTimes times;
};

struct PairPath {
  /// Of the narrowest link in each direction.
  ByteTimes bottleneck{1, 1};
  /// Without the parts that are so wide for one pair that their faults would not show.
  std::vector<PartUse> uses;
  /// The switches on the way there; 0 without a fabric.
  int switches = 0;
};

/// The parts that lie between hosts. The first parts are the hosts' nodes, in the same order.
class Wiring {
 public:
  /// Nodes alone. With several rails also their adapters, and each rail as one switch.
  explicit Wiring(const std::vector<std::string>& hosts, const std::vector<std::string>& rails = {});
  /// Hosts that `are_in_order`, or that are all of a generated fabric's, take its places in turn. Others are placed by
  /// their names. Throws InputError.
  Wiring(const std::vector<std::string>& hosts, Platform platform, bool are_in_order);

  [[nodiscard]] const std::vector<Part>& parts() const { return parts_; }
  [[nodiscard]] int host_count() const { return host_count_; }
  /// It has one rank on each host. Null for nodes alone.
  [[nodiscard]] const Machine* machine() const { return machine_.get(); }
  [[nodiscard]] PairPath path(HostPair pair, int rail = -1) const;
  /// What the user should know about the routes that are taken for granted.
  [[nodiscard]] std::vector<std::string> notes() const;

 private:
  void add_fabric_parts();
  void add_direction(HostPair pair, float ByteTimes::* direction, PairPath& path) const;

  int host_count_;
  std::vector<Part> parts_;
  std::shared_ptr<const Machine> machine_;
  std::vector<int> part_of_cable_;
  /// -1 for an adapter.
  std::vector<int> part_of_device_;
};

/// What a set of pairs cannot show.
struct Coverage {
  int cables = 0;
  /// The cables and switches that no pair would notice, and the nodes that are in none.
  std::vector<Part> not_covered;
  /// Parts that lie on exactly the same pairs' routes.
  std::vector<std::vector<Part>> inseparable;
  /// Parts that are wider than their pairs need, so that they can lose a quarter or more unnoticed.
  std::vector<Part> with_spare_capacity;
};

[[nodiscard]] Coverage coverage_of(const Wiring& wiring, const std::vector<PairRun>& runs);

}  // namespace collsim
