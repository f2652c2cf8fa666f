#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "collectives/step.hpp"

namespace collsim {

/// A division of a buffer into consecutive blocks. Cheap to copy: a table of sizes is referred to, not owned.
class Blocks {
 public:
  Blocks() = default;

  [[nodiscard]] static Blocks equal(std::int64_t count, Bytes each) { return {count, each, each * count}; }
  /// Sizes differ by at most one element; the larger come first.
  [[nodiscard]] static Blocks balanced(std::int64_t count, Bytes total, Bytes element) {
    Blocks blocks(count, element * (total / element / count), total);
    blocks.larger_ = total / element % count;
    blocks.element_ = element;
    if (blocks.larger_ > 0) blocks.largest_ += element;
    return blocks;
  }
  /// Blocks of `each` until the buffer is used up; the rest are short or empty.
  [[nodiscard]] static Blocks filled(std::int64_t count, Bytes total, Bytes each) { return {count, each, total}; }
  /// Block i runs from starts[i] to starts[i + 1], in multiples of `unit`.
  [[nodiscard]] static Blocks listed(std::span<const std::int64_t> starts, Bytes unit, std::int64_t largest) {
    Blocks blocks(std::ssize(starts) - 1, unit, unit * starts.back());
    blocks.starts_ = starts.data();
    blocks.largest_ = unit * largest;
    return blocks;
  }

  [[nodiscard]] std::int64_t count() const { return count_; }
  [[nodiscard]] Bytes total() const { return total_; }
  [[nodiscard]] Bytes largest() const { return largest_; }
  [[nodiscard]] bool are_equal() const { return largest_ * count_ == total_; }
  /// Blocks past the last are empty.
  [[nodiscard]] Bytes offset(std::int64_t block) const {
    if (starts_ != nullptr) return each_ * starts_[std::min(block, count_)];
    return std::min(total_, each_ * block + element_ * std::min(block, larger_));
  }
  [[nodiscard]] Bytes size(std::int64_t first, std::int64_t run = 1) const {
    return offset(first + run) - offset(first);
  }
  /// The size of a run that may wrap around the end.
  [[nodiscard]] Bytes cyclic_size(std::int64_t first, std::int64_t run) const {
    return size(first, run) + offset(std::max<std::int64_t>(0, first + run - count_));
  }
  [[nodiscard]] Region of(Region buffer, std::int64_t first, std::int64_t run = 1) const {
    return buffer.part(offset(first), size(first, run));
  }
  [[nodiscard]] bool has_empty() const {
    if (starts_ == nullptr) return size(count_ - 1) == no_bytes;
    return std::adjacent_find(starts_, starts_ + count_ + 1) != starts_ + count_ + 1;
  }

 private:
  Blocks(std::int64_t count, Bytes each, Bytes total) : count_(count), each_(each), total_(total), largest_(each) {}

  std::int64_t count_ = 0;
  std::int64_t larger_ = 0;
  Bytes each_;
  Bytes element_;
  Bytes total_;
  Bytes largest_;
  const std::int64_t* starts_ = nullptr;
};

}  // namespace collsim
