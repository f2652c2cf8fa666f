#include "engines/job.hpp"

#include <algorithm>
#include <numeric>

#include "core/error.hpp"
#include "core/quantity.hpp"
#include "engines/noise.hpp"
#include "engines/one_at_a_time.hpp"
#include "engines/workload.hpp"

namespace collsim {

Shape Operation::shape(const Placement& placement, const Library& library) const {
  constexpr Bytes float_size{4};
  const int ranks = placement.ranks();
  const CollectiveTraits& kind = traits(collective);
  const bool is_vector = bytes_are_vector && collective == Collective::ReduceScatter;
  const Bytes most = kind.blocked && !is_vector ? max_size / ranks : max_size;
  if (bytes > most) {
    throw InputError("{} of {} on {} ranks is past the limit of {} in one buffer; lower --sizes", kind.name,
                     format_size(bytes), ranks, format_size(max_size));
  }
  Shape shape{.collective = collective,
              .ranks = ranks,
              .bytes = bytes,
              .element = element,
              .root = kind.rooted ? root : 0,
              .placement = &placement,
              .library = &library};
  if (element == no_bytes) {
    const bool in_floats = counts ? counts->are_multiples_of(float_size) : bytes.value() % float_size.value() == 0;
    shape.element = kind.reduces && in_floats ? float_size : Bytes(1);
  }
  if (counts) {
    shape.blocks = counts->sent_by(0);
    if (collective == Collective::Alltoallv) shape.counts = counts.get();
  } else if (is_vector) {
    shape.blocks = Blocks::balanced(ranks, bytes, shape.element);
    shape.bytes = bytes / ranks;
  } else if (kind.blocked) {
    shape.blocks = Blocks::equal(ranks, bytes);
  }
  return shape;
}

Shape Job::played_shape() const {
  Shape played = shape();
  played.most_rounds = most_rounds;
  return played;
}

std::shared_ptr<const Machine> Job::loaded_machine() const {
  if (machine->platform().node.cache == no_bytes || workload) return machine;
  const Shape call = shape();
  // Of the root's node.
  const auto buffers = [&](int rank) { return call.input_size(rank).real() + call.output_size(rank).real(); };
  const int others = machine->placement().most_ranks_per_node() - 1;
  return std::make_shared<const Machine>(
      machine->with_working_set(buffers(call.root) + others * buffers((call.root + 1) % call.ranks)));
}

std::shared_ptr<const Machine> Job::machine_on(Platform platform) const {
  return std::make_shared<const Machine>(std::make_shared<const Platform>(std::move(platform)), machine->layout(),
                                         library->eager_limits());
}

bool overlaps_calls(Method method, Collective collective) {
  return method != Method::Single && !separates_calls(method, collective) && traits(collective).overlaps;
}

bool Job::calls_are_apart() const { return calls == 1 || !overlaps_calls(method, operation.collective); }

Steps Job::program(int rank) const {
  return on_platform(
      workload ? workload->steps(machine.get(), rank) : benchmark_loop(method, calls, choice, played_shape(), rank),
      machine->platform(), rank);
}

Steps on_platform(Steps steps, const Platform& platform, std::uint64_t draw) {
  if (platform.node.noise > Seconds(0))
    steps = with_noise(std::move(steps), platform.node.noise, mix(seed_for(platform.seed, Purpose::Noise), draw));
  if (platform.one_at_a_time) return one_at_a_time(std::move(steps));
  return steps;
}

Timing summarise(const Clocks& clocks, Collective collective, int calls) {
  const double divisor = static_cast<double>(calls) * traits(collective).time_divisor;
  const double ranks = static_cast<double>(clocks.totals.size());
  const auto [least, most] = std::ranges::minmax(clocks.totals);
  const Seconds mean = std::accumulate(clocks.totals.begin(), clocks.totals.end(), Seconds(0)) / ranks;
  Timing timing{least / divisor, most / divisor, std::clamp(mean, least, most) / divisor,
                (clocks.messages + calls / 2) / calls, clocks.laps};
  for (Seconds& lap : timing.laps) lap = lap / ranks;
  return timing;
}

}  // namespace collsim
