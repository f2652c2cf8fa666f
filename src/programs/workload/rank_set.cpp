#include "programs/workload/rank_set.hpp"
#include <algorithm>
#include "core/error.hpp"
#include "core/quantity.hpp"
#include "core/text.hpp"

namespace collsim {

std::vector<int> parse_rank_set(std::string_view text, int ranks) {
  const auto parse_rank = [ranks](std::string_view word, int least) {
    if (word != "last" && !to_integer(word))
      throw InputError("{} is not a rank, a range such as 0-15 or 1-last, or one of all, even and odd", quote(word));
    return word == "last" ? ranks - 1 : parse_count(word, least, ranks - 1);
  };
  std::vector<int> chosen;
  for (const std::string_view piece : split(text, ',')) {
    const bool is_every_other = piece == "even" || piece == "odd";
    const std::vector<std::string_view> ends = split(piece == "odd"                     ? "1-last"
                                                     : is_every_other || piece == "all" ? "0-last"
                                                                                        : piece,
                                                     '-');
    const int first = parse_rank(ends.size() > 2 || ends.front().empty() ? piece : ends.front(), 0);
    for (int rank = first, last = parse_rank(ends.back(), first); rank <= last; rank += is_every_other ? 2 : 1)
      chosen.push_back(rank);
    // Pieces may overlap, so this keeps the list as small as the job.
    if (std::ssize(chosen) > 2 * std::int64_t{ranks})
      throw InputError("{} names the same ranks again and again", quote(text));
  }
  std::ranges::sort(chosen);
  chosen.erase(std::ranges::unique(chosen).begin(), chosen.end());
  return chosen;
}

}  // namespace collsim
