#include "analysis/locate/locate.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "analysis/locate/slow_parts.hpp"
#include "core/statistics.hpp"
#include "core/text.hpp"

namespace collsim {
namespace {

/// Sound nodes differ by a few percent in bandwidth, and by more in latency. Without a fabric, a latency may also be
/// that of a longer route.
constexpr double least_bandwidth_loss = 0.08;
constexpr double least_latency_loss = 0.25;
constexpr double least_latency_loss_without_routes = 0.5;
constexpr double unexplained_deviations = 6;
constexpr double unexplained_factor = 1.25;
/// A suspect's loss must be this many standard errors; and where pairs vary by more than the last, as many deviations.
constexpr double least_standard_errors = 5;
constexpr double least_deviations_in_noise = 3.5;
constexpr double wide_noise = 0.07;
/// Stands in for the speed of a test that failed.
constexpr double failed_share = 2e-3;
/// In log-likelihood: by how much a CSV file must speak against being of ping-pongs.
constexpr double clearly_better = 10;

/// Puts the hosts into the order of the fabric.
void order_hosts(PairRuns& runs, const Platform& platform) {
  std::vector<std::string> order = runs.planned_order;
  if (!platform.placement.hosts.empty()) order = names_of(platform.placement.hosts);
  if (order.empty()) {
    order = runs.hosts;
    std::ranges::sort(order, is_naturally_before);
  }
  std::map<std::string_view, int> places;
  for (const std::string& host : order) {
    if (!places.try_emplace(host, static_cast<int>(places.size())).second)
      throw InputError("the list of hosts has {} twice", quote(host));
  }
  std::vector<int> moved;
  for (const std::string& host : runs.hosts) {
    if (!places.contains(host)) throw InputError("{} has results, but is not in the list of hosts", quote(host));
    moved.push_back(places.at(host));
  }
  for (PairRun& run : runs.runs) run.hosts = {moved[run.hosts.source], moved[run.hosts.target]};
  for (FailedPair& run : runs.failed) run.hosts = {moved[run.hosts.source], moved[run.hosts.target]};
  runs.hosts = std::move(order);
}

/// One kind of result, with the pair of each test.
struct Results {
  PairTimes times;
  std::vector<PairRun> pairs;
  SlowParts slow;
};

class Locator {
 public:
  Locator(const PairRuns& runs, const Wiring& wiring, Localisation& result, const Monitor& monitor)
      : runs_(runs), wiring_(wiring), result_(result), monitor_(monitor), is_suspect_(wiring.parts().size()) {}

  void run() {
    explain_failures();
    const Results bandwidths = solve_bandwidths_of_groups();
    add_suspects(bandwidths, false, least_bandwidth_loss);
    monitor_.advance(1);
    const Results latencies = solve_latencies();
    add_suspects(latencies, true,
                 wiring_.machine() != nullptr ? least_latency_loss : least_latency_loss_without_routes);
    monitor_.advance(1);
    std::ranges::stable_sort(result_.suspects, {}, &Suspect::speed);
    const Results& shown = bandwidths.pairs.empty() ? latencies : bandwidths;
    describe_pairs(shown, bandwidths.pairs.empty() ? 1 / (1 - least_latency_loss_without_routes) : unexplained_factor);
    std::vector<PairRun> tried = shown.pairs;
    for (const FailedPair& failed : runs_.failed) tried.push_back({.hosts = failed.hosts, .rail = failed.rail});
    result_.coverage = coverage_of(wiring_, tried);
  }

