#include "analysis/locate/slow_parts.hpp"

#include <algorithm>
#include <boost/math/tools/minima.hpp>
#include <cmath>
#include <map>
#include <optional>

#include "core/lists.hpp"
#include "core/statistics.hpp"

namespace collsim {
namespace {

/// Beyond so many standard deviations, a residual counts linearly. A pair can be slow by chance, but hardly fast.
constexpr double slow_outlier = 2;
constexpr double fast_outlier = 6;
/// A part must gain this much log-likelihood, beyond the logarithm of the number of parts to pick from.
constexpr double price_of_a_part = 6;
constexpr double as_good_within = 4;
constexpr double equal_within = 0.5;
constexpr double least_visible_loss = 0.04;
constexpr double least_noise = 0.01;
/// Fewer tests say little about their own noise, which is then taken to be at least the usual.
constexpr std::size_t enough_tests = 20;
constexpr double usual_noise = 0.03;
/// Parts are fitted in the order of a cheap score: this many, and more until one is worth its price.
constexpr std::size_t fewest_fitted = 12;
constexpr std::size_t most_fitted = 300;
constexpr double least_score = 3;
constexpr double lowest_speed = 1e-3;
constexpr int speed_bits = 12;
constexpr int most_revisions = 3;
/// The sound pairs are among the fastest tenth, and within this logarithm of them.
constexpr double fast_share = 0.1;
constexpr double sound_within = 0.2;

double combined(ByteTimes times, Directions directions) {
  if (directions == Directions::OneWay) return times.there;
  return directions == Directions::PingPong ? (times.there + times.back) / 2 : std::max(times.there, times.back);
}

ByteTimes slowed(ByteTimes path, ByteTimes part, double speed) {
  const float factor = static_cast<float>(1 / speed);
  return {std::max(path.there, part.there * factor), std::max(path.back, part.back * factor)};
}

double noise_of(std::vector<double> residuals, double centre) {
  for (double& residual : residuals) residual = std::abs(residual - centre);
  const double least = residuals.size() < enough_tests ? usual_noise : least_noise;
  return std::max(least, deviations_per_mad * median(std::move(residuals)));
}

std::vector<double> fastest_cluster(std::vector<double> logarithms) {
  const double limit = quantile(logarithms, fast_share) + sound_within;
  std::erase_if(logarithms, [&](double value) { return value > limit; });
  return logarithms;
}

/// Forward selection, in which each chosen part is then weighed again against all others.
class SlowPartSearch {
 public:
  SlowPartSearch(const PairTimes& times, Directions directions, const Monitor& monitor)
      : times_(times),
        directions_(directions),
        monitor_(monitor),
        price_(price_of_a_part + std::log(times.crossings.size())) {
    for (const PairTimes::Test& test : times.tests) {
      measured_.push_back(std::log(test.measured));
      explained_.push_back(test.bottleneck);
    }
    residuals_.resize(measured_.size());
  }

  SlowParts run() {
    guess_level();
    select();
    // The slow pairs are now explained, so all pairs can say what is usual.
    level_ += median(residuals_);
    noise_ = noise_of(residuals_, median(residuals_));
    refresh_residuals();
    revise();
    select();
    SlowParts result{.level = std::exp(level_), .noise = noise_, .residuals = residuals_};
    for (std::size_t test = 0; test < measured_.size(); ++test) {
      result.slowdowns.push_back(residual(test, times_.tests[test].bottleneck));
      result.loss += loss_of(residuals_[test]) + std::log(noise_);
    }
    result.loss += price_ * static_cast<double>(found_.size());
    result.found = std::move(found_);
    return result;
  }

 private:
  struct Candidate {
    SlowPart slow;
    double gain = 0;
  };

  [[nodiscard]] double residual(std::size_t test, ByteTimes explained) const {
    return measured_[test] - level_ - std::log(combined(explained, directions_));
  }

  /// Huber's.
  [[nodiscard]] double loss_of(double residual) const {
    const double size = std::abs(residual) / noise_;
    const double knee = residual > 0 ? slow_outlier : fast_outlier;
    return size <= knee ? size * size / 2 : knee * (size - knee / 2);
  }

  void refresh_residuals() {
    for (std::size_t test = 0; test < measured_.size(); ++test) residuals_[test] = residual(test, explained_[test]);
  }

  /// One slow switch may lie on all longer routes, so each length of route is looked at apart.
  void guess_level() {
    refresh_residuals();
    std::map<int, std::vector<double>> by_length;
    for (std::size_t test = 0; test < measured_.size(); ++test)
      by_length[times_.tests[test].switches].push_back(residuals_[test]);
    const std::vector<double> sound = fastest_cluster(residuals_);
    level_ = median(sound);
    noise_ = noise_of(sound, level_);
    for (const auto& [switches, some] : by_length) {
      const double own = median(fastest_cluster(some));
      if (some.size() >= enough_tests && own < level_ - least_visible_loss) level_ = own;
    }
    refresh_residuals();
  }

