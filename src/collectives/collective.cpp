#include "collectives/collective.hpp"

#include <array>

#include "core/error.hpp"
#include "core/text.hpp"
#include "core/units.hpp"

namespace collsim {
namespace {

using enum Collective;

constexpr std::array<CollectiveTraits, 27> collective_table{{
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
}};

}  // namespace

std::span<const CollectiveTraits> all_collectives() { return collective_table; }

const CollectiveTraits& traits(Collective collective) { return collective_table[index(collective)]; }

std::optional<Collective> find_collective(std::string_view name) {
  std::string bare = lower_case(trim(name));
  if (bare.starts_with("mpi_") || bare.starts_with("osu_") || bare.starts_with("osu-")) bare.erase(0, 4);
  if (bare == "broadcast") return Bcast;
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

}  // namespace collsim
