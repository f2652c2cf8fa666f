#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <limits>

namespace collsim {

/// A number with a dimension. It adds to its own kind and scales by plain numbers; anything else does not compile.
template <typename Dimension, typename Number>
class Quantity {
 public:
  constexpr Quantity() = default;
  constexpr explicit Quantity(Number value) : value_(value) {}

  [[nodiscard]] constexpr Number value() const { return value_; }
  [[nodiscard]] constexpr double real() const { return static_cast<double>(value_); }

  constexpr auto operator<=>(const Quantity&) const = default;
  // For floating point, GCC makes far slower code of the operator above.
  constexpr bool operator<(const Quantity& other) const { return value_ < other.value_; }
  constexpr bool operator>(const Quantity& other) const { return value_ > other.value_; }
  constexpr bool operator<=(const Quantity& other) const { return value_ <= other.value_; }
  constexpr bool operator>=(const Quantity& other) const { return value_ >= other.value_; }
  constexpr Quantity& operator+=(Quantity other) { return *this = *this + other; }
  constexpr Quantity& operator-=(Quantity other) { return *this = *this - other; }
  friend constexpr Quantity operator+(Quantity a, Quantity b) { return Quantity(a.value_ + b.value_); }
  friend constexpr Quantity operator-(Quantity a, Quantity b) { return Quantity(a.value_ - b.value_); }
  friend constexpr Quantity operator*(Quantity a, Number factor) { return Quantity(a.value_ * factor); }
  friend constexpr Quantity operator*(Number factor, Quantity a) { return a * factor; }
  friend constexpr Quantity operator/(Quantity a, Number divisor) { return Quantity(a.value_ / divisor); }
  friend constexpr Number operator/(Quantity a, Quantity b) { return a.value_ / b.value_; }

 private:
  Number value_{};
};

using Bytes = Quantity<struct SizeDimension, std::int64_t>;
using Seconds = Quantity<struct TimeDimension, double>;
/// Bytes a second.
using Rate = Quantity<struct RateDimension, double>;
/// Seconds a byte: Hockney's β and γ.
using ByteTime = Quantity<struct ByteTimeDimension, double>;

constexpr Seconds operator/(Bytes size, Rate rate) { return Seconds(size.real() / rate.value()); }
constexpr Rate operator/(Bytes size, Seconds time) { return Rate(size.real() / time.value()); }
constexpr Seconds operator*(Bytes size, ByteTime each) { return Seconds(size.real() * each.value()); }
constexpr ByteTime inverse(Rate rate) { return ByteTime(1 / rate.value()); }
constexpr Rate inverse(ByteTime each) { return Rate(1 / each.value()); }

inline constexpr Bytes no_bytes{0};
inline constexpr Bytes KiB{std::int64_t{1} << 10};
inline constexpr Bytes MiB{std::int64_t{1} << 20};
inline constexpr Bytes GiB{std::int64_t{1} << 30};
inline constexpr Seconds microsecond{1e-6};
inline constexpr ByteTime nanosecond_per_byte{1e-9};
inline constexpr Rate unlimited{std::numeric_limits<double>::infinity()};

/// A rank of the whole job.
enum class Rank : std::int32_t {};
/// A compute node of the fabric.
enum class NodeId : std::int32_t {};
/// One port of a node on the fabric.
enum class AdapterId : std::int32_t {};
/// One direction of a cable, or the memory of a node: anything whose bandwidth messages share.
enum class LinkId : std::int32_t {};

/// The position of an id in a table of its kind.
template <typename Id>
constexpr std::size_t index(Id id) {
  return static_cast<std::size_t>(id);
}

template <typename Integer>
constexpr Integer divide_up(Integer dividend, Integer divisor) {
  return (dividend + divisor - 1) / divisor;
}

}  // namespace collsim
