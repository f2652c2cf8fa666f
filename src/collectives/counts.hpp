#pragma once

#include <vector>

#include "collectives/blocks.hpp"

namespace collsim {

/// The block sizes of a call whose blocks differ. One row gives a size for each rank; in an alltoallv, what every rank
/// sends to it. An alltoallv may instead have a row for each sender.
class Counts {
 public:
  using Rows = std::vector<std::vector<Bytes>>;

  /// Throws InputError unless there is one row, or the rows form a square.
  explicit Counts(Rows rows);
  /// An alltoallv as one rank knows it, good for that rank's steps only.
  [[nodiscard]] static Counts seen_by_one(std::vector<Bytes> sent, const std::vector<Bytes>& received);

  [[nodiscard]] const Rows& rows() const { return rows_; }
  [[nodiscard]] int ranks() const { return static_cast<int>(rows_.front().size()); }
  [[nodiscard]] Bytes mean() const { return mean_; }
  [[nodiscard]] Bytes largest() const { return largest_; }
  [[nodiscard]] bool are_multiples_of(Bytes element) const { return common_divisor_ % element.value() == 0; }
  [[nodiscard]] bool are_equal() const { return mean_ == largest_; }
  [[nodiscard]] Blocks sent_by(int rank) const;
  [[nodiscard]] Blocks received_by(int rank) const;

 private:
  Rows rows_;
  std::vector<std::vector<std::int64_t>> row_starts_;
  std::vector<std::vector<std::int64_t>> column_starts_;
  Bytes mean_;
  Bytes largest_;
  std::int64_t common_divisor_ = 0;
};

}  // namespace collsim
