#pragma once

#include <cstdint>
#include <vector>

#include "core/lists.hpp"
#include "core/units.hpp"

namespace collsim {

/// An algorithm's time in Hockney's model, as the messages and reductions along its longest path. A message of m bytes
/// costs α + mβ, and reducing m bytes costs mγ.
struct Cost {
  struct Messages {
    std::int64_t count;
    Bytes size;
  };

  std::vector<Messages> path;
  double reduced_bytes = 0;
  /// False where the form is only an upper bound.
  bool exact = true;

  Cost& operator+=(const Cost& later) {
    append(path, later.path);
    reduced_bytes += later.reduced_bytes;
    exact = exact && later.exact;
    return *this;
  }
  friend Cost operator+(Cost first, const Cost& later) { return first += later; }

  [[nodiscard]] Cost exact_if(bool condition) const {
    return {.path = path, .reduced_bytes = reduced_bytes, .exact = exact && condition};
  }
  [[nodiscard]] Cost as_bound() const { return exact_if(false); }

  /// What α and β are multiplied by.
  [[nodiscard]] double alphas() const {
    return sum_of(path, [&](const Messages& term) { return static_cast<double>(term.count); });
  }
  [[nodiscard]] double betas() const {
    return sum_of(path, [&](const Messages& term) { return static_cast<double>(term.count) * term.size.real(); });
  }
};

/// count (α + size β)
inline Cost messages(std::int64_t count, Bytes size) { return {.path = {{count, size}}}; }
/// count size γ
inline Cost reductions(std::int64_t count, Bytes size) {
  return {.reduced_bytes = static_cast<double>(count) * size.real()};
}
/// count (α + size β + size γ)
inline Cost reduced_messages(std::int64_t count, Bytes size) { return messages(count, size) + reductions(count, size); }

}  // namespace collsim
