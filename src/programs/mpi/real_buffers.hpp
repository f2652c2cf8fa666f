#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "collectives/steps.hpp"

namespace collsim {

using Data = std::vector<std::byte>;

/// The memory behind one rank's regions.
class RealBuffers {
 public:
  /// right = left op right, as MPI_Reduce_local has it.
  using Combine = std::function<void(const std::byte* left, std::byte* right, Bytes size)>;

  /// Makes each buffer as large as the steps need. Must come before any of them is played.
  void reserve_for(Steps steps);
  [[nodiscard]] Data& buffer(Buffer name);
  /// Throws InternalError for a region outside its buffer.
  [[nodiscard]] std::span<std::byte> at(Region region);

  void copy(const Step& step);
  void reduce(const Step& step, const Combine& combine, bool commutes);

 private:
  std::vector<Data> buffers_;
};

}  // namespace collsim
