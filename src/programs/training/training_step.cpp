#include "programs/training/costs.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "core/lists.hpp"
#include "core/quantity.hpp"

namespace collsim {
namespace {

using enum Collective;
using Actions = std::vector<Action>;

/// Four of five measured steps were within this factor; see docs/accuracy.md.
constexpr double doubt_of_estimates = 1.1;
constexpr std::string_view bubble = "pipeline bubble";

// A pass receives under two requests, and the next pass under the two after those.
constexpr RequestId beside_computation{1};
constexpr RequestId weights_request{2};
constexpr RequestId gradients_request{3};
constexpr RequestId sends_request{4};
constexpr int first_request_of_receives = 5;

Action compute(Seconds time) { return {.duration = time}; }

class StepBuilder {
 public:
  StepBuilder(const Training& training, const GpuSpec& gpu) : training_(training), costs_(training, gpu) {}

  Schedule build() {
    schedule_.training = costs_.figures();
    schedule_.compute_doubt = training_.times.forward ? 1 : doubt_of_estimates;
    if (!training_.has_flash_attention && !costs_.has_flash_attention() && !training_.times.forward)
      schedule_.notes.emplace_back("Flash attention is off on this GPU; 'flash_attention: yes' can be far faster.");
    if (training_.pipeline > 1) schedule_.phase_named(bubble);
    for (const TrainingCosts::Pool& pool : costs_.pools()) {
      if (pool.copies > 1) buckets_.push_back({.pool = pool, .weights = bucket_of(pool)});
    }
    for (stage_ = 0; stage_ < training_.pipeline; ++stage_) {
      schedule_.role_of.insert(schedule_.role_of.end(), training_.stage_ranks(), stage_);
      schedule_.roles.push_back(blocks_of_stage());
    }
    return std::move(schedule_);
  }

 private:
  /// The weights of a pool are gathered, and their gradients reduced, so many at a time.
  struct Buckets {
    TrainingCosts::Pool pool;
    double weights = 0;
  };
  /// Groups of `size` ranks that are `stride` apart, and that start in the ranks from `first` up to `end`.
  struct Groups {
    int size = 1;
    int stride = 1;
    int first = 0;
    int end = 0;
    /// These two tell apart communicators with the same ranks.
    std::string_view phase;
    bool is_backward = false;

    auto operator<=>(const Groups&) const = default;
  };

  [[nodiscard]] Groups in_stage(int size, int stride, std::string_view phase) const {
    return {size, stride, stage_ * training_.stage_ranks(), (stage_ + 1) * training_.stage_ranks(), phase};
  }
  /// Each rank of a stage with its peers in `size` stages that are `stages_apart`.
  [[nodiscard]] Groups across_stages(int stage, int size, int stages_apart, std::string_view phase) const {
    const int ranks = training_.stage_ranks();
    return {size, stages_apart * ranks, stage * ranks, (stage + 1) * ranks, phase};
  }

  int division_of(const Groups& groups) {
    const auto [known, is_new] = divisions_.try_emplace(groups, schedule_.divisions.size());
    if (!is_new) return known->second;
    Division& division = schedule_.divisions.emplace_back();
    const bool leaves_stage = std::abs(groups.stride) >= groups.end - groups.first;
    for (int first = groups.first; first < groups.end; ++first) {
      if (!leaves_stage && (first - groups.first) / groups.stride % groups.size != 0) continue;
      std::vector<Rank>& members = division.emplace_back();
      for (int nth = 0; nth < groups.size; ++nth) members.push_back(Rank{first + nth * groups.stride});
    }
    return known->second;
  }

  /// None on a group of one. A size is rounded up to 16 bytes for each rank.
  Actions call(Collective collective, double bytes, const Groups& groups, bool is_transfer = false) {
    if (groups.size == 1) return {};
    if (bytes > max_size.real()) throw InputError("a call of this step is past the limit of {}", format_size(max_size));
    const Bytes unit = Bytes(16) * groups.size;
    const std::uint16_t phase = schedule_.phase_named(bytes > 0 ? groups.phase : bubble);
    const int number = schedule_.number_of({.collective = collective,
                                            .size = unit * std::llround(std::ceil(bytes / unit.real())),
                                            .division = division_of(groups),
                                            .phase = phase,
                                            .is_transfer = is_transfer});
    return {{.kind = Action::Kind::Call, .phase = phase, .call = number}};
  }

