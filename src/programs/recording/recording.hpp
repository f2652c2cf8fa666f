#pragma once

#include <memory>
#include <string>
#include <vector>

#include "programs/operation.hpp"
#include "programs/recording/stretches.hpp"

namespace collsim {

/// The calls of one MPI function that have about the same size and, for a collective, as many ranks. The wait for a
/// request counts with the call that began it.
struct RecordedPhase {
  std::string name;
  /// One of them, as the archive has it.
  RecordedCall example;
  /// Of all ranks together.
  double bytes = 0;
  std::int64_t calls = 0;
  std::vector<std::int64_t> calls_of_ranks;

  /// For a reduction it is whole floats.
  [[nodiscard]] Bytes mean_size() const;
};

/// What an MPI program did, read from an OTF2 archive and found to be consistent. docs/recording.md describes it.
class Recording {
 public:
  /// From a folder or an `.otf2` file. Throws InputError.
  Recording(const std::filesystem::path& path, const Monitor& monitor);

  [[nodiscard]] const Archive& archive() const { return archive_; }
  [[nodiscard]] int ranks() const { return archive_.ranks(); }
  /// The first is the computation, and has only its name.
  [[nodiscard]] const std::vector<RecordedPhase>& phases() const { return phases_; }
  /// Of each rank.
  [[nodiscard]] const std::vector<Seconds>& computation() const { return computation_; }
  [[nodiscard]] const std::vector<Stretch>& stretches() const { return stretches_; }
  [[nodiscard]] bool starts_collectives() const { return starts_collectives_; }
  /// Changes with any call.
  [[nodiscard]] std::uint64_t digest() const { return digest_; }
  /// What a replay leaves out or has to assume.
  [[nodiscard]] std::vector<std::string> notes() const;

  /// Of a collective. Where the archive has an alltoallv's blocks, they come as calls of their own, and are not in
  /// this.
  [[nodiscard]] Operation operation_of(const RecordedCall& call) const;

 private:
  class Loader;

  [[nodiscard]] bool has_shared_counts(const RecordedCall& call) const {
    return traits(call.collective).uneven && !(call.collective == Collective::Alltoallv && archive_.is_own);
  }

  Archive archive_;
  std::vector<RecordedPhase> phases_{{.name = "computation"}};
  std::vector<Seconds> computation_;
  std::vector<Stretch> stretches_;
  /// The block of each rank, for each call whose blocks may differ.
  std::vector<std::shared_ptr<const Counts>> counts_;
  bool starts_collectives_ = false;
  std::uint64_t digest_ = 0;
};

/// All that it was read from.
[[nodiscard]] std::vector<std::filesystem::path> files_of(const Recording& recording);

}  // namespace collsim
