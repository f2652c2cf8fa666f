#include "programs/calibration.hpp"

#include <algorithm>
#include <cmath>

#include "collectives/registry.hpp"
#include "core/quantity.hpp"
#include "core/text.hpp"

namespace collsim {
namespace {

/// The trend is carried this many doublings of the nodes below the largest run, and this many above.
constexpr int trend_doublings_below = 3;
constexpr int trend_doublings_above = 1;
/// A correction holds in full for this many doublings beyond the largest run, since predicting larger jobs is its
/// purpose, and beyond the measured sizes, since a larger job changes algorithm at other sizes. With fewer nodes, or
/// other ranks per node, other resources limit a call, so there it starts to fade at once.
constexpr double node_doublings_trusted = 4;
constexpr double size_doublings_trusted = 2;
constexpr double doublings_to_fade = 2;

double doublings_outside(double value, double least, double most) {
  return std::max({0.0, std::log2(least / value), std::log2(value / most)});
}

double parse_factor(std::string_view text) {
  const double factor = to_real(text).value_or(0);
  if (factor < 1e-6 || factor > 1e6) throw InputError("{} is not a factor such as 1.2", quote(text));
  return factor;
}

Setting factor_setting(double factor) { return text_setting(fmt::format("{:.4g}", factor)); }

ErrorRange read_range(const Setting& section) {
  section.allow_keys({"at_scale", "error_per_doubling", "largest_nodes"});
  return {.at_scale = section.at("at_scale").as(parse_factor),
          .error_per_doubling = section.at("error_per_doubling").as(parse_factor),
          .largest_nodes = section.at("largest_nodes").as_count(1, max_nodes)};
}

Setting range_setting(const ErrorRange& range) {
  Setting section;
  section.assign("at_scale", factor_setting(range.at_scale));
  section.assign("error_per_doubling", factor_setting(range.error_per_doubling));
  section.put("largest_nodes", range.largest_nodes);
  return section;
}

FactorsBySize read_factors(const Setting& section) {
  if (section.kind != Setting::Kind::Map) section.fail("expected sizes and factors, as in {4KiB: 1.2}");
  FactorsBySize factors;
  for (const Setting& factor : section.children) factors[factor.key_as(parse_size)] = factor.as(parse_factor);
  return factors;
}

MeasuredRuns read_runs(const Setting& section, int most_nodes) {
  section.allow_keys({"least_nodes", "least_ppn", "most_ppn", "methods"});
  MeasuredRuns runs{section.at("least_nodes").as_count(1, most_nodes), section.at("least_ppn").as_count(1, max_cores)};
  runs.most_ranks_per_node = section.at("most_ppn").as_count(runs.least_ranks_per_node, max_cores);
  for (const Setting* method : section.at("methods").items()) runs.methods.insert(method->as(parse_method));
  return runs;
}

Setting runs_setting(const MeasuredRuns& runs) {
  Setting section;
  section.put("least_nodes", runs.least_nodes);
  section.put("least_ppn", runs.least_ranks_per_node);
  section.put("most_ppn", runs.most_ranks_per_node);
  Setting methods{.kind = Setting::Kind::List};
  for (const Method method : runs.methods) methods.children.push_back(text_setting(std::string(to_string(method))));
  section.assign("methods", methods);
  return section;
}

Correction read_correction(const Setting& entry) {
  entry.allow_keys({"collective", "algorithm", "nodes", "measured", "by", "factors", "trend"});
  Correction correction{entry.at("collective").as(parse_blocking_collective)};
  correction.algorithm =
      entry.at("algorithm").as([&](std::string_view name) { return find_algorithm(correction.collective, name).name; });
  correction.nodes = entry.at("nodes").as_count(1, max_nodes);
  correction.is_by_message =
      entry.at("by").as([](std::string_view text) { return find_name(text, {"size", "message"}, "key") == 1; });
  correction.factors = read_factors(entry.at("factors"));
  if (const Setting* trend = entry.find("trend")) correction.trend = read_factors(*trend);
  correction.measured = read_runs(entry.at("measured"), correction.nodes);
  return correction;
}

Setting correction_setting(const Correction& correction) {
  Setting entry;
  entry.put("collective", traits(correction.collective).name);
  entry.put("algorithm", correction.algorithm);
  entry.put("nodes", correction.nodes);
  entry.assign("measured", runs_setting(correction.measured));
  entry.put("by", correction.is_by_message ? "message" : "size");
  for (const auto& [size, factor] : correction.factors)
    entry.assign("factors." + format_size_tightly(size), factor_setting(factor));
  for (const auto& [size, factor] : correction.trend)
    entry.assign("trend." + format_size_tightly(size), factor_setting(factor));
  return entry;
}

}  // namespace

double interpolated(const FactorsBySize& factors, Bytes size) {
  if (factors.empty()) return 1;
  const auto above = factors.lower_bound(size);
  if (above == factors.begin()) return above->second;
  const auto below = std::prev(above);
  if (above == factors.end()) return below->second;
  const auto place = [](Bytes bytes) { return std::log(std::max(0.5, bytes.real())); };
  const double share = (place(size) - place(below->first)) / (place(above->first) - place(below->first));
  return below->second * std::pow(above->second / below->second, share);
}

double Correction::evidence_for(const TimedCall& call) const {
  // Calls that overlap measure a throughput, and calls that are kept apart a latency.
  const auto measures_the_same = [&](Method method) {
    return overlaps_calls(method, collective) == overlaps_calls(call.method, collective);
  };
  if (factors.empty() || call.is_uneven || std::ranges::none_of(measured.methods, measures_the_same)) return 0;
  const Placement& placement = *call.shape.placement;
  const auto at_least_a_byte = [](Bytes size) { return std::max(1.0, size.real()); };
  const double size_distance =
      doublings_outside(at_least_a_byte(is_by_message ? typical_message(call) : call.size),
                        at_least_a_byte(factors.begin()->first), at_least_a_byte(factors.rbegin()->first));
  // A group of ranks is unlike the measured runs if it has other ranks per node, and also if other groups share its
  // nodes.
  const auto crowding_distance = [&](int ranks) {
    return doublings_outside(ranks, measured.least_ranks_per_node, measured.most_ranks_per_node);
  };
  const double distance =
      doublings_outside(placement.node_count(), measured.least_nodes, nodes * std::exp2(node_doublings_trusted)) +
      std::max(crowding_distance(placement.most_ranks_per_node()), crowding_distance(call.job_ranks_per_node)) +
      std::max(0.0, size_distance - size_doublings_trusted);
  return std::max(0.0, 1 - distance / doublings_to_fade);
}

bool Correction::has_measured_size_of(const TimedCall& call) const {
  const Bytes size = is_by_message ? typical_message(call) : call.size;
  return !factors.empty() && size >= factors.begin()->first && size <= factors.rbegin()->first;
}

double Correction::at(Bytes size, Bytes message, int job_nodes) const {
  return interpolated(factors, is_by_message ? message : size) * trend_at(size, message, job_nodes);
}

double Correction::trend_at(Bytes size, Bytes message, int job_nodes) const {
  return std::pow(
      interpolated(trend, is_by_message ? message : size),
      std::clamp<double>(std::log2(1.0 * job_nodes / nodes), -trend_doublings_below, trend_doublings_above));
}

const Correction* Calibration::correction_for(const TimedCall& call) const {
  const std::string_view algorithm = algorithm_of(call);
  const bool is_inside_node = call.shape.nodes() == 1;
  const auto found = std::ranges::find_if(corrections, [&](const Correction& correction) {
    return correction.collective == call.shape.called() && correction.algorithm == algorithm &&
           (correction.nodes == 1) == is_inside_node;
  });
  return found != corrections.end() ? &*found : nullptr;
}

double Calibration::factor_for(const TimedCall& call) const {
  const Correction* correction = correction_for(call);
  if (correction == nullptr) return 1;
  return std::pow(correction->at(call.size, typical_message(call), call.shape.nodes()), correction->evidence_for(call));
}

std::optional<Calibration> read_calibration(const Platform& platform) {
  if (!platform.calibration) return std::nullopt;
  const Setting& section = *platform.calibration;
  section.allow_keys({"method", "loaded_uplinks", "library", "inferred_library", "ranges", "corrections", "model",
                      "checksum", "measurements"});
  Calibration calibration{.method = section.at("method").as(parse_method),
                          .library = section.at("library"),
                          .loaded_uplinks = section.at("loaded_uplinks").as(parse_switch)};
  section.read("inferred_library", calibration.library_is_inferred, parse_switch);
  calibration.unseen_range = read_range(section.at("ranges").at("unseen"));
  for (const Setting& entry : section.at("ranges").children) {
    if (entry.key != "unseen") calibration.ranges[entry.key_as(parse_blocking_collective)] = read_range(entry);
  }
  if (const Setting* corrections = section.find("corrections")) {
    for (const Setting* entry : corrections->items()) calibration.corrections.push_back(read_correction(*entry));
  }
  return calibration;
}

Setting to_setting(const Calibration& calibration) {
  Setting section;
  section.put("method", to_string(calibration.method));
  section.put("inferred_library", calibration.library_is_inferred ? "yes" : "no");
  section.put("loaded_uplinks", calibration.loaded_uplinks ? "yes" : "no");
  for (const auto& [collective, range] : calibration.ranges)
    section.assign(fmt::format("ranges.{}", traits(collective).name), range_setting(range));
  section.assign("ranges.unseen", range_setting(calibration.unseen_range));
  Setting corrections{.kind = Setting::Kind::List};
  std::ranges::transform(calibration.corrections, std::back_inserter(corrections.children), correction_setting);
  if (!corrections.children.empty()) section.assign("corrections", corrections);
  section.assign("library", calibration.library);
  return section;
}

Bytes typical_message(const TimedCall& call) {
  const Cost cost = cost_of(call.choice, call.shape);
  return Bytes(std::llround(cost.betas() / std::max(1.0, cost.alphas())));
}

std::string_view algorithm_of(const TimedCall& call) { return resolve(call.choice, call.shape).algorithm->name; }

}  // namespace collsim
