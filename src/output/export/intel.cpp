#include "collectives/registry.hpp"
#include "core/text.hpp"
#include "output/export/export.hpp"

namespace collsim {

void write_intel_settings(std::ostream& out, const RuleTable& table, const std::vector<std::string>& remarks) {
  constexpr std::int64_t largest = std::numeric_limits<int>::max();
  for (const std::string& remark : remarks) out << "# " << remark << '\n';
  out << "# An entry is algorithm:sizes@ranks, with both ends of a range included.\n";
  for (const auto& [collective, bands] : table) {
    std::vector<std::string> entries;
    for (const RankBand& ranks : bands) {
      for (const SizeBand& sizes : ranks.sizes) {
        if (sizes.from.value() > largest) continue;
        entries.push_back(fmt::format("{}:{}-{}@{}-{}", find_offer(*sizes.choice.algorithm, collective)->intel_number,
                                      sizes.from.value(), std::min(sizes.below.value() - 1, largest), ranks.from,
                                      ranks.below - 1));
      }
    }
    if (!entries.empty())
      out << fmt::format("export I_MPI_ADJUST_{}='{}'\n", upper_case(traits(collective).name), join(entries, ";"));
  }
}

}  // namespace collsim
