#pragma once

#include <boost/graph/adjacency_list.hpp>
#include <cstdint>
#include <string>
#include <vector>

#include "core/units.hpp"

namespace collsim {

/// An adapter or a switch: a vertex of the graph.
enum class DeviceId : std::int32_t {};
enum class CableId : std::int32_t {};

struct Device {
  std::string name;
  bool is_switch = false;
  /// Of an adapter.
  NodeId node{};
};

/// Full duplex: each direction is a link of its own.
struct Cable {
  DeviceId first{};
  DeviceId second{};
  Rate rate;
  bool is_dead = false;
  /// A dead one that was never there: its node has fewer adapters than the switches have ports for.
  bool is_absent = false;
};

struct FabricNode {
  std::string name;
  std::vector<AdapterId> adapters;
  /// Below 1 for a slow node.
  double speed = 1;
};

/// Adapters and switches, joined by cables. Parallel cables are separate edges, and a dead cable is no edge. Each
/// connected port of a node counts as an adapter, with one cable from it to a switch.
class Fabric {
 public:
  using Graph = boost::adjacency_list<boost::vecS, boost::vecS, boost::undirectedS, Device, CableId>;

  NodeId add_node(std::string name);
  DeviceId add_switch(std::string name);
  AdapterId add_adapter(NodeId node, DeviceId to_switch, Rate rate);
  CableId connect(DeviceId first, DeviceId second, Rate rate);
  void cut(CableId id);
  void leave_out(AdapterId adapter) {
    cut(cable_of(adapter));
    cables_[index(cable_of(adapter))].is_absent = true;
  }
  /// For a torus and the like, where a switch without nodes is no higher than the others.
  void make_flat() { is_flat_ = true; }
  void slow_down(CableId cable, double speed) { cables_[index(cable)].rate = cables_[index(cable)].rate * speed; }
  void slow_down(NodeId node, double speed) { nodes_[index(node)].speed *= speed; }

  [[nodiscard]] const Graph& graph() const { return graph_; }
  [[nodiscard]] const Device& device(DeviceId id) const { return graph_[index(id)]; }
  [[nodiscard]] const Cable& cable(CableId id) const { return cables_[index(id)]; }
  [[nodiscard]] const FabricNode& node(NodeId id) const { return nodes_[index(id)]; }
  [[nodiscard]] const std::vector<DeviceId>& switches() const { return switches_; }
  [[nodiscard]] int node_count() const { return static_cast<int>(nodes_.size()); }
  [[nodiscard]] int adapter_count() const { return static_cast<int>(adapter_cables_.size()); }
  [[nodiscard]] int switch_count() const { return static_cast<int>(switches_.size()); }
  [[nodiscard]] int cable_count() const { return static_cast<int>(cables_.size()); }
  [[nodiscard]] int device_count() const { return static_cast<int>(boost::num_vertices(graph_)); }

  /// It runs from the adapter to the switch.
  [[nodiscard]] CableId cable_of(AdapterId adapter) const { return adapter_cables_[index(adapter)]; }
  [[nodiscard]] DeviceId switch_of(AdapterId adapter) const { return cable(cable_of(adapter)).second; }
  [[nodiscard]] NodeId node_of(AdapterId adapter) const { return device(cable(cable_of(adapter)).first).node; }
  [[nodiscard]] bool joins_switches(CableId id) const { return device(cable(id).first).is_switch; }
  /// Of every cable: `leaf0~spine1`, and for further cables between the same two `leaf0~spine1~2` and so on.
  [[nodiscard]] std::vector<std::string> cable_names() const;
  /// The working links from a switch to other switches, in the order in which they were connected.
  [[nodiscard]] std::vector<LinkId> links_to_switches(DeviceId from) const;
  /// For each device, the fewest cables to it from any of `sources`; -1 if there is no way.
  [[nodiscard]] std::vector<int> distances_from(const std::vector<DeviceId>& sources) const;
  /// For each device: 0 for an adapter, 1 for a switch with adapters, 2 for one next to those, and so on.
  [[nodiscard]] std::vector<int> distances_from_adapters() const;
  /// The same, but in a flat fabric every switch has 1.
  [[nodiscard]] std::vector<int> levels() const;

  /// The direction of a cable from its first end to its second, and the opposite one.
  [[nodiscard]] static LinkId forward(CableId cable) { return static_cast<LinkId>(2 * index(cable)); }
  [[nodiscard]] static LinkId backward(CableId cable) { return static_cast<LinkId>(2 * index(cable) + 1); }
  [[nodiscard]] static CableId cable_of(LinkId link) { return static_cast<CableId>(index(link) / 2); }
  [[nodiscard]] LinkId leaving(DeviceId from, CableId id) const {
    return cable(id).first == from ? forward(id) : backward(id);
  }
  [[nodiscard]] DeviceId start_of(LinkId link) const {
    const Cable& along = cable(cable_of(link));
    return link == forward(cable_of(link)) ? along.first : along.second;
  }
  [[nodiscard]] DeviceId end_of(LinkId link) const { return start_of(static_cast<LinkId>(index(link) ^ 1)); }

 private:
  Graph graph_;
  std::vector<Cable> cables_;
  std::vector<FabricNode> nodes_;
  std::vector<DeviceId> switches_;
  std::vector<CableId> adapter_cables_;
  bool is_flat_ = false;
};

}  // namespace collsim
