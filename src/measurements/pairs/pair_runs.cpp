#include "measurements/pairs/pair_runs.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/quantity.hpp"
#include "core/text.hpp"
#include "measurements/bandwidths.hpp"
#include "measurements/pairs/hosts_in_name.hpp"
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
constexpr std::string_view round_mark = "collsim pairs:";
constexpr std::string_view order_mark = "collsim order:";

/// What one benchmark measured between two hosts.
struct PairTable {
  std::string place;
  std::vector<std::string> hosts;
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
  const std::vector<std::string_view> words = split_words(text.substr(mark.size()));
  std::vector<std::string> kept(words.size());
  std::ranges::transform(words, kept.begin(), printable);
  return kept;
}

class PairFileReader {
 public:
  void read(const std::string& file, const std::string& given_hosts) {
    LineReader lines(file);
    std::optional<PairCsv> csv;
    PlannedRounds rounds;
    std::string kept;
    std::string storage;
    bool is_benchmark = false;
    while (const std::optional<std::string_view> raw = lines.next()) {
      const std::string_view line = tidy_line(*raw, storage);
      const std::string_view text = bare_text(line);
      is_benchmark = is_benchmark || contains(text, "Benchmark") || text.starts_with("OSU ") ||
                     text.starts_with("nThread") || same_name(text.substr(0, 4), "size") || text.starts_with("bytes") ||
                     contains(text, "repetitions");
      if (!csv && !is_benchmark) csv = PairCsv::starting_at(line, lines);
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
    if (!csv && !is_benchmark) {
      throw InputError(
          "{}: no results of pairs found. Give the output of the script of --plan, CSV rows of "
          "src,dst,latency_us,bandwidth_mbs, or the output of IMB, OSU or nccl-tests",
          lines.name());
    }
    if (!csv) read_benchmarks(LineReader(lines.name(), kept), rounds, given_hosts);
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

  static std::vector<std::string> hosts_of(const MeasuredTable& table, const std::string& given) {
    std::vector<std::string> hosts = !given.empty() ? expand_host_list(given) : table.run->known_hosts();
    if (hosts.empty()) hosts = hosts_in_file_name(table.file);
    if (hosts.size() != 2 || hosts[0] == hosts[1]) {
      throw InputError(
          "{}:{}: {}. Name the file like node1_node2.txt, put the mpirun command above the table, or give --hosts-of "
          "{}=HOST,HOST",
          table.file, table.line, hosts.empty() ? "its two hosts are not known" : "it is not a run on two hosts",
          table.file);
    }
    return hosts;
  }

  void add_table(const MeasuredTable& table, std::vector<std::string> hosts, int group) {
    Benchmark& benchmark = benchmarks_[table.benchmark.empty() ? "a table with no title" : table.benchmark];
    benchmark.directions = directions_of(table);
    PairTable& kept =
        benchmark.tables.emplace_back(PairTable{fmt::format("{}:{}", table.file, table.line), std::move(hosts)});
    for (const Sample& row : table.rows) {
      if (row.group.value_or(0) == group && (row.time() > Seconds(0) || row.bandwidth)) kept.rows[row.bytes] = row;
      if (row.group.value_or(0) == group && row.has_defects)
        runs_.warnings.push_back(
            fmt::format("{}: the benchmark's own check found wrong data; see 'collsim validate'", kept.place));
    }
  }

  void read_benchmarks(LineReader lines, PlannedRounds rounds, const std::string& given_hosts) {
    Measurements read;
    read_measurements(lines, read);
    runs_.warnings.insert(runs_.warnings.end(), read.warnings.begin(), read.warnings.end());
    PlannedRounds unanswered = rounds;
    for (const MeasuredTable& table : read.tables) {
      const PlannedRounds::iterator after = rounds.upper_bound(table.line);
      if (after == rounds.begin()) {
        add_table(table, hosts_of(table, given_hosts), 0);
        continue;
      }
      const auto& [line, pairs] = *std::prev(after);
      unanswered.erase(line);
      for (int group = 0; group < std::ssize(pairs); ++group) {
        const std::vector<std::string_view> hosts = split(pairs[group], ',');
        if (hosts.size() != 2) throw InputError("{}:{}: {} is not HOST,HOST", table.file, line, quote(pairs[group]));
        add_table(table, {hosts.begin(), hosts.end()}, group);
      }
    }
    for (const auto& [line, pairs] : unanswered)
      runs_.warnings.push_back(
          fmt::format("{}:{}: this round has no results; the lines below it may say why", lines.name(), line));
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
    for (const PairTable& table : benchmarks_.at(best).tables) {
      const std::map<Bytes, Sample>::const_iterator row = table.rows.find(size);
      if (row == table.rows.end()) {
        runs_.warnings.push_back(fmt::format("{}: {} and {} have no result at {}", table.place, table.hosts[0],
                                             table.hosts[1], format_size(size)));
      } else if (const std::optional<Seconds> time = row->second.time(); is_bandwidth) {
        runs_.add(table.hosts[0], table.hosts[1], std::nullopt,
                  time > Seconds(0) ? size / time.value_or(Seconds(0)) : row->second.bandwidth);
      } else if (time > Seconds(0)) {
        runs_.add(table.hosts[0], table.hosts[1], time, std::nullopt);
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

void PairRuns::add(const std::string& source, const std::string& target, std::optional<Seconds> latency,
                   std::optional<Rate> bandwidth) {
  if (runs.size() == most_pair_runs) throw InputError("there are more than the limit of {} results", most_pair_runs);
  if (source != target) runs.push_back({{place_of(source), place_of(target)}, latency, bandwidth});
}

PairRuns read_pair_runs(const std::vector<std::string>& files, const std::map<std::string, std::string>& hosts_of) {
  PairFileReader reader;
  for (const std::string& file : files) reader.read(file, hosts_of.contains(file) ? hosts_of.at(file) : "");
  return reader.finish();
}

}  // namespace collsim
