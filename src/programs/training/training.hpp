#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/setting.hpp"
#include "core/units.hpp"

namespace collsim {

enum class Recompute : std::uint8_t { None, Selective, Full };
enum class ContextMethod : std::uint8_t { Ring, Allgather, Alltoall };
/// The kinds of parallelism whose calls may run beside computation.
enum class Parallelism : std::uint8_t { Tensor, Pipeline, Data, Expert };

/// The scenario's key `training`, for one rank count. docs/training.md explains each field under its name.
struct Training {
  int layers = 0;
  int hidden = 0;
  int heads = 0;
  int kv_heads = 0;
  int ffn_hidden = 0;
  bool is_gated = false;
  bool has_tied_embeddings = true;
  int experts = 1;
  int experts_per_token = 1;
  double expert_imbalance = 1;
  int sequence = 0;
  int vocabulary = 0;

  int global_batch = 0;
  int micro_batch = 1;
  int tensor = 1;
  int context = 1;
  int pipeline = 1;
  int interleave = 1;
  int data = 1;
  int expert = 1;
  int zero = 0;
  /// Absent: all replicas.
  std::optional<int> shard_group;
  bool is_sequence_parallel = false;
  ContextMethod context_method = ContextMethod::Ring;
  Recompute recompute = Recompute::None;
  /// Absent: from the H100 on.
  std::optional<bool> has_flash_attention;
  std::vector<Parallelism> overlap{Parallelism::Data};
  int gradient_bytes = 2;

  // Fitted by validation/training.py, which also gives their error.
  double matmul_efficiency = 0.92;
  double memory_efficiency = 0.83;
  /// Absent: the one fitted on the A100, shorter by as much as the GPU's memory is faster.
  std::optional<Seconds> layer_overhead;
  /// The user's own measurements.
  struct Times {
    std::optional<Seconds> forward;
    std::optional<Seconds> backward;
    std::optional<Seconds> logits;
    std::optional<Seconds> optimizer;
  } times;

  [[nodiscard]] int ranks() const { return stage_ranks() * pipeline; }
  [[nodiscard]] int stage_ranks() const { return tensor * replicas(); }
  /// The GPUs that hold the same weights of a dense layer.
  [[nodiscard]] int replicas() const { return context * data; }
  [[nodiscard]] int micro_batches() const { return global_batch / (data * micro_batch); }
  [[nodiscard]] int chunks() const { return pipeline * interleave; }
  /// Chunk c is on stage c modulo `pipeline`. The first and the last also have the embeddings, and so get the fewest.
  [[nodiscard]] int layers_of(int chunk) const;
  /// How many chunks a stage passes forward before it alternates.
  [[nodiscard]] int warm_up_of(int stage) const;
  [[nodiscard]] bool overlaps(Parallelism kind) const;
};

/// Without `ranks`, they follow from the degrees. Throws InputError, also for a degree that is `auto`.
[[nodiscard]] Training read_training(const Setting& section, std::optional<int> ranks);
/// Whether any key but `data`, which follows from the others, is `auto`.
[[nodiscard]] bool has_auto_degrees(const Setting& section);
/// Each way to fill in those keys that suits the model and that many ranks, as a section with only them.
[[nodiscard]] std::vector<Setting> layouts_for(const Setting& section, int ranks);

}  // namespace collsim
