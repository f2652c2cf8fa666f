#pragma once

#include "analysis/verify/verification.hpp"

namespace collsim {

/// Ranks are separated by commas (`1,2,3`), or by semicolons if each has an array (`1,2;3,4`, also `[1,2],[3,4]`).
[[nodiscard]] RankValues parse_rank_values(std::string_view text);

/// The trial, but for its algorithm, in which each rank starts with its values; for a scatter, they are what the root
/// has for each rank. Throws InputError if they do not suit the collective or the type.
[[nodiscard]] Trial trial_of_values(const VerifyOptions& options, Collective collective);

}  // namespace collsim
