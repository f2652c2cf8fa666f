#include "analysis/hardware/known_hardware.hpp"
#include "analysis/locate/locate.hpp"
#include "core/quantity.hpp"
#include "core/text.hpp"

namespace collsim {
namespace {

/// A part that keeps less is a fault, and one that keeps more a warning.
constexpr double faulty_part_below = 0.85;
/// The same for the usual pair against its fabric, which loses some to its protocol.
constexpr double suspect_cluster_below = 0.8;
constexpr double faulty_cluster_below = 0.62;
constexpr double slow_cluster_latency = 4;
constexpr double most_pair_noise = 0.1;
constexpr double most_fast_pairs = 0.1;
/// Someone who tested this share of all pairs meant to test them all.
constexpr double nearly_all_pairs = 0.75;
constexpr std::size_t most_hosts_named = 4;
constexpr std::size_t most_concerns_named = 3;

class PairFindings {
 public:
  PairFindings(const Localisation& found, const PairRuns& runs, const LocateOptions& options)
      : found_(found), runs_(runs), options_(options) {}

  Verdict conclude() {
    for (const Suspect& suspect : found_.suspects) report_suspect(suspect);
    report_groups();
    report_failures();
    check_pass_mark();
    check_usual_pair();
    check_noise();
    check_completeness();
    if (!verdict_.adopt(findings_, most_concerns_named))
      verdict_.headline =
          fmt::format("No part stands out in {} between {} hosts{}.", counted(std::ssize(found_.pairs), "test"),
                      found_.hosts.size(), options_.pass_mark.is_given() ? ", and all meet the pass mark" : "");
    return verdict_;
  }

 private:
  void report(Severity severity, std::string summary, std::string advice) {
    findings_.push_back({.severity = severity, .summary = std::move(summary), .advice = std::move(advice)});
  }
  [[nodiscard]] std::string name_of(HostPair pair) const {
    return found_.hosts[pair.source] + " with " + found_.hosts[pair.target];
  }
  [[nodiscard]] std::string name_of(const std::vector<std::vector<int>>& groups) const {
    std::vector<std::string> texts;
    for (const std::vector<int>& group : groups) {
      std::vector<std::string> names = mapped(group, [&](const int host) { return found_.hosts[host]; });
      const bool is_run = group.size() > 2 && group.back() - group.front() + 1 == std::ssize(group);
      texts.push_back("[" + (is_run ? names.front() + " to " + names.back() : first_few(names, most_hosts_named)) +
                      "]");
    }
    return first_few(texts, most_hosts_named);
  }

  void report_suspect(const Suspect& suspect) {
    const Part& part = suspect.part;
    std::string advice =
        fmt::format("Check the width, rate and error counters of {} with iblinkinfo and ibqueryerrors.",
                    part.kind == Part::Kind::Cable ? "the cable from " + part.place : "all ports of " + part.name);
    if (part.kind == Part::Kind::Node || part.kind == Part::Kind::Adapter) {
      advice = fmt::format("{} {}, and check its {}.", part.kind == Part::Kind::Node ? "Drain" : "Drain the node of",
                           part.name,
                           suspect.is_by_latency ? "power settings with cpupower idle-info, and its load"
                                                 : "link with ibstat, and its slot with lspci -vv (LnkSta)");
    }
    report(!suspect.is_by_latency && suspect.speed < faulty_part_below ? Severity::Fault : Severity::Warning,
           fmt::format("{} {} {}", to_string(part.kind), part.name,
                       suspect.speed == 0      ? "fails its tests"
                       : suspect.is_by_latency ? fmt::format("has {:.1f} times the usual latency", 1 / suspect.speed)
                                               : fmt::format("runs at {:.0f}% of its speed", 100 * suspect.speed)),
           advice);
  }

  void report_groups() {
    if (!found_.groups) return;
    const auto& [members, speed] = *found_.groups;
    // Pairs that run at once share the uplinks of a sound tree too.
    report(speed < faulty_cluster_below && !runs_.shares_links ? Severity::Fault : Severity::Warning,
           fmt::format("the hosts form {} groups, {}, {}", members.size(), name_of(members),
                       speed == 0 ? "which cannot reach each other"
                                  : fmt::format("and pairs between them have {:.0f}% of the bandwidth", 100 * speed)),
           "Check the cables between their switches with iblinkinfo, and that all are in one subnet and partition.");
  }

