#include "analysis/locate/locate.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "analysis/locate/slow_parts.hpp"
#include "core/quantity.hpp"
#include "core/statistics.hpp"
#include "core/text.hpp"

namespace collsim {
namespace {

/// Sound nodes differ by a few percent in bandwidth, and by more in latency. Without a fabric, a latency may also be
/// that of a longer route.
constexpr double least_bandwidth_loss = 0.08;
constexpr double least_latency_loss = 0.25;
constexpr double least_latency_loss_without_routes = 0.5;
/// A part that keeps less is a fault, and one that keeps more a warning.
constexpr double faulty_below = 0.85;
constexpr double unexplained_deviations = 6;
constexpr double unexplained_factor = 1.25;
constexpr double slow_for_its_link = 0.7;
/// Stands in for the bandwidth of a test that failed, as a share of the median.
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
  runs.hosts = std::move(order);
}

/// One kind of result, with the pair of each test.
struct Results {
  PairTimes times;
  std::vector<HostPair> pairs;
  SlowParts slow;
};

class Locator {
 public:
  Locator(const PairRuns& runs, const Wiring& wiring, Localisation& result, const Monitor& monitor)
      : runs_(runs), wiring_(wiring), result_(result), monitor_(monitor), is_suspect_(wiring.parts().size()) {}

  void run() {
    const Results bandwidths = solve_bandwidths();
    add_suspects(bandwidths, false, least_bandwidth_loss);
    monitor_.advance(1);
    const Results latencies = solve_latencies();
    add_suspects(latencies, true,
                 wiring_.machine() != nullptr ? least_latency_loss : least_latency_loss_without_routes);
    monitor_.advance(1);
    std::ranges::stable_sort(result_.suspects, {}, &Suspect::speed);
    const Results& shown = bandwidths.pairs.empty() ? latencies : bandwidths;
    describe_pairs(shown, bandwidths.pairs.empty() ? 1 / (1 - least_latency_loss_without_routes) : unexplained_factor);
    result_.coverage = coverage_of(wiring_, shown.pairs);
  }

