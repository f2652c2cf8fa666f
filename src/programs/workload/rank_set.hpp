#pragma once

#include <string_view>
#include <vector>

namespace collsim {

/// Ascending, from a list such as `0-15,512`. `last` is the highest of the job's ranks, and `all`, `even` and `odd` are
/// what they say. Throws InputError.
[[nodiscard]] std::vector<int> parse_rank_set(std::string_view text, int ranks);

}  // namespace collsim