  static Actions started(Actions calls, RequestId request) {
    for (Action& action : calls)
      action = {.kind = Action::Kind::Start, .phase = action.phase, .request = request, .call = action.call};
    return calls;
  }
  static Action wait(RequestId request, std::uint16_t phase) {
    return {.kind = Action::Kind::Wait, .phase = phase, .request = request};
  }

  /// The calls, spread evenly over the computation. One that overlaps runs beside `share` of the piece before it.
  static Actions spread(const Actions& calls, Seconds time, double share) {
    if (calls.empty()) return {compute(time)};
    const Seconds piece = time / static_cast<double>(calls.size());
    Actions actions;
    for (const Action& one : calls) {
      actions.push_back(compute(piece * (1 - share)));
      append(actions, share == 0 ? Actions{one}
                                 : Actions{started({one}, beside_computation).front(), compute(piece * share),
                                           wait(beside_computation, one.phase)});
    }
    return actions;
  }

  Actions attention(Seconds time, bool is_backward) {
    const Groups groups = in_stage(training_.context, training_.tensor, "context");
    const double queries = costs_.activation() / training_.tensor;
    const double keys = queries * training_.kv_heads / training_.heads;
    Actions calls;
    if (training_.context_method == ContextMethod::Ring) {
      for (int round = 1; round < training_.context; ++round)
        append(calls, call(Sendrecv, (is_backward ? 4 : 2) * keys, groups));
      Actions actions = spread(calls, time * (1 - 1.0 / training_.context), 1);
      actions.push_back(compute(time / static_cast<double>(training_.context)));
      return actions;
    }
    if (training_.context_method == ContextMethod::Allgather) {
      calls = call(Allgather, 2 * keys * training_.context, groups);
      if (is_backward) append(calls, call(ReduceScatter, 2 * keys * training_.context, groups));
    } else {
      for (const double bytes : {queries, keys, keys, queries}) append(calls, call(Alltoall, bytes, groups));
    }
    return spread(calls, time, 0);
  }

  /// Only the matrix product next to a call can hide it, which is taken as half of the piece.
  Actions layer(TrainingCosts::Pass pass, bool is_backward) {
    const Groups of_tensor = in_stage(training_.tensor, 1, "tensor");
    const std::vector<Collective> collectives = !training_.is_sequence_parallel ? std::vector{Allreduce}
                                                : is_backward ? std::vector{Allgather, Allgather, ReduceScatter}
                                                              : std::vector{Allgather, ReduceScatter};
    Actions tensor_calls;
    Actions expert_calls;
    const double routed =
        costs_.activation() / training_.tensor * training_.experts_per_token * training_.expert_imbalance;
    for (int half = 0; half < 2; ++half) {
      for (const Collective collective : collectives)
        append(tensor_calls, call(collective, costs_.activation(), of_tensor));
      append(expert_calls, call(Alltoall, routed, in_stage(training_.expert, training_.tensor, "expert")));
    }
    const double in_experts = expert_calls.empty() ? 0 : tensor_calls.empty() ? 1 : 0.5;
    Actions actions = attention(pass.attention, is_backward);
    append(actions,
           spread(tensor_calls, pass.rest * (1 - in_experts), training_.overlaps(Parallelism::Tensor) ? 0.5 : 0));
    append(actions, spread(expert_calls, pass.rest * in_experts, training_.overlaps(Parallelism::Expert) ? 0.5 : 0));
    return actions;
  }

  /// FSDP takes a layer at a time. Otherwise it is Megatron's bucket, or without overlap all that the fullest stage
  /// has.
  [[nodiscard]] double bucket_of(const TrainingCosts::Pool& pool) const {
    if (training_.zero == 3) return pool.per_layer;
    double most = 0;
    for (int stage = 0; stage < training_.pipeline; ++stage)
      most = std::max(most, costs_.weights_of_stage(pool, stage));
    constexpr double most_buckets = 1024;
    return training_.overlaps(Parallelism::Data)
               ? most / std::min(most_buckets, std::ceil(most / std::max(40e6, 1e6 * pool.copies)))
               : most;
  }

