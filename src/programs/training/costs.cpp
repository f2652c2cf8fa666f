#include "programs/training/costs.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/quantity.hpp"

namespace collsim {
namespace {

// The bytes that a forward pass reads and writes outside its matrix products. For each token and unit of the width: two
// layer norms and two dropouts with their residuals; and the rearranging of queries, keys, values and their result.
constexpr double traffic_between_products = 22;
constexpr double traffic_of_heads = 8;
/// For each attention score that goes through memory: its product, softmax, dropout and use.
constexpr double traffic_per_score = 13;
constexpr double traffic_per_logit = 12;
/// Adam reads and writes two moments and a master copy, reads the gradient, and writes the weight.
constexpr double traffic_per_update = 30;
constexpr double optimizer_bytes_per_weight = 12;
/// Fitted: 534 us on the A100.
constexpr Bytes overhead_in_bytes{1'089'000'000};
/// Assumed: flash attention skips the masked half, at this share of a large product's rate. Backward it repeats one of
/// its two products.
constexpr double flash_efficiency = 0.7;
constexpr double flash_backward = 2.5;

}  // namespace

TrainingCosts::TrainingCosts(const Training& training, const GpuSpec& gpu)
    : training_(training),
      gpu_(gpu),
      has_flash_attention_(training.has_flash_attention.value_or(gpu.model.compute_capability >= GpuModel::hopper)) {
  if (gpu.model.peak_flops == 0 || gpu.model.matmul_flops == 0 || gpu.memory.value_or(gpu.model.capacity) == no_bytes)
    throw InputError("the GPU model {} needs 'peak_tflops', 'matmul_tflops' and 'memory' for a training step",
                     gpu.model.name);
}

double TrainingCosts::tokens() const { return 1.0 * training_.micro_batch * training_.sequence / training_.context; }

double TrainingCosts::activation() const { return bytes_per_value * tokens() * training_.hidden; }

double TrainingCosts::attention_weights() const {
  return 2.0 * training_.hidden * training_.hidden * (1 + 1.0 * training_.kv_heads / training_.heads);
}

double TrainingCosts::mlp_weights() const {
  return (training_.is_gated ? 3.0 : 2.0) * training_.hidden * training_.ffn_hidden;
}

Seconds TrainingCosts::time_of(double operations, double bytes) const {
  return Seconds(operations / (gpu_.model.matmul_flops * training_.matmul_efficiency) +
                 bytes / (gpu_.model.memory.value() * training_.memory_efficiency));
}

TrainingCosts::Pass TrainingCosts::estimated_forward() const {
  const double own_tokens = tokens() / training_.tensor;
  const double experts_used = training_.experts_per_token * training_.expert_imbalance;
  const double attending = 4 * own_tokens * training_.sequence * training_.hidden;
  const double traffic =
      traffic_between_products * training_.hidden * (training_.is_sequence_parallel ? own_tokens : tokens()) +
      own_tokens * (traffic_of_heads * training_.hidden + 2 * experts_used * mlp_weights() / training_.hidden);
  return {.attention = has_flash_attention_
                           ? time_of(attending / 2 / flash_efficiency, 0)
                           : time_of(attending, traffic_per_score * own_tokens * training_.heads * training_.sequence),
          .rest = time_of(2 * own_tokens * (attention_weights() + experts_used * mlp_weights()), traffic) +
                  training_.layer_overhead.value_or(overhead_in_bytes / gpu_.model.memory)};
}

/// A measured time is divided as the estimate is.
TrainingCosts::Pass TrainingCosts::forward() const {
  const Pass pass = estimated_forward();
  const double scale = training_.times.forward.value_or(pass.attention + pass.rest) / (pass.attention + pass.rest);
  return {.attention = pass.attention * scale, .rest = pass.rest * scale};
}

TrainingCosts::Pass TrainingCosts::backward() const {
  const Pass ahead = forward();
  const double repeats = has_flash_attention_ ? flash_backward : training_.recompute == Recompute::Selective ? 3 : 2;
  const Pass pass{.attention = ahead.attention * repeats, .rest = 2.0 * ahead.rest};
  if (!training_.times.backward) return pass;
  const Pass estimate = estimated_forward();
  const double share = estimate.attention / (estimate.attention + estimate.rest);
  return {.attention = *training_.times.backward * share, .rest = *training_.times.backward * (1 - share)};
}

Seconds TrainingCosts::logits() const {
  const double count = tokens() * training_.vocabulary / training_.tensor;
  return training_.times.logits.value_or(3.0 * time_of(2 * count * training_.hidden, traffic_per_logit * count));
}

Seconds TrainingCosts::optimizer(int stage) const {
  const double weights = sum_of(pools(), [&](const Pool& pool) { return weights_of_stage(pool, stage) / pool.shards; });
  return training_.times.optimizer.value_or(time_of(0, traffic_per_update * weights));
}

std::vector<TrainingCosts::Pool> TrainingCosts::pools() const {
  const int tensor = training_.tensor;
  const double experts = mlp_weights() * training_.experts / training_.expert / tensor;
  const bool are_apart = training_.expert > 1;
  std::vector<Pool> all{{.per_layer = attention_weights() / tensor + (are_apart ? 0 : experts),
                         .per_embedding = 1.0 * training_.vocabulary * training_.hidden / tensor,
                         .copies = training_.replicas(),
                         .stride = tensor}};
  if (are_apart)
    all.push_back(
        {.per_layer = experts, .copies = training_.replicas() / training_.expert, .stride = tensor * training_.expert});
  for (Pool& pool : all)
    pool.shards = training_.zero == 0 ? 1 : std::gcd(pool.copies, training_.shard_group.value_or(pool.copies));
  return all;
}

double TrainingCosts::weights_of_chunk(const Pool& pool, int chunk) const {
  const bool has_own_logits =
      chunk == training_.chunks() - 1 && (training_.pipeline > 1 || !training_.has_tied_embeddings);
  return pool.per_layer * training_.layers_of(chunk) +
         pool.per_embedding * ((chunk == 0 ? 1 : 0) + (has_own_logits ? 1 : 0));
}

double TrainingCosts::weights_of_stage(const Pool& pool, int stage) const {
  double weights = 0;
  for (int chunk = stage; chunk < training_.chunks(); chunk += training_.pipeline)
    weights += weights_of_chunk(pool, chunk);
  return weights;
}

double TrainingCosts::memory_of(int stage) const {
  double bytes = 0;
  for (const Pool& pool : pools()) {
    const auto sharded_from = [&](int zero) { return training_.zero >= zero ? 1.0 / pool.shards : 1; };
    bytes += weights_of_stage(pool, stage) *
             (bytes_per_value * sharded_from(3) + training_.gradient_bytes * sharded_from(2) +
              optimizer_bytes_per_weight * sharded_from(1));
    // FSDP holds the whole layer that it works on, and the next.
    if (training_.zero == 3) bytes += 2 * bytes_per_value * pool.per_layer;
  }
  // Korthikanti et al. 2022, for each token: what tensor parallelism alone leaves whole, what it divides, and the
  // scores.
  const double tensor = training_.tensor;
  const double undivided = tokens() * training_.hidden / (training_.is_sequence_parallel ? tensor : 1);
  const double layer = 10 * undivided + tokens() / tensor * 2 *
                                            (attention_weights() + training_.experts_per_token * mlp_weights()) /
                                            training_.hidden;
  const double scores = has_flash_attention_ ? 0 : 5 * tokens() * training_.heads * training_.sequence / tensor;
  const double kept = std::array{layer + scores, layer, bytes_per_value * undivided}[index(training_.recompute)];
  int layers = 0;
  for (int chunk = stage; chunk < training_.chunks(); chunk += training_.pipeline) layers += training_.layers_of(chunk);
  const int chunks_in_flight =
      std::min(training_.warm_up_of(stage) + 1, training_.micro_batches() * training_.interleave);
  const double of_logits = stage == training_.pipeline - 1 ? 4 * tokens() * training_.vocabulary / tensor : 0;
  return bytes + kept * layers * chunks_in_flight / training_.interleave + std::max(of_logits, layer + scores - kept);
}

TrainingFigures TrainingCosts::figures() const {
  double memory = 0;
  for (int stage = 0; stage < training_.pipeline; ++stage) memory = std::max(memory, memory_of(stage));
  const double embedding = 1.0 * training_.vocabulary * training_.hidden;
  const double all_tokens = 1.0 * training_.global_batch * training_.sequence;
  const double per_token =
      6 * (embedding + training_.layers * (attention_weights() + training_.experts_per_token * mlp_weights() +
                                           2.0 * training_.sequence * training_.hidden));
  return {.tensor = training_.tensor,
          .context = training_.context,
          .pipeline = training_.pipeline,
          .data = training_.data,
          .expert = training_.expert,
          .micro_batch = training_.micro_batch,
          .micro_batches = training_.micro_batches(),
          .parameters = training_.layers * (attention_weights() + training_.experts * mlp_weights()) +
                        embedding * (training_.has_tied_embeddings ? 1 : 2),
          .tokens = all_tokens,
          .time_at_peak = Seconds(all_tokens * per_token / (gpu_.model.peak_flops * training_.ranks())),
          .memory = Bytes(std::llround(std::min(memory, 1024 * max_size.real()))),
          .capacity = gpu_.memory.value_or(gpu_.model.capacity)};
}

}  // namespace collsim