 private:
  /// Each test counts as whole or as failed, whatever it measured.
  void explain_failures() {
    if (runs_.failed.empty()) return;
    PairTimes times{.crossings = std::vector<std::vector<PairTimes::Crossing>>(wiring_.parts().size())};
    std::vector<PairSpeed> speeds;
    const auto add = [&](HostPair hosts, int rail, bool has_failed) {
      times.add(has_failed ? 1 / failed_share : 1, with_equal_links(wiring_.path(hosts, rail)));
      speeds.push_back({hosts, has_failed ? 0.0F : 1.0F});
    };
    for (const FailedPair& failed : runs_.failed) add(failed.hosts, failed.rail, true);
    for (const PairRun& run : runs_.runs) add(run.hosts, run.rail, false);
    const std::vector<SlowPart> found =
        runs_.runs.empty() ? std::vector<SlowPart>() : find_slow_parts(times, Directions::BothAtOnce, monitor_).found;
    std::vector<bool> is_explained(speeds.size());
    if (!has_fabric_part(found)) result_.groups = find_host_groups(wiring_.host_count(), speeds, is_explained);
    for (const SlowPart& slow : found) {
      std::vector<int> failures;
      for (const PairTimes::Crossing& crossing : times.crossings[slow.part]) {
        if (crossing.test < std::ssize(runs_.failed) && !is_explained[crossing.test]) failures.push_back(crossing.test);
      }
      // One failure is as much the other host's.
      if (failures.size() < 2) continue;
      for (const int test : failures) is_explained[test] = true;
      Suspect& suspect = add_suspect(slow, static_cast<int>(times.crossings[slow.part].size()));
      suspect.speed = 0;
      suspect.evidence =
          fmt::format("{} of the {} involving it failed. The first is at {}.{}", failures.size(),
                      counted(suspect.pairs, "test"), runs_.failed[failures.front()].account, whereabouts(suspect));
    }
    for (std::size_t test = 0; test < runs_.failed.size(); ++test) {
      if (!is_explained[test]) result_.unexplained_failures.push_back(runs_.failed[test]);
    }
  }

  [[nodiscard]] bool has_fabric_part(const std::vector<SlowPart>& found) const {
    return wiring_.machine() != nullptr &&
           std::ranges::any_of(found, [&](const SlowPart& slow) { return slow.part >= wiring_.host_count(); });
  }

  static PairPath with_equal_links(PairPath path) {
    path.bottleneck = {1, 1};
    for (PartUse& use : path.uses) use.times = {use.times.there > 0 ? 1.0F : 0, use.times.back > 0 ? 1.0F : 0};
    return path;
  }

  /// Where no cable or switch explains why groups reach each other slowly, the pairs between them say nothing more.
  Results solve_bandwidths_of_groups() {
    std::vector<PairRun> runs = filtered(runs_.runs, [](const PairRun& run) { return run.bandwidth.has_value(); });
    Results results = solve_bandwidths(runs);
    if (result_.groups || has_fabric_part(results.slow.found)) return results;
    std::vector<PairSpeed> speeds;
    speeds.reserve(runs.size());
    for (std::size_t test = 0; test < runs.size(); ++test)
      speeds.push_back({runs[test].hosts, static_cast<float>(std::exp(-results.slow.slowdowns[test]))});
    std::vector<bool> is_between;
    result_.groups = find_host_groups(wiring_.host_count(), speeds, is_between);
    if (!result_.groups) return results;
    std::vector<PairRun> inside;
    for (std::size_t test = 0; test < runs.size(); ++test) {
      if (!is_between[test]) inside.push_back(runs[test]);
    }
    results = solve_bandwidths(inside);
    for (std::size_t test = 0; test < runs.size(); ++test) {
      if (is_between[test])
        result_.pairs.push_back({runs[test].hosts, static_cast<float>(runs[test].bandwidth.value_or(Rate(0)) /
                                                                      result_.usual_bandwidth.value_or(unlimited))});
    }
    return results;
  }

