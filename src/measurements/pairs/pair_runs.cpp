#include "measurements/pairs/pair_runs.hpp"

#include <algorithm>
#include <filesystem>

#include "core/error.hpp"
#include "core/quantity.hpp"
#include "core/text.hpp"
#include "measurements/log/named_hosts.hpp"
#include "measurements/measurements.hpp"
#include "measurements/pairs/mpigraph.hpp"
#include "measurements/pairs/pair_csv.hpp"
#include "measurements/read.hpp"
#include "measurements/tidy_line.hpp"
#include "platform/placement/host_list.hpp"

namespace collsim {
namespace {

/// A time shows the latency up to the first size, and the bandwidth from the second.
constexpr Bytes latency_bound_size = KiB;
constexpr Bytes bandwidth_bound_size = 64 * KiB;
constexpr std::size_t most_pair_warnings = 20;
constexpr std::size_t longest_benchmark_file = std::size_t{1} << 30;
constexpr std::size_t most_rails_named = 64;
constexpr std::string_view round_mark = "collsim pairs:";
constexpr std::string_view order_mark = "collsim order:";

/// What one benchmark measured between two hosts.
struct PairTable {
  std::string place;
  PairNames names;
  std::map<Bytes, Sample> rows;
};

/// By the first line of each round of a plan's script: its pairs, each as `a,b`.
using PlannedRounds = std::map<std::int64_t, std::vector<std::string>>;

Directions directions_of(const MeasuredTable& table) {
  using enum Collective;
  const Collective collective = table.collective().value_or(PingPong);
  if (table.tool == Tool::Nccl) return Directions::BothAtOnce;
  if (collective == PingPong || collective == OsuLatency || collective == OsuMultiLatency) return Directions::PingPong;
  const bool is_one_way = collective == OsuBandwidth || collective == OsuMultiBandwidth || collective == Uniband;
  return is_one_way ? Directions::OneWay : Directions::BothAtOnce;
}

std::vector<std::string> words_after(std::string_view mark, std::string_view text) {
  return mapped(split_words(text.substr(mark.size())), printable);
}

bool is_of_benchmark(std::string_view text) {
  return contains(text, "Benchmark") || text.starts_with("OSU ") || text.starts_with("nThread") ||
         same_name(text.substr(0, 4), "size") || text.starts_with("bytes") || contains(text, "repetitions") ||
         contains(text, "iterations") || contains(text, "mpiGraph");
}

class PairFileReader {
 public:
  void read(const std::string& file, const std::string& given_hosts, bool one_of_many) {
    LineReader lines(file);
    std::optional<PairCsv> csv;
    MpiGraph graph;
    PlannedRounds rounds;
    std::string kept;
    std::string storage;
    bool is_benchmark = false;
    while (const std::optional<std::string_view> raw = lines.next()) {
      const std::string_view line = tidy_line(*raw, storage);
      const std::string_view text = bare_text(line);
      is_benchmark = is_benchmark || is_of_benchmark(text);
      if (!csv && graph.read(line, lines, runs_)) continue;
      if (!csv && !is_benchmark && !graph.was_found()) csv = PairCsv::starting_at(line, lines);
      if (csv) {
        csv->read(line, lines, runs_);
        continue;
      }
      if (text.starts_with(round_mark)) rounds[lines.line_number()] = words_after(round_mark, text);
      if (text.starts_with(order_mark)) runs_.planned_order = words_after(order_mark, text);
      kept.append(text.starts_with(round_mark) || text.starts_with(order_mark) ? "" : *raw);
      if (lines.line_was_ended()) kept += '\n';
      if (kept.size() > longest_benchmark_file)
        throw InputError("{}: the file is longer than the limit of 1 GiB", lines.name());
    }
    graph.finish(lines);
    if (csv || graph.was_found()) return;
    read_logs(LineReader(lines.name(), kept), file, rounds, given_hosts, one_of_many, is_benchmark);
  }

  /// `is_benchmark` says that the file has a benchmark's title or header.
  void read_logs(LineReader lines, const std::string& file, const PlannedRounds& rounds, const std::string& given_hosts,
                 bool one_of_many, bool is_benchmark) {
    Measurements read;
    const bool is_log_of_pair = one_of_many && (!given_hosts.empty() || !hosts_in_file_name(file).empty());
    try {
      read_measurements(lines, read, {}, one_of_many);
    } catch (const InputError& error) {
      if (is_log_of_pair) {
        runs_.warnings.emplace_back(error.what());
        read = {.failed_runs = {
                    {.file = file, .line = 1, .run = std::make_shared<const RunInfo>(), .complaint = Complaint()}}};
      } else if (rounds.empty() && is_benchmark) {
        throw;
      } else if (rounds.empty()) {
        throw InputError(
            "{}: no results of pairs found. Give the output of the script of --plan, CSV rows of "
            "src,dst,latency_us,bandwidth_mbs, or the output of mpiGraph or of a benchmark between two nodes",
            lines.name());
      }
    }
    add_runs(read, file, rounds, given_hosts);
  }

