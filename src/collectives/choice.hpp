#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "collectives/algorithm.hpp"

namespace collsim {

/// An algorithm with its settings.
struct Choice {
  const Algorithm* algorithm = nullptr;
  Tuning tuning;

  bool operator==(const Choice&) const = default;
};

/// A name with optional settings: `ring`, `chain:segment=8KiB:fanout=2`. Throws InputError.
[[nodiscard]] Choice parse_choice(Collective collective, std::string_view text);
/// The same for a call. On GPUs, `ring` and `tree` leave the protocol to NCCL.
[[nodiscard]] Choice parse_choice(const Shape& shape, std::string_view text);
/// The inverse, leaving out settings that have their default.
[[nodiscard]] std::string to_string(const Choice& choice);
/// Sets `segment`, `radix`, `fanout` or `window`. False if the algorithm has no such setting.
bool set_parameter(Choice& choice, std::string_view name, std::string_view value);
/// The settings that the algorithm has, as `name=value`.
[[nodiscard]] std::vector<std::string> list_parameters(const Choice& choice);

[[nodiscard]] bool fits(const Algorithm& algorithm, int ranks);
/// "an even number of ranks", and so on.
[[nodiscard]] std::string_view describe(RankCounts counts);

/// The algorithms that would run this call without falling back, each with its default settings. A hierarchical one
/// counts only where the call has its levels.
[[nodiscard]] std::vector<Choice> fitting_choices(const Shape& shape);

/// What runs when `wanted` is asked for: itself or a fallback. `reasons`, if given, gets a sentence for each fallback.
[[nodiscard]] Choice resolve(Choice wanted, const Shape& shape, std::vector<std::string>* reasons = nullptr);

/// The steps and the cost of a call, with fallbacks applied.
[[nodiscard]] Steps perform(Choice wanted, Call call);
[[nodiscard]] Cost cost_of(Choice wanted, Shape shape);
/// With the algorithm of that name, or else the one that the call's library chooses.
[[nodiscard]] Steps perform(std::string_view name, const Call& call);
[[nodiscard]] Steps perform(const Call& call);

/// What a call will do, for the user.
struct Decision {
  Choice wanted;
  Choice actual;
  /// Fallbacks, also those inside its parts.
  std::vector<std::string> fallbacks;
  /// For a composed algorithm: "reduce binomial", "bcast knomial".
  std::vector<std::string> parts;
};

[[nodiscard]] Decision decide(Choice wanted, const Shape& shape);
/// One of its fallbacks as a sentence.
[[nodiscard]] std::string fallback_note(std::string_view fallback);

}  // namespace collsim
