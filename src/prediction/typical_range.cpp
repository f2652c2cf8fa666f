#include "prediction/typical_range.hpp"

#include <algorithm>
#include <cmath>

#include "collectives/library.hpp"
#include "core/quantity.hpp"
#include "core/text.hpp"

namespace collsim {
namespace {

constexpr std::array<std::string_view, range_reason_count> reason_names{"all_to_all", "beyond_leaf", "algorithm_change",
                                                                        "unknown_library"};
constexpr double widest_margin = 100;

double parse_margin(std::string_view text) {
  const double factor = to_real(text).value_or(0);
  if (factor < 1 || factor > widest_margin)
    throw InputError("{} is not a factor from 1 to {}", quote(text), widest_margin);
  return factor;
}

Margin read_margin(const Setting& entry) {
  entry.allow_keys({"low", "high"});
  return {.low = entry.at("low").as(parse_margin), .high = entry.at("high").as(parse_margin)};
}

/// Whether the library chooses another algorithm at half or twice the size. Its real threshold may lie elsewhere.
bool is_near_algorithm_change(const TimedCall& call) {
  const Shape& shape = call.shape;
  if (call.is_uneven || shape.library == nullptr || !shape.library->covers(shape.collective) ||
      shape.library->choose(shape) != call.choice)
    return false;
  return std::ranges::any_of(std::array{std::max(shape.element, shape.bytes / 2), 2 * shape.bytes}, [&](Bytes size) {
    Shape other = shape.as(shape.collective, size);
    other.is_nonblocking = shape.is_nonblocking;
    return size > no_bytes && shape.library->choose(other).algorithm != call.choice.algorithm;
  });
}

}  // namespace

std::string_view to_string(RangeReason reason) { return reason_names[index(reason)]; }

bool may_span_leaves(int nodes, const Machine& machine) {
  const Platform& platform = machine.platform();
  if (nodes == 1 || platform.fabric.topology == Topology::SingleSwitch) return false;
  if (!platform.placement.hosts.empty() || platform.fabric.topology == Topology::Imported)
    return machine.placement().spans_leaves();
  // On average, an allocation starts halfway along a leaf.
  if (platform.fabric.topology == Topology::RailOptimized) return 2 * nodes > platform.fabric.nodes_per_leaf();
  return 2 * nodes * platform.fabric.adapters_per_node > platform.fabric.adapters_per_leaf();
}

std::vector<RangeReason> range_reasons(const TimedCall& call, const Machine& machine) {
  const Collective collective = call.shape.collective;
  const int nodes = call.shape.nodes();
  const LibraryFamily family = call.shape.library != nullptr ? call.shape.library->family() : LibraryFamily::Unknown;
  std::vector<RangeReason> reasons;
  if (nodes > 1 && (collective == Collective::Alltoall || collective == Collective::Alltoallv))
    reasons.push_back(RangeReason::AllToAll);
  if (may_span_leaves(nodes, machine)) reasons.push_back(RangeReason::BeyondLeaf);
  if (is_near_algorithm_change(call)) reasons.push_back(RangeReason::AlgorithmChange);
  if (!traits(collective).pattern && family == LibraryFamily::Unknown) reasons.push_back(RangeReason::UnknownLibrary);
  return reasons;
}

Margin TypicalRanges::margin(int nodes, const std::vector<RangeReason>& reasons) const {
  const double doublings = std::log2(nodes);
  Margin all{.low = usual.low * std::pow(per_doubling.low, doublings),
             .high = usual.high * std::pow(per_doubling.high, doublings)};
  for (const RangeReason reason : reasons) {
    all.low *= wider[index(reason)].low;
    all.high *= wider[index(reason)].high;
  }
  return all;
}

std::optional<TypicalRanges> read_typical_ranges(const Platform& platform) {
  if (!platform.ranges) return std::nullopt;
  const Setting& section = *platform.ranges;
  std::vector<std::string> known{"coverage", "usual", "per_doubling"};
  append(known, reason_names);
  section.allow_keys(known);
  TypicalRanges ranges{.coverage = section.at("coverage").as(parse_fraction),
                       .usual = read_margin(section.at("usual"))};
  if (const Setting* entry = section.find("per_doubling")) ranges.per_doubling = read_margin(*entry);
  for (std::size_t nth = 0; nth < reason_names.size(); ++nth) {
    if (const Setting* entry = section.find(reason_names[nth])) ranges.wider[nth] = read_margin(*entry);
  }
  return ranges;
}

}  // namespace collsim