  /// The calls for the buckets that belong to the part `from` to `to` of a chunk. A bucket is gathered for its first
  /// weight, and reduced after that one too, since a backward pass goes the other way.
  Actions data_calls(int chunk, double from, double to, bool reduces) {
    constexpr double rounding = 1e-9;
    Actions calls;
    for (const auto& [pool, bucket] : buckets_) {
      double before = 0;
      for (int earlier = stage_; earlier < chunk; earlier += training_.pipeline)
        before += costs_.weights_of_chunk(pool, earlier);
      const double all = std::max(1.0, costs_.weights_of_stage(pool, stage_));
      const auto begun_by = [&, &pool = pool, bucket = bucket](double share) {
        return std::lround(std::ceil((before + share * costs_.weights_of_chunk(pool, chunk)) / all *
                                         std::max(1.0, std::round(all / bucket)) -
                                     rounding));
      };
      const double gradients = bucket * training_.gradient_bytes;
      const Groups shards = in_stage(pool.shards, pool.stride, "data");
      for (long count = begun_by(to) - begun_by(from); count > 0; --count) {
        append(calls,
               reduces ? call(ReduceScatter, gradients, shards) : call(Allgather, bucket * bytes_per_value, shards));
        if (reduces)
          append(calls, call(Allreduce, gradients / pool.shards,
                             in_stage(pool.copies / pool.shards, pool.stride * pool.shards, "data")));
      }
    }
    return training_.overlaps(Parallelism::Data) ? started(calls, reduces ? gradients_request : weights_request)
                                                 : calls;
  }

  /// Between a chunk and the next one in that direction. An empty message goes first, so that the wait for the other
  /// stage is told apart from the transfer.
  Actions transfer(int from_chunk, bool is_backward) {
    const int to_chunk = from_chunk + (is_backward ? -1 : 1);
    if (std::min(from_chunk, to_chunk) < 0 || std::max(from_chunk, to_chunk) >= training_.chunks()) return {};
    const int from = from_chunk % training_.pipeline;
    Groups pairs = across_stages(from, 2, to_chunk % training_.pipeline - from, "pipeline");
    pairs.is_backward = is_backward;
    Actions calls = call(Sendrecv, 0, pairs, true);
    append(calls, call(Sendrecv, costs_.activation() / training_.tensor, pairs, true));
    return calls;
  }

  /// One micro batch through one chunk, from the wait for its input to the sending of its result.
  struct Pass {
    int chunk = 0;
    bool is_backward = false;
    bool gathers = false;
    bool reduces = false;
    /// 0 or 1, in turn.
    int parity = 0;

    auto operator<=>(const Pass&) const = default;
  };

  Actions receives_of(const Pass& pass) {
    Actions calls = transfer(pass.chunk + (pass.is_backward ? 1 : -1), pass.is_backward);
    for (int nth = 0; Action& one : calls)
      one = started({one}, static_cast<RequestId>(first_request_of_receives + 2 * pass.parity + nth++)).front();
    return calls;
  }

  Actions actions_of(const Pass& pass) {
    const int layers = training_.layers_of(pass.chunk);
    const int parts = std::max(1, layers);
    // The calls for the weights of the layer that comes `nth` in this pass.
    const auto data_calls_of = [&](int nth, bool reduces) {
      const double place = pass.is_backward ? parts - 1 - nth : nth;
      return (reduces ? pass.reduces : pass.gathers) && nth < parts
                 ? data_calls(pass.chunk, place / parts, (place + 1) / parts, reduces)
                 : Actions();
    };
    Actions actions = data_calls_of(0, false);
    for (const Action& receive : receives_of(pass)) {
      actions.push_back(wait(receive.request, receive.phase));
      // Each GPU of a tensor group has received its part.
      if (!training_.is_sequence_parallel && schedule_.calls[receive.call].size > no_bytes)
        append(actions, call(Allgather, costs_.activation(), in_stage(training_.tensor, 1, "tensor")));
    }
    const Seconds logits = pass.chunk == training_.chunks() - 1 ? costs_.logits() / 3.0 : Seconds(0);
    actions.push_back(compute(logits * (pass.is_backward ? 2.0 : 1.0)));
    for (int nth = 0; nth < parts; ++nth) {
      if (pass.gathers && !buckets_.empty()) actions.push_back(wait(weights_request, schedule_.phase_named("data")));
      append(actions, data_calls_of(nth + 1, false));
      if (nth < layers && (!pass.is_backward || training_.recompute == Recompute::Full))
        append(actions, layer(costs_.forward(), false));
      if (nth < layers && pass.is_backward) append(actions, layer(costs_.backward(), true));
      if (nth == parts - 1) append(actions, started(transfer(pass.chunk, pass.is_backward), sends_request));
      append(actions, data_calls_of(nth, true));
    }
    return actions;
  }