  PairRuns finish() {
    const bool has_csv = !runs_.runs.empty();
    const std::string for_bandwidth = add_results(true);
    const std::string for_latency = add_results(false);
    for (const auto& [name, benchmark] : benchmarks_) {
      if (name != for_bandwidth && name != for_latency)
        runs_.warnings.push_back(fmt::format("{}: {} was left out, since only one benchmark can be compared",
                                             benchmark.tables[0].place, name));
    }
    if (!has_csv && !for_bandwidth.empty()) runs_.directions = benchmarks_[for_bandwidth].directions;
    if (const std::size_t count = runs_.warnings.size(); count > most_pair_warnings) {
      runs_.warnings.resize(most_pair_warnings);
      runs_.warnings.push_back(fmt::format("{} more warnings are not shown", count - most_pair_warnings));
    }
    return std::move(runs_);
  }

 private:
  struct Benchmark {
    Directions directions{};
    std::vector<PairTable> tables;
  };

  /// Absent for a run on one host, and for a failed one that names no pair.
  static std::optional<PairNames> names_of_run(const MeasuredTable& table, const std::string& given) {
    std::vector<std::string> hosts = !given.empty() ? expand_host_list(given) : table.hosts();
    if (hosts.empty()) hosts = hosts_in_file_name(table.file);
    if (hosts.size() == 1 || (hosts.size() == 2 && hosts[0] == hosts[1]) || (hosts.empty() && table.rows.empty()))
      return std::nullopt;
    if (hosts.size() != 2) {
      throw InputError(
          "{}:{}: {}. Name the file like node1_node2.txt, put the two names or the mpirun command above the table, or "
          "give --hosts-of {}=HOST,HOST",
          table.file, table.line, hosts.empty() ? "its two hosts are not known" : "it is not a run on two hosts",
          table.file);
    }
    std::vector<std::string> rails = table.clues.adapters;
    if (rails.empty()) rails = adapters_in(std::filesystem::path(table.file).filename().string());
    return PairNames{hosts[0], hosts[1], rails.size() == 1 ? rails.front() : ""};
  }

  void add_run(const MeasuredTable& table, const PairNames& names, int group) {
    const std::string place = fmt::format("{}:{}", table.file, table.complaint ? table.complaint->line : table.line);
    const Complaint complaint = table.complaint.value_or(Complaint());
    if (complaint.ended_run || table.rows.empty() || (table.complaint && complaint.known->gravity == Gravity::Error)) {
      return runs_.add_failure(names,
                               fmt::format("{}: {}{}", place, complaint.known->meaning,
                                           complaint.text.empty() ? "" : fmt::format(" (\"{}\")", complaint.text)));
    }
    PairTable kept{place, names};
    for (const Sample& row : table.rows) {
      if (row.group.value_or(0) != group) continue;
      if (row.has_defects) return runs_.add_failure(names, place + ": the benchmark's own check found wrong data");
      if (row.time() > Seconds(0) || row.bandwidth) kept.rows[row.bytes] = row;
    }
    Benchmark& benchmark = benchmarks_[table.benchmark.empty() ? "a table with no title" : table.benchmark];
    benchmark.directions = directions_of(table);
    runs_.is_on_gpus = runs_.is_on_gpus || table.tool == Tool::Nccl;
    benchmark.tables.push_back(std::move(kept));
  }

  void add_runs(const Measurements& read, const std::string& file, const PlannedRounds& rounds,
                const std::string& given_hosts) {
    append(runs_.warnings, read.warnings);
    runs_.is_planned = runs_.is_planned || !rounds.empty();
    const auto pair_in = [&](const PlannedRounds::value_type& round, int group) {
      const std::vector<std::string_view> hosts = split(round.second[group], ',');
      if (hosts.size() != 2)
        throw InputError("{}:{}: {} is not HOST,HOST", file, round.first, quote(round.second[group]));
      return PairNames{std::string(hosts[0]), std::string(hosts[1])};
    };
    PlannedRounds unanswered = rounds;
    for (const std::vector<MeasuredTable>* tables : {&read.tables, &read.failed_runs}) {
      for (const MeasuredTable& table : *tables) {
        const PlannedRounds::const_iterator after = rounds.upper_bound(table.line);
        if (after == rounds.begin()) {
          if (const std::optional<PairNames> names = names_of_run(table, given_hosts)) {
            add_run(table, *names, 0);
          } else {
            runs_.warnings.push_back(
                fmt::format("{}:{}: this is no run between two known hosts, and was left out", file, table.line));
          }
        } else if (!table.rows.empty()) {
          // What ends a round ends all its pairs, so it says nothing about any one.
          MeasuredTable finished = table;
          finished.complaint.reset();
          unanswered.erase(std::prev(after)->first);
          for (int group = 0; group < std::ssize(std::prev(after)->second); ++group)
            add_run(finished, pair_in(*std::prev(after), group), group);
        }
      }
    }
    for (const PlannedRounds::value_type& round : unanswered) {
      const std::string account =
          fmt::format("{}:{}: this round has no results; the lines below it may say why", file, round.first);
      runs_.warnings.push_back(account);
      for (int group = 0; group < std::ssize(round.second); ++group) runs_.add_failure(pair_in(round, group), account);
    }
  }

