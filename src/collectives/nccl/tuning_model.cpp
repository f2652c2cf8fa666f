#include "collectives/nccl/algorithms.hpp"

#include <array>
#include "collectives/library.hpp"
#include "collectives/registry.hpp"

namespace collsim::nccl {
namespace {

/// The shares of the routes' rate that the model expects of LL128 or a tree, and of NVLS.
constexpr double usual_share = 0.92;
constexpr double nvls_share = 5.0 / 6;

// Latencies that are the same in all releases that have the algorithm: of a hop in a node, and of the network.
constexpr double chain_hop = 2.8;
constexpr double direct_hop = 3.7;
constexpr double direct_per_peer = 0.4;
constexpr double direct_network = 31;
constexpr double nvls_network = 18;

// Release 2.28 reworked the estimates of NVLS.
constexpr LibraryVersion reworked_nvls{2, 28};
constexpr double reworked_nvls_tree_network = 20.9;
struct NvlsRates {
  double fastest_route;
  double share;
  /// For a head of NVLSTree, on 1, 2 and more nodes.
  std::array<double, 3> tree_caps;
};
constexpr NvlsRates nvls_on_hopper{.fastest_route = 60, .share = 0.85, .tree_caps = {0, 57.7, 45.5}};
constexpr NvlsRates nvls_on_blackwell{.fastest_route = 90, .share = 0.74, .tree_caps = {0, 96, 80}};

/// An estimate is a latency in microseconds, and a rate in GB/s.
class Estimator {
 public:
  Estimator(const Shape& shape, GpuProtocol protocol)
      : shape_(shape),
        constants_(shape.library->nccl()),
        spec_(gpus_of(shape).spec),
        caps_(constants_.caps_for(spec_.model)),
        routes_(routes_of(shape)),
        protocol_(protocol),
        nodes_(shape.nodes()),
        gpus_(shape.placement->most_ranks_per_node()),
        is_old_(is_before_pxn(shape)) {}

  [[nodiscard]] double latency(Scheme scheme) const {
    const double network = constants_.tree.network[index(protocol_)];
    const double chains = constants_.tree.base[index(protocol_)] + 2 * (gpus_ - 1) * hop_in_node(constants_.tree);
    switch (scheme) {
      case Scheme::Ring: return traits(shape_.collective).rooted ? chain_latency() : ring_latency();
      case Scheme::Tree: return chains + 2 * floor_log2(nodes_) * network;
      case Scheme::CollnetChain: return (is_old_ ? chains : 2 * (gpus_ - 1) * chain_hop) + constants_.collnet_latency;
      case Scheme::CollnetDirect:
        return 2 * (std::min(1, gpus_ - 1) * direct_hop + (gpus_ - 1) * direct_per_peer) + direct_network;
      case Scheme::Pat: return 8 + floor_log2(nodes_) * network / 3.5 + 2.8 * shape_.ranks;
      case Scheme::Nvls: return constants_.nvls_latency + (nodes_ > 1 ? nvls_network : 0);
      default:
        return constants_.nvls_latency +
               2 * floor_log2(nodes_) * (has_reworked_nvls() ? reworked_nvls_tree_network : network);
    }
  }

  [[nodiscard]] double rate(Scheme scheme) const {
    switch (scheme) {
      case Scheme::Ring: return ring_rate() * shape_.ranks / ring_steps();
      case Scheme::Tree: return tree_rate() / 2 * tree_factor();
      case Scheme::CollnetChain: return collnet_rate();
      case Scheme::CollnetDirect:
        // It runs at full speed only with an adapter for each GPU.
        return collnet_rate() * 2 / (1 + 1.0 * gpus_ / count_heads(shape_)) *
               (spec_.model.compute_capability >= GpuModel::hopper ? 0.85 : 1);
      case Scheme::Pat: return 0.75 * routes_.count * routes_.rate;
      case Scheme::Nvls: return nvls_rate(false);
      // NCCL corrects it as a tree on Blackwell with x86 hosts. Those of a domain of several hosts are ARM's.
      default: return nvls_rate(true) * (is_blackwell(shape_) && spec_.domain_nodes == 1 ? tree_factor() : 1);
    }
  }

 private:
  [[nodiscard]] bool is(GpuProtocol protocol) const { return protocol_ == protocol; }
  [[nodiscard]] std::size_t scale() const { return std::min(nodes_, 3) - 1; }
  [[nodiscard]] bool has_reworked_nvls() const { return shape_.library->version() >= reworked_nvls; }

  [[nodiscard]] double collnet_rate() const {
    return std::min(routes_.count * routes_.rate, nominal_peer_rate(shape_) / 2);
  }

  [[nodiscard]] double nvls_rate(bool is_tree) const {
    const NvlsRates& rates = is_blackwell(shape_) ? nvls_on_blackwell : nvls_on_hopper;
    const int heads = count_heads(shape_);
    const double in_node = std::min(rates.fastest_route, nominal_peer_rate(shape_) / (heads + 1));
    const double one_way = rates.share * in_node * (heads - 1) / heads;
    if (traits(shape_.collective).blocked) return heads * one_way * (gpus_ - 1) / gpus_;
    const double network = nodes_ > 1 ? routes_.count * routes_.rate / routes_.distinct : unlimited.value();
    if (!has_reworked_nvls()) return nvls_share * heads * std::min(in_node, network / (is_tree && nodes_ > 2 ? 2 : 1));
    double per_head = std::min(2 * one_way, network * (is_tree && nodes_ == 2 ? 2 : 1));
    if (is_tree) per_head = std::min(per_head, rates.tree_caps[scale()]);
    return heads * per_head * shape_.ranks / ring_steps();
  }
  [[nodiscard]] int ring_steps() const {
    if (traits(shape_.collective).rooted) return shape_.ranks;
    return (shape_.collective == Collective::Allreduce ? 2 : 1) * (shape_.ranks - 1);
  }

