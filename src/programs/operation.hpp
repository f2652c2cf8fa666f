#pragma once

#include <memory>

#include "collectives/library.hpp"

namespace collsim {

/// A call as a user or a benchmark states it.
struct Operation {
  Collective collective{};
  /// As the benchmark counts it.
  Bytes bytes;
  int root = 0;
  /// For a reduce_scatter: `bytes` is the whole vector, as in OSU and in IMB before 2019, not each rank's share.
  /// On GPUs it holds for every blocked collective, as in nccl-tests.
  bool bytes_are_vector = false;
  /// Block sizes that differ; `bytes` is then their mean.
  std::shared_ptr<const Counts> counts;
  /// Left at 0, it is what the benchmarks use: 4-byte floats in reductions whose size allows it, otherwise bytes.
  Bytes element;
  bool is_in_place = false;
  /// Of a halo exchange. Null: a balanced one in three dimensions.
  std::shared_ptr<const ProcessGrid> grid;

  /// "Allgather of 4 KiB per rank"
  [[nodiscard]] std::string title() const;
  /// The result refers to this operation's counts and to both arguments. Throws InputError past the limit of size.
  [[nodiscard]] Shape shape(const Communicator& communicator, const Library& library) const;
};

/// The value of the key `counts`. Throws InputError, also if one of the collectives cannot take it.
[[nodiscard]] std::shared_ptr<const Counts> read_counts(const Setting& setting,
                                                        const std::vector<Collective>& collectives);

}  // namespace collsim