  /// The largest or the smallest size that most tables have, if that shows what is wanted.
  static std::optional<Bytes> telling_size(const Benchmark& benchmark, bool is_bandwidth) {
    std::vector<Bytes> sizes;
    for (const PairTable& table : benchmark.tables) {
      if (!table.rows.empty()) sizes.push_back(is_bandwidth ? table.rows.rbegin()->first : table.rows.begin()->first);
    }
    if (sizes.empty()) return std::nullopt;
    std::ranges::sort(sizes);
    const Bytes size = sizes[sizes.size() / 2];
    return (is_bandwidth ? size >= bandwidth_bound_size : size <= latency_bound_size) ? std::optional(size)
                                                                                      : std::nullopt;
  }

  /// From the benchmark that has the most pairs, whose name it returns.
  std::string add_results(bool is_bandwidth) {
    std::string best;
    Bytes size;
    for (const auto& [name, benchmark] : benchmarks_) {
      const std::optional<Bytes> telling = telling_size(benchmark, is_bandwidth);
      if (!telling || (!is_bandwidth && reports_bandwidth(name))) continue;
      if (!best.empty() && benchmark.tables.size() <= benchmarks_.at(best).tables.size()) continue;
      best = name;
      size = *telling;
    }
    if (best.empty()) return best;
    if (is_bandwidth) runs_.has_small_messages = size < MiB && !reports_bandwidth(best);
    for (const PairTable& table : benchmarks_.at(best).tables) {
      const std::map<Bytes, Sample>::const_iterator row = table.rows.find(size);
      if (row == table.rows.end()) {
        const std::string account = fmt::format("{}: it has no result at {}", table.place, format_size(size));
        if (table.rows.empty() || table.rows.rbegin()->first < size) {
          runs_.add_failure(table.names, account + ", so it probably hung");
        } else {
          runs_.warnings.push_back(account + ", and was left out");
        }
      } else if (const std::optional<Seconds> time = row->second.time(); is_bandwidth) {
        runs_.add(table.names,
                  {.bandwidth = time > Seconds(0) ? size / time.value_or(Seconds(0)) : row->second.bandwidth});
      } else if (time > Seconds(0)) {
        runs_.add(table.names, {.latency = time});
      }
    }
    return best;
  }

  PairRuns runs_;
  std::map<std::string, Benchmark> benchmarks_;
};

}  // namespace

int PairRuns::place_of(const std::string& host) {
  const auto [entry, is_new] = places_.try_emplace(host, static_cast<int>(hosts.size()));
  if (is_new) hosts.push_back(host);
  if (std::ssize(hosts) > most_paired_hosts)
    throw InputError("there are more than the limit of {} hosts", most_paired_hosts);
  return entry->second;
}

int PairRuns::rail_of(const std::string& name) {
  if (name.empty()) return -1;
  add_once(rails, name);
  if (rails.size() > most_rails_named) throw InputError("there are more than the limit of {} rails", most_rails_named);
  return static_cast<int>(index_of(rails, name));
}

void PairRuns::add(const PairNames& names, PairRun result) {
  if (result.bandwidth == Rate(0)) return add_failure(names, "its bandwidth is 0");
  if (runs.size() == most_pair_runs) throw InputError("there are more than the limit of {} results", most_pair_runs);
  if (names.source == names.target) return;
  result.hosts = {place_of(names.source), place_of(names.target)};
  result.rail = rail_of(names.rail);
  runs.push_back(result);
}

void PairRuns::add_failure(const PairNames& names, std::string account) {
  if (failed.size() == most_pair_runs) throw InputError("there are more than the limit of {} results", most_pair_runs);
  if (names.source != names.target)
    failed.push_back({{place_of(names.source), place_of(names.target)}, rail_of(names.rail), std::move(account)});
}

PairRuns read_pair_runs(const std::vector<std::string>& files, const std::map<std::string, std::string>& hosts_of) {
  PairFileReader reader;
  for (const std::string& file : files)
    reader.read(file, hosts_of.contains(file) ? hosts_of.at(file) : "", files.size() > 1);
  return reader.finish();
}

}  // namespace collsim
