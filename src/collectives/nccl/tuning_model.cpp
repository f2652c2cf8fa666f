#include "collectives/nccl/tuning_model.hpp"

#include "collectives/library.hpp"
#include "collectives/nccl/algorithms.hpp"
#include "collectives/registry.hpp"

namespace collsim::nccl {
namespace {

/// The shares of the routes' rate that the model expects of LL128 or a tree, and of NVLS.
constexpr double usual_share = 0.92;
constexpr double nvls_share = 5.0 / 6;

/// An estimate is a latency in microseconds, and a rate in GB/s.
class Estimator {
 public:
  Estimator(const Shape& shape, GpuProtocol protocol)
      : shape_(shape),
        constants_(shape.library->nccl()),
        spec_(gpus_of(shape).spec),
        caps_(constants_.caps[index(spec_.model)]),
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
      case Scheme::Collnet: return chains + constants_.collnet_latency;
      default: return constants_.nvls_latency + 2 * floor_log2(nodes_) * network;
    }
  }

  [[nodiscard]] double rate(Scheme scheme) const {
    constexpr double fastest_nvls_route = 60;
    const double per_head = std::min(fastest_nvls_route, nominal_peer_rate(shape_) / (gpus_ + 1));
    const double all_routes = routes_.count * routes_.rate;
    switch (scheme) {
      case Scheme::Ring: return ring_rate() * shape_.ranks / ring_steps();
      case Scheme::Tree: return tree_rate() / 2 * tree_factor();
      case Scheme::Collnet: return std::min(all_routes, nominal_peer_rate(shape_) / 2);
      case Scheme::Nvls: return nvls_share * gpus_ * per_head;
      default: return nvls_share * std::min(gpus_ * per_head, all_routes / (nodes_ > 2 ? 2 : 1));
    }
  }

 private:
  [[nodiscard]] bool is(GpuProtocol protocol) const { return protocol_ == protocol; }
  [[nodiscard]] std::size_t scale() const { return std::min(nodes_, 3) - 1; }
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
    return sum * (is_old_ || spec_.model < GpuModel::A100 ? 1.9 : 1.4);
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
