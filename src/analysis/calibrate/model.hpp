#pragma once

#include <map>
#include <span>
#include <vector>

#include "analysis/calibrate/observations.hpp"
#include "platform/platform_file.hpp"
#include "simulation/simulate.hpp"

namespace collsim {

/// Of a long schedule, enough to show its steady state.
inline constexpr int sampled_rounds = 48;

/// How much of a benchmark's loop, and of each long schedule, is played.
struct Replay {
  int most_calls = 1;
  int most_rounds = all_rounds;
};

/// An observation to simulate, with one algorithm.
struct Probe {
  const Observation* observation = nullptr;
  Choice choice;
  int most_rounds = all_rounds;
  Work work;
  /// Of simulating it.
  Seconds effort;
};

/// A platform and a library that may explain the observations.
class Model {
 public:
  Model(Platform platform, std::shared_ptr<const Library> library);

  [[nodiscard]] const Platform& platform() const { return *platform_; }
  [[nodiscard]] const std::shared_ptr<const Library>& library() const { return library_; }
  [[nodiscard]] Model with(const std::vector<Override>& changes) const;
  [[nodiscard]] Model with(std::shared_ptr<const Library> library) const { return {*platform_, std::move(library)}; }

  [[nodiscard]] const Site& site_for(const Experiment& experiment) const;
  /// With the algorithm that was forced, or else the library's.
  [[nodiscard]] Job job_for(const Observation& observation) const;
  [[nodiscard]] Probe probe(const Observation& observation, const Choice& choice, int most_rounds) const;
  /// With the algorithm of `job_for`.
  [[nodiscard]] Probe probe(const Observation& observation, int most_rounds) const;
  /// With as much played as `--approximate` would.
  [[nodiscard]] std::vector<Probe> whole_probes(const std::vector<Observation>& observations) const;
  /// The probes with no more than that played. Calls that overlap are only thinned, since they settle slowly.
  [[nodiscard]] std::vector<Probe> shortened(std::vector<Probe> probes, Replay replay) const;
  /// For each probe, the logarithm of measured over simulated time.
  [[nodiscard]] std::vector<double> residuals(std::span<const Probe> probes, const Workers& workers) const;

 private:
  std::shared_ptr<const Platform> platform_;
  std::shared_ptr<const Library> library_;
  mutable std::map<std::pair<Layout, std::string>, Site> sites_;
};

/// As many as fit the budget, in their order. The cheaper one is, the likelier it is kept.
[[nodiscard]] std::vector<Probe> affordable(const std::vector<Probe>& probes, Seconds budget);

/// The pseudo-Huber loss: like half the square for a residual well below `scale`, and like its size for one well above.
[[nodiscard]] double soft_loss(double residual, double scale);

}  // namespace collsim
