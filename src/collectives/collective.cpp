#include "collectives/collective.hpp"

#include <algorithm>
#include <array>

#include "core/error.hpp"
#include "core/text.hpp"
#include "core/units.hpp"

namespace collsim {
namespace {

using enum Collective;

constexpr std::array<CollectiveTraits, 28> blocking_table{{
    {.id = Barrier, .name = "barrier", .title = "Barrier"},
    {.id = Bcast, .name = "bcast", .title = "Bcast", .rooted = true, .overlaps = true},
    {.id = Reduce, .name = "reduce", .title = "Reduce", .rooted = true, .reduces = true, .overlaps = true},
    {.id = Allreduce, .name = "allreduce", .title = "Allreduce", .reduces = true},
    {.id = Gather, .name = "gather", .title = "Gather", .rooted = true, .blocked = true, .overlaps = true},
    {.id = Gatherv,
     .name = "gatherv",
     .title = "Gatherv",
     .rooted = true,
     .blocked = true,
     .uneven = true,
     .overlaps = true},
    {.id = Scatter, .name = "scatter", .title = "Scatter", .rooted = true, .blocked = true, .overlaps = true},
    {.id = Scatterv,
     .name = "scatterv",
     .title = "Scatterv",
     .rooted = true,
     .blocked = true,
     .uneven = true,
     .overlaps = true},
    {.id = Allgather, .name = "allgather", .title = "Allgather", .blocked = true},
    {.id = Allgatherv, .name = "allgatherv", .title = "Allgatherv", .blocked = true, .uneven = true},
    {.id = Alltoall, .name = "alltoall", .title = "Alltoall", .blocked = true},
    {.id = Alltoallv, .name = "alltoallv", .title = "Alltoallv", .blocked = true, .uneven = true},
    {.id = ReduceScatter,
     .name = "reduce_scatter",
     .title = "Reduce_scatter",
     .reduces = true,
     .blocked = true,
     .uneven = true},
    {.id = ReduceScatterBlock,
     .name = "reduce_scatter_block",
     .title = "Reduce_scatter_block",
     .reduces = true,
     .blocked = true},
    {.id = Scan, .name = "scan", .title = "Scan", .reduces = true, .overlaps = true},
    {.id = Exscan, .name = "exscan", .title = "Exscan", .reduces = true, .overlaps = true},
    {.id = PingPong,
     .name = "pingpong",
     .title = "PingPong",
     .pattern = true,
     .two_ranks = true,
     .time_divisor = 2,
     .bandwidth_factor = 1},
    {.id = PingPing,
     .name = "pingping",
     .title = "PingPing",
     .pattern = true,
     .two_ranks = true,
     .bandwidth_factor = 1},
    {.id = Sendrecv, .name = "sendrecv", .title = "Sendrecv", .pattern = true, .bandwidth_factor = 2},
    {.id = Exchange, .name = "exchange", .title = "Exchange", .pattern = true, .bandwidth_factor = 4},
    {.id = OsuLatency,
     .name = "osu_latency",
     .title = "osu_latency",
     .pattern = true,
     .two_ranks = true,
     .time_divisor = 2,
     .bandwidth_factor = 1},
    {.id = OsuBandwidth,
     .name = "osu_bw",
     .title = "osu_bw",
     .pattern = true,
     .two_ranks = true,
     .time_divisor = osu_window,
     .bandwidth_factor = 1},
    {.id = OsuBibandwidth,
     .name = "osu_bibw",
     .title = "osu_bibw",
     .pattern = true,
     .two_ranks = true,
     .time_divisor = osu_window,
     .bandwidth_factor = 2},
    {.id = OsuMultiLatency,
     .name = "osu_multi_lat",
     .title = "osu_multi_lat",
     .pattern = true,
     .paired = true,
     .time_divisor = 2},
    {.id = OsuMultiBandwidth,
     .name = "osu_mbw_mr",
     .title = "osu_mbw_mr",
     .pattern = true,
     .paired = true,
     .time_divisor = osu_window},
    {.id = Uniband, .name = "uniband", .title = "Uniband", .pattern = true, .paired = true, .time_divisor = osu_window},
    {.id = Biband, .name = "biband", .title = "Biband", .pattern = true, .paired = true, .time_divisor = osu_window},
    {.id = Halo, .name = "halo", .title = "Halo", .pattern = true},
}};

constexpr std::array<std::array<std::string_view, 2>, 16> nonblocking_names{{
    {"ibarrier", "Ibarrier"},
    {"ibcast", "Ibcast"},
    {"ireduce", "Ireduce"},
    {"iallreduce", "Iallreduce"},
    {"igather", "Igather"},
    {"igatherv", "Igatherv"},
    {"iscatter", "Iscatter"},
    {"iscatterv", "Iscatterv"},
    {"iallgather", "Iallgather"},
    {"iallgatherv", "Iallgatherv"},
    {"ialltoall", "Ialltoall"},
    {"ialltoallv", "Ialltoallv"},
    {"ireduce_scatter", "Ireduce_scatter"},
    {"ireduce_scatter_block", "Ireduce_scatter_block"},
    {"iscan", "Iscan"},
    {"iexscan", "Iexscan"},
}};

using CollectiveTable = std::array<CollectiveTraits, blocking_table.size() + nonblocking_names.size()>;

constexpr CollectiveTable collective_table = [] {
  CollectiveTable table;
  std::ranges::copy(blocking_table, table.begin());
  for (std::size_t nth = 0; nth < nonblocking_names.size(); ++nth) {
    CollectiveTraits& entry = table[blocking_table.size() + nth] = blocking_table[nth];
    entry.id = nonblocking_form(entry.id);
    entry.name = nonblocking_names[nth][0];
    entry.title = nonblocking_names[nth][1];
  }
  return table;
}();

}  // namespace

std::span<const CollectiveTraits> all_collectives() { return blocking_table; }

std::span<const CollectiveTraits> all_forms_of_collectives() { return collective_table; }

const CollectiveTraits& traits(Collective collective) { return collective_table[index(collective)]; }

std::optional<Collective> find_collective(std::string_view name) {
  std::string bare = lower_case(trim(name));
  if (bare.starts_with("mpi_") || bare.starts_with("osu_") || bare.starts_with("osu-")) bare.erase(0, 4);
  if (constexpr std::string_view prefix = "non-blocking "; bare.starts_with(prefix))
    bare.replace(0, prefix.size(), "i");
  if (constexpr std::string_view suffix = "_pure"; bare.ends_with(suffix)) bare.resize(bare.size() - suffix.size());
  if (bare == "broadcast") return Bcast;
  if (bare == "ibroadcast") return Ibcast;
  if (bare == "bandwidth") return OsuBandwidth;
  for (const CollectiveTraits& entry : collective_table) {
    if (same_name(entry.name, bare) || same_name(entry.name, "osu_" + bare)) return entry.id;
  }
  return std::nullopt;
}

Collective parse_collective(std::string_view name) {
  if (const std::optional<Collective> found = find_collective(name)) return *found;
  throw InputError("unknown collective {}. {}", quote(name), suggest(name, names_of(collective_table)));
}

Collective parse_blocking_collective(std::string_view name) {
  const Collective collective = parse_collective(name);
  if (is_nonblocking(collective)) {
    throw InputError("{} is non-blocking, and only blocking collectives such as {} can be used here",
                     traits(collective).name, traits(blocking_form(collective)).name);
  }
  return collective;
}

}  // namespace collsim
