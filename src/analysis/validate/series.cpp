#include "analysis/validate/series.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "core/error.hpp"
#include "core/quantity.hpp"
#include "core/statistics.hpp"
#include "core/text.hpp"

namespace collsim {
namespace {

/// What OSU goes up to by itself. Its buffers may take 512 MiB.
Bytes usual_largest_size(const MeasuredTable& table) {
  const CollectiveTraits& kind = traits(table.collective().value_or(Collective::Allreduce));
  if (table.tool == Tool::Imb || kind.two_ranks || kind.paired) return 4 * MiB;
  return kind.blocked ? std::min(MiB, 512 * MiB / table.ranks.value_or(1)) : MiB;
}

/// From OSU's `-m MAX` or `-m MIN:MAX`.
std::optional<Bytes> asked_largest_size(const RunInfo& run) {
  const std::string range = run.argument("-m").value_or(run.argument("--message-size").value_or(""));
  const std::optional<std::int64_t> size = to_integer(range.substr(range.find(':') + 1));
  return size ? std::optional(Bytes(*size)) : std::nullopt;
}

std::optional<Seconds> median_of(const std::vector<const Sample*>& samples, std::optional<Seconds> Sample::* column) {
  std::vector<double> values;
  for (const Sample* sample : samples) {
    const std::optional<Seconds> time = sample->*column;
    if (time && sample->time()) values.push_back(time->value());
  }
  return values.empty() ? std::nullopt : std::optional(Seconds(median(values)));
}

Point combine(const std::vector<const Sample*>& samples) {
  Point point{*samples.front()};
  for (const Sample* sample : samples) {
    const std::optional<Seconds> time = sample->time();
    if (!time) continue;
    if (point.times.empty()) point.sample = *sample;
    point.times.push_back(*time);
  }
  point.sample.has_defects = std::ranges::any_of(samples, &Sample::has_defects);
  if (point.times.empty()) return point;
  for (const auto column : {&Sample::min, &Sample::max, &Sample::mean})
    point.sample.*column = median_of(samples, column);
  return point;
}

/// Whether, over a third of their sizes, one run takes half as long again as the other. Repeats of a job differ by 9%.
bool disagree(const MeasuredTable& one, const MeasuredTable& other) {
  constexpr double disagreeing_ratio = 1.5;
  std::map<Bytes, Seconds> times;
  for (const Sample& row : one.rows) {
    if (row.time() > Seconds(0) && (row.bytes > no_bytes || one.rows.size() == 1))
      times[row.bytes] = row.time().value_or(Seconds(0));
  }
  std::vector<double> ratios;
  for (const Sample& row : other.rows) {
    if (row.time() > Seconds(0) && times.contains(row.bytes))
      ratios.push_back(std::log(row.time().value_or(Seconds(0)) / times.at(row.bytes)));
  }
  if (ratios.empty()) return false;
  // The median of a few runs would hide one's collapse at some sizes.
  constexpr double collapsing_ratio = 4;
  if (std::ranges::any_of(ratios.begin() + 1, ratios.end(),
                          [](double ratio) { return std::abs(ratio) > std::log(collapsing_ratio); }))
    return true;
  const std::ptrdiff_t third = std::min(std::ssize(ratios), std::max<std::ptrdiff_t>(3, std::ssize(ratios) / 3));
  return std::max(std::abs(median({ratios.begin(), ratios.begin() + third})),
                  std::abs(median({ratios.end() - third, ratios.end()}))) > std::log(disagreeing_ratio);
}

}  // namespace

std::string manner_of(const MeasuredTable& table) {
  const GpuRun& gpus = table.run->gpus;
  std::string order =
      fmt::format("{}|{}|{}|{}|", gpus.device_name, gpus.uses_sockets, gpus.is_blocking, gpus.aggregated);
  for (const int rank : table.rank_order) order += std::to_string(rank) + ",";
  const std::optional<Method> method = recorded_method(table);
  const bool scatters_result =
      table.is_form_of(Collective::ReduceScatter) || table.is_form_of(Collective::ReduceScatterBlock);
  // Ranks that wait change nothing, except that they hint at whether the active ones shared a node.
  return fmt::format("{}|{}|{}|{}|{}|{}|{}|{}|{}|{}|{}|{}|{}|{}|{}", table.run->uses_gpu_buffers,
                     table.tool == Tool::Nccl, lower_case(table.benchmark), table.ranks.value_or(0), table.groups,
                     table.mode, table.algorithm, order, method ? to_string(*method) : "", table.run->library,
                     table.run->ranks_per_node.value_or(0), table.ranks == 2 && table.waiting > 0,
                     scatters_result && sizes_are_vectors(table, Method::Imb), table.run->is_cyclic,
                     table.window.value_or(osu_window));
}

std::optional<EarlyEnd> early_end_of(const MeasuredTable& table, Bytes largest_in_run) {
  constexpr std::size_t fewest_rows_of_a_series = 5;
  const RunInfo& run = *table.run;
  const Sample& last = table.rows.back();
  // A benchmark stops by itself once it has found wrong data.
  if (run.finished || run.simulated || last.status != Status::Ok || table.is_form_of(Collective::Barrier) ||
      run.argument("-msglen") || std::ranges::any_of(table.rows, &Sample::has_defects))
    return std::nullopt;
  if (table.tool == Tool::Ucx) return EarlyEnd{.next = last.bytes, .planned = last.bytes};
  const Bytes before = table.rows.size() > 1 ? table.rows[table.rows.size() - 2].bytes : no_bytes;
  const bool has_own_step = table.tool == Tool::Nccl && before > no_bytes && before < last.bytes;
  const double step = has_own_step ? last.bytes.real() / before.real() : 2;
  EarlyEnd end{.next = Bytes(std::llround(std::clamp(step * last.bytes.real(), 1.0, 2 * max_size.real()))),
               .planned = run.largest_size.value_or(largest_in_run)};
  if (table.tool == Tool::Osu) end.planned = asked_largest_size(run).value_or(no_bytes);
  const bool has_limit = run.largest_size || end.planned > (table.tool == Tool::Imb ? last.bytes : no_bytes);
  if (!has_limit && (table.tool == Tool::Osu || table.tool == Tool::Imb) && !run.argument("-msglog")) {
    end.planned = usual_largest_size(table);
    end.is_certain =
        (table.tool == Tool::Osu && !run.arguments.empty()) || table.complaint.value_or(Complaint()).ended_run;
    // A few rows, or rows from the middle, are a person's choice.
    if (!end.is_certain && (table.rows.size() < fewest_rows_of_a_series || table.rows.front().bytes > Bytes(4)))
      return std::nullopt;
  }
  return end.next <= end.planned ? std::optional(end) : std::nullopt;
}

std::string RunsOfTable::title_of(const MeasuredTable& table) const {
  return variant == 0 ? table.title() : fmt::format("{} (run {})", table.title(), variant);
}

std::string RunsOfTable::machine_key(const MeasuredTable& table) const {
  return variant == 0 ? table.run->hosts : fmt::format("{}|{}|{}", table.run->hosts, table.file, variant);
}

std::optional<double> Point::spread() const {
  if (times.size() < 2) return std::nullopt;
  const std::vector<double> seconds = mapped(times, &Seconds::value);
  return mean(seconds) > 0 ? standard_deviation(seconds) / mean(seconds) : 0;
}

std::vector<Series> combine_runs(const std::vector<MeasuredTable>& tables, DisagreeingRuns disagreeing) {
  std::vector<Series> all;
  // For each way to run a benchmark: its series, each with its first run.
  std::map<std::string, std::vector<std::pair<std::size_t, const MeasuredTable*>>> known;
  std::vector<std::map<Bytes, std::vector<const Sample*>>> samples;
  std::vector<std::set<std::string>> hosts;
  std::map<std::string, std::size_t> counts;
  for (const MeasuredTable& table : tables) ++counts[manner_of(table)];
  for (const MeasuredTable& table : tables) {
    const std::string manner = manner_of(table);
    const bool has_peers = disagreeing == DisagreeingRuns::Apart && counts[manner] >= fewest_peers;
    std::vector<std::pair<std::size_t, const MeasuredTable*>>& family =
        known[has_peers ? manner : manner + table.run->hosts];
    const auto agreeing = std::ranges::find_if(family, [&](const std::pair<std::size_t, const MeasuredTable*>& entry) {
      return disagreeing == DisagreeingRuns::Combined || has_peers || !disagree(*entry.second, table);
    });
    const std::size_t nth = agreeing != family.end() ? agreeing->first : all.size();
    if (nth == all.size()) {
      all.push_back({table});

      all.back().origin.are_peers = has_peers;
      samples.emplace_back();
      hosts.emplace_back();
      family.emplace_back(nth, &table);
      for (int variant = 0; family.size() > 1 && variant < std::ssize(family); ++variant) {
        all[family[variant].first].origin.variant = variant + 1;
        all[family[variant].first].origin.family = static_cast<int>(family.front().first);
      }
    }
    for (const std::string& host : table.hosts()) {
      if (hosts[nth].insert(host).second) all[nth].origin.hosts.push_back(host);
    }
    for (const Sample& row : table.rows) samples[nth][row.bytes].push_back(&row);
  }
  for (std::size_t nth = 0; nth < all.size(); ++nth) {
    for (const auto& [size, of_size] : samples[nth]) {
      all[nth].points.push_back(combine(of_size));
      all[nth].runs = std::max(all[nth].runs, static_cast<int>(of_size.size()));
    }
  }
  return all;
}

std::optional<Method> recorded_method(const MeasuredTable& table) {
  if (table.tool == Tool::Nccl) return Method::NcclTests;
  if (table.run->method) return table.run->method;
  if (table.tool == Tool::Osu || table.is_below_mpi()) return Method::Osu;
  const std::optional<double> version = table.run->imb_version;
  if (!version) return std::nullopt;
  const std::string sync = lower_case(table.run->argument("-sync").value_or(*version < 2017 ? "off" : "on"));
  return sync == "off" || sync == "0" || sync == "no" || sync == "disable" ? Method::Imb3 : Method::Imb;
}

std::optional<std::string> recorded_library(const MeasuredTable& table, const Installation& installation) {
  if (table.tool == Tool::Nccl) {
    constexpr int first_with_pxn = 212;
    constexpr int first_with_reworked_nvls = 228;
    const GpuRun& run = table.run->gpus;
    if (run.version ? *run.version < first_with_pxn : run.has_old_layout) return "nccl-2.8";
    return run.version && *run.version < first_with_reworked_nvls ? "nccl-2.27" : std::string(default_gpu_library);
  }
  const std::vector<std::string> shipped = installation.libraries().names();
  if (!contains(shipped, table.run->library)) return std::nullopt;
  return table.run->library;
}

bool sizes_are_vectors(const MeasuredTable& table, Method method) {
  if (table.is_form_of(Collective::ReduceScatterBlock)) {
    // Only OSU counts the whole vector here. IMB and collsim's own output give each rank's share, under any method.
    if (table.tool == Tool::Imb || table.tool == Tool::Osu) return table.tool == Tool::Osu;
    return table.run->bytes_are_vector.value_or(method == Method::Osu && !table.run->method);
  }
  // 2019 Update 1 changed the meaning.
  const std::optional<double> version = table.run->imb_version;
  return table.run->bytes_are_vector.value_or(version ? *version < 2019.05 : counts_whole_vector(method));
}

std::optional<Collective> simulated_collective(const MeasuredTable& table) {
  const std::optional<Collective> own = table.any_collective();
  const bool has_root =
      own == Collective::Gather || own == Collective::Scatter || table.benchmark == "Gather or Scatter";
  return table.tool == Tool::Nccl && has_root ? Collective::Alltoall : own;
}

Operation operation_of(const MeasuredTable& table, Bytes size, bool size_is_vector) {
  Operation operation{.collective = simulated_collective(table).value_or(Collective::Barrier), .bytes = size};
  if (table.tool == Tool::Nccl) {
    operation.bytes_are_vector = traits(operation.collective).blocked;
    return operation;
  }
  if (blocking_form(operation.collective) == Collective::ReduceScatter) operation.bytes_are_vector = size_is_vector;
  // All blocks are equal, so OSU drops the elements that are left over.
  if (blocking_form(operation.collective) == Collective::ReduceScatterBlock && size_is_vector)
    operation.bytes = table.element * (size / table.element / table.ranks.value_or(1));
  return operation;
}

std::string sizes_with_wrong_data(const std::vector<Point>& points) {
  const auto is_wrong = [](const Point& point) { return point.sample.has_defects; };
  const std::int64_t count = std::ranges::count_if(points, is_wrong);
  if (count == 0) return {};
  return format_size(std::ranges::find_if(points, is_wrong)->sample.bytes) +
         (count > 1 ? " and " + counted(count - 1, "larger size") : "");
}

}  // namespace collsim
