#pragma once

#include "collectives/common/by_node.hpp"

// Open MPI 5's `han` component: pipelines of parts inside each node ("low") and among one rank of each node ("up").
// Low parts are the library's choice. Non-blocking up parts are libnbc's, which no rules reach.
namespace collsim::han {

inline constexpr Tuning defaults{.segment = 64 * KiB};

/// One rank's parts of a call, piece by piece. The leaders have the root's position on their nodes. A piece that does
/// not exist has no steps, and neither has an up part on a rank that is no leader.
class Pipeline {
 public:
  explicit Pipeline(const Call& call);

  [[nodiscard]] std::int64_t pieces() const { return pieces_.count(); }
  [[nodiscard]] Steps reduce_low(std::int64_t piece) const;
  [[nodiscard]] Steps ireduce_up(std::int64_t piece) const;
  [[nodiscard]] Steps bcast_up(std::int64_t piece) const;
  [[nodiscard]] Steps ibcast_up(std::int64_t piece) const;
  [[nodiscard]] Steps bcast_low(std::int64_t piece) const;

 private:
  [[nodiscard]] bool has(std::int64_t piece) const { return piece >= 0 && piece < pieces(); }
  [[nodiscard]] Call low(Collective collective, Region input, Region output) const;
  [[nodiscard]] Call up(Collective collective, Region input, Region output) const;

  Call call_;
  Blocks pieces_;
  Region node_sum_;
  bool is_leader_;
};

/// Posts the first messages of `background`, runs `foreground`, and then the rest of `background`.
[[nodiscard]] Steps overlap(Steps background, Steps foreground);

// For closed forms: the parts for the first piece, and the cost of the non-blocking parts for all pieces.
[[nodiscard]] Shape first_low(const Shape& shape, Collective collective);
[[nodiscard]] Shape first_up(const Shape& shape, Collective collective);
[[nodiscard]] Cost cost_of_later_low(const Shape& shape, Collective collective);
[[nodiscard]] Cost cost_of_nonblocking_up(const Shape& shape, Collective collective, std::int64_t first_piece);

}  // namespace collsim::han
