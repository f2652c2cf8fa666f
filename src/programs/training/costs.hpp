#pragma once

#include "platform/node/gpu_spec.hpp"
#include "programs/schedule/schedule.hpp"
#include "programs/training/training.hpp"

namespace collsim {

/// What the parts of a training step take of one GPU. docs/training.md gives the formulas.
class TrainingCosts {
 public:
  /// Of one micro batch in one layer.
  struct Pass {
    Seconds attention;
    Seconds rest;
  };
  /// Weights that the same GPUs have copies of: those of the experts, or all others. Counts are for one GPU.
  struct Pool {
    double per_layer = 0;
    double per_embedding = 0;
    /// The GPUs that have them, how far apart those are, and among how many of them they are sharded.
    int copies = 1;
    int stride = 1;
    int shards = 1;
  };

  /// Throws InputError if the GPU's file lacks what training needs. It refers to both arguments.
  TrainingCosts(const Training& training, const GpuSpec& gpu);

  [[nodiscard]] bool has_flash_attention() const { return has_flash_attention_; }
  [[nodiscard]] Pass forward() const;
  /// With the attention that selective recomputation repeats, but not with a whole second forward pass.
  [[nodiscard]] Pass backward() const;
  /// Forward and backward.
  [[nodiscard]] Seconds logits() const;
  [[nodiscard]] Seconds optimizer(int stage) const;

  /// The bytes between two layers, before any tensor parallelism divides them.
  [[nodiscard]] double activation() const;
  [[nodiscard]] std::vector<Pool> pools() const;
  [[nodiscard]] double weights_of_chunk(const Pool& pool, int chunk) const;
  [[nodiscard]] double weights_of_stage(const Pool& pool, int stage) const;
  [[nodiscard]] TrainingFigures figures() const;

 private:
  /// Of a micro batch on one GPU.
  [[nodiscard]] double tokens() const;
  // The weights of a whole layer's attention, and of one of its experts.
  [[nodiscard]] double attention_weights() const;
  [[nodiscard]] double mlp_weights() const;
  [[nodiscard]] Pass estimated_forward() const;
  [[nodiscard]] Seconds time_of(double operations, double bytes) const;
  [[nodiscard]] double memory_of(int stage) const;

  const Training& training_;
  const GpuSpec& gpu_;
  bool has_flash_attention_;
};

/// Of a weight or an activation.
inline constexpr double bytes_per_value = 2;

/// One step, in Megatron's order of ranks. Each pipeline stage is a role. Throws InputError.
[[nodiscard]] Schedule schedule_of_step(const Training& training, const GpuSpec& gpu);

}  // namespace collsim
