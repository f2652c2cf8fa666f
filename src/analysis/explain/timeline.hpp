#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "core/parallel.hpp"
#include "programs/job.hpp"

namespace collsim {

inline constexpr std::size_t most_timeline_entries = 100'000;

/// What some ranks did in a run, and the messages that they sent or received.
struct Timeline {
  struct Slice {
    Rank rank;
    std::string_view name;
    Seconds from;
    Seconds until;
    std::optional<Rank> peer;
  };
  struct Message {
    Rank from;
    Rank to;
    Bytes size;
    bool is_eager;
    Seconds posted;
    Seconds arrived;
    /// When its receiver stopped waiting for it.
    Seconds taken;
  };

  std::vector<Rank> ranks;
  std::vector<Slice> slices;
  std::vector<Message> messages;
  /// When the limit of entries was reached, if it was.
  std::optional<Seconds> cut_at;
};

/// Ranks and ranges of them, as in `0-15,512`; ascending. Throws InputError.
[[nodiscard]] std::vector<Rank> parse_traced_ranks(std::string_view text, int ranks);
/// Runs the job on flow.
[[nodiscard]] Timeline record_timeline(const Job& job, std::vector<Rank> ranks, const Monitor& monitor);

}  // namespace collsim