  Results solve_bandwidths(const std::vector<PairRun>& runs) {
    Results results{.pairs = runs};
    results.times.crossings.resize(wiring_.parts().size());
    if (runs.empty()) return results;
    for (const PairRun& run : runs) {
      PairPath path = wiring_.path(run.hosts, run.rail);
      if (runs_.directions == Directions::OneWay)
        std::erase_if(path.uses, [](const PartUse& use) { return use.times.there == 0; });
      results.times.add(1e9 / run.bandwidth.value_or(unlimited).value(), path);
    }
    results.slow = find_slow_parts(results.times, runs_.directions.value_or(Directions::PingPong), monitor_);
    if (!runs_.directions && wiring_.machine() != nullptr && !results.slow.found.empty()) {
      SlowParts other = find_slow_parts(results.times, Directions::BothAtOnce, monitor_);
      if (other.loss < results.slow.loss - clearly_better) {
        results.slow = std::move(other);
        add_once(
            result_.notes,
            "Each pair's result appears to be limited by the slower of its two directions, so the analysis assumes "
            "that.");
      }
    }
    std::vector<double> rates;
    rates.reserve(runs.size());
    for (std::size_t test = 0; test < results.pairs.size(); ++test)
      rates.push_back(1e9 / results.times.tests[test].measured * std::exp(results.slow.slowdowns[test]));
    result_.usual_bandwidth = Rate(median(rates));
    if (wiring_.machine() != nullptr) result_.share_of_link = 1 / results.slow.level;
    return results;
  }

  /// Each is held against the others with as many switches. Pairs that cross a suspect say nothing more.
  Results solve_latencies() {
    Results results;
    results.times.crossings.resize(wiring_.parts().size());
    std::map<int, std::vector<double>> by_length;
    std::vector<double> all;
    for (const PairRun& run : runs_.runs) {
      if (!run.latency) continue;
      const PairPath path = with_equal_links(wiring_.path(run.hosts, run.rail));
      if (std::ranges::any_of(path.uses, [&](const PartUse& use) { return is_suspect_[use.part]; })) continue;
      results.times.add(run.latency->value(), path);
      results.pairs.push_back(run);
      by_length[path.switches].push_back(all.emplace_back(run.latency->value()));
    }
    if (all.empty()) return results;
    result_.usual_latency = Seconds(median(all));
    std::map<int, double> usual;
    for (const auto& [switches, some] : by_length) usual[switches] = quantile(some, 0.25);
    for (PairTimes::Test& test : results.times.tests) test.measured /= usual.at(test.switches);
    results.slow = find_slow_parts(results.times, Directions::PingPong, monitor_);
    return results;
  }

  /// A cable between two slow switches may lose to both, without a fault of its own.
  [[nodiscard]] bool is_slowed_by_its_switches(const SlowPart& slow, const std::vector<SlowPart>& found) const {
    constexpr double speed_error = 0.75;
    const std::vector<int>& switches = wiring_.parts()[slow.part].switches;
    double speed = 1;
    for (const int part : switches) {
      const std::vector<SlowPart>::const_iterator end = std::ranges::find(found, part, &SlowPart::part);
      if (end == found.end()) return false;
      speed *= end->speed;
    }
    return !switches.empty() && slow.speed > speed_error * speed;
  }

  /// The search's own estimate rests on the middle half of the pairs, and noise often has a tail. And enough slow
  /// parts explain any noise: where they leave much over, the results themselves show how much there is.
  static double noise_in(const Results& results) {
    constexpr double deviations_between_deciles = 2.56;
    constexpr double deviations_between_quartiles = 1.35;
    constexpr double steady_noise = 0.05;
    if (results.pairs.empty()) return 0;
    const auto width = [](const std::vector<double>& values, double tail) {
      return quantile(values, 1 - tail) - quantile(values, tail);
    };
    const std::vector<double>& residuals = results.slow.residuals;
    const double noise = std::max(results.slow.noise,
                                  std::min(width(residuals, 0.25), width(residuals, 0.1) / deviations_between_deciles));
    const bool has_many_parts = 12 * results.slow.found.size() > residuals.size();
    const bool is_unsteady = std::max(noise, width(residuals, 0.1) / deviations_between_deciles) > steady_noise;
    return has_many_parts && is_unsteady
               ? std::max(noise, width(results.slow.slowdowns, 0.25) / deviations_between_quartiles)
               : noise;
  }

  Suspect& add_suspect(const SlowPart& slow, int tests) {
    is_suspect_[slow.part] = true;
    Suspect& suspect =
        result_.suspects.emplace_back(Suspect{.part = wiring_.parts()[slow.part], .speed = slow.speed, .pairs = tests});
    for (const int other : slow.alternatives) suspect.alternatives.push_back(wiring_.parts()[other]);
    return suspect;
  }

