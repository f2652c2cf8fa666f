#include "programs/recording/otf2.hpp"

#include <cstdarg>
#include <cstdio>
#include <mutex>
#include <utility>

#include "core/error.hpp"
#include "core/text.hpp"

namespace collsim::otf2 {
namespace {

/// The first since the last check, which is the nearest to the cause.
thread_local std::string first_error;

OTF2_ErrorCode note_error(void* /*data*/, const char* /*file*/, std::uint64_t /*line*/, const char* /*function*/,
                          OTF2_ErrorCode code, const char* format, va_list arguments) {
  std::array<char, 512> detail{};
  if (format != nullptr) std::vsnprintf(detail.data(), detail.size(), format, arguments);
  if (first_error.empty() && code > OTF2_SUCCESS)
    first_error = fmt::format("{} ({})", OTF2_Error_GetDescription(code), detail.data());
  return code;
}

}  // namespace

ByteCounts counts_of(const Role& role, std::uint64_t own, std::uint64_t all) {
  using enum Collective;
  const std::uint64_t for_each = role.ranks * own;
  switch (role.collective) {
    case Bcast:
    case Scatter: return {.sent = role.is_root ? for_each : 0, .received = own};
    case Reduce:
    case Gather: return {.sent = own, .received = role.is_root ? for_each : 0};
    case Scatterv: return {.sent = all, .received = own};
    case Gatherv:
    case Alltoallv: return {.sent = own, .received = all};
    case Allgatherv: return {.sent = for_each, .received = all};
    case ReduceScatter: return {.sent = all, .received = for_each};
    case Scan: return {.sent = (role.ranks - role.rank) * own, .received = (role.rank + 1) * own};
    case Exscan: return {.sent = (role.ranks - role.rank - 1) * own, .received = role.rank * own};
    default: return {.sent = for_each, .received = for_each};
  }
}

std::uint64_t own_block(const Role& role, ByteCounts counts) {
  using enum Collective;
  const std::uint64_t others = std::max<std::uint64_t>(1, role.ranks - 1);
  const auto one_of = [&](std::uint64_t for_each) {
    return for_each / (for_each % role.ranks == 0 ? role.ranks : others);
  };
  const std::uint64_t both = counts.sent + counts.received;
  switch (role.collective) {
    case Bcast:
    case Scatter: return counts.received > 0 ? counts.received : counts.sent / others;
    case Reduce:
    case Gather: return counts.sent > 0 ? counts.sent : counts.received / others;
    case Scatterv: return counts.received;
    case Gatherv: return counts.sent;
    case Alltoallv: return counts.sent / role.ranks;
    case ReduceScatter: return one_of(counts.received);
    case Scan:
      if (both * (role.rank + 1) == counts.received * (role.ranks + 1)) return both / (role.ranks + 1);
      [[fallthrough]];
    case Exscan: return both / others;
    default: return one_of(counts.sent);
  }
}

void capture_errors() {
  static std::once_flag registered;
  std::call_once(registered, [] { OTF2_Error_RegisterCallback(note_error, nullptr); });
  first_error.clear();
}

void check(OTF2_ErrorCode code) {
  if (code == OTF2_SUCCESS) return;
  if (first_error.empty()) first_error = OTF2_Error_GetDescription(code);
  fail();
}

void fail() { throw InputError("OTF2 says: {}", printable(std::exchange(first_error, {}))); }

}  // namespace collsim::otf2
