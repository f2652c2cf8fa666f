#include "platform/node/node_graph.hpp"

#include <algorithm>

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

void NodeGraph::connect_sockets(Rate rate) {
  for (int socket = 0; socket < sockets_; ++socket)
    shared_.push_back({.kind = LinkKind::Socket, .from = socket, .to = socket, .rate = rate});
}

void NodeGraph::add_gpus(int count, Rate rate, bool are_wired_directly) {
  gpus_ = count;
  first_nvlink_ = static_cast<int>(shared_.size());
  gpus_are_wired_directly_ = are_wired_directly;
  for (int gpu = 0; gpu < count; ++gpu) {
    if (are_wired_directly) {
      for (int peer = 0; peer < count; ++peer)
        shared_.push_back(
            {.kind = LinkKind::Nvlink, .from = gpu, .to = peer, .rate = rate / std::max(1.0, count - 1.0)});
    } else {
      shared_.insert(shared_.end(), 2, {.kind = LinkKind::Nvlink, .from = gpu, .to = gpu, .rate = rate});
    }
  }
}

void NodeGraph::add_staging(Rate of_socket) {
  first_staging_ = static_cast<int>(shared_.size());
  for (int socket = 0; socket < sockets_; ++socket)
    shared_.insert(shared_.end(), 2, {.kind = LinkKind::Staging, .from = socket, .to = socket, .rate = of_socket});
}

std::vector<int> NodeGraph::route_between_gpus(int from, int to) const {
  if (gpus_are_wired_directly_) return {first_nvlink_ + from * gpus_ + to};
  return {first_nvlink_ + 2 * from, first_nvlink_ + 2 * to + 1};
}

NodeGraph::Route NodeGraph::route(int from_core, int to_core) const {
  const Link& sender = cores_[from_core];
  const Link& receiver = cores_[to_core];
  Route route{.shared = {receiver.to}, .limit = std::min(sender.rate, receiver.rate)};
  if (sender.to != receiver.to) route.shared.push_back(sockets_ + receiver.to);
  return route;
}

NodeGraph build_node_graph(const NodeSpec& spec, int adapters) {
  const MemorySystem memory = spec.memory_system();
  NodeGraph graph;
  for (int socket = 0; socket < spec.sockets; ++socket)
    graph.add_socket(memory.bandwidth / static_cast<double>(spec.sockets));
  if (spec.sockets > 1) graph.connect_sockets(memory.socket_bandwidth);
  for (int core = 0; core < spec.cores; ++core) graph.add_core(core * spec.sockets / spec.cores, spec.copy_bandwidth);
  for (int adapter = 0; adapter < adapters; ++adapter)
    graph.add_adapter(adapter * spec.sockets / adapters, spec.adapter_bandwidth);
  return graph;
}

}  // namespace collsim
