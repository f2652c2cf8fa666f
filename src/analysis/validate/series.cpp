#include "analysis/validate/series.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/error.hpp"
#include "core/files.hpp"
#include "core/statistics.hpp"
#include "core/text.hpp"

namespace collsim {
namespace {

std::string identity_of(const MeasuredTable& table) {
  std::string order;
  for (const int rank : table.rank_order) order += std::to_string(rank) + ",";
  const std::optional<Method> method = recorded_method(table);
  // Ranks that wait change nothing, except that they hint at whether the active ones shared a node.
  return fmt::format("{}|{}|{}|{}|{}|{}|{}|{}|{}|{}|{}|{}|{}", table.run->hosts, table.tool == Tool::Nccl,
                     lower_case(table.benchmark), table.ranks.value_or(0), table.groups, table.mode, table.algorithm,
                     order, method ? to_string(*method) : "", table.run->library, table.run->ranks_a_node.value_or(0),
                     table.ranks == 2 && table.waiting > 0,
                     table.collective() == Collective::ReduceScatter && sizes_are_vectors(table, Method::Imb));
}

std::optional<Seconds> median_of(const std::vector<const Sample*>& samples, std::optional<Seconds> Sample::* column) {
  std::vector<double> values;
  for (const Sample* sample : samples) {
    if (const std::optional<Seconds> time = sample->*column) values.push_back(time->value());
  }
  return values.empty() ? std::nullopt : std::optional(Seconds(median(values)));
}

Point combine(const std::vector<const Sample*>& samples) {
  Point point{*samples.front()};
  for (const Sample* sample : samples) {
    const std::optional<Seconds> time = sample->time();
    if (!time) continue;
    if (point.times.empty()) point.sample = *sample;
    point.sample.has_defects = point.sample.has_defects || sample->has_defects;
    point.times.push_back(*time);
  }
  for (const auto column : {&Sample::min, &Sample::max, &Sample::mean})
    point.sample.*column = median_of(samples, column);
  return point;
}

}  // namespace

std::optional<double> Point::spread() const {
  if (times.size() < 2) return std::nullopt;
  const double count = static_cast<double>(times.size());
  Seconds mean;
  for (const Seconds time : times) mean += time / count;
  if (mean == Seconds(0)) return 0;
  double squares = 0;
  for (const Seconds time : times) squares += std::pow(time / mean - 1, 2);
  return std::sqrt(squares / (count - 1));
}

std::vector<Series> combine_runs(const std::vector<MeasuredTable>& tables) {
  std::vector<Series> all;
  std::map<std::string, std::size_t> known;
  std::vector<std::map<Bytes, std::vector<const Sample*>>> samples;
  for (const MeasuredTable& table : tables) {
    const std::size_t nth = known.try_emplace(identity_of(table), all.size()).first->second;
    if (nth == all.size()) {
      all.push_back({table});
      all.back().table.rows = {};
      samples.emplace_back();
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
  if (table.run->method) return table.run->method;
  if (table.tool == Tool::Osu) return Method::Osu;
  const std::optional<double> version = table.run->imb_version;
  if (!version) return std::nullopt;
  const std::string sync = lower_case(table.run->argument("-sync").value_or(*version < 2017 ? "off" : "on"));
  return sync == "off" || sync == "0" || sync == "no" || sync == "disable" ? Method::Imb3 : Method::Imb;
}

std::optional<std::string> recorded_library(const MeasuredTable& table) {
  const std::vector<std::string> shipped = shipped_libraries.names();
  if (std::ranges::find(shipped, table.run->library) == shipped.end()) return std::nullopt;
  return table.run->library;
}

bool sizes_are_vectors(const MeasuredTable& table, Method method) {
  // 2019 Update 1 changed the meaning.
  const std::optional<double> version = table.run->imb_version;
  return table.run->bytes_are_vector.value_or(version ? *version < 2019.05 : counts_whole_vector(method));
}

}  // namespace collsim
