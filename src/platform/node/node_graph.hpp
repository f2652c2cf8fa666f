#pragma once

#include <cstdint>
#include <vector>

#include "core/units.hpp"
#include "platform/node/node_spec.hpp"

namespace collsim {

/// The inside of a node: cores and adapters, each attached to a socket, sockets joined to each other, and GPUs. All
/// nodes of a platform have the same graph.
class NodeGraph {
 public:
  enum class LinkKind : std::uint8_t {
    /// From a core to its socket. It limits each message by itself, since one core copies that.
    Core,
    /// From a socket to itself: its memory, which the messages to all its cores share.
    Memory,
    /// Into a socket, shared by the messages from all other sockets.
    Socket,
    /// From an adapter to its socket. It limits the adapter's cable.
    Pcie,
    /// Out of a GPU or into one, where a switch joins them; otherwise from one GPU to another.
    Nvlink,
    /// Without GPUDirect: through the memory of a socket, to its adapters or from them.
    Staging
  };

  /// `from` and `to` are numbers among the cores, sockets, adapters or GPUs, as the kind says.
  struct Link {
    LinkKind kind;
    int from;
    int to;
    Rate rate;
  };

  /// From one core to another.
  struct Route {
    /// Places in `shared_links()`: the receiver's memory, then the link into its socket if the sender has another.
    std::vector<int> shared;
    /// The most that one message gets, however idle those are.
    Rate limit;
  };

  // Each of these returns the number of what it adds.
  int add_socket(Rate memory_bandwidth);
  int add_core(int socket, Rate copy_bandwidth);
  int add_adapter(int socket, Rate pcie_bandwidth);
  /// Gives each socket a link from all others. Call it once, after the last `add_socket`.
  void connect_sockets(Rate rate);
  /// `rate` is what one GPU can send to all others together. Call it once, after `connect_sockets`.
  void add_gpus(int count, Rate rate, bool are_wired_directly);
  void add_staging(Rate of_socket);

  /// Those of the kind Memory, by socket, then those of the kind Socket, then Nvlink. Each node of a machine has a
  /// capacity for each.
  [[nodiscard]] const std::vector<Link>& shared_links() const { return shared_; }
  /// A place in `shared_links()`.
  [[nodiscard]] int staging_of_adapter(int adapter, bool is_inward) const {
    return first_staging_ + 2 * adapters_[adapter].to + (is_inward ? 1 : 0);
  }
  [[nodiscard]] int socket_count() const { return sockets_; }
  [[nodiscard]] int core_count() const { return static_cast<int>(cores_.size()); }
  [[nodiscard]] const Link& link_of_adapter(int adapter) const { return adapters_[adapter]; }
  [[nodiscard]] int socket_of_core(int core) const { return cores_[core].to; }
  [[nodiscard]] Route route(int from_core, int to_core) const;
  /// Places in `shared_links()`: the link out of the sender, and then, unless it is the same, the link into the
  /// receiver.
  [[nodiscard]] std::vector<int> route_between_gpus(int from, int to) const;

 private:
  int sockets_ = 0;
  int gpus_ = 0;
  int first_nvlink_ = 0;
  int first_staging_ = 0;
  bool gpus_are_wired_directly_ = false;
  std::vector<Link> cores_;
  std::vector<Link> adapters_;
  std::vector<Link> shared_;
};

/// The cores are divided evenly among the sockets, and so are the memory's bandwidth and the adapters.
[[nodiscard]] NodeGraph build_node_graph(const NodeSpec& spec, int adapters);

}  // namespace collsim
