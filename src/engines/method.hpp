#pragma once

#include <cstdint>
#include <string_view>

#include "collectives/choice.hpp"

namespace collsim {

/// The loop in which a benchmark times a collective. docs/model.md describes each.
enum class Method : std::uint8_t { Single, Imb, Imb3, Osu };

[[nodiscard]] const std::vector<std::string>& method_names();
[[nodiscard]] std::string_view to_string(Method method);
[[nodiscard]] Method parse_method(std::string_view name);

/// No rank starts a call before every rank has finished the call this many earlier. Real libraries bound the run-ahead
/// of eager senders by their buffers; SMPI does not.
inline constexpr int run_ahead_calls = 16;

/// What a Reduce_scatter's size usually is under the method: the whole vector, or else each rank's share.
[[nodiscard]] inline bool counts_whole_vector(Method method) { return method == Method::Imb3 || method == Method::Osu; }
/// True for `vector`, false for `share`. Throws InputError.
[[nodiscard]] bool parse_size_meaning(std::string_view text);
[[nodiscard]] inline std::string_view name_of_size_meaning(bool is_vector) { return is_vector ? "vector" : "share"; }

/// IMB's default sizes: 0, then the powers of two to 4 MiB that hold whole elements.
[[nodiscard]] std::vector<Bytes> imb_sizes(Collective collective);
/// How often IMB repeats a call of that size, by its limits on count and volume.
[[nodiscard]] int imb_repetitions(Bytes size);
/// Enough for a point-to-point pattern to settle. Only collectives whose calls overlap get more.
inline constexpr int most_pattern_calls = 64;
/// How many of the benchmark's calls a simulation replays.
[[nodiscard]] int calls_to_replay(Method method, Collective collective, Bytes size, double messages_per_call);
/// Whether the method puts an untimed barrier before each call.
[[nodiscard]] bool separates_calls(Method method, Collective collective);

/// One rank's steps through the benchmark's loop, with the clock running during the calls.
[[nodiscard]] Steps benchmark_loop(Method method, int calls, Choice choice, Shape shape, int rank);

}  // namespace collsim