  void report_failures() {
    const std::vector<FailedPair>& failed = found_.unexplained_failures;
    if (failed.empty()) return;
    std::vector<std::string> pairs = mapped(failed, [&](const FailedPair& pair) { return name_of(pair.hosts); });
    const bool are_most = failed.size() > runs_.runs.size();
    report(are_most ? Severity::Fault : Severity::Warning,
           runs_.runs.empty() ? fmt::format("every one of the {} failed", counted(std::ssize(failed), "test"))
                              : fmt::format("{} gave no result: {}", counted(std::ssize(failed), "test"),
                                            first_few(pairs, most_concerns_named)),
           fmt::format("Repeat {}. See {}.", are_most ? "one by hand, and read its error output" : "those pairs",
                       failed.front().account));
  }

  void check_pass_mark() {
    const PassMark& mark = options_.pass_mark;
    if (runs_.runs.empty()) return;
    if ((mark.bandwidth && !found_.usual_bandwidth) ||
        (mark.latency && std::ranges::none_of(runs_.runs, [](const PairRun& run) { return run.latency.has_value(); })))
      throw InputError("--pass-mark: the files have no {} to hold against it",
                       found_.usual_bandwidth ? "latency" : "bandwidth");
    std::vector<std::string> missed;
    for (const PairRun& run : runs_.runs) {
      if (run.bandwidth && run.bandwidth < mark.bandwidth) {
        missed.push_back(fmt::format("{} ({})", name_of(run.hosts), format_rate(*run.bandwidth)));
      } else if (mark.latency && run.latency > mark.latency) {
        missed.push_back(fmt::format("{} ({})", name_of(run.hosts), format_time(run.latency.value_or(Seconds(0)))));
      }
    }
    if (!missed.empty())
      report(Severity::Fault,
             fmt::format("the pass mark is missed by {}: {}", counted(std::ssize(missed), "test"),
                         first_few(missed, most_concerns_named)),
             "");
  }

  void check_usual_pair() {
    const KnownHardware known(options_.platform.installation);
    const std::optional<KnownFabric> named = known.fabric(options_.hardware.value_or(""));
    const bool shows_link = found_.usual_bandwidth && runs_.shows_link_rate();
    const Rate usual = found_.usual_bandwidth.value_or(Rate(0));
    const Seconds latency = found_.usual_latency.value_or(Seconds(0));
    if (!named && !options_.uses_routes) return guess_fabric(known, shows_link ? std::optional(usual) : std::nullopt);
    verdict_.judged_as = named ? named->name : options_.platform.name;
    const double share =
        named ? usual / named->bandwidth : found_.share_of_link.value_or(usual / options_.platform.fabric.link.rate());
    const std::string advice =
        "Give the log of one pair to 'collsim validate', which looks for causes that all nodes share.";
    if (found_.usual_bandwidth && share < (shows_link ? suspect_cluster_below : suspect_cluster_below / 2)) {
      report(shows_link && share < faulty_cluster_below ? Severity::Fault : Severity::Warning,
             fmt::format("even the usual pair has only {}, {:.0f}% of what {} should give", format_rate(usual),
                         100 * share, verdict_.judged_as),
             advice);
    }
    if (const double factor = latency / (named ? named->latency : nearest_network_latency(options_.platform));
        factor > slow_cluster_latency && !runs_.is_on_gpus)
      report(Severity::Warning,
             fmt::format("even the usual pair takes {}, {:.0f} times the latency of {}", format_time(latency), factor,
                         verdict_.judged_as),
             advice);
  }

  void guess_fabric(const KnownHardware& known, std::optional<Rate> usual) {
    verdict_.judged_as = "the hosts' own usual pair";
    if (options_.pass_mark.is_given() || runs_.runs.empty()) return;
    verdict_.caveat = "Only differences between pairs were checked, so a fault that all share would not show.";
    const auto like = std::ranges::find_if(known.fabrics(), [&](const KnownFabric& fabric) {
      return fabric.is_told_by_rate && (!usual || *usual < 1.05 * fabric.link.rate());
    });
    if (like == known.fabrics().end()) return;
    const Seconds latency = runs_.is_on_gpus ? Seconds(0) : found_.usual_latency.value_or(Seconds(0));
    if ((usual && *usual < suspect_cluster_below * like->bandwidth) || latency > slow_cluster_latency * like->latency) {
      report(Severity::Unknown,
             fmt::format("the usual pair has {}, which is not what healthy InfiniBand gives",
                         latency > slow_cluster_latency * like->latency ? "a latency of " + format_time(latency)
                                                                        : format_rate(usual.value_or(Rate(0)))),
             "Name the fabric with --hardware or --platform, or give --pass-mark.");
    } else if (usual) {
      verdict_.caveat = fmt::format(
          "The usual pair is as fast as a healthy {} link; if yours is faster, give --hardware.", like->name);
    }
  }

