#include "platform/node/node_graph.hpp"

#include <algorithm>

#include "core/error.hpp"

namespace collsim {

int NodeGraph::add_socket(Rate memory_bandwidth) {
  shared_.push_back({.kind = LinkKind::Memory, .from = sockets_, .to = sockets_, .rate = memory_bandwidth});
  return sockets_++;
}

int NodeGraph::add_core(int socket, Rate copy_bandwidth) {
  const int core = static_cast<int>(cores_.size());
  cores_.push_back({.kind = LinkKind::Core, .from = core, .to = socket, .rate = copy_bandwidth});
  return core;
}

int NodeGraph::add_adapter(int socket, Rate pcie_bandwidth) {
  const int adapter = static_cast<int>(adapters_.size());
  adapters_.push_back({.kind = LinkKind::Pcie, .from = adapter, .to = socket, .rate = pcie_bandwidth});
  return adapter;
}

void NodeGraph::connect_sockets(int first, int second, Rate rate) {
  shared_.push_back({.kind = LinkKind::Socket, .from = first, .to = second, .rate = rate});
  shared_.push_back({.kind = LinkKind::Socket, .from = second, .to = first, .rate = rate});
}

int NodeGraph::shared_link(int from_socket, int to_socket) const {
  const auto found =
      std::ranges::find_if(shared_, [=](const Link& link) { return link.from == from_socket && link.to == to_socket; });
  if (found == shared_.end()) throw InternalError("socket {} has no link to socket {}", from_socket, to_socket);
  return static_cast<int>(found - shared_.begin());
}

NodeGraph::Route NodeGraph::route(int from_core, int to_core) const {
  const Link& sender = cores_[from_core];
  const Link& receiver = cores_[to_core];
  Route route{.shared = {shared_link(sender.to, sender.to)}, .limit = std::min(sender.rate, receiver.rate)};
  if (sender.to != receiver.to)
    route.shared.insert(route.shared.end(),
                        {shared_link(sender.to, receiver.to), shared_link(receiver.to, receiver.to)});
  return route;
}

NodeGraph build_node_graph(const NodeSpec& spec, int adapters) {
  NodeGraph graph;
  const int socket = graph.add_socket(spec.memory_bandwidth);
  for (int core = 0; core < spec.cores; ++core) graph.add_core(socket, spec.copy_bandwidth);
  for (int adapter = 0; adapter < adapters; ++adapter) graph.add_adapter(socket, spec.adapter_bandwidth);
  return graph;
}

}  // namespace collsim
