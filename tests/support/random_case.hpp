#pragma once

#include <functional>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "collsim/collsim.hpp"

// Random platforms, faults, placements and programs, for the laws of tests/laws.
namespace collsim::test {

/// Unlike the standard distributions, it draws the same with every standard library.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : bits_(seed) {}

  int between(int least, int most) { return least + static_cast<int>(bits_() % (most - least + 1)); }
  bool one_in(int count) { return between(1, count) == 1; }
  template <typename Item>
  Item among(const std::vector<Item>& items) {
    return items[bits_() % items.size()];
  }
  std::string word(const std::vector<std::string>& words) { return among(words); }

 private:
  std::mt19937_64 bits_;
};

/// A step of a workload, or the one call of a run.
struct RandomCall {
  std::string collective;
  Bytes size;
  std::string algorithm = "auto";
  std::optional<int> root;

  /// With further keys, each after a comma.
  [[nodiscard]] std::string as_step(const std::string& more = "") const;
};

struct RandomCase {
  std::string platform;
  std::string library;
  std::vector<std::string> set;
  int ranks = 2;
  int ppn = 1;
  int adapters = 1;
  RandomCall call;
  std::string method = "single";
  std::string engine = "flow";
  /// If there are any, they run in place of the call.
  std::vector<std::string> steps;

  [[nodiscard]] bool is_on_gpus() const { return platform.starts_with("dgx"); }
  [[nodiscard]] int nodes() const { return (ranks + ppn - 1) / ppn; }
  /// The last value that `set` gives the key; empty if there is none.
  [[nodiscard]] std::string value_of(const std::string& key) const;
  [[nodiscard]] RandomCase with(const std::vector<std::string>& changes) const;
  /// The command that repeats it.
  [[nodiscard]] std::string describe() const;
};

/// What may be drawn besides a sound cluster and a job on it.
struct Disturbances {
  bool faults = true;
  bool noise = true;
};

/// With a call that its library has.
[[nodiscard]] RandomCase random_case(Dice& dice, Disturbances disturbances = {}, int most_ranks = 48);
/// One that a workload can have, on that many of the case's ranks.
[[nodiscard]] RandomCall random_step_call(Dice& dice, const RandomCase& site, int ranks);
/// Computation, and calls on groups, of which some are started and waited for later.
[[nodiscard]] std::vector<std::string> random_steps(Dice& dice, const RandomCase& site);

struct Answer {
  Prediction time;
  /// Absent where the program gives none.
  std::optional<Seconds> bound;
  std::vector<std::string> notes;

  [[nodiscard]] Seconds max() const { return time.timing.max; }
  [[nodiscard]] Seconds low() const { return max() * time.adjustment.value_or(Adjustment()).low; }
  [[nodiscard]] Seconds high() const { return max() * time.adjustment.value_or(Adjustment()).high; }
};

/// Through the public interface. Throws what that throws.
[[nodiscard]] Answer answer_to(const RandomCase& asked);
/// Absent if its faults have cut the fabric apart, or if there is no fabric of that shape. Any other refusal fails the
/// test.
[[nodiscard]] std::optional<Answer> answer_if_buildable(const RandomCase& asked);

/// Calls `check` for COLLSIM_LAW_CASES cases, times `share`, from COLLSIM_FIRST_CASE on. It returns whether the case
/// could be judged, which most must.
void for_random_cases(double share, const std::function<bool(Dice&)>& check);

}  // namespace collsim::test
