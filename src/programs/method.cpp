#include "programs/method.hpp"

#include <algorithm>

#include "core/quantity.hpp"
#include "core/text.hpp"

namespace collsim {
const std::vector<std::string>& method_names() {
  static const std::vector<std::string> names{"single", "imb", "imb3", "osu", "nccl-tests"};
  return names;
}

std::string_view to_string(Method method) { return method_names()[index(method)]; }

Method parse_method(std::string_view name) { return static_cast<Method>(find_name(name, method_names(), "method")); }

bool parse_size_meaning(std::string_view text) {
  return find_name(text, {"share", "vector"}, "meaning of the size") == 1;
}

std::vector<Bytes> imb_sizes(Collective collective) {
  if (blocking_form(collective) == Collective::Barrier) return {no_bytes};
  return parse_sizes(traits(collective).reduces ? "0,4:4MiB" : "0:4MiB");
}

double bus_factor(Collective collective, int ranks) {
  const double others = (ranks - 1.0) / ranks;
  return collective == Collective::Allreduce ? 2 * others : traits(collective).blocked ? others : 1;
}

int imb_repetitions(Bytes size) {
  constexpr std::int64_t most = 1000;
  return static_cast<int>(size == no_bytes ? most : std::clamp<std::int64_t>(40 * MiB / size, 1, most));
}

bool separates_calls(Method method, Collective collective) {
  if (is_nonblocking(collective)) return method != Method::Single;
  return (method == Method::Imb || method == Method::Osu) && !traits(collective).pattern &&
         collective != Collective::Barrier;
}

bool overlaps_calls(Method method, Collective collective) {
  return method != Method::Single && !separates_calls(method, collective) && traits(collective).overlaps;
}

}  // namespace collsim
