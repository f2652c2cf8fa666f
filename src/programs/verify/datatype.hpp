#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/units.hpp"

namespace collsim {

/// MPI's twelve predefined operations, and one that does not commute: it joins decimal digits, so 1, 2, 3 gives 123.
enum class ReduceOp : std::uint8_t { Max, Min, Sum, Prod, Land, Band, Lor, Bor, Lxor, Bxor, Maxloc, Minloc, Concat };

[[nodiscard]] const std::vector<std::string>& reduce_op_names();
[[nodiscard]] std::vector<ReduceOp> all_reduce_ops();
[[nodiscard]] ReduceOp parse_reduce_op(std::string_view name);

/// The groups by which the MPI standard says which operation takes which type.
enum class TypeGroup : std::uint8_t { Integer, Floating, Logical, Complex, Byte, Pair, Digits };

/// A type of element, with a plain serial implementation of what `verify` needs of it.
struct Datatype {
  std::string_view name;
  TypeGroup group{};
  Bytes size;
  /// right = left op right
  void (*combine)(ReduceOp op, const std::byte* left, std::byte* right) = nullptr;
  /// Makes up a value that keeps the operation exact and informative over `ranks` ranks.
  void (*generate)(ReduceOp op, std::uint64_t random, int rank, int ranks, std::byte* into) = nullptr;
  /// Throws InputError. A pair takes `rank` as its index.
  void (*parse)(std::string_view text, int rank, std::byte* into) = nullptr;
  /// A number, or `(a, b)` for a pair or a complex number.
  std::string (*format)(const std::byte* value) = nullptr;
  /// Equal, or for floating-point types within the rounding error of sums whose terms are up to `scale` in size.
  bool (*agree)(const std::byte* a, const std::byte* b, double scale) = nullptr;
  double (*magnitude)(const std::byte* value) = nullptr;
};

[[nodiscard]] std::span<const Datatype> all_datatypes();
[[nodiscard]] const Datatype& find_datatype(std::string_view name);
[[nodiscard]] bool allows(ReduceOp op, const Datatype& type);
/// Throws InputError, naming the types that would do.
void require_allowed(ReduceOp op, const Datatype& type);

}  // namespace collsim
