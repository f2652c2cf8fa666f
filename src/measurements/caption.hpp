#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace collsim {

/// What a line of a person's own text says about the table below it, as in `Alltoall on 32 ranks:`.
struct Caption {
  /// Empty unless the line names exactly one.
  std::string benchmark;
  std::optional<int> ranks;
  /// It counts ranks or nodes, even if that does not give the ranks, so those of the table above no longer hold.
  bool describes_job = false;
  /// The line has other words too, which may change its meaning.
  bool is_sentence = false;
};

[[nodiscard]] Caption read_caption(std::string_view text);

/// Whether the word is `ranks`, `np`, `nodes`, `ppn` or the like.
[[nodiscard]] bool is_word_for_job_size(std::string_view word);
/// Whether the word is the name of a benchmark of IMB or OSU, simulated or not.
[[nodiscard]] bool is_benchmark_name(std::string_view word);
/// The text with `Ping Pong`, `All Reduce` and the like as one word each.
[[nodiscard]] std::string with_names_joined(std::string_view text);
/// Whether two names, of MPI, IMB or OSU, are those of one benchmark.
[[nodiscard]] bool names_same_benchmark(std::string_view a, std::string_view b);

}  // namespace collsim
