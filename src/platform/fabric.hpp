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
};

/// Full duplex: each direction is a link of its own.
struct Cable {
  DeviceId first{};
  DeviceId second{};
  Rate rate;
};

/// Adapters and switches, joined by cables. Parallel cables are separate edges.
class Fabric {
 public:
  using Graph = boost::adjacency_list<boost::vecS, boost::vecS, boost::undirectedS, Device, CableId>;

  /// Adds the next node, and returns its adapter.
  DeviceId add_node(std::string name);
  DeviceId add_switch(std::string name);
  CableId connect(DeviceId first, DeviceId second, Rate rate);

  [[nodiscard]] const Graph& graph() const { return graph_; }
  [[nodiscard]] const Device& device(DeviceId id) const { return graph_[index(id)]; }
  [[nodiscard]] const Cable& cable(CableId id) const { return cables_[index(id)]; }
  [[nodiscard]] DeviceId adapter_of(NodeId node) const { return adapters_[index(node)]; }
  [[nodiscard]] int node_count() const { return static_cast<int>(adapters_.size()); }
  [[nodiscard]] int switch_count() const { return static_cast<int>(boost::num_vertices(graph_)) - node_count(); }
  [[nodiscard]] int cable_count() const { return static_cast<int>(cables_.size()); }

  /// The direction of a cable from its first end to its second, and the opposite one.
  [[nodiscard]] static LinkId forward(CableId cable) { return static_cast<LinkId>(2 * index(cable)); }
  [[nodiscard]] static LinkId backward(CableId cable) { return static_cast<LinkId>(2 * index(cable) + 1); }
  [[nodiscard]] static CableId cable_of(LinkId link) { return static_cast<CableId>(index(link) / 2); }
  [[nodiscard]] DeviceId start_of(LinkId link) const;
  [[nodiscard]] DeviceId end_of(LinkId link) const;

 private:
  Graph graph_;
  std::vector<Cable> cables_;
  std::vector<DeviceId> adapters_;
};

}  // namespace collsim