  void check_noise() {
    if (found_.noise > (found_.usual_bandwidth ? most_pair_noise : 3 * most_pair_noise)) {
      const auto [slowest, fastest] = std::ranges::minmax(found_.pairs, {}, &PairSpeed::speed);
      report(Severity::Unknown,
             fmt::format(
                 "the pairs vary by {:.0f}%, and the fastest is {:.1f} times the slowest, which could hide a slow part",
                 100 * found_.noise, fastest.speed / slowest.speed),
             "Repeat the tests on idle nodes and an idle fabric, with bound ranks. If they still vary, that is the "
             "fault.");
    }
    if (!found_.unexplained.empty()) {
      report(Severity::Warning,
             fmt::format("{} of {} pairs are slow, but no {} explains them", found_.unexplained.size(),
                         found_.pairs.size(), found_.platform ? "node, cable or switch" : "node"),
             found_.platform ? "Repeat those pairs on an idle fabric, and import its current routes."
                             : "Give --platform with your fabric, to look for cables and switches.");
    }
    if (found_.share_of_fast_pairs > most_fast_pairs && found_.usual_bandwidth)
      report(Severity::Warning,
             fmt::format("{:.0f}% of the pairs are far faster than the usual one, so most are slow",
                         100 * found_.share_of_fast_pairs),
             "Find what the fast pairs share: their switch, their firmware or their time of day.");
  }

  void check_completeness() {
    std::vector<std::string> untested;
    for (const Part& part : found_.coverage.not_covered) {
      if (part.kind == Part::Kind::Node || part.kind == Part::Kind::Adapter) untested.push_back(part.name);
    }
    if (!untested.empty())
      return report(Severity::Unknown, "there is no result for " + first_few(untested, most_hosts_named),
                    "Test those too.");
    const int hosts = static_cast<int>(found_.hosts.size());
    std::vector<HostPair> pairs = mapped(runs_.runs, &PairRun::hosts);
    for (const FailedPair& run : runs_.failed) pairs.push_back(run.hosts);
    // Disjoint pairs are a usual test of nodes.
    if (const std::vector<std::vector<int>> groups = joined_hosts(hosts, pairs);
        groups.size() > 1 && groups.front().size() > 2)
      return report(Severity::Unknown,
                    fmt::format("no test joins the groups {}, so they may not reach each other", name_of(groups)),
                    "Test a few pairs between them.");
    const double all = 0.5 * hosts * (hosts - 1);
    if (runs_.is_planned || static_cast<double>(pairs.size()) < nearly_all_pairs * all) return;
    std::vector<bool> is_tested(static_cast<std::size_t>(hosts) * hosts);
    const auto tested = [&](int one, int other) {
      return is_tested[static_cast<std::size_t>(std::min(one, other)) * hosts + std::max(one, other)];
    };
    for (const HostPair pair : pairs) tested(pair.source, pair.target) = true;
    if (static_cast<double>(std::count(is_tested.begin(), is_tested.end(), true)) < nearly_all_pairs * all) return;
    for (int source = 0; source < hosts; ++source) {
      for (int target = source + 1; target < hosts; ++target) {
        if (!tested(source, target)) untested.push_back(name_of({source, target}));
      }
    }
    if (!untested.empty())
      report(Severity::Unknown,
             "nearly all pairs were tested, but there is no result for " + first_few(untested, most_concerns_named),
             "Find out why those are missing, and repeat them.");
  }

  const Localisation& found_;
  const PairRuns& runs_;
  const LocateOptions& options_;
  std::vector<Finding> findings_;
  Verdict verdict_;
};

}  // namespace

Verdict verdict_on_pairs(const Localisation& found, const PairRuns& runs, const LocateOptions& options) {
  return PairFindings(found, runs, options).conclude();
}

}  // namespace collsim
