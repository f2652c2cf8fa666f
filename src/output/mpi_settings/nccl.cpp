#include <set>

#include "collectives/nccl/algorithms.hpp"
#include "core/text.hpp"
#include "output/mpi_settings/export.hpp"

namespace collsim {
namespace {

/// NCCL's own choice is looked up at each power of two up to here, and holds beyond.
constexpr Bytes largest_size_looked_up = 64 * GiB;

std::string_view name_in_tuner(Collective collective) {
  if (collective == Collective::ReduceScatter) return "reducescatter";
  return collective == Collective::Bcast ? "broadcast" : traits(collective).name;
}

/// The fields from the algorithm to the channels.
std::string choice_in_tuner(const Choice& choice, const Shape& shape) {
  constexpr std::array<std::string_view, 5> schemes{"ring", "tree", "nvls", "nvls_tree", "collnet_chain"};
  constexpr std::array<std::string_view, 3> protocols{"ll", "ll128", "simple"};
  const nccl::Pairing& pairing = nccl::pairing_of(*choice.algorithm);
  return fmt::format("{},{},{}", schemes.at(index(pairing.scheme)), protocols[index(pairing.protocol)],
                     nccl::Channels(shape, pairing.scheme, pairing.protocol).count);
}

std::vector<SizeBand> changes_for(const TunedLibrary& tuned, Collective collective, int ranks) {
  if (!tuned.rules.contains(collective)) return {};
  const std::vector<RankBand>& bands = tuned.rules.at(collective);
  const auto found = std::ranges::find(bands, ranks, &RankBand::from);
  return found != bands.end() ? found->sizes : std::vector<SizeBand>();
}

/// The plugin gives a call one channel unless a row says otherwise, so NCCL's own choices are written out too.
void write_rows(std::ostream& out, const CollectiveJob& job, Collective collective,
                const std::vector<SizeBand>& changes) {
  std::set<Bytes> starts{no_bytes};
  for (Bytes size = KiB; size <= largest_size_looked_up; size += size) starts.insert(size);
  for (const SizeBand& band : changes) starts.insert({band.from, band.below});
  std::vector<std::pair<Bytes, std::string>> rows;
  for (const Bytes from : starts) {
    const Shape shape = Operation{.collective = collective, .bytes = from, .bytes_are_vector = true}.shape(
        job.program.world(), *job.program.library);
    const auto change =
        std::ranges::find_if(changes, [&](const SizeBand& band) { return band.from <= from && from < band.below; });
    std::string text =
        choice_in_tuner(change != changes.end() ? change->choice : job.program.library->choose(shape), shape);
    if (rows.empty() || rows.back().second != text) rows.emplace_back(from, std::move(text));
  }
  const Placement& placement = job.machine->placement();
  for (std::size_t nth = 0; nth < rows.size(); ++nth) {
    const Bytes last = nth + 1 < rows.size() ? rows[nth + 1].first - Bytes(1) : SizeBand::endless;
    out << fmt::format("{},{},{},{},{},{}\n", name_in_tuner(collective), rows[nth].first.value(), last.value(),
                       rows[nth].second, placement.node_count(), placement.ranks());
  }
}

}  // namespace

void write_nccl_tuner_table(std::ostream& out, const TunedLibrary& tuned, const std::vector<std::string>& remarks) {
  for (const std::string& remark : remarks) out << "# " << remark << '\n';
  out << "# collective,min_bytes,max_bytes,algorithm,protocol,channels,nodes,ranks\n";
  std::set<int> written;
  for (const TunedPoint& point : tuned.points) {
    const int ranks = point.job.machine->placement().ranks();
    if (!written.insert(ranks).second) continue;
    for (const Collective collective : nccl_tuned_collectives)
      write_rows(out, point.job, collective, changes_for(tuned, collective, ranks));
  }
}

}  // namespace collsim
