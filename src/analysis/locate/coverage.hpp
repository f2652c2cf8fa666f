#pragma once

#include <vector>

#include "analysis/locate/wiring.hpp"

namespace collsim {

/// What a set of pairs cannot show.
struct Coverage {
  int cables = 0;
  /// The cables and switches that no pair would notice, and the nodes that are in none.
  std::vector<Part> not_covered;
  /// Parts that lie on exactly the same pairs' routes.
  std::vector<std::vector<Part>> inseparable;
  /// Parts that are wider than their pairs need, so that they can lose a quarter or more unnoticed.
  std::vector<Part> with_spare_capacity;
};

[[nodiscard]] Coverage coverage_of(const Wiring& wiring, const std::vector<PairRun>& runs);

}  // namespace collsim
