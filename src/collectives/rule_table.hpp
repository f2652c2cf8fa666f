#pragma once

#include <limits>
#include <map>
#include <vector>

#include "collectives/choice.hpp"

namespace collsim {

/// A choice for the sizes from one up to below another, as the library at hand measures them.
struct SizeBand {
  static constexpr Bytes endless{std::numeric_limits<std::int64_t>::max()};

  Bytes from;
  Bytes below = endless;
  Choice choice;
};

struct RankBand {
  static constexpr int endless = std::numeric_limits<int>::max();

  int from = 0;
  int below = endless;
  std::vector<SizeBand> sizes;
};

/// Exceptions to a library's own choices. Bands ascend and do not overlap; between them the library decides.
using RuleTable = std::map<Collective, std::vector<RankBand>>;

/// What a library's settings mean by the size of a call.
enum class SizeMeasure : std::uint8_t {
  /// One rank's block, or the whole message.
  Block,
  /// All blocks together.
  Total,
  /// Its rules cannot tell sizes apart.
  None,
};

}  // namespace collsim
