#include <map>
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

/// In a communicator that was not tuned, rings with LL or PAT take the calls up to here.
constexpr Bytes largest_small_call = MiB;
/// The plugin reads 255 characters of a line, and would take the rest for another.
constexpr std::size_t longest_comment = 240;

/// A row of the plugin's table.
struct TunerRow {
  Collective collective{};
  Bytes from;
  Bytes last = SizeBand::endless;
  std::string algorithm;
  std::string_view protocol = "simple";
  bool needs_collnet = false;
  /// -1 matches any count.
  int nodes = -1;
  int ranks = -1;
};

TunerRow row_for(const Choice& choice, const Shape& shape) {
  constexpr std::array<std::string_view, 7> schemes{"ring",          "tree",           "nvls", "nvls_tree",
                                                    "collnet_chain", "collnet_direct", "pat"};
  constexpr std::array<std::string_view, 3> protocols{"ll", "ll128", "simple"};

  const nccl::Pairing& pairing = nccl::pairing_of(*choice.algorithm);
  const std::string_view scheme = schemes.at(index(pairing.scheme));
  return {
      .algorithm = std::string(scheme),
      .protocol = protocols[index(pairing.protocol)],
      .needs_collnet = scheme.starts_with("collnet") || (pairing.scheme == nccl::Scheme::Nvls && shape.nodes() > 1)};
}

std::vector<SizeBand> changes_for(const TunedLibrary& tuned, Collective collective, int ranks) {
  if (!tuned.rules.contains(collective)) return {};
  const std::vector<RankBand>& bands = tuned.rules.at(collective);
  const auto found = std::ranges::find(bands, ranks, &RankBand::from);
  return found != bands.end() ? found->sizes : std::vector<SizeBand>();
}

/// A row that applies forces its algorithm, so NCCL's own choices are written out too.
std::vector<TunerRow> rows_of_communicator(const Job& job, Collective collective,
                                           const std::vector<SizeBand>& changes) {
  std::set<Bytes> starts{no_bytes};
  for (Bytes size = KiB; size <= largest_size_looked_up; size += size) starts.insert(size);
  for (const SizeBand& band : changes) starts.insert({band.from, band.below});
  starts.erase(SizeBand::endless);
  std::vector<TunerRow> rows;
  for (const Bytes from : starts) {
    const Shape shape = Operation{.collective = collective, .bytes = from, .bytes_are_vector = true}.shape(
        job.program->world(), *job.program->library);
    const auto change =
        std::ranges::find_if(changes, [&](const SizeBand& band) { return band.from <= from && from < band.below; });
    TunerRow row = row_for(change != changes.end() ? change->choice : job.program->library->choose(shape), shape);
    if (!rows.empty() && rows.back().algorithm == row.algorithm && rows.back().protocol == row.protocol) continue;
    if (!rows.empty()) rows.back().last = from - Bytes(1);
    row.collective = collective;
    row.from = from;
    row.nodes = shape.nodes();
    row.ranks = shape.ranks;
    rows.push_back(std::move(row));
  }
  return rows;
}

/// The plugin skips a row whose algorithm is not available, and gives a call that is left without a row one channel. So
/// each collective ends in rows that suit any communicator.
std::vector<TunerRow> tuner_rows(const TunedLibrary& tuned) {
  std::map<int, const Job*> communicators;
  for (const TunedPoint& point : tuned.points)
    communicators.try_emplace(point.job.machine->placement().ranks(), &point.job);
  std::vector<TunerRow> rows;
  for (const Collective collective : nccl_tuned_collectives) {
    for (const auto& [ranks, job] : communicators)
      std::ranges::move(rows_of_communicator(*job, collective, changes_for(tuned, collective, ranks)),
                        std::back_inserter(rows));
    if (traits(collective).blocked)
      rows.push_back({.collective = collective, .last = largest_small_call, .algorithm = "pat"});
    rows.push_back({.collective = collective, .last = largest_small_call, .algorithm = "ring", .protocol = "ll"});
    rows.push_back({.collective = collective, .algorithm = "ring"});
  }
  return rows;
}

}  // namespace

bool needs_collnet(const TunedLibrary& tuned) {
  return std::ranges::any_of(tuner_rows(tuned), &TunerRow::needs_collnet);
}

void write_nccl_tuner_table(std::ostream& out, const TunedLibrary& tuned, const std::vector<std::string>& remarks) {
  for (const std::string& remark : remarks) {
    for (std::size_t start = 0; start < remark.size(); start += longest_comment)
      out << "# " << remark.substr(start, longest_comment) << '\n';
  }
  out << "# Needs the example tuner plugin of NCCL 2.30.3 or later. Those of 2.27.5 to 2.29.7 crash at the first "
         "matching row.\n"
         "# Channels 0 keeps NCCL's own count.\n"
         "# collective,min_bytes,max_bytes,algorithm,protocol,channels,nodes,ranks\n";
  for (const TunerRow& row : tuner_rows(tuned)) {
    out << fmt::format("{},{},{},{},{},0,{},{}\n", name_in_tuner(row.collective), row.from.value(), row.last.value(),
                       row.algorithm, row.protocol, row.nodes, row.ranks);
  }
}

}  // namespace collsim
