#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "collectives/library.hpp"
#include "collectives/rule_table.hpp"

namespace collsim {

/// A real library whose choices can be overridden.
enum class Target : std::uint8_t { OpenMpi, Mpich, Intel, Nccl };

inline constexpr std::array nccl_tuned_collectives{Collective::Allreduce, Collective::Allgather,
                                                   Collective::ReduceScatter, Collective::Bcast, Collective::Reduce};

[[nodiscard]] const std::vector<std::string>& target_names();
[[nodiscard]] Target parse_target(std::string_view name);
/// As `--export` takes it.
[[nodiscard]] std::string_view to_string(Target target);
[[nodiscard]] std::string_view title_of(Target target);

[[nodiscard]] LibraryFamily family_of(Target target);
/// The target whose settings a library takes; Open MPI if its family is unknown. MVAPICH takes none that
/// collsim writes, but has MPICH's algorithms.
[[nodiscard]] Target target_of(const Library& library);
/// The release of the target that `library` stands for, if it says.
[[nodiscard]] std::optional<LibraryVersion> version_of(Target target, const Library& library);
/// Whether `library` stands for an Open MPI before 4.1, of which only the algorithms of 1.6 are sure to be there.
[[nodiscard]] bool is_old_openmpi(const Library& library);

/// MPICH 4.1 renamed its flat barrier, and a name that a release does not know crashes it or skips the barrier.
enum class MpichReleases : std::uint8_t { From40, From41 };
/// The releases that an export for `library` must suit.
[[nodiscard]] MpichReleases mpich_releases(const Library& library);

[[nodiscard]] SizeMeasure measure_of(Target target, Collective collective);
/// The target's algorithms for the collective, as far as collsim has them. `library` tells which release it is.
[[nodiscard]] std::vector<const Algorithm*> algorithms_of(Target target, Collective collective, const Library& library);

/// Every algorithm and setting that the target could be told to use for this call, and that is safe up to `most_ranks`.
[[nodiscard]] std::vector<Choice> candidates_for(Target target, const Shape& shape, int most_ranks);

}  // namespace collsim
