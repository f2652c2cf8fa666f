#include "platform/node/node_graph.hpp"
#include <algorithm>

namespace collsim {

NodeGraph::NodeGraph(const NodeSpec& node, const GpuSpec* gpu) : sockets_(node.sockets), gpus_(node.gpus) {
  const auto add = [this](int count, LinkKind kind, Rate rate) {
    const int first = static_cast<int>(links_.size());
    links_.insert(links_.end(), count, {.kind = kind, .rate = rate});
    return first;
  };
  const MemorySystem memory = node.memory_system();
  add(sockets_, LinkKind::Memory, memory.bandwidth / static_cast<double>(sockets_));
  if (sockets_ > 1) add(sockets_, LinkKind::Socket, memory.socket_bandwidth);
  if (gpu == nullptr) return;

  gpus_are_wired_directly_ = gpu->nvlink == Nvlink::Direct;
  first_nvlink_ = gpus_are_wired_directly_
                      ? add(gpus_ * gpus_, LinkKind::Nvlink, gpu->peer_rate() / std::max(1.0, gpus_ - 1.0))
                      : add(2 * gpus_, LinkKind::Nvlink, gpu->peer_rate());
  if (!gpu->has_gpudirect) first_staging_ = add(2 * sockets_, LinkKind::Staging, gpu->staging_rate());
}

std::vector<int> NodeGraph::route_between_sockets(int from, int to) const {
  return from == to ? std::vector{to} : std::vector{to, sockets_ + to};
}

std::vector<int> NodeGraph::route_between_gpus(int from, int to) const {
  if (gpus_are_wired_directly_) return {first_nvlink_ + from * gpus_ + to};
  return {first_nvlink_ + 2 * from, first_nvlink_ + 2 * to + 1};
}

}  // namespace collsim
