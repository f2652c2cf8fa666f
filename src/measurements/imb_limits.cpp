#include "measurements/imb_limits.hpp"

#include <algorithm>
#include <cmath>

#include "core/quantity.hpp"
#include "core/text.hpp"

namespace collsim {
namespace {

/// How many times the size each of the two buffers is.
std::pair<std::int64_t, std::int64_t> buffer_multiples(const ImbLimits& limits) {
  using enum Collective;
  switch (blocking_form(limits.collective)) {
    case Barrier: return {0, 0};
    case Exchange: return {2, 1};
    case Alltoall:
    case Alltoallv: return {limits.ranks, limits.ranks};
    case ReduceScatter: return {limits.bytes_are_vector ? 1 : limits.ranks, 1};
    default: return {traits(limits.collective).blocked ? limits.ranks : 1, 1};
  }
}

constexpr Bytes least_buffer{4};

}  // namespace

Bytes parse_memory_limit(std::string_view text) {
  const std::optional<double> gib = to_real(text);
  return gib && *gib >= 0 && *gib <= 1e6 ? Bytes(std::llround(*gib * GiB.real())) : parse_size(text);
}

Bytes ImbLimits::larger_buffer(Bytes size) const {
  return std::max(size, least_buffer) * buffer_multiples(*this).first;
}

Bytes ImbLimits::memory(Bytes size) const {
  return larger_buffer(size) + std::max(size, least_buffer) * buffer_multiples(*this).second;
}

bool ImbLimits::overflows(Bytes size) const {
  return traits(collective).uneven && !traits(collective).reduces && larger_buffer(size) > int_limit;
}

Status ImbLimits::status(Bytes size) const {
  // Up to 2018 only the v forms are checked; 2021 checks every benchmark, in elements. 2019 has no check, so there the
  // memory limit comes first, and a row that passes it goes on to overflow inside MPI.
  const bool too_many_elements = larger_buffer(size) / (traits(collective).reduces ? 4 : 1) > int_limit;
  if (version >= 2021 ? too_many_elements : version < 2019 && overflows(size)) return Status::IntOverflow;
  if (memory(size) > memory_limit) return Status::OutOfMemory;
  return overflows(size) ? Status::IntOverflow : Status::Ok;
}

}  // namespace collsim