  void add_suspects(const Results& results, bool is_by_latency, double least_loss) {
    if (results.slow.found.size() == most_slow_parts)
      add_once(result_.notes, fmt::format("The search stopped at its limit of {} slow parts.", most_slow_parts));
    const double noise = noise_in(results);
    for (const SlowPart& slow : results.slow.found) {
      std::vector<double> slowdowns;
      for (const PairTimes::Crossing& crossing : results.times.crossings[slow.part])
        slowdowns.push_back(results.slow.slowdowns[crossing.test]);
      const double deviations = std::max(least_standard_errors / std::sqrt(slowdowns.size()),
                                         noise < wide_noise                               ? 0
                                         : noise > 3 * wide_noise && slowdowns.size() < 3 ? least_standard_errors
                                                                                          : least_deviations_in_noise);
      if (slow.visible_loss < least_loss || -std::log(1 - slow.visible_loss) < deviations * noise ||
          is_suspect_[slow.part] || is_slowed_by_its_switches(slow, results.slow.found))
        continue;
      Suspect& suspect = add_suspect(slow, static_cast<int>(slowdowns.size()));
      suspect.is_by_latency = is_by_latency;
      const double slowdown = std::exp(median(slowdowns));
      suspect.evidence = fmt::format("In the {} involving it, the median {}.{}", counted(suspect.pairs, "test"),
                                     is_by_latency ? fmt::format("latency is {:.1f} times the usual", slowdown)
                                                   : fmt::format("bandwidth is {:.0f}% of the usual", 100 / slowdown),
                                     whereabouts(suspect));
    }
  }

  static std::string whereabouts(const Suspect& suspect) {
    const Part& part = suspect.part;
    std::string text;
    if (!part.place.empty())
      text = fmt::format(" It {} {}.", part.kind == Part::Kind::Node ? "is on" : "joins", part.place);
    if (!suspect.alternatives.empty())
      text +=
          fmt::format(" The tested pairs cannot distinguish it from {}.", join(names_of(suspect.alternatives), " or "));
    return text;
  }

  void describe_pairs(const Results& results, double least_factor) {
    result_.noise = noise_in(results);
    const double limit = std::max(std::log(least_factor), unexplained_deviations * results.slow.noise);
    for (std::size_t test = 0; test < results.pairs.size(); ++test) {
      result_.pairs.push_back({results.pairs[test].hosts, static_cast<float>(std::exp(-results.slow.slowdowns[test]))});
      if (results.slow.residuals[test] > limit) result_.unexplained.push_back(result_.pairs.back());
      if (results.slow.residuals[test] < -limit)
        result_.share_of_fast_pairs += 1.0 / static_cast<double>(results.pairs.size());
    }
    std::ranges::stable_sort(result_.unexplained, {}, &PairSpeed::speed);
  }

  const PairRuns& runs_;
  const Wiring& wiring_;
  Localisation& result_;
  const Monitor& monitor_;
  std::vector<bool> is_suspect_;
};

}  // namespace

Localisation locate(PairRuns runs, const LocateOptions& options) {
  if (std::ssize(runs.hosts) < fewest_paired_hosts) {
    throw InputError(
        "the files have results for {}. At least {} are needed to compare pairs; 'collsim validate' checks a single "
        "pair",
        counted(std::ssize(runs.hosts), "host"), fewest_paired_hosts);
  }
  const Platform& platform = options.platform;
  order_hosts(runs, platform);
  Localisation result{.hosts = runs.hosts, .failed = runs.failed};
  // Routes are known for the first adapter only.
  const bool uses_routes = options.uses_routes && runs.rails.size() < 2;
  const Wiring wiring =
      uses_routes ? Wiring(runs.hosts, platform, !runs.planned_order.empty()) : Wiring(runs.hosts, runs.rails);
  result.notes = wiring.notes();
  if (uses_routes) result.platform = std::make_shared<const Platform>(platform);
  options.workers.run(
      {{.run = [&](const Monitor& monitor) { Locator(runs, wiring, result, monitor).run(); }, .steps = 2}});
  result.verdict = verdict_on_pairs(result, runs, options);
  return result;
}

}  // namespace collsim
