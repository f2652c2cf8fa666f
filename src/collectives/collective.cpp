#include "collectives/collective.hpp"

#include <array>

#include "core/error.hpp"
#include "core/text.hpp"
#include "core/units.hpp"

namespace collsim {
namespace {

using enum Collective;

/// In the order of the enum, which gives `id` and `pattern`.
constexpr std::array<CollectiveTraits, 28> blocking_table{{
    {.name = "barrier", .title = "Barrier"},
    {.name = "bcast", .title = "Bcast", .rooted = true, .overlaps = true},
    {.name = "reduce", .title = "Reduce", .rooted = true, .reduces = true, .overlaps = true},
    {.name = "allreduce", .title = "Allreduce", .reduces = true},
    {.name = "gather", .title = "Gather", .rooted = true, .blocked = true, .overlaps = true},
    {.name = "gatherv", .title = "Gatherv", .rooted = true, .blocked = true, .uneven = true, .overlaps = true},
    {.name = "scatter", .title = "Scatter", .rooted = true, .blocked = true, .overlaps = true},
    {.name = "scatterv", .title = "Scatterv", .rooted = true, .blocked = true, .uneven = true, .overlaps = true},
    {.name = "allgather", .title = "Allgather", .blocked = true},
    {.name = "allgatherv", .title = "Allgatherv", .blocked = true, .uneven = true},
    {.name = "alltoall", .title = "Alltoall", .blocked = true},
    {.name = "alltoallv", .title = "Alltoallv", .blocked = true, .uneven = true},
    {.name = "reduce_scatter", .title = "Reduce_scatter", .reduces = true, .blocked = true, .uneven = true},
    {.name = "reduce_scatter_block", .title = "Reduce_scatter_block", .reduces = true, .blocked = true},
    {.name = "scan", .title = "Scan", .reduces = true, .overlaps = true},
    {.name = "exscan", .title = "Exscan", .reduces = true, .overlaps = true},
    {.name = "pingpong", .title = "PingPong", .two_ranks = true, .time_divisor = 2, .bandwidth_factor = 1},
    {.name = "pingping", .title = "PingPing", .two_ranks = true, .bandwidth_factor = 1},
    {.name = "sendrecv", .title = "Sendrecv", .bandwidth_factor = 2},
    {.name = "exchange", .title = "Exchange", .bandwidth_factor = 4},
    {.name = "osu_latency", .title = "osu_latency", .two_ranks = true, .time_divisor = 2, .bandwidth_factor = 1},
    {.name = "osu_bw", .title = "osu_bw", .two_ranks = true, .time_divisor = osu_window, .bandwidth_factor = 1},
    {.name = "osu_bibw", .title = "osu_bibw", .two_ranks = true, .time_divisor = osu_window, .bandwidth_factor = 2},
    {.name = "osu_multi_lat", .title = "osu_multi_lat", .paired = true, .time_divisor = 2},
    {.name = "osu_mbw_mr", .title = "osu_mbw_mr", .paired = true, .time_divisor = osu_window},
    {.name = "uniband", .title = "Uniband", .paired = true, .time_divisor = osu_window},
    {.name = "biband", .title = "Biband", .paired = true, .time_divisor = osu_window},
    {.name = "halo", .title = "Halo"},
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
  for (std::size_t nth = 0; nth < blocking_table.size(); ++nth) {
    CollectiveTraits& entry = table[nth] = blocking_table[nth];
    entry.id = static_cast<Collective>(nth);
    entry.pattern = entry.id > Exscan;
  }
  for (std::size_t nth = 0; nth < nonblocking_names.size(); ++nth) {
    CollectiveTraits& entry = table[blocking_table.size() + nth] = table[nth];
    entry.id = nonblocking_form(entry.id);
    entry.name = nonblocking_names[nth][0];
    entry.title = nonblocking_names[nth][1];
  }
  return table;
}();

}  // namespace

std::span<const CollectiveTraits> all_collectives() { return std::span(collective_table).first(blocking_table.size()); }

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