  /// 1F1B. Under interleaving, micro batches go through each chunk in groups of one for each stage.
  [[nodiscard]] std::vector<Pass> passes_of_stage() const {
    const int stages = training_.pipeline;
    const int all = training_.micro_batches() * training_.interleave;
    std::vector<Pass> passes;
    const auto add = [&](int nth, bool is_backward) {
      const int turn = nth / stages % training_.interleave;
      const int micro_batch = training_.interleave == 1 ? nth : nth / training_.chunks() * stages + nth % stages;
      passes.push_back({.chunk = stage_ + stages * (is_backward ? training_.interleave - 1 - turn : turn),
                        .is_backward = is_backward,
                        .gathers = training_.zero == 3 || (training_.zero > 0 && !is_backward && micro_batch == 0),
                        .reduces = is_backward && (training_.zero >= 2 || micro_batch == training_.micro_batches() - 1),
                        .parity = static_cast<int>(passes.size() % 2)});
    };
    const int warm_up = training_.warm_up_of(stage_);
    for (int nth = 0; nth < all + warm_up; ++nth) {
      if (nth < all) add(nth, false);
      if (nth >= warm_up) add(nth - warm_up, true);
    }
    return passes;
  }

  /// All stages wait for each other before the update, since that needs the norm of all gradients.
  Actions end_of_step() {
    const int last = training_.pipeline - 1;
    Actions actions;
    if (!buckets_.empty()) actions.push_back(wait(gradients_request, schedule_.phase_named("data")));
    if (last > 0) {
      actions.push_back(wait(sends_request, schedule_.phase_named(bubble)));
      if (training_.has_tied_embeddings && (stage_ == 0 || stage_ == last)) {
        const Groups ends = across_stages(0, 2, last, "pipeline");
        append(actions, call(Allreduce, 0, ends));
        append(actions, call(Allreduce, costs_.pools().front().per_embedding * training_.gradient_bytes, ends));
      }
      append(actions, call(Allreduce, 0, across_stages(0, training_.pipeline, 1, bubble)));
    }
    actions.push_back(compute(costs_.optimizer(stage_)));
    return actions;
  }

  std::vector<int> blocks_of_stage() {
    const std::vector<Pass> passes = passes_of_stage();
    // For each pass, the block that posts its receives and the block of the rest.
    std::map<Pass, std::pair<int, int>> known;
    for (const Pass& pass : passes) {
      if (!known.contains(pass))
        known[pass] = {schedule_.add_block(receives_of(pass)), schedule_.add_block(actions_of(pass))};
    }
    const std::size_t ahead = training_.overlaps(Parallelism::Pipeline) ? 1 : 0;
    std::vector<int> blocks;
    for (std::size_t nth = 0; nth < passes.size() + ahead; ++nth) {
      if (nth < passes.size()) blocks.push_back(known[passes[nth]].first);
      if (nth >= ahead) blocks.push_back(known[passes[nth - ahead]].second);
    }
    blocks.push_back(schedule_.add_block(end_of_step()));
    return blocks;
  }

  const Training& training_;
  TrainingCosts costs_;
  Schedule schedule_;
  std::vector<Buckets> buckets_;
  std::map<Groups, int> divisions_;
  int stage_ = 0;
};

}  // namespace

Schedule schedule_of_step(const Training& training, const GpuSpec& gpu) { return StepBuilder(training, gpu).build(); }

}  // namespace collsim
