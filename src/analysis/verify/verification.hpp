#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/parallel.hpp"
#include "programs/verify/trial.hpp"

namespace collsim {

inline constexpr int max_verify_ranks = 4096;

/// What `verify` is asked to check. Whatever is left empty is varied.
struct VerifyOptions {
  std::vector<Collective> collectives;
  /// `all`, `auto` or a choice.
  std::string algorithm = "all";
  std::string library{default_library};
  std::vector<int> ranks;
  /// Small and odd, so that two-level algorithms meet a partly filled node.
  int ranks_per_node = 3;
  std::optional<int> root;
  /// Elements in a block or vector.
  std::optional<int> count;
  std::vector<ReduceOp> ops;
  const Datatype* type = nullptr;
  RankValues values;
  Installation installation;
};

struct Check {
  int ranks = 0;
  Trial trial;
  Decision decision;
  TrialResult result;
};

/// Runs the algorithms on real data under SMPI. Throws InputError.
[[nodiscard]] std::vector<Check> verify(const VerifyOptions& options, const Workers& workers);

/// Ranks are separated by commas (`1,2,3`), or by semicolons if each has an array (`1,2;3,4`, also `[1,2],[3,4]`).
[[nodiscard]] RankValues parse_rank_values(std::string_view text);

/// The trial, but for its algorithm, in which each rank starts with its values; for a scatter, they are what the root
/// has for each rank. Throws InputError if they do not suit the collective or the type.
[[nodiscard]] Trial trial_of_values(const VerifyOptions& options, Collective collective);

}  // namespace collsim
