#pragma once

#include <cstdint>
#include <vector>

#include "programs/recording/read_archive.hpp"

namespace collsim {

/// A part of a recording that can be played on its own. It ends with a collective of all ranks, at which no message and
/// no request is in flight. In most programs that is one iteration, or a few.
struct Stretch {
  /// Where it ends on each rank.
  std::vector<std::int64_t> ends;
  /// The same for stretches that make the same calls with the same peers, whatever their sizes.
  std::uint64_t pattern = 0;
  /// A rough guess at its time, in seconds. It only compares stretches of one pattern.
  double length = 0;
};

/// Takes all calls of one rank, then those of the next.
class StretchFinder {
 public:
  explicit StretchFinder(const Archive& archive);

  void add(int rank, std::int64_t position, const RecordedCall& call);
  [[nodiscard]] std::vector<Stretch> finish();

 private:
  /// What lies before a collective that may end a stretch.
  struct Candidate {
    Stretch stretch;
    /// Over all ranks, the digests of the messages sent so far less those of the messages received.
    std::uint64_t in_flight = 0;
    bool has_requests = false;
  };
  /// Of the rank that is being read.
  struct Progress {
    std::int64_t collectives = 0;
    std::size_t candidate = 0;
    int requests = 0;
    std::uint64_t in_flight = 0;
    std::uint64_t pattern = 0;
    double length = 0;
  };

  [[nodiscard]] bool is_on_all_ranks(const RecordedCall& call) const;
  void end_candidate(int rank, std::int64_t end);

  const Archive& archive_;
  /// Only every so many collectives are tried.
  std::int64_t stride_ = 1;
  std::vector<Candidate> candidates_;
  Progress own_;
};

/// A stretch of a sample, and how many times its time counts.
struct SampledStretch {
  std::size_t stretch = 0;
  double weight = 1;
};

/// About `most` stretches of each pattern, in their order. Those of a pattern are sorted by length and divided into
/// groups of equal total length, and the middle one of each group stands for it.
[[nodiscard]] std::vector<SampledStretch> sample_of(const std::vector<Stretch>& stretches, int most);

}  // namespace collsim
