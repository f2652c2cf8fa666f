#pragma once

#include <vector>

#include "programs/program.hpp"

namespace collsim {

/// t = α + βm for messages from a given size up.
struct HockneyLine {
  Bytes from;
  Seconds alpha;
  ByteTime beta;

  [[nodiscard]] Seconds time(Bytes size) const { return alpha + size * beta; }
};

struct HockneyModel {
  /// Ascending; the first also covers smaller sizes. A plain model has one.
  std::vector<HockneyLine> lines;
  ByteTime gamma;

  [[nodiscard]] Seconds time(Bytes size) const;
  [[nodiscard]] Seconds time(const Cost& cost) const;
};

/// A program's time in the model, where groups of ranks do not meet.
struct HockneyTime {
  /// It does not count the messages.
  Timing timing;
  /// False if it is only an upper bound.
  bool is_exact = true;
};

[[nodiscard]] HockneyTime closed_form(const Program& program, const HockneyModel& model);

/// α is the time of an empty message between the job's first and last node, and β the inverse of that route's
/// bandwidth. For a job on one node they are those of shared memory.
[[nodiscard]] HockneyModel hockney_model_of(const Machine& machine);

}  // namespace collsim
