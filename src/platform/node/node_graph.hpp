#pragma once

#include <vector>
#include "core/units.hpp"
#include "platform/node/gpu_spec.hpp"
#include "platform/node/node_spec.hpp"

namespace collsim {

/// The links inside a node that messages share: between its sockets, and between its GPUs. Every node of a machine has
/// its own copy of each. Routes are lists of places in `links()`.
class NodeGraph {
 public:
  enum class LinkKind : std::uint8_t {
    /// A socket's memory, which the messages to all its cores share.
    Memory,
    /// Into a socket, shared by the messages from all other sockets.
    Socket,
    /// Out of a GPU or into one, where a switch joins them; otherwise from one GPU to another.
    Nvlink,
    /// Without GPUDirect: through the memory of a socket, to its adapters or from them.
    Staging
  };
  struct Link {
    LinkKind kind;
    Rate rate;
  };

  /// The sockets share the memory's bandwidth evenly. `gpu` is null for a job that uses no GPUs.
  NodeGraph(const NodeSpec& node, const GpuSpec* gpu);

  /// The memories come first, by socket.
  [[nodiscard]] const std::vector<Link>& links() const { return links_; }
  /// The receiver's memory, then the link into its socket if the sender has another.
  [[nodiscard]] std::vector<int> route_between_sockets(int from, int to) const;
  /// The link out of the sender, and then, unless it is the same, the link into the receiver.
  [[nodiscard]] std::vector<int> route_between_gpus(int from, int to) const;
  [[nodiscard]] int staging_of(int socket, bool is_inward) const {
    return first_staging_ + 2 * socket + (is_inward ? 1 : 0);
  }

 private:
  int sockets_;
  int gpus_;
  int first_nvlink_ = 0;
  int first_staging_ = 0;
  bool gpus_are_wired_directly_ = false;
  std::vector<Link> links_;
};

}  // namespace collsim
