#include "collectives/openmpi_rules.hpp"
#include "collectives/registry.hpp"
#include "output/mpi_settings/export.hpp"

namespace collsim {
namespace {

/// Entries have only a start, so a gap needs one of its own, which `Band{from}` leaves to the library.
template <typename Band>
std::vector<Band> with_gaps_filled(const std::vector<Band>& bands) {
  std::vector<Band> filled;
  decltype(Band::from) end{};
  for (const Band& band : bands) {
    if (band.from != end) filled.push_back({.from = end});
    filled.push_back(band);
    end = band.below;
  }
  if (end != Band::endless) filled.push_back({.from = end});
  return filled;
}

void write_entry(std::ostream& out, const std::string& numbers, std::string_view comment) {
  out << fmt::format("{:<28} # {}\n", numbers, comment);
}

void write_rank_band(std::ostream& out, Collective collective, const RankBand& ranks) {
  const std::vector<SizeBand> sizes = with_gaps_filled(ranks.sizes);
  write_entry(out, fmt::format("  {}", std::max(1, ranks.from)), "ranks, and upward");
  write_entry(out, fmt::format("  {}", sizes.size()), "rules");
  for (const SizeBand& band : sizes) {
    const Algorithm* algorithm = band.choice.algorithm;
    write_entry(out,
                fmt::format("    {} {} {} {}", band.from.value(),
                            algorithm != nullptr ? find_offer(*algorithm, collective)->openmpi_number : 0,
                            band.choice.tuning.fanout, band.choice.tuning.segment.value()),
                algorithm != nullptr ? to_string(band.choice) : "the default");
  }
}

}  // namespace

void write_openmpi_rules(std::ostream& out, const RuleTable& table, const std::vector<std::string>& remarks,
                         LibraryVersion version) {
  for (const std::string& remark : remarks) out << "# " << remark << '\n';
  out << "# A rule is: from size, algorithm, fan-out, segment. Open MPI ignores a file with a wrong count without "
         "warning;\n"
         "# after an edit, check it with 'collsim run --library FILE'.\n";
  write_entry(out, std::to_string(table.size()), "collectives");
  for (const auto& [collective, bands] : table) {
    const std::vector<RankBand> filled = with_gaps_filled(bands);
    out << '\n';
    write_entry(
        out, std::to_string(openmpi::id_of(collective, version).value_or(0)),
        fmt::format("{}{}", traits(collective).name,
                    openmpi::measure_of(collective) == SizeMeasure::Total ? "; size is of all blocks together" : ""));
    write_entry(out, std::to_string(filled.size()), "communicator sizes");
    for (const RankBand& ranks : filled) write_rank_band(out, collective, ranks);
  }
}

}  // namespace collsim