  [[nodiscard]] Candidate fit(int part) const {
    const std::vector<PairTimes::Crossing>& crossings = times_.crossings[part];
    const auto loss_at = [&](double log_speed) {
      const double speed = std::exp(log_speed);
      double change = 0;
      for (const auto& [test, times] : crossings)
        change += loss_of(residual(test, slowed(explained_[test], times, speed))) - loss_of(residuals_[test]);
      return change;
    };
    // The loss is flat where the part is not the bottleneck, so a coarse scan brackets the minimum first.
    constexpr double step = 0.4;
    double best = 0;
    double least = 0;
    for (int steps = 1; -step * steps > std::log(lowest_speed); ++steps) {
      const double loss = loss_at(-step * steps);
      if (loss > least + equal_within) break;
      if (loss < least) best = -step * steps;
      least = std::min(least, loss);
    }
    float share = 0;
    for (const auto& [test, times] : crossings) {
      const ByteTimes bottleneck = times_.tests[test].bottleneck;
      share = std::max({share, times.there / bottleneck.there, times.back / bottleneck.back});
    }
    const double fastest = std::min(best + step, std::log(static_cast<double>(share)));
    const auto [log_speed, loss] =
        boost::math::tools::brent_find_minima(loss_at, std::min(best, fastest) - step, fastest, speed_bits);
    const double speed = std::exp(log_speed);
    return {.slow = {.part = part, .speed = speed, .visible_loss = 1 - speed / share}, .gain = -loss};
  }

  /// The part that explains most of what is left, if it is worth its price.
  [[nodiscard]] std::optional<SlowPart> best_addition() const {
    monitor_.throw_if_cancelled();
    std::vector<std::pair<double, int>> scores;
    for (int part = 0; part < std::ssize(times_.crossings); ++part) {
      double sum = 0;
      for (const PairTimes::Crossing& crossing : times_.crossings[part]) sum += residuals_[crossing.test];
      const double count = static_cast<double>(times_.crossings[part].size());
      if (sum > least_score * noise_ * std::sqrt(count) && sum > count * least_visible_loss / 4 &&
          !contains(found_, part, &SlowPart::part))
        scores.emplace_back(-sum / std::sqrt(count), part);
    }
    std::ranges::sort(scores);
    std::vector<Candidate> worthy;
    for (std::size_t nth = 0; nth < std::min(scores.size(), worthy.empty() ? most_fitted : fewest_fitted); ++nth) {
      const Candidate candidate = fit(scores[nth].second);
      if (candidate.gain > price_ && candidate.slow.visible_loss >= least_visible_loss) worthy.push_back(candidate);
    }
    if (worthy.empty()) return std::nullopt;
    const double most = std::ranges::max(worthy, {}, &Candidate::gain).gain;
    // Among equals, a node comes before a cable, and that before a switch.
    std::ranges::sort(worthy, {}, [&](const Candidate& candidate) {
      return std::pair(candidate.gain < most - equal_within, candidate.slow.part);
    });
    SlowPart best = worthy.front().slow;
    for (const Candidate& other : worthy) {
      if (other.slow.part != best.part && other.gain >= most - as_good_within)
        best.alternatives.push_back(other.slow.part);
    }
    return best;
  }

  void apply(const SlowPart& slow) {
    for (const auto& [test, times] : times_.crossings[slow.part]) {
      explained_[test] = slowed(explained_[test], times, slow.speed);
      residuals_[test] = residual(test, explained_[test]);
    }
  }

  bool add_best() {
    const std::optional<SlowPart> best = best_addition();
    if (best) apply(found_.emplace_back(*best));
    return best.has_value();
  }

  /// Takes each part out in turn, and puts in whichever is then best, if any.
  void revise() {
    for (std::size_t left = found_.size(); left > 0; --left) {
      for (const PairTimes::Crossing& crossing : times_.crossings[found_.front().part]) {
        explained_[crossing.test] = times_.tests[crossing.test].bottleneck;
        residuals_[crossing.test] = residual(crossing.test, explained_[crossing.test]);
      }
      found_.erase(found_.begin());
      for (const SlowPart& other : found_) apply(other);
      add_best();
    }
  }

  void select() {
    for (int revision = 0; revision < most_revisions; ++revision) {
      const std::size_t before = found_.size();
      while (found_.size() < most_slow_parts && add_best()) {
      }
      if (found_.size() == before) return;
      revise();
    }
  }

  const PairTimes& times_;
  Directions directions_;
  const Monitor& monitor_;
  double price_;
  /// These three are logarithms, like the residuals.
  double level_ = 0;
  double noise_ = usual_noise;
  std::vector<double> measured_;
  std::vector<ByteTimes> explained_;
  std::vector<double> residuals_;
  std::vector<SlowPart> found_;
};

}  // namespace

void PairTimes::add(double measured, const PairPath& path) {
  for (const PartUse& use : path.uses) crossings[use.part].push_back({static_cast<int>(tests.size()), use.times});
  tests.push_back({.measured = measured, .bottleneck = path.bottleneck, .switches = path.switches});
}

SlowParts find_slow_parts(const PairTimes& times, Directions directions, const Monitor& monitor) {
  return times.tests.empty() ? SlowParts() : SlowPartSearch(times, directions, monitor).run();
}

}  // namespace collsim
