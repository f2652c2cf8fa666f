#include "engines/method.hpp"

#include <algorithm>

#include "core/quantity.hpp"
#include "core/text.hpp"

namespace collsim {
namespace {

constexpr Step end_call{.kind = Step::Kind::EndCall};

// These two keep their large temporaries out of the loop's frame, which every rank holds.
Steps one_call(const Choice& choice, const Shape& shape, int rank) { return perform(choice, Call::of(shape, rank)); }

Steps barrier(const Shape& shape, int rank) { return perform(Call::of(shape.as(Collective::Barrier, no_bytes), rank)); }

}  // namespace

const std::vector<std::string>& method_names() {
  static const std::vector<std::string> names{"single", "imb", "imb3", "osu"};
  return names;
}

std::string_view to_string(Method method) { return method_names()[index(method)]; }

Method parse_method(std::string_view name) { return static_cast<Method>(find_name(name, method_names(), "method")); }

bool parse_size_meaning(std::string_view text) {
  return find_name(text, {"share", "vector"}, "meaning of the size") == 1;
}

std::vector<Bytes> imb_sizes(Collective collective) {
  if (collective == Collective::Barrier) return {no_bytes};
  return parse_sizes(traits(collective).reduces ? "0,4:4MiB" : "0:4MiB");
}

int imb_repetitions(Bytes size) {
  constexpr std::int64_t most = 1000;
  return static_cast<int>(size == no_bytes ? most : std::clamp<std::int64_t>(40 * MiB / size, 1, most));
}

bool separates_calls(Method method, Collective collective) {
  return (method == Method::Imb || method == Method::Osu) && !traits(collective).pattern &&
         collective != Collective::Barrier;
}

int calls_to_replay(Method method, Collective collective, Bytes size, double messages_per_call) {
  if (method == Method::Single) return 1;
  const auto affordable = [&](double budget, double least, double most) {
    return std::min(imb_repetitions(size),
                    static_cast<int>(std::clamp(budget / std::max(1.0, messages_per_call), least, most)));
  };
  // Overlapping calls settle only over a whole turn of the root, so they get all that can be afforded. Elsewhere
  // every call is much like the first.
  if (method == Method::Imb3 && traits(collective).overlaps) return affordable(1 << 18, 2, 1000);
  return affordable(1 << 15, 1, traits(collective).pattern ? most_pattern_calls : 3);
}

Steps benchmark_loop(Method method, int calls, Choice choice, Shape shape, int rank) {
  const bool separated = separates_calls(method, shape.collective);
  const bool rotates = method == Method::Imb3 && traits(shape.collective).rooted;
  for (int call = 0; call < calls; ++call) {
    if (separated) co_yield barrier(shape, rank);
    co_yield step::start_clock;
    co_yield one_call(choice, shape, rank);
    if (!separated && call + 1 < calls) co_yield end_call;
    co_yield step::stop_clock;
    if (rotates) shape.root = (shape.root + 1) % shape.ranks;
  }
}

}  // namespace collsim