 private:
  Results solve_bandwidths() {
    std::vector<double> rates;
    for (const PairRun& run : runs_.runs) {
      if (run.bandwidth > Rate(0)) rates.push_back(run.bandwidth.value_or(Rate(0)).value());
    }
    Results results;
    results.times.crossings.resize(wiring_.parts().size());
    if (rates.empty()) return results;
    const double least_rate = failed_share * median(rates);
    for (const PairRun& run : runs_.runs) {
      if (!run.bandwidth) continue;
      PairPath path = wiring_.path(run.hosts);
      if (runs_.directions == Directions::OneWay)
        std::erase_if(path.uses, [](const PartUse& use) { return use.times.there == 0; });
      results.times.add(1e9 / std::max(least_rate, run.bandwidth->value()), path);
      results.pairs.push_back(run.hosts);
    }
    results.slow = find_slow_parts(results.times, runs_.directions.value_or(Directions::PingPong), monitor_);
    if (!runs_.directions && wiring_.machine() != nullptr && !results.slow.found.empty()) {
      SlowParts other = find_slow_parts(results.times, Directions::BothAtOnce, monitor_);
      if (other.loss < results.slow.loss - clearly_better) {
        results.slow = std::move(other);
        result_.notes.emplace_back(
            "Each pair's result appears to be limited by the slower of its two directions, so the analysis assumes "
            "that.");
      }
    }
    rates.clear();
    for (std::size_t test = 0; test < results.pairs.size(); ++test)
      rates.push_back(1e9 / results.times.tests[test].measured * std::exp(results.slow.slowdowns[test]));
    result_.usual_bandwidth = Rate(median(rates));
    if (wiring_.machine() != nullptr && runs_.directions != Directions::BothAtOnce)
      share_of_link_ = 1 / results.slow.level;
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
      PairPath path = wiring_.path(run.hosts);
      if (std::ranges::any_of(path.uses, [&](const PartUse& use) { return is_suspect_[use.part]; })) continue;
      path.bottleneck = {1, 1};
      for (PartUse& use : path.uses) use.times = {use.times.there > 0 ? 1.0F : 0, use.times.back > 0 ? 1.0F : 0};
      results.times.add(run.latency->value(), path);
      results.pairs.push_back(run.hosts);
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

  void add_suspects(const Results& results, bool is_by_latency, double least_loss) {
    if (results.slow.found.size() == most_slow_parts)
      add_once(result_.notes, fmt::format("The search stopped at its limit of {} slow parts.", most_slow_parts));
    for (const SlowPart& slow : results.slow.found) {
      if (slow.visible_loss < least_loss || is_slowed_by_its_switches(slow, results.slow.found)) continue;
      is_suspect_[slow.part] = true;
      std::vector<double> slowdowns;
      for (const PairTimes::Crossing& crossing : results.times.crossings[slow.part])
        slowdowns.push_back(results.slow.slowdowns[crossing.test]);
      Suspect& suspect = result_.suspects.emplace_back(Suspect{.part = wiring_.parts()[slow.part],
                                                               .speed = slow.speed,
                                                               .is_by_latency = is_by_latency,
                                                               .pairs = static_cast<int>(slowdowns.size())});
      for (const int other : slow.alternatives) suspect.alternatives.push_back(wiring_.parts()[other]);
      suspect.evidence = evidence_for(suspect, std::exp(median(slowdowns)));
    }
  }

  static std::string evidence_for(const Suspect& suspect, double slowdown) {
    const Part& part = suspect.part;
    std::string text =
        fmt::format("In the {} involving it, the median {}.", counted(suspect.pairs, "test"),
                    suspect.is_by_latency ? fmt::format("latency is {:.1f} times the usual", slowdown)
                                          : fmt::format("bandwidth is {:.0f}% of the usual", 100 / slowdown));
    if (!part.place.empty())
      text += fmt::format(part.kind == Part::Kind::Node ? fmt::runtime(" It is on {}.") : fmt::runtime(" It joins {}."),
                          part.place);
    if (!suspect.alternatives.empty())
      text +=
          fmt::format(" The tested pairs cannot distinguish it from {}.", join(names_of(suspect.alternatives), " or "));
    return text;
  }

  void describe_pairs(const Results& results, double least_factor) {
    result_.noise = results.slow.noise;
    const double limit = std::max(std::log(least_factor), unexplained_deviations * results.slow.noise);
    for (std::size_t test = 0; test < results.pairs.size(); ++test) {
      result_.pairs.push_back({results.pairs[test], static_cast<float>(std::exp(-results.slow.slowdowns[test]))});
      if (results.slow.residuals[test] > limit) result_.unexplained.push_back(result_.pairs.back());
    }
    std::ranges::stable_sort(result_.unexplained, {}, &PairSpeed::speed);
    if (share_of_link_ < slow_for_its_link) {
      result_.notes.push_back(
          fmt::format("Even a typical pair has only {:.0f}% of the bandwidth that {} should give. 'collsim validate' "
                      "looks for causes that all nodes share.",
                      100 * share_of_link_, wiring_.machine()->platform().name));
    }
  }

  const PairRuns& runs_;
  const Wiring& wiring_;
  Localisation& result_;
  const Monitor& monitor_;
  std::vector<bool> is_suspect_;
  double share_of_link_ = 1;
};

std::string advice_for(const Suspect& suspect) {
  const Part& part = suspect.part;
  if (part.kind != Part::Kind::Node) {
    return fmt::format("Check the width, rate and error counters of {} with iblinkinfo and ibqueryerrors.",
                       part.kind == Part::Kind::Cable ? "the cable from " + part.place : "all ports of " + part.name);
  }
  return fmt::format("Drain {}, and check its {}.", part.name,
                     suspect.is_by_latency ? "power settings with cpupower idle-info, and its load"
                                           : "link with ibstat, and its slot with lspci -vv (LnkSta)");
}

Verdict verdict_on(const Localisation& found) {
  constexpr std::size_t most_named = 3;
  Verdict verdict;
  std::vector<std::string> clauses;
  for (const Suspect& suspect : found.suspects) {
    const bool is_fault = !suspect.is_by_latency && suspect.speed < faulty_below;
    verdict.severity = std::max(verdict.severity, is_fault ? Severity::Fault : Severity::Warning);
    if (clauses.size() == most_named) continue;
    clauses.push_back(fmt::format("{} {} {}", to_string(suspect.part.kind), suspect.part.name,
                                  suspect.is_by_latency
                                      ? fmt::format("has {:.1f} times the usual latency", 1 / suspect.speed)
                                      : fmt::format("runs at {:.0f}% of its speed", 100 * suspect.speed)));
    verdict.advice.push_back(advice_for(suspect));
  }
  if (found.suspects.size() > most_named)
    clauses.push_back(fmt::format("and {} more", found.suspects.size() - most_named));
  if (clauses.empty() && !found.unexplained.empty()) {
    verdict.severity = Severity::Warning;
    clauses.push_back(fmt::format("{} of {} pairs are slow, but no {} explains them", found.unexplained.size(),
                                  found.pairs.size(), found.platform ? "node, cable or switch" : "node"));
    verdict.advice.emplace_back(found.platform ? "Repeat those pairs on an idle fabric, and import its current routes."
                                               : "Give --platform with your fabric, to look for cables and switches.");
  }
  if (clauses.empty())
    clauses.push_back(fmt::format("no part stands out in {} between {} hosts", counted(std::ssize(found.pairs), "test"),
                                  found.hosts.size()));
  verdict.headline = as_sentence(join(clauses, "; "));
  return verdict;
}

}  // namespace

Localisation locate(PairRuns runs, const Platform& platform, bool uses_routes, const Workers& workers) {
  if (std::ssize(runs.hosts) < fewest_paired_hosts) {
    throw InputError(
        "the files have results for {}. At least {} are needed to compare pairs; 'collsim validate' checks a single "
        "pair",
        counted(std::ssize(runs.hosts), "host"), fewest_paired_hosts);
  }
  if (std::ranges::none_of(runs.runs, [](const PairRun& run) { return run.latency || run.bandwidth > Rate(0); }))
    throw InputError("every result is 0, so there is nothing to compare");
  order_hosts(runs, platform);
  Localisation result{.hosts = runs.hosts};
  const Wiring wiring = uses_routes ? Wiring(runs.hosts, platform, !runs.planned_order.empty()) : Wiring(runs.hosts);
  result.notes = wiring.notes();
  if (uses_routes) result.platform = std::make_shared<const Platform>(platform);
  workers.run({{.run = [&](const Monitor& monitor) { Locator(runs, wiring, result, monitor).run(); }, .steps = 2}});
  result.verdict = verdict_on(result);
  return result;
}

}  // namespace collsim
