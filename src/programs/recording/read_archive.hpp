#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "programs/recording/call_store.hpp"
#include "programs/recording/write_archive.hpp"

namespace collsim {

/// The MPI calls of an OTF2 archive, from MPI_Init to MPI_Finalize.
struct Archive {
  struct Channel {
    std::uint32_t communicator = 0;
    std::uint32_t tag = 0;
  };

  /// Its `.otf2` file.
  std::filesystem::path anchor;
  CallStore store;
  std::vector<CallRange> calls_of_ranks;
  std::vector<std::string> functions;
  /// Each is some ranks of the world, in their order.
  std::vector<std::vector<Rank>> groups;
  /// For each communicator, the number of its group.
  std::vector<std::uint32_t> communicators;
  std::vector<Channel> channels;
  Unrecorded unrecorded;
  /// Whether `collsim record` wrote it. Only then is its computation CPU time, and has an alltoallv its blocks.
  bool is_own = false;

  [[nodiscard]] int ranks() const { return static_cast<int>(calls_of_ranks.size()); }
  [[nodiscard]] const std::vector<Rank>& members_of(std::uint32_t communicator) const {
    return groups[communicators[communicator]];
  }
  /// Throws InputError.
  [[noreturn]] void fail_at(int rank, std::uint64_t event, std::string_view cause) const;
};

/// The most different pairs of a communicator and a tag.
inline constexpr std::uint32_t most_channels = 1 << 22;

/// Whether the path can only be meant as a recording: a folder, or an `.otf2` file.
[[nodiscard]] bool names_recording(const std::filesystem::path& path);
/// Fills an empty archive from such a path. Throws InputError.
void read_archive(const std::filesystem::path& path, Archive& archive, const Monitor& monitor);

}  // namespace collsim
