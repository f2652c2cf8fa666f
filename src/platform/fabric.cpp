#include "platform/fabric.hpp"

namespace collsim {

DeviceId Fabric::add_node(std::string name) {
  adapters_.push_back(static_cast<DeviceId>(boost::add_vertex({std::move(name), false}, graph_)));
  return adapters_.back();
}

DeviceId Fabric::add_switch(std::string name) {
  return static_cast<DeviceId>(boost::add_vertex({std::move(name), true}, graph_));
}

CableId Fabric::connect(DeviceId first, DeviceId second, Rate rate) {
  const CableId id = static_cast<CableId>(cables_.size());
  cables_.push_back({first, second, rate});
  boost::add_edge(index(first), index(second), id, graph_);
  return id;
}

DeviceId Fabric::start_of(LinkId link) const {
  const Cable& along = cable(cable_of(link));
  return link == forward(cable_of(link)) ? along.first : along.second;
}

DeviceId Fabric::end_of(LinkId link) const {
  const Cable& along = cable(cable_of(link));
  return link == forward(cable_of(link)) ? along.second : along.first;
}

}  // namespace collsim
