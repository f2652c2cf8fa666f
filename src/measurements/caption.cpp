#include "measurements/caption.hpp"

#include <absl/strings/str_replace.h>

#include <algorithm>
#include <set>
#include <vector>

#include "collectives/collective.hpp"
#include "core/text.hpp"
#include "measurements/columns/cells.hpp"
#include "platform/placement/placement.hpp"

namespace collsim {
namespace {

constexpr std::size_t most_words_without_colon = 6;

bool is_word_for_ranks(std::string_view word) { return is_among(word, "ranks processes procs tasks np"); }

bool is_count(std::string_view word) {
  return !word.empty() && word.find_first_not_of("0123456789,.'") == std::string_view::npos;
}

bool is_filler(std::string_view word) {
  return is_count(word) || is_word_for_ranks(word) ||
         is_among(word,
                  "imb imb-mpi1 mpi osu benchmark benchmarking test result results output table of for on at "
                  "with and the nodes node latency bandwidth time times");
}

/// Spaces in place of punctuation, but `1,024` and `1 024` stay one word.
std::string without_punctuation(std::string text) {
  const auto is_digit_at = [&](std::size_t place) { return place < text.size() && is_digit(text[place]); };
  bool is_in_number = false;
  for (std::size_t place = 0; place < text.size(); ++place) {
    char& letter = text[place];
    const bool digit_follows = is_in_number && is_digit_at(place + 1);
    if (digit_follows && letter == ' ' && is_digit_at(place + 2) && is_digit_at(place + 3) && !is_digit_at(place + 4))
      letter = '\'';
    if (digit_follows && contains(",.'", {&letter, 1})) continue;
    if (contains("#*=:;,.()[]<>\"'/\t", {&letter, 1})) letter = ' ';
    is_in_number = is_digit_at(place) && (is_in_number || place == 0 || text[place - 1] == ' ');
  }
  return text;
}

/// The number in `64 ranks`, `64 MPI ranks` or `np=64`, if there is just one such. Any number or noun that is left
/// over, as in `8, 16 ranks` or `16 ranks/node`, may change its meaning.
std::optional<int> ranks_among(std::vector<std::string_view> words) {
  std::erase_if(words, [](std::string_view word) { return same_name(word, "mpi"); });
  const auto word = [&](std::size_t nth) { return nth < words.size() ? words[nth] : std::string_view(); };
  std::set<std::int64_t> counts;
  for (std::size_t nth = 0; nth < words.size(); ++nth) {
    const bool count_is_first = is_count(words[nth]);
    const std::string_view count = word(count_is_first ? nth : nth + 1);
    const std::string_view noun = word(count_is_first ? nth + 1 : nth);
    if (!is_word_for_job_size(noun)) {
      const bool is_label = nth > 0 && is_among(words[nth - 1], "table test benchmark imb osu");
      if (count_is_first && !is_label) return std::nullopt;
      continue;
    }
    if (!is_count(count) || (!count_is_first && same_name(noun, "node"))) return std::nullopt;
    ++nth;
    if (is_word_for_ranks(noun)) {
      counts.insert(read_whole(count).value_or(0));
    } else if (counts.empty() && count != "1" && is_among(word(nth + 1), "of with at")) {
      // As in "4 nodes of 16 ranks".
      return std::nullopt;
    }
  }
  if (counts.size() != 1 || *counts.begin() < 1 || *counts.begin() > max_ranks) return std::nullopt;
  return static_cast<int>(*counts.begin());
}

}  // namespace

bool is_word_for_job_size(std::string_view word) { return is_word_for_ranks(word) || is_among(word, "nodes node ppn"); }

bool is_benchmark_name(std::string_view word) {
  // find_collective takes these for OSU's tests, but many benchmarks measure them.
  if (is_among(word, "latency bandwidth bw")) return false;
  const std::string lower = lower_case(word);
  const bool is_non_blocking = lower.starts_with('i') && !lower.starts_with("ib") && find_collective(lower.substr(1));
  return find_collective(word) || is_non_blocking || (lower.starts_with("osu_") && lower.size() > 4) ||
         is_among(word,
                  "ibcast ibarrier reduce_local pingponganysource pingpinganysource "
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
  // Between spaces, a star multiplies.
  const std::string spaced = without_punctuation(absl::StrReplaceAll(with_names_joined(text), {{" * ", " x "}}));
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
  caption.describes_job = (!caption.is_sentence || !caption.benchmark.empty()) &&
                          std::ranges::any_of(words, is_word_for_job_size) &&
                          text.find_first_of("0123456789") != std::string_view::npos;
  return caption;
}

}  // namespace collsim
