#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "collectives/library.hpp"
#include "collectives/rule_table.hpp"

namespace collsim {

/// A real MPI library whose choices can be overridden.
enum class Target : std::uint8_t { OpenMpi, Mpich, Intel };

[[nodiscard]] const std::vector<std::string>& target_names();
[[nodiscard]] Target parse_target(std::string_view name);
/// As `--export` takes it.
[[nodiscard]] std::string_view to_string(Target target);
[[nodiscard]] std::string_view title_of(Target target);

[[nodiscard]] SizeMeasure measure_of(Target target, Collective collective);
/// The target's algorithms for the collective, as far as collsim has them. `library` tells which release it is.
[[nodiscard]] std::vector<const Algorithm*> algorithms_of(Target target, Collective collective, const Library& library);

/// Every algorithm and setting that the target could be told to use for this call, and that is safe up to `most_ranks`.
[[nodiscard]] std::vector<Choice> candidates_for(Target target, const Shape& shape, int most_ranks);

}  // namespace collsim
