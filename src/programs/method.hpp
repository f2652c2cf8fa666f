#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "collectives/collective.hpp"
#include "core/units.hpp"

namespace collsim {

/// The loop in which a benchmark times a collective. docs/model.md describes each.
enum class Method : std::uint8_t { Single, Imb, Imb3, Osu, NcclTests };

[[nodiscard]] const std::vector<std::string>& method_names();
[[nodiscard]] std::string_view to_string(Method method);
[[nodiscard]] Method parse_method(std::string_view name);

/// The calls that nccl-tests queues for each size, unless it is told otherwise.
inline constexpr int nccl_tests_iterations = 20;

/// What a Reduce_scatter's size usually is under the method: the whole vector, or else each rank's share. Under
/// nccl-tests, the size of every blocked collective is that of all blocks.
[[nodiscard]] inline bool counts_whole_vector(Method method) {
  return method == Method::Imb3 || method == Method::Osu || method == Method::NcclTests;
}
/// True for `vector`, false for `share`. Throws InputError.
[[nodiscard]] bool parse_size_meaning(std::string_view text);
[[nodiscard]] inline std::string_view name_of_size_meaning(bool is_vector) { return is_vector ? "vector" : "share"; }

/// IMB's default sizes: 0, then the powers of two to 4 MiB that hold whole elements.
[[nodiscard]] std::vector<Bytes> imb_sizes(Collective collective);
/// What nccl-tests multiplies size / time by, so that the result can be held against the rate of a link.
[[nodiscard]] double bus_factor(Collective collective, int ranks);
/// How often IMB repeats a call of that size, by its limits on count and volume.
[[nodiscard]] int imb_repetitions(Bytes size);
/// Whether the method puts an untimed barrier before each call.
[[nodiscard]] bool separates_calls(Method method, Collective collective);

/// Whether its back-to-back calls of that collective overlap.
[[nodiscard]] bool overlaps_calls(Method method, Collective collective);

}  // namespace collsim
