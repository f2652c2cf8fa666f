#pragma once

#include "analysis/locate/locate.hpp"

namespace collsim {

/// It is healthy only if every host was tested, the noise is small, and the usual pair is as fast as it should be.
[[nodiscard]] Verdict verdict_on_pairs(const Localisation& found, const PairRuns& runs, const LocateOptions& options);

}  // namespace collsim