  [[nodiscard]] double hop_in_node(const Constants::Latencies& table) const {
    const double hop = (spec_.nvlink == Nvlink::None ? table.pcie : table.nvlink)[index(protocol_)];
    return is_old_ && is(GpuProtocol::LL) && nodes_ > 1 ? 1.8 * hop : hop;
  }

  [[nodiscard]] double chain_latency() const {
    const bool has_one_order = routes_.distinct == 1;
    const Constants::Latencies& table = is(GpuProtocol::Simple) && !has_one_order ? constants_.tree : constants_.ring;
    const double hop = nodes_ > 1 ? table.network[index(protocol_)] : hop_in_node(table);
    return constants_.ring.base[index(protocol_)] + (has_one_order ? 1 : shape_.ranks) * hop;
  }

  [[nodiscard]] double ring_latency() const {
    const bool is_allreduce = shape_.collective == Collective::Allreduce;
    const int crossings = (is_allreduce ? 2 : 1) * (nodes_ - 1);
    const double network = (gpus_ == 1 && !is_old_ ? constants_.tree : constants_.ring).network[index(protocol_)];
    const double least_hop =
        is_old_ || nodes_ == 1 ? 0 : (spec_.has_amd_host ? 2 : 1) * (is(GpuProtocol::Simple) ? 3 : 1);
    const double sum = constants_.ring.base[index(protocol_)] +
                       (ring_steps() - crossings) * std::max(least_hop, hop_in_node(constants_.ring)) +
                       crossings * network;
    const Bytes plateau_from = Bytes(is_old_ ? 4096 : 64 * routes_.channels) * shape_.ranks;
    if (!is_allreduce || !is(GpuProtocol::Simple) || nodes_ == 1 || shape_.bytes < plateau_from) return sum;
    return sum * (is_old_ || spec_.model.compute_capability < GpuModel::ampere ? 1.9 : 1.4);
  }

  [[nodiscard]] double ll_cap() const {
    if (nodes_ == 1) return caps_.ll_on_one_node;
    return (spec_.has_amd_host ? constants_.ll_cap_on_amd : constants_.ll_cap_elsewhere)[scale() - 1];
  }

  [[nodiscard]] double ll128_cap(double usual) const {
    const Collective collective =
        shape_.collective == Collective::ReduceScatterBlock ? Collective::ReduceScatter : shape_.collective;
    return routes_.count * (constants_.ll128_caps.contains(collective) ? constants_.ll128_caps.at(collective) : usual);
  }

  [[nodiscard]] double ring_rate() const {
    const double all = routes_.count * routes_.rate;
    if (is(GpuProtocol::Simple)) return all;
    if (is(GpuProtocol::LL128))
      return std::min((is_old_ && gpus_ < 2 ? 0.7 : usual_share) * all, ll128_cap(caps_.ring_ll128));
    const bool reduces_at_each_step =
        shape_.collective == Collective::Allreduce || shape_.collective == Collective::Reduce;
    return std::min(all / (!is_old_ ? 2 : nodes_ == 1 && !reduces_at_each_step ? 3 : 4), ll_cap());
  }

  [[nodiscard]] double tree_rate() const {
    double all = routes_.count * routes_.rate;
    // Between two nodes, a tree sends only half as much as inside them.
    if (nodes_ == 2 && gpus_ > 1) all = std::clamp(nominal_peer_rate(shape_), all, 2 * all);
    all = std::min(usual_share * all, routes_.count * caps_.tree[scale()]);
    if (is(GpuProtocol::LL)) all = std::min(all / 3.8, ll_cap());
    if (is(GpuProtocol::LL128))
      all = std::min(all * (nodes_ == 1 ? 7.0 / 9 : constants_.tree_ll128_share), ll128_cap(caps_.tree_ll128[scale()]));
    return gpus_ == 1 && !is_old_ ? 0.85 * all : all;
  }

  [[nodiscard]] double tree_factor() const {
    const std::vector<double>& factors = constants_.tree_factors[index(protocol_)];
    const std::size_t doublings = std::bit_width(static_cast<std::uint64_t>(shape_.bytes.value() >> 7));
    return doublings < factors.size() ? factors[doublings] : 1;
  }

  const Shape& shape_;
  const Constants& constants_;
  const GpuSpec& spec_;
  const Constants::Caps& caps_;
  Routes routes_;
  GpuProtocol protocol_;
  int nodes_;
  int gpus_;
  bool is_old_;
};

}  // namespace

Seconds estimate(const Algorithm& algorithm, const Shape& shape) {
  const Pairing& pairing = pairing_of(algorithm);
  if (pairing.scheme == Scheme::PointToPoint || shape.ranks == 1) return {};
  const Estimator estimator(shape, pairing.protocol);
  return (estimator.latency(pairing.scheme) + shape.total().real() / (1000 * estimator.rate(pairing.scheme))) *
         microsecond;
}

Choice cheapest(const Shape& shape, std::string_view prefix) {
  Choice best;
  Seconds least;
  for (const Algorithm* algorithm : gpu_algorithms_for(shape.collective)) {
    if (!algorithm->name.starts_with(prefix) || (algorithm->too_small != nullptr && algorithm->too_small(shape)))
      continue;
    const Seconds time = estimate(*algorithm, shape);
    if (best.algorithm != nullptr && time >= least) continue;
    best.algorithm = algorithm;
    least = time;
  }
  return best;
}

}  // namespace collsim::nccl
