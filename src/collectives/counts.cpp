#include "collectives/counts.hpp"

#include <numeric>

#include "core/error.hpp"
#include "core/quantity.hpp"

namespace collsim {

Counts::Counts(Rows rows) : rows_(std::move(rows)) {
  const std::size_t width = rows_.front().size();
  if (rows_.size() > 1) column_starts_.assign(width, {0});
  Bytes sum;
  for (const std::vector<Bytes>& row : rows_) {
    if (row.size() != width || (rows_.size() > 1 && rows_.size() != width)) {
      throw InputError("give one size for each rank, or for alltoallv a square with one such row for each sender");
    }
    std::vector<std::int64_t>& starts = row_starts_.emplace_back(1, 0);
    for (std::size_t column = 0; column < width; ++column) {
      const std::int64_t size = row[column].value();
      starts.push_back(starts.back() + size);
      if (!column_starts_.empty()) column_starts_[column].push_back(column_starts_[column].back() + size);
      sum += row[column];
      if (sum > max_size) throw InputError("the sizes add up to more than the limit of {}", format_size(max_size));
      largest_ = std::max(largest_, row[column]);
      common_divisor_ = std::gcd(common_divisor_, size);
    }
  }
  mean_ = sum / static_cast<std::int64_t>(width * rows_.size());
}

Counts Counts::seen_by_one(std::vector<Bytes> sent, const std::vector<Bytes>& received) {
  Counts counts({std::move(sent)});
  const Counts column({received});
  counts.column_starts_ = column.row_starts_;
  counts.largest_ = std::max(counts.largest_, column.largest_);
  return counts;
}

Blocks Counts::sent_by(int rank) const {
  return Blocks::listed(row_starts_[rows_.size() > 1 ? rank : 0], Bytes(1), largest_.value());
}

Blocks Counts::received_by(int rank) const {
  if (column_starts_.empty()) return Blocks::equal(ranks(), rows_.front()[rank]);
  return Blocks::listed(column_starts_[column_starts_.size() > 1 ? rank : 0], Bytes(1), largest_.value());
}

}  // namespace collsim
