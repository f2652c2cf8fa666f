#include "collectives/nccl/channels.hpp"

#include <absl/container/inlined_vector.h>
#include <cmath>
#include <limits>
#include <utility>

#include "collectives/library.hpp"

namespace collsim::nccl {
namespace {

constexpr double gigabyte = 1e9;
/// NCCL takes a route's rate from a ladder, whose steps are this share of InfiniBand's rates.
constexpr double share_of_line_rate = 0.96;

/// Unless every slice is played, a call is merged down to about this many messages.
constexpr std::int64_t messages_per_call = 1 << 17;

/// All rings through four GPUs. Between them they use each direct link twice.
constexpr std::array<std::array<int, 4>, 6> rings_of_four{
    {{0, 1, 2, 3}, {0, 3, 2, 1}, {0, 1, 3, 2}, {0, 2, 3, 1}, {0, 2, 1, 3}, {0, 3, 1, 2}}};

int rails_in_reach(const Shape& shape) {
  const Placement& placement = *shape.placement;
  std::uint64_t rails = 0;
  for (const Rank rank : placement.members(placement.largest_group()))
    rails |= std::uint64_t{1} << gpus_of(shape).rail_of(placement.location_of(rank).device) % 64;
  return std::popcount(rails);
}

Routes routes_in_one_node(const Shape& shape) {
  const GpuSpec& spec = gpus_of(shape).spec;
  const double total = nominal_peer_rate(shape);
  const int links = static_cast<int>(std::lround(total * gigabyte / spec.model.per_nvlink.value()));
  const int count = spec.nvlink == Nvlink::None ? 1 : std::clamp(links, 1, is_blackwell(shape) ? 8 : 12);
  const int orders = shape.ranks == max_gpus_wired_directly ? static_cast<int>(rings_of_four.size()) : shape.ranks - 1;
  return {.count = count, .rate = total / count, .distinct = spec.nvlink == Nvlink::Direct ? std::max(1, orders) : 1};
}

Routes routes_between_nodes(const Shape& shape) {
  const GpuNodes& nodes = gpus_of(shape);
  const double rate = std::min(nodes.link_rate * share_of_line_rate, nodes.spec.model.pcie).value() / gigabyte;
  // Each GPU is the last of one route, which it does not pass on inside the node.
  const int carried = static_cast<int>(nominal_peer_rate(shape) / rate) + (nodes.spec.nvlink == Nvlink::None ? 0 : 1);
  const int count = std::clamp(carried, 1, rails_in_reach(shape));
  return {.count = count, .rate = rate, .distinct = count};
}

/// NCCL's own rule: it drops channels, and then halves their threads, until each thread has enough to do.
void fit_to_size(Channels& channels, const Shape& shape, Scheme scheme) {
  const bool is_ring = scheme == Scheme::Ring;
  const bool is_slow = channels.routes.count * channels.routes.rate <= 12;
  channels.threads = std::array{512, 640, is_ring && is_slow ? 256 : 512}[index(channels.protocol)];
  const std::int64_t per_thread =
      std::array<std::int64_t, 3>{is_ring ? 8 * shape.ranks : 8, 8, 64}[index(channels.protocol)];
  const std::int64_t size = shape.total().value();
  channels.count =
      static_cast<int>(std::clamp<std::int64_t>(size / (channels.threads * per_thread), 1, channels.routes.channels));
  while (size < channels.threads * per_thread && channels.threads % 128 == 0) channels.threads /= 2;
}

}  // namespace

const GpuNodes& gpus_of(const Shape& shape) { return *shape.placement->gpus(); }

bool is_before_pxn(const Shape& shape) { return shape.library->version() < LibraryVersion{2, 12}; }

bool is_blackwell(const Shape& shape) { return gpus_of(shape).spec.model.compute_capability >= GpuModel::blackwell; }

double nominal_peer_rate(const Shape& shape) {
  const GpuNodes& nodes = gpus_of(shape);
  const GpuModel& sheet = nodes.spec.model;
  const double reached = nodes.spec.nvlink == Nvlink::Direct && nodes.gpus > 1
                             ? std::max(1, shape.placement->most_ranks_per_node() - 1) / (nodes.gpus - 1.0)
                             : 1;
  return reached * (nodes.spec.nvlink == Nvlink::None ? sheet.pcie : sheet.all_nvlinks()).value() / gigabyte;
}

Routes routes_of(const Shape& shape) {
  Routes routes = shape.nodes() == 1 ? routes_in_one_node(shape) : routes_between_nodes(shape);
  const bool is_hopper = gpus_of(shape).spec.model.compute_capability >= GpuModel::hopper;
  if (routes.rate >= 25 && !(is_hopper && routes.rate < 50 && routes.count > 4)) {
    routes.count *= 2;
    routes.rate /= 2;
  }
  routes.channels = 2 * routes.count;
  if (is_hopper && shape.nodes() > 1 && routes.rate > 45 && routes.channels < 16) routes.channels *= 2;
  routes.channels = std::min(routes.channels, shape.library->nccl().most_channels);
  return routes;
}

int count_heads(const Shape& shape) {
  return std::min(most_heads, shape.nodes() == 1 ? shape.ranks : rails_in_reach(shape));
}

Channels::Channels(const Shape& shape, Scheme scheme, GpuProtocol chosen) : protocol(chosen), routes(routes_of(shape)) {
  const int nvls_channels = !is_blackwell(shape) ? 16 : shape.nodes() == 1 ? 24 : 32;
  const int trees = shape.nodes() > 1 && (scheme == Scheme::Tree || scheme == Scheme::NvlsTree) ? 2 : 1;
  fit_to_size(*this, shape, scheme);
  if (uses_nvls(scheme)) count = nvls_channels;
  // Every channel serves every head's share.
  if (has_heads(scheme)) routes.distinct = count_heads(shape);
  channel_sets = has_heads(scheme) ? routes.distinct * trees : std::min(count, routes.distinct * trees);
  // A merged chunk crosses a link in one burst, and holds up the chunks that fill and drain other pipelines. Under NVLS
  // the links are full anyway. Elsewhere that costs up to 18%, so it is left to a sample.
  const bool is_pipeline_of_channels =
      !uses_nvls(scheme) && (scheme != Scheme::Ring || traits(shape.collective).rooted);
  const bool merges =
      !gpus_of(shape).plays_every_slice && (!is_pipeline_of_channels || shape.most_rounds != all_rounds);
  most_messages = merges ? messages_per_call / (std::int64_t{shape.ranks} * channel_sets)
                         : std::numeric_limits<std::int64_t>::max();
}

Bytes Channels::slot() const { return std::array{32 * KiB, Bytes(576'000), 512 * KiB}[index(protocol)]; }

ChannelUse Channels::use(PathType path_type) const {
  return {.half_channels = static_cast<std::uint8_t>(std::max(1, 2 * count / channel_sets)),
          .warps = static_cast<std::uint8_t>(threads / 32),
          .protocol = protocol,
          .path_type = path_type};
}

Route::Route(const Shape& shape, const Routes& routes, int number)
    : placement_(shape.placement),
      number_(number % routes.distinct),
      distinct_(routes.distinct),
      is_alone_on_node_(placement_->most_ranks_per_node() == 1),
      is_permutation_(shape.nodes() == 1 && routes.distinct > 1) {}

int Route::entry_of(int node) const {
  const GpuNodes& hardware = *placement_->gpus();
  const std::span<const Rank> members = placement_->members(node);
  if (hardware.adapters >= hardware.gpus) return number_ * gpus_on(node) / distinct_;
  absl::InlinedVector<int, 8> first_on_rail;
  for (int position = 0, last_rail = -1; position < gpus_on(node); ++position) {
    const int rail = hardware.rail_of(placement_->location_of(members[position]).device);
    if (std::exchange(last_rail, rail) != rail) first_on_rail.push_back(position);
  }
  return first_on_rail[number_ * first_on_rail.size() / distinct_];
}

int Route::rank_at(int node, int place) const {
  const int size = gpus_on(node);
  int position = (entry_of(node) + size - place) % size;
  if (is_permutation_)
    position = size == max_gpus_wired_directly ? rings_of_four[number_][place] : place * (number_ + 1) % size;
  return static_cast<int>(placement_->members(node)[position]);
}

int Route::place_of(int rank) const {
  int place = 0;
  while (rank_at(node_of(rank), place) != rank) ++place;
  return place;
}

int Route::rank_in_ring(int position) const {
  position = (position + placement_->ranks()) % placement_->ranks();
  const int node = placement_->group_of(placement_->by_group()[position]);
  return rank_at(node, position - static_cast<int>(placement_->starts()[node]));
}

Step launch(const Shape& shape, Scheme scheme, GpuProtocol protocol) {
  const Constants& constants = shape.library->nccl();
  // A kernel starts alike for rings and trees. Where a table has less for one, it has moved that into the hops.
  const double base = std::max(constants.ring.base[index(protocol)], constants.tree.base[index(protocol)]);
  return step::overhead((uses_nvls(scheme) ? constants.nvls_latency : base) * gpus_of(shape).spec.launch_factor *
                        microsecond);
}

Steps on_channel_set(const Shape& shape, int channel_set, Steps steps) {
  // NCCL never splits a communicator, so the contexts that are kept for that are free.
  return beside(std::move(steps).in(static_cast<Context>(index(shape.communicator->context()) + 1 + channel_set)));
}

Step send_on_channel(Region data, Rank to, ChannelUse use) {
  Step send = step::post_send(data, to);
  send.channel = use;
  return send;
}

}  // namespace collsim::nccl
