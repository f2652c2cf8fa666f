#include "collectives/common/han.hpp"

#include <utility>
#include <vector>

#include "collectives/common/libnbc.hpp"
#include "collectives/common/pipelining.hpp"
#include "collectives/library.hpp"
#include "collectives/registry.hpp"

namespace collsim::han {
namespace {

using enum Locality;

constexpr RequestId up_request{1};
/// An up part runs beside a low one, so its scratch buffers lie beyond those of any parts that the low one has.
constexpr int scratch_of_low_parts = 4 * Call::scratch_buffers;

// Thresholds: Open MPI v5.0.10, ompi/mca/coll/libnbc/nbc_ibcast.c and nbc_ireduce.c.
constexpr int most_ranks_without_tree = 4;
constexpr Bytes chain_from = 64 * KiB;
constexpr Bytes chain_segment = 8 * KiB;

Choice libnbc_choice(const Shape& shape) {
  const auto named = [&](std::string_view name, Bytes segment = no_bytes) {
    return Choice{.algorithm = &find_algorithm(shape.collective, name), .tuning = {.segment = segment}};
  };
  const bool has_few_ranks = shape.ranks <= most_ranks_without_tree;
  if (shape.collective == Collective::Bcast) return named(has_few_ranks ? "linear" : "binomial");
  if (shape.ranks > 2 && shape.elements() >= floor_power_of_two(shape.ranks)) return named("rabenseifner");
  return has_few_ranks && shape.bytes >= chain_from ? named("pipeline", chain_segment) : named("binomial");
}

/// libnbc's trees swap the root with rank 0, where the blocking ones count on from the root.
Steps libnbc(Call call) {
  const Choice choice = libnbc_choice(call);
  std::vector<Rank> members;
  if (call.root != 0 && choice.algorithm->name != "rabenseifner") {
    members.assign(call.members, call.members + call.ranks);
    std::swap(members.front(), members[call.root]);
    call.members = members.data();
    call.rank = with_root_swapped(call.rank, call.root);
    call.root = 0;
  }
  co_yield with_nonblocking_messages(perform(choice, call), up_request).in(up_request);
}

bool waits(const Step& step) { return step.concerns_messages() && !step.sends() && !step.receives(); }

Shape low_shape(const Shape& shape, Collective collective, Bytes size, const Communicator& node) {
  return shape.as(collective, size).on(node, shape.placement->position_of(Rank{shape.root}));
}

Shape up_shape(const Shape& shape, Collective collective, Bytes size) {
  return shape.as(collective, size)
      .on(shape.communicator->across(Node, shape.root), shape.placement->group_of(Rank{shape.root}));
}

/// The sum of `cost_of_one` over the pieces from `first` on. All but the last are equal.
template <typename CostOfOne>
Cost over_pieces(const Shape& shape, std::int64_t first, CostOfOne cost_of_one) {
  const Blocks pieces = segments_of(shape, shape.bytes);
  if (first >= pieces.count()) return Cost{}.as_bound();
  Cost sum = cost_of_one(pieces.largest());
  for (Cost::Messages& term : sum.path) term.count *= pieces.count() - first - 1;
  sum.reduced_bytes *= static_cast<double>(pieces.count() - first - 1);
  return (sum + cost_of_one(pieces.size(pieces.count() - 1))).as_bound();
}

}  // namespace

Pipeline::Pipeline(const Call& call)
    : call_(call),
      pieces_(segments_of(call, call.bytes)),
      node_sum_(call.scratch(0, call.bytes)),
      is_leader_(by_node::is_leader(call)) {}

Call Pipeline::low(Collective collective, Region input, Region output) const {
  return call_.part(low_shape(call_, collective, output.size, call_.group(Node)), input, output);
}

Call Pipeline::up(Collective collective, Region input, Region output) const {
  Call part = call_.part(up_shape(call_, collective, output.size), input, output);
  part.first_scratch += scratch_of_low_parts;
  return part;
}

Steps Pipeline::reduce_low(std::int64_t piece) const {
  if (!has(piece)) return {};
  return perform(low(Collective::Reduce, pieces_.of(call_.input, piece), pieces_.of(node_sum_, piece)));
}

Steps Pipeline::ireduce_up(std::int64_t piece) const {
  if (!has(piece) || !is_leader_) return {};
  return libnbc(up(Collective::Reduce, pieces_.of(node_sum_, piece), pieces_.of(call_.output, piece)));
}

Steps Pipeline::bcast_up(std::int64_t piece) const {
  if (!has(piece) || !is_leader_) return {};
  return perform(up(Collective::Bcast, {}, pieces_.of(call_.output, piece)));
}

Steps Pipeline::ibcast_up(std::int64_t piece) const {
  if (!has(piece) || !is_leader_) return {};
  return libnbc(up(Collective::Bcast, {}, pieces_.of(call_.output, piece)));
}

Steps Pipeline::bcast_low(std::int64_t piece) const {
  if (!has(piece)) return {};
  return perform(low(Collective::Bcast, {}, pieces_.of(call_.output, piece)));
}

Steps overlap(Steps background, Steps foreground) {
  const Step* next = background.next();
  for (; next != nullptr && !waits(*next); next = background.next()) co_yield *next;
  co_yield foreground;
  for (; next != nullptr; next = background.next()) co_yield *next;
}

Shape first_low(const Shape& shape, Collective collective) {
  return low_shape(shape, collective, segments_of(shape, shape.bytes).largest(),
                   shape.communicator->largest_group(Node));
}

Shape first_up(const Shape& shape, Collective collective) {
  return up_shape(shape, collective, segments_of(shape, shape.bytes).largest());
}

Cost cost_of_later_low(const Shape& shape, Collective collective) {
  return over_pieces(shape, 1, [&](Bytes size) {
    const Shape part = low_shape(shape, collective, size, shape.communicator->largest_group(Node));
    return part.ranks > 1 ? cost_of(shape.library->choose(part), part) : Cost{};
  });
}

Cost cost_of_nonblocking_up(const Shape& shape, Collective collective, std::int64_t first_piece) {
  return over_pieces(shape, first_piece, [&](Bytes size) {
    const Shape part = up_shape(shape, collective, size);
    return cost_of(libnbc_choice(part), part);
  });
}

}  // namespace collsim::han
