#pragma once

#include <otf2/otf2.h>

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "collectives/collective.hpp"

// What the writer and the reader of OTF2 archives share. docs/recording.md gives the format.
namespace collsim::otf2 {

inline constexpr int format_version = 1;
inline constexpr const char* version_property = "COLLSIM::FORMAT_VERSION";
/// Of entering a call: the nanoseconds of computation since the last.
inline constexpr std::string_view computation_attribute = "CPU time since the last call";
/// Of an alltoallv: the bytes for each peer in turn, and those from each.
inline constexpr std::string_view sent_parameter = "block sent";
inline constexpr std::string_view received_parameter = "block received";
/// Begins the name of a parameter that counts something else.
inline constexpr std::string_view unrecorded_prefix = "not recorded: ";

/// For each of MPI's blocking collectives, in the order of `Collective`.
inline constexpr std::array<OTF2_CollectiveOp, 16> operations{
    OTF2_COLLECTIVE_OP_BARRIER,        OTF2_COLLECTIVE_OP_BCAST,
    OTF2_COLLECTIVE_OP_REDUCE,         OTF2_COLLECTIVE_OP_ALLREDUCE,
    OTF2_COLLECTIVE_OP_GATHER,         OTF2_COLLECTIVE_OP_GATHERV,
    OTF2_COLLECTIVE_OP_SCATTER,        OTF2_COLLECTIVE_OP_SCATTERV,
    OTF2_COLLECTIVE_OP_ALLGATHER,      OTF2_COLLECTIVE_OP_ALLGATHERV,
    OTF2_COLLECTIVE_OP_ALLTOALL,       OTF2_COLLECTIVE_OP_ALLTOALLV,
    OTF2_COLLECTIVE_OP_REDUCE_SCATTER, OTF2_COLLECTIVE_OP_REDUCE_SCATTER_BLOCK,
    OTF2_COLLECTIVE_OP_SCAN,           OTF2_COLLECTIVE_OP_EXSCAN};

/// One rank's part in a blocking collective.
struct Role {
  Collective collective{};
  std::uint64_t ranks = 1;
  std::uint64_t rank = 0;
  bool is_root = false;
};

/// As Score-P counts them: as if each block went straight to each rank that needs it, the sender included.
struct ByteCounts {
  std::uint64_t sent = 0;
  std::uint64_t received = 0;
};

/// `all` is the sum of the blocks, where they differ. For an alltoallv the two are what is sent and what is received.
[[nodiscard]] ByteCounts counts_of(const Role& role, std::uint64_t own, std::uint64_t all);
/// The rank's own block; for an alltoallv, the mean of those that it sends. With MPI_IN_PLACE Score-P leaves one block
/// out, and does not say so. That is assumed only where the counts do not divide otherwise.
[[nodiscard]] std::uint64_t own_block(const Role& role, ByteCounts counts);

/// Keeps the library from printing its errors. `check` reports them instead.
void capture_errors();
/// Throws InputError with the library's words.
void check(OTF2_ErrorCode code);
[[noreturn]] void fail();
template <typename Handle>
[[nodiscard]] Handle* checked(Handle* handle) {
  if (handle == nullptr) fail();
  return handle;
}
/// With the function that frees it.
template <typename Handle, typename Deleter>
[[nodiscard]] std::unique_ptr<Handle, Deleter*> owned(Handle* handle, Deleter* deleter) {
  return {checked(handle), deleter};
}

}  // namespace collsim::otf2
