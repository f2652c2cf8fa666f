// Runs against others of their kind, and against the user's pass mark.

#include <cmath>
#include <filesystem>
#include <set>

#include "analysis/findings/rules.hpp"
#include "core/statistics.hpp"
#include "core/text.hpp"
#include "measurements/log/named_hosts.hpp"
#include "measurements/measurements.hpp"

namespace collsim {
namespace {

/// By how much a run must be slower than the median: at the largest sizes, at the smallest, and at any other.
constexpr double outlying_bandwidth = 1.1;
constexpr double outlying_collective = 1.3;
constexpr double outlying_latency = 1.5;
constexpr double outlying_size = 3;
constexpr double outlying_deviations = 6;
constexpr double faulty_outlier = 1.6;
constexpr std::size_t outliers_in_summary = 3;
constexpr std::size_t outliers_listed = 12;

struct Outlier {
  const MeasuredTable* run = nullptr;
  double factor = 1;
  Bytes size;
  /// What it measured.
  std::string figure;
};

std::vector<std::string> hosts_of_peer(const MeasuredTable& run) {
  return run.hosts().empty() && run.is_one_pair() ? hosts_in_file_name(run.file) : run.hosts();
}

/// A host that is in several runs, all of them outliers, stands for them.
std::vector<std::string> describe_outliers(const std::vector<Outlier>& outliers,
                                           const std::vector<const MeasuredTable*>& all) {
  std::map<std::string, int> runs_of_host;
  std::map<std::string, int> outliers_of_host;
  std::map<std::string, int> runs_of_file;
  for (const MeasuredTable* run : all) {
    ++runs_of_file[run->file];
    for (const std::string& host : hosts_of_peer(*run)) ++runs_of_host[host];
  }
  for (const Outlier& outlier : outliers) {
    for (const std::string& host : hosts_of_peer(*outlier.run)) ++outliers_of_host[host];
  }
  std::vector<std::string> names;
  std::set<std::string> named;
  for (const Outlier& outlier : outliers) {
    const std::vector<std::string> hosts = hosts_of_peer(*outlier.run);
    const auto culprit = std::ranges::find_if(hosts, [&](const std::string& host) {
      return runs_of_host[host] > 1 && outliers_of_host[host] == runs_of_host[host] && outliers.size() < all.size();
    });
    if (culprit != hosts.end()) {
      if (named.insert(*culprit).second)
        names.push_back(fmt::format("{} (all {} runs, {})", *culprit, runs_of_host[*culprit], outlier.figure));
      continue;
    }
    const std::string& file = outlier.run->file;
    const std::string place = std::filesystem::path(file).filename().string() +
                              (runs_of_file[file] > 1 ? fmt::format(":{}", outlier.run->line) : "");
    names.push_back(fmt::format("{} ({})", hosts.empty() ? place : first_few(hosts, 2, " with "), outlier.figure));
  }
  return names;
}

/// `lead` is a clause that the list of them completes.
void report_outliers(std::vector<Outlier> outliers, const std::vector<const MeasuredTable*>& all, Symptom symptom,
                     const std::string& lead, Inquiry& inquiry) {
  if (outliers.empty()) return;
  std::ranges::stable_sort(outliers, std::greater<>(), &Outlier::factor);
  const std::vector<std::string> names = describe_outliers(outliers, all);
  symptom.summary = fmt::format("{} of {} {}: {}", outliers.size(), counted(std::ssize(all), "run"), lead,
                                first_few(names, outliers_in_summary));
  symptom.evidence = fmt::format("Worst first: {}.", first_few(names, outliers_listed, "; "));
  symptom.factor = outliers.front().factor;
  for (const Outlier& outlier : outliers) {
    inquiry.cases.push_back({.finding = finding_of(symptom, *outlier.run, {.hosts = hosts_of_peer(*outlier.run)},
                                                   outlier.size, outlier.size),
                             .group = lead});
    // The first speaks for all.
    symptom = {.kind = symptom.kind, .severity = symptom.severity};
  }
}

/// The usual time of each size, and the factor that the runs' own spread allows.
std::map<Bytes, std::pair<Seconds, double>> usual_times(const std::vector<const MeasuredTable*>& runs) {
  std::map<Bytes, std::vector<double>> times;
  for (const MeasuredTable* run : runs) {
    for (const Sample& row : run->rows) {
      if (row.time() > Seconds(0)) times[row.bytes].push_back(row.time().value_or(Seconds(0)).value());
    }
  }
  std::map<Bytes, std::pair<Seconds, double>> usual;
  for (const auto& [size, some] : times) {
    if (some.size() < fewest_peers) continue;
    // Faults only slow a run, so the faster half shows the noise, even where many are slow.
    const double typical = median(some) > outlying_latency * quantile(some, 0.2) ? quantile(some, 0.2) : median(some);
    std::vector<double> faster = filtered(some, [&](double time) { return time <= typical; });
    usual[size] = {Seconds(typical), std::pow(typical / median(faster), outlying_deviations * deviations_per_mad)};
  }
  return usual;
}

std::optional<Outlier> outlier_of(const MeasuredTable& run, const std::map<Bytes, std::pair<Seconds, double>>& usual) {
  struct Ratio {
    Bytes size;
    double value = 1;
    double noise = 1;
  };
  std::vector<Ratio> ratios;
  for (const Sample& row : run.rows) {
    if (const auto found = usual.find(row.bytes); found != usual.end() && row.time() > Seconds(0))
      ratios.push_back({row.bytes, row.time().value_or(Seconds(0)) / found->second.first, found->second.second});
  }
  if (ratios.empty()) return std::nullopt;
  std::optional<Outlier> worst;
  const auto consider = [&](const Ratio& ratio, double least) {
    if (ratio.value > std::max(least, ratio.noise) && (!worst || ratio.value > worst->factor))
      worst = {&run, ratio.value, ratio.size,
               fmt::format("{:.{}f}x at {}", ratio.value, ratio.value < 2 ? 2 : 1, format_size(ratio.size))};
  };
  // Of the two sizes at an end, the less slow counts.
  const std::size_t end = std::min<std::size_t>(2, ratios.size());
  const bool is_steady = run.is_one_pair() || run.tool == Tool::Nccl;
  if (ratios.back().size >= 64 * KiB)
    consider(std::ranges::min(std::span(ratios).last(end), {}, &Ratio::value),
             is_steady ? outlying_bandwidth : outlying_collective);
  if (!worst) consider(std::ranges::min(std::span(ratios).first(end), {}, &Ratio::value), outlying_latency);
  for (const Ratio& ratio : std::span(ratios).subspan(end - 1)) {
    if (!worst || ratio.value > outlying_size * worst->factor) consider(ratio, outlying_size);
  }
  return worst;
}

/// As the benchmark reports it: the bus bandwidth for NCCL.
Rate reported_rate(const MeasuredTable& run, const Sample& row) {
  if (row.bandwidth || !(row.time() > Seconds(0))) return row.bandwidth.value_or(Rate(0));
  const std::optional<Collective> collective = simulated_collective(run);
  const double factor = run.tool == Tool::Nccl && collective && run.ranks ? bus_factor(*collective, *run.ranks) : 1;
  return row.bytes / row.time().value_or(Seconds(1)) * factor;
}

/// The runs of the first kind if there are any, or else those of the second.
std::vector<const MeasuredTable*> runs_for_mark(const std::vector<MeasuredTable>& runs, std::string_view what,
                                                const std::array<std::function<bool(const MeasuredTable&)>, 2>& kinds) {
  for (const std::function<bool(const MeasuredTable&)>& is_of_kind : kinds) {
    std::vector<const MeasuredTable*> picked;
    for (const MeasuredTable& run : runs) {
      if (is_of_kind(run)) picked.push_back(&run);
    }
    if (!picked.empty()) return picked;
  }
  throw InputError("--pass-mark: no table has a {} to hold against it", what);
}

void check_bandwidth_mark(const std::vector<MeasuredTable>& runs, Rate mark, Inquiry& inquiry) {
  const std::vector<const MeasuredTable*> all = runs_for_mark(
      runs, "bandwidth",
      {[](const MeasuredTable& run) { return run.tool == Tool::Nccl || reports_bandwidth(run.benchmark); },
       [](const MeasuredTable& run) { return run.is_one_pair() || run.rows.back().bandwidth; }});
  std::vector<Outlier> missed;
  for (const MeasuredTable* run : all) {
    const Sample& best =
        *std::ranges::max_element(run->rows, {}, [&](const Sample& row) { return reported_rate(*run, row); });
    const Rate rate = reported_rate(*run, best);
    if (rate < mark) missed.push_back({run, mark / std::max(Rate(1), rate), best.bytes, format_rate(rate)});
  }
  report_outliers(missed, all, {.kind = "pass-mark"}, "fell short of the pass mark of " + format_rate(mark), inquiry);
}

void check_latency_mark(const std::vector<MeasuredTable>& runs, Seconds mark, Inquiry& inquiry) {
  const std::vector<const MeasuredTable*> all =
      runs_for_mark(runs, "latency",
                    {[](const MeasuredTable& run) { return run.is_one_pair() && !reports_bandwidth(run.benchmark); },
                     [](const MeasuredTable& run) { return !reports_bandwidth(run.benchmark); }});
  const auto time_of_row = [](const Sample& row) {
    return row.time() > Seconds(0) ? row.time().value_or(Seconds(0)) : Seconds(1e9);
  };
  std::vector<Outlier> missed;
  for (const MeasuredTable* run : all) {
    // A collective of no data returns at once.
    const std::span<const Sample> rows =
        std::span(run->rows).subspan(run->rows.size() > 1 && run->rows.front().bytes == no_bytes ? 1 : 0);
    const Sample& best = *std::ranges::min_element(rows, {}, time_of_row);
    if (time_of_row(best) > mark)
      missed.push_back(
          {run, time_of_row(best) / mark, best.bytes, best.time() ? format_time(time_of_row(best)) : "no time"});
  }
  report_outliers(missed, all, {.kind = "pass-mark"}, "took longer than the pass mark of " + format_time(mark),
                  inquiry);
}

}  // namespace

void test_peers(const std::vector<MeasuredTable>& runs, Inquiry& inquiry) {
  std::map<std::string, std::vector<const MeasuredTable*>> by_manner;
  for (const MeasuredTable& run : runs) by_manner[manner_of(run)].push_back(&run);
  for (const auto& [manner, peers] : by_manner) {
    if (peers.size() < fewest_peers) continue;
    const std::map<Bytes, std::pair<Seconds, double>> usual = usual_times(peers);
    std::vector<Outlier> outliers;
    for (const MeasuredTable* run : peers) {
      if (const std::optional<Outlier> outlier = outlier_of(*run, usual)) outliers.push_back(*outlier);
    }
    if (outliers.empty()) continue;
    const bool is_fault = std::ranges::max(outliers, {}, &Outlier::factor).factor > faulty_outlier;
    report_outliers(
        outliers, peers, {.kind = "outlier", .severity = is_fault ? Severity::Fault : Severity::Warning},
        fmt::format("of {} {} slower than the others", peers.front()->title(), outliers.size() == 1 ? "is" : "are"),
        inquiry);
  }
}

void test_pass_mark(const std::vector<MeasuredTable>& runs, Inquiry& inquiry) {
  const PassMark& mark = inquiry.options.pass_mark;
  if (mark.bandwidth && !runs.empty()) check_bandwidth_mark(runs, *mark.bandwidth, inquiry);
  if (mark.latency && !runs.empty()) check_latency_mark(runs, *mark.latency, inquiry);
}

void test_disagreeing_runs(const std::vector<ComparedTable>& tables, Inquiry& inquiry) {
  std::map<int, std::vector<const ComparedTable*>> by_series;
  for (const ComparedTable& table : tables) {
    if (table.runs.variant > 0) by_series[table.runs.family].push_back(&table);
  }
  const auto slowness = [](const ComparedTable* table) {
    const TableMedians medians = medians_of(timed_rows(*table), &ComparedRow::slowdown);
    return medians.all + medians.smallest + medians.largest;
  };
  const auto has_sure_cause = [&](const ComparedTable* table) {
    return inquiry.has_finding(*table, Severity::Warning) && !inquiry.hardware.is_guess;
  };
  for (const auto& [family, variants] : by_series) {
    const ComparedTable* fastest = std::ranges::min(variants, {}, slowness);
    const bool is_healthy = !inquiry.has_finding(*fastest, Severity::Unknown);
    for (const ComparedTable* table : variants) {
      std::map<Bytes, double> ratios;
      for (const ComparedRow* row : measured_rows(*table)) {
        const auto other = std::ranges::find(fastest->rows, row->bytes(), &ComparedRow::bytes);
        if (other != fastest->rows.end() && other->time() > Seconds(0))
          ratios[row->bytes()] = row->time() / other->time();
      }
      if (table == fastest || ratios.empty()) continue;
      const auto [size, ratio] = *std::ranges::max_element(ratios, {}, &std::pair<const Bytes, double>::second);
      const std::string summary = fmt::format("{} is up to {:.1f}x slower than run {}{}", table->title(), ratio,
                                              fastest->runs.variant, is_healthy ? ", which is healthy" : "");
      Examination(*table, inquiry)
          .report_whole({.kind = "run-spread",
                         .severity = has_sure_cause(table) ? Severity::Note : Severity::Warning,
                         .summary = summary,
                         .evidence = fmt::format(
                             "{}. They differ most at {}, and were checked separately. The faster is at {}:{}.",
                             summary, format_size(size), fastest->table.file, fastest->table.line),
                         .factor = ratio});
    }
  }
}

}  // namespace collsim
