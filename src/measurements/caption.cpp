#include "measurements/caption.hpp"

#include <algorithm>
#include <set>
#include <vector>

#include "collectives/collective.hpp"
#include "core/text.hpp"
#include "platform/placement/placement.hpp"

namespace collsim {
namespace {

constexpr std::size_t most_words_without_colon = 6;

bool is_among(std::string_view word, std::string_view list) {
  return std::ranges::any_of(split_words(list), [&](std::string_view entry) { return same_name(entry, word); });
}

bool is_word_for_ranks(std::string_view word) { return is_among(word, "ranks processes procs tasks np"); }

bool is_filler(std::string_view word) {
  return to_integer(word) || is_word_for_ranks(word) ||
         is_among(word,
                  "imb imb-mpi1 mpi osu benchmark benchmarking test result results output table of for on at "
                  "with and the nodes node latency bandwidth time times");
}

/// The number in `64 ranks`, `64 MPI ranks` or `np=64`, if there is just one such.
std::optional<int> ranks_among(const std::vector<std::string_view>& words) {
  std::set<std::int64_t> counts;
  for (std::size_t nth = 0; nth < words.size(); ++nth) {
    if (!is_word_for_ranks(words[nth])) continue;
    const std::size_t gap = nth > 1 && same_name(words[nth - 1], "mpi") ? 2 : 1;
    std::optional<std::int64_t> count = nth >= gap ? to_integer(words[nth - gap]) : std::nullopt;
    if (!count && nth + 1 < words.size()) count = to_integer(words[nth + 1]);
    if (count) counts.insert(*count);
  }
  if (counts.size() != 1 || *counts.begin() < 1 || *counts.begin() > max_ranks) return std::nullopt;
  return static_cast<int>(*counts.begin());
}

}  // namespace

bool is_benchmark_name(std::string_view word) {
  // find_collective takes these for OSU's tests, but many benchmarks measure them.
  if (is_among(word, "latency bandwidth bw")) return false;
  const std::string lower = lower_case(word);
  const bool is_non_blocking = lower.starts_with('i') && !lower.starts_with("ib") && find_collective(lower.substr(1));
  return find_collective(word) || is_non_blocking || (lower.starts_with("osu_") && lower.size() > 4) ||
         is_among(word,
                  "ibcast ibarrier uniband biband reduce_local pingponganysource pingpinganysource "
                  "pingpongspecificsource pingpingspecificsource");
}

bool names_same_benchmark(std::string_view a, std::string_view b) {
  return same_name(a, b) || (find_collective(a) && find_collective(a) == find_collective(b));
}

std::string with_names_joined(std::string_view text) {
  std::string joined(text);
  for (const std::string_view name : {"ping pong", "ping ping", "send recv", "all reduce", "all gather", "all to all",
                                      "reduce scatter block", "reduce scatter"}) {
    const std::size_t start = lower_case(joined).find(name);
    if (start == std::string::npos) continue;
    for (std::size_t place = start; place < start + name.size(); ++place) {
      if (joined[place] == ' ') joined[place] = '_';
    }
  }
  return joined;
}

Caption read_caption(std::string_view text) {
  std::string spaced = with_names_joined(text);
  std::ranges::replace_if(spaced, [](char letter) { return contains("#*=:;,.()[]<>\"'/", {&letter, 1}); }, ' ');
  std::vector<std::string_view> words = split_words(spaced);
  std::erase_if(words, [](std::string_view word) { return word.find_first_not_of("-_~") == std::string_view::npos; });
  Caption caption;
  caption.is_sentence =
      !std::ranges::all_of(words, [](std::string_view word) { return is_filler(word) || is_benchmark_name(word); });
  if (!caption.is_sentence) caption.ranks = ranks_among(words);
  if (caption.is_sentence && words.size() > most_words_without_colon && !text.ends_with(':')) return {};
  for (const std::string_view word : words) {
    if (is_among(word, "but not than unlike except vs versus above non-blocking persistent")) return {};
    const bool is_plain_english = caption.is_sentence && word == lower_case(word) &&
                                  is_among(word, "reduce exchange gather scatter scan barrier broadcast");
    if (!is_benchmark_name(word) || is_plain_english) continue;
    if (!caption.benchmark.empty() && !names_same_benchmark(caption.benchmark, word)) return {};
    caption.benchmark = printable(word.substr(0, 60));
  }
  return caption;
}

}  // namespace collsim
