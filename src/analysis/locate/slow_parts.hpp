#pragma once

#include <vector>

#include "analysis/locate/wiring.hpp"
#include "core/parallel.hpp"

// The fewest slow parts that explain the times of pairs. docs/locating.md gives the method.
namespace collsim {

/// Times of pairs, and the parts that each depends on.
struct PairTimes {
  struct Test {
    /// In any unit that all tests share.
    double measured = 0;
    ByteTimes bottleneck;
    int switches = 0;
  };
  struct Crossing {
    int test = 0;
    ByteTimes times;
  };

  std::vector<Test> tests;
  /// For each part.
  std::vector<std::vector<Crossing>> crossings;

  void add(double measured, const PairPath& path);
};

struct SlowPart {
  int part = 0;
  /// The share of its own rate that it keeps.
  double speed = 1;
  /// By how much it slows the direction that depends on it most, as a share of the rate.
  double visible_loss = 0;
  /// Other parts that would explain the same pairs about as well.
  std::vector<int> alternatives;
};

struct SlowParts {
  std::vector<SlowPart> found;
  /// What a sound pair measures, over its bottleneck's time.
  double level = 1;
  /// The standard deviation of the residuals.
  double noise = 0;
  /// For each test, the logarithm of its time over that of a sound pair, and over what the slow parts explain.
  std::vector<double> slowdowns;
  std::vector<double> residuals;
  /// In negative log-likelihood, with the price of each slow part.
  double loss = 0;
};

/// The search stops at this many.
inline constexpr std::size_t most_slow_parts = 200;

[[nodiscard]] SlowParts find_slow_parts(const PairTimes& times, Directions directions, const Monitor& monitor);

}  // namespace collsim
