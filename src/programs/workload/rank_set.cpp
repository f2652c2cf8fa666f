#include "programs/workload/rank_set.hpp"
#include <algorithm>
#include <utility>
#include "core/error.hpp"
#include "core/quantity.hpp"
#include "core/text.hpp"

namespace collsim {

namespace {

int parse_rank(std::string_view word, int ranks) {
  if (word.starts_with('+') || word.starts_with('-'))
    throw InputError("{} is a distance, and a step has only one; write a step for each", quote(word));
  if (word != "last" && !to_integer(word))
    throw InputError("{} is not a rank, a range such as 0-15 or 1-last, or one of all, even and odd", quote(word));
  return word == "last" ? ranks - 1 : parse_count(word, 0, ranks - 1);
}

}  // namespace

std::vector<int> parse_rank_set(std::string_view text, int ranks) {
  std::vector<int> chosen;
  int previous = 0;
  for (const std::string_view piece : split(text, ',')) {
    const bool is_every_other = piece == "even" || piece == "odd";
    const std::vector<std::string_view> ends = split(piece == "odd"                     ? "1-last"
                                                     : is_every_other || piece == "all" ? "0-last"
                                                                                        : piece,
                                                     '-');
    const int first = parse_rank(ends.size() > 2 || ends.front().empty() ? piece : ends.front(), ranks);
    const int last = parse_rank(ends.back(), ranks);
    if (first > last && !is_every_other) throw InputError("{} runs backwards; write {}-{}", quote(piece), last, first);
    // Lists of times and counts, and a root's number, go by the order of the ranks.
    if (first < std::exchange(previous, first)) throw InputError("{} is not in ascending order", quote(text));
    for (int rank = first; rank <= last; rank += is_every_other ? 2 : 1) chosen.push_back(rank);
    // Pieces may overlap, so this keeps the list as small as the job.
    if (std::ssize(chosen) > 2 * std::int64_t{ranks})
      throw InputError("{} names the same ranks again and again", quote(text));
  }
  std::ranges::sort(chosen);
  chosen.erase(std::ranges::unique(chosen).begin(), chosen.end());
  return chosen;
}

}  // namespace collsim
