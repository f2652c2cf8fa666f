#pragma once

#include "measurements/measurements.hpp"

// The arithmetic by which IMB refuses a size. docs/diagnosis.md gives the sources.
namespace collsim {

inline constexpr Bytes int_limit{(std::int64_t{1} << 31) - 1};

/// IMB's `-mem` is a number of GiB; a size with its unit does too. Throws InputError.
[[nodiscard]] Bytes parse_memory_limit(std::string_view text);

/// One table's worth of IMB's buffers and checks.
struct ImbLimits {
  Collective collective{};
  int ranks = 1;
  bool bytes_are_vector = false;
  double version = 2019;
  /// Its `-mem`, for each rank.
  Bytes memory_limit = GiB;

  /// Send and receive buffer of each rank. IMB gives every rank a root's buffers.
  [[nodiscard]] Bytes memory(Bytes size) const;
  [[nodiscard]] Bytes larger_buffer(Bytes size) const;
  /// Whether the int displacements of a v form would have to reach past 2^31 - 1.
  [[nodiscard]] bool overflows(Bytes size) const;
  [[nodiscard]] Status status(Bytes size) const;
  /// The `needed X=` of an out-of-mem row, in GiB.
  [[nodiscard]] double needed_gib(Bytes size) const { return memory(size).real() / GiB.real() + 0.001; }
};

}  // namespace collsim
