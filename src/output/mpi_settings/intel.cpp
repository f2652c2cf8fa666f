// Intel MPI 2021 reads a list of `algorithm:sizes` otherwise than its reference says. It looks only at the upper end of
// each range, gives all that is left to the last entry, and ignores sizes if any entry has `@ranks`. So a list covers
// all sizes, with 0 in the gaps, and the shell picks the list for the job's rank count.

#include <algorithm>
#include <limits>
#include <map>

#include "collectives/registry.hpp"
#include "core/text.hpp"
#include "output/mpi_settings/export.hpp"

namespace collsim {
namespace intel {
namespace {

using SizeRules = std::map<Collective, std::vector<SizeBand>>;

std::string variable_of(Collective collective) { return "I_MPI_ADJUST_" + upper_case(traits(collective).name); }

/// Empty if Intel MPI, which reads sizes as ints, cannot reach any of the bands.
std::string value_of(Collective collective, const std::vector<SizeBand>& bands) {
  constexpr std::int64_t largest = std::numeric_limits<int>::max();
  std::vector<std::string> entries;
  std::int64_t end = 0;
  for (const SizeBand& band : bands) {
    const int number = find_offer(*band.choice.algorithm, collective)->intel_number;
    if (band.from == no_bytes && band.below == SizeBand::endless) return std::to_string(number);
    if (band.from.value() >= largest) break;
    if (band.from.value() > end) entries.push_back(fmt::format("0:{}-{}", end, band.from.value() - 1));
    end = std::min(band.below.value(), largest);
    entries.push_back(fmt::format("{}:{}-{}", number, band.from.value(), end - 1));
  }
  if (!entries.empty()) entries.push_back(fmt::format("0:{}-{}", end, largest));
  return join(entries, ";");
}

SizeRules rules_for(const RuleTable& table, int ranks) {
  SizeRules rules;
  for (const auto& [collective, bands] : table) {
    const auto found = std::ranges::find(bands, ranks, &RankBand::from);
    if (found != bands.end()) rules[collective] = found->sizes;
  }
  return rules;
}

/// The sizes at which both make the same choice.
SizeRules agreed(const SizeRules& first, const SizeRules& second) {
  SizeRules rules;
  for (const auto& [collective, bands] : first) {
    if (!second.contains(collective)) continue;
    for (const SizeBand& one : bands) {
      for (const SizeBand& other : second.at(collective)) {
        const SizeBand both{
            .from = std::max(one.from, other.from), .below = std::min(one.below, other.below), .choice = one.choice};
        if (one.choice == other.choice && both.from < both.below) rules[collective].push_back(both);
      }
    }
  }
  return rules;
}

void write_branch(std::ostream& out, const std::string& opening, const SizeRules& rules, std::string_view if_empty) {
  std::string lines;
  for (const auto& [collective, bands] : rules) {
    if (const std::string value = value_of(collective, bands); !value.empty())
      lines += fmt::format("  export {}='{}'\n", variable_of(collective), value);
  }
  out << opening << '\n' << (lines.empty() ? fmt::format("  echo \"collsim: {}\" >&2\n", if_empty) : lines);
}

}  // namespace
}  // namespace intel

void write_intel_settings(std::ostream& out, const TunedLibrary& tuned, const std::vector<std::string>& remarks) {
  for (const std::string& remark : remarks) out << "# " << remark << '\n';
  if (tuned.rules.empty()) return;
  out << "# An entry is algorithm:sizes, with both ends included; 0 leaves the choice to Intel MPI.\n"
         "# COLLSIM_RANKS is the job's rank count. Without it, only what holds at every tuned count is set.\n";
  for (const auto& [collective, bands] : tuned.rules) out << "unset " << intel::variable_of(collective) << '\n';

  std::map<int, int> rank_ranges;
  for (const TunedPoint& point : tuned.points) rank_ranges[point.job.machine->layout().ranks] = point.ranks_below;
  intel::SizeRules common = intel::rules_for(tuned.rules, rank_ranges.begin()->first);
  for (const auto& [from, below] : rank_ranges) common = intel::agreed(common, intel::rules_for(tuned.rules, from));
  intel::write_branch(out, R"(if [ -z "${COLLSIM_RANKS:-}" ]; then)", common,
                      "the settings differ by rank count, so none are made until COLLSIM_RANKS is set");

  constexpr std::string_view untuned = "there are no settings for $COLLSIM_RANKS ranks, so Intel MPI's defaults apply";
  for (const auto& [from, below] : rank_ranges) {
    intel::write_branch(
        out, fmt::format(R"(elif [ "$COLLSIM_RANKS" -ge {} ] && [ "$COLLSIM_RANKS" -lt {} ]; then)", from, below),
        intel::rules_for(tuned.rules, from), untuned);
  }
  intel::write_branch(out, "else", {}, untuned);
  out << "fi\n";
}

}  // namespace collsim
