#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "collectives/algorithm.hpp"

namespace collsim {

/// Those of all files in the folders of the collectives.
[[nodiscard]] const std::vector<Algorithm>& all_algorithms();
/// Adds one for this process. Its texts must last, as literals do. Not while another thread simulates. Throws
/// InputError if it lacks a name, a collective or steps, or if the name is taken.
void register_algorithm(Algorithm algorithm);
/// Frees the name of one that was added, if there is one.
void forget_algorithm(std::string_view name);
/// Those added whose name is somewhere in the text.
[[nodiscard]] std::vector<const Algorithm*> registered_in(std::string_view text);
/// The registered ones too.
[[nodiscard]] const std::vector<const Algorithm*>& algorithms_for(Collective collective);
/// NCCL's, which are not among those above.
[[nodiscard]] const std::vector<const Algorithm*>& gpu_algorithms_for(Collective collective);
/// One or the other, as its ranks are cores or GPUs.
[[nodiscard]] const std::vector<const Algorithm*>& algorithms_for(const Shape& shape);
/// Null if the algorithm does not implement the collective.
[[nodiscard]] const Offer* find_offer(const Algorithm& algorithm, Collective collective);
/// By collsim's name, or else Open MPI's or MPICH's. Throws InputError.
[[nodiscard]] const Algorithm& find_algorithm(Collective collective, std::string_view name);

}  // namespace collsim
