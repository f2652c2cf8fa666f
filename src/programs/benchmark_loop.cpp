#include "programs/benchmark_loop.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/random.hpp"
#include "programs/job.hpp"
#include "programs/runtime/local_work.hpp"
#include "programs/runtime/nonblocking.hpp"

namespace collsim {
namespace {

constexpr Step end_call{.kind = Step::Kind::EndCall};

// These two keep their large temporaries out of the loop's frame, which every rank holds.
Steps one_call(const Choice& choice, const Shape& shape, int rank) { return perform(choice, Call::of(shape, rank)); }

Steps barrier(const Shape& shape, int rank) { return perform(Call::of(shape.as(Collective::Barrier, no_bytes), rank)); }

Steps loop_of_calls(Method method, int calls, Choice choice, Shape shape, int rank, Seconds overhead,
                    std::optional<Bytes> buffers) {
  const bool separated = separates_calls(method, shape.called());
  const bool rotates = method == Method::Imb3 && traits(shape.collective).rooted;
  if (buffers) co_yield step::use_buffers(*buffers);
  for (int call = 0; call < calls; ++call) {
    if (separated) co_yield barrier(shape, rank);
    co_yield step::start_clock;
    if (overhead > Seconds(0)) co_yield step::overhead(overhead);
    co_yield one_call(choice, shape, rank);
    if (!separated && call + 1 < calls && method != Method::NcclTests) co_yield end_call;
    co_yield step::stop_clock;
    if (rotates) shape.root = (shape.root + 1) % shape.ranks;
  }
}

Steps loop_with_computation(const BenchmarkLoop* loop, Shape shape, const Machine* machine, int rank) {
  constexpr RequestId request{1};
  if (machine->uses_cache()) co_yield step::use_buffers(loop->call().working_set());
  for (int call = 0; call < loop->calls; ++call) {
    if (loop->method != Method::Single) co_yield barrier(shape, rank);
    co_yield step::start_clock;
    co_yield step::overhead(call_overhead(shape, machine, Rank{rank}));
    co_yield start_call(ending_late(one_call(loop->choice, shape, rank), skew(shape, machine)), request, request,
                        Context::World, machine, Rank{rank}, mix(rank, call));
    co_yield step::compute(loop->computation);
    co_yield enter_library;
    co_yield wait_for_call(request);
    co_yield leave_library;
    co_yield step::stop_clock;
  }
}

}  // namespace

int calls_to_replay(Method method, Collective collective, Bytes size, double messages_per_call) {
  if (method == Method::Single) return 1;
  if (method == Method::NcclTests) {
    // The pipeline of a chain fills over several calls. In a pattern, a slow rank holds up one more neighbour with
    // each.
    const bool overlaps = traits(collective).overlaps;
    const double most = overlaps || traits(collective).pattern ? 32 : 3;
    return static_cast<int>(
        std::clamp((overlaps ? 1 << 19 : 1 << 15) / std::max(1.0, messages_per_call), overlaps ? 4.0 : 1.0, most));
  }
  const auto affordable = [&](double budget, double least, double most) {
    return std::min(imb_repetitions(size),
                    static_cast<int>(std::clamp(budget / std::max(1.0, messages_per_call), least, most)));
  };
  // Overlapping calls settle only over a whole turn of the root, so they get all that can be afforded. Elsewhere
  // every call is much like the first.
  if (overlaps_calls(method, collective)) return affordable(1 << 18, 2, 1000);
  return affordable(1 << 15, 1, traits(collective).pattern ? most_pattern_calls : 3);
}

Shape BenchmarkLoop::played_shape() const {
  Shape played = shape();
  played.most_rounds = most_rounds;
  if (most_segments != all_rounds)
    played.bytes = std::min(played.bytes, resolve(choice, played).tuning.segment * most_segments);
  played.thinning.shifts_per_node = shifts_per_node;
  return played;
}

TimedCall BenchmarkLoop::call() const {
  return {.shape = shape(),
          .choice = choice,
          .size = operation.bytes,
          .method = method,
          .job_ranks_per_node = world().placement().most_ranks_per_node(),
          .is_uneven = operation.counts && !operation.counts->are_equal()};
}

Steps BenchmarkLoop::steps(const Machine* machine, int rank) const {
  const Shape played = played_shape();
  if (computation > Seconds(0)) return loop_with_computation(this, played, machine, rank);
  const bool uses_cache = machine != nullptr && machine->uses_cache();
  // Calls that overlap hide one rank's delay behind the others' work.
  const Seconds waiting = overlaps_calls(method, played.called()) ? Seconds(0) : skew(played, machine);
  return loop_of_calls(method, calls, choice, played, rank, call_overhead(played, machine, Rank{rank}) + waiting,
                       uses_cache ? std::optional(call().working_set()) : std::nullopt);
}

Steps BenchmarkLoop::steps_of(std::size_t /*phase*/, int rank) const { return one_call(choice, played_shape(), rank); }

Timing BenchmarkLoop::summarise(const Clocks& clocks) const {
  /// Recalled: what a thread takes to launch a kernel on a GPU that it has to switch to.
  constexpr Seconds launch_time{4e-6};
  const Timing on_gpus = time_per_call(clocks);
  const Seconds launching = launch_time * gpus_per_thread;
  return gpus_per_thread > 1 && launching > on_gpus.mean && on_gpus.mean > Seconds(0)
             ? on_gpus.scaled(launching / on_gpus.mean)
             : on_gpus;
}

Timing BenchmarkLoop::time_per_call(const Clocks& clocks) const {
  if (method != Method::NcclTests || calls >= iterations)
    return clocks.per_call(calls, traits(operation.collective).time_divisor);
  const CollectiveTraits& kind = traits(operation.collective);
  const std::span<const Seconds> later = std::span(clocks.laps).subspan(calls / 2);
  const Seconds mean_lap = sum_of(later) / static_cast<double>(later.size() * clocks.totals.size());
  // Where all wait for all, a rank that leaves the first call early waits that much longer in the second.
  const Seconds period = calls == 1 && !kind.pattern ? std::ranges::max(clocks.totals) : mean_lap;
  Clocks whole = clocks;
  // In a pattern, a slow rank holds up only those near it.
  for (Seconds& total : whole.totals)
    total += (kind.pattern ? std::max(period, total / static_cast<double>(calls)) : period) * (iterations - calls);
  whole.messages = clocks.messages * iterations / calls;
  return whole.per_call(iterations);
}

std::vector<Phase> BenchmarkLoop::phases() const {
  return {
      {.name = std::string(traits(operation.collective).name), .call = call(), .is_started = computation > Seconds(0)}};
}

Work BenchmarkLoop::with_loop(Work of_one_call) const {
  const double ranks = world().size();
  of_one_call.calls = calls;
  of_one_call.barrier_messages = separates_calls(method, operation.collective) ? ranks * std::log2(ranks) : 0;
  of_one_call.is_sample = most_rounds != all_rounds;
  return of_one_call;
}

Work BenchmarkLoop::work() const { return with_loop(estimate_work(choice, played_shape())); }

nlohmann::json BenchmarkLoop::to_json() const {
  return {{"call", call_to_json(operation, choice)},
          {"method", method},
          {"calls", calls},
          {"computation", computation.value()}};
}

Work BenchmarkLoop::plan_replay(int most_rounds_played) {
  const Work whole = estimate_work(choice, shape());
  calls = calls_to_replay(method, operation.collective, operation.bytes, whole.messages);
  if (method == Method::NcclTests) calls = std::min(calls, iterations);
  most_rounds = std::min(most_rounds, most_rounds_played);
  if (most_rounds < (library->is_nccl() ? all_rounds : world().size())) {
    // A schedule that is hardly shorter for it is played whole.
    if (const Work sampled = work(); sampled.messages < 0.99 * whole.messages) return sampled;
  }
  most_rounds = all_rounds;
  return with_loop(whole);
}

std::optional<Program::Sample> BenchmarkLoop::sample() const {
  if (most_rounds == all_rounds) return std::nullopt;
  std::unique_ptr<BenchmarkLoop> bare = std::make_unique<BenchmarkLoop>(*this);
  bare->most_rounds = 0;
  const double fixed = bare->work().messages;
  const double sampled = work().messages - fixed;
  if (sampled <= 0) return std::nullopt;
  const double all = estimate_work(choice, shape()).messages - fixed;
  return Sample{
      .without_rounds = std::move(bare), .scales = {{.rounds = all / sampled}}, .messages_left_out = all - sampled};
}

}  // namespace collsim
