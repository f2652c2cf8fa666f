#include "output/mpi_settings/export.hpp"

#include <nlohmann/json.hpp>
#include <set>
#include <sstream>

#include "collectives/registry.hpp"
#include "core/text.hpp"
#include "support/support.hpp"

namespace collsim::test {
namespace {

using SelectionTree = nlohmann::ordered_json;

/// What `tune -o FILE --format json` prints, with the file's text as `file`.
SelectionTree export_with(const std::string& flags, const std::string& library = "") {
  const Scratch scratch;
  const ProcessResult result =
      collsim(fmt::format("tune {} --format json -o {}{}", flags, scratch.path("out"),
                          library.empty() ? "" : " --library " + scratch.write("site.yaml", library)));
  if (result.status != 0) return {{"status", result.status}, {"errors", result.errors}};
  SelectionTree printed = SelectionTree::parse(result.output);
  printed["file"] = file_text(scratch.path("out"));
  return printed;
}

void collect_keys(const SelectionTree& tree, std::set<std::string>& keys) {
  for (const auto& [key, branch] : tree.items()) {
    keys.insert(key);
    collect_keys(branch, keys);
  }
}

/// With every algorithm that an export can name, each on a rank count of its own.
SelectionTree fullest_selection(MpichReleases releases) {
  RuleTable table;
  const Library library = Library::load("mpich", {});
  for (const CollectiveTraits& kind : all_collectives()) {
    const std::vector<const Algorithm*> algorithms = algorithms_of(Target::Mpich, kind.id, library);
    for (int nth = 0; nth < std::ssize(algorithms) && algorithms.size() > 1; ++nth)
      table[kind.id].push_back({4 + nth, 5 + nth, {{.from = KiB, .below = MiB, .choice = {algorithms[nth]}}}});
  }
  std::ostringstream text;
  write_mpich_selection(text, table, releases);
  return SelectionTree::parse(text.str());
}

// Each name is in src/mpi/coll/src/csel_container.c of MPICH 4.0, 4.0.3, 4.1.2, 4.2.3, 4.3.2 and 5.0.1. A name that is
// added here must be looked up in all of them.
std::set<std::string> leaves_of_every_release() {
  const std::vector<std::pair<std::string, std::string>> names{
      {"Allgather", "inter_local_gather_remote_bcast intra_brucks intra_recursive_doubling intra_ring"},
      {"Allgatherv", "inter_remote_gather_local_bcast intra_brucks intra_recursive_doubling intra_ring"},
      {"Allreduce", "inter_reduce_exchange_bcast intra_recursive_doubling intra_reduce_scatter_allgather intra_smp"},
      {"Alltoall",
       "inter_pairwise_exchange intra_brucks intra_pairwise intra_pairwise_sendrecv_replace intra_scattered"},
      {"Alltoallv", "inter_pairwise_exchange intra_pairwise_sendrecv_replace intra_scattered"},
      {"Alltoallw", "inter_pairwise_exchange intra_pairwise_sendrecv_replace intra_scattered"},
      {"Barrier", "allcomm_nb inter_bcast intra_smp"},
      {"Bcast",
       "inter_remote_send_local_bcast intra_binomial intra_scatter_recursive_doubling_allgather "
       "intra_scatter_ring_allgather intra_smp"},
      {"Exscan", "intra_recursive_doubling"},
      {"Gather", "inter_linear inter_local_gather_remote_send intra_binomial"},
      {"Gatherv", "allcomm_linear"},
      {"Iallgather",
       "inter_sched_local_gather_remote_bcast intra_sched_brucks intra_sched_recursive_doubling intra_sched_ring"},
      {"Iallgatherv",
       "inter_sched_remote_gather_local_bcast intra_sched_brucks intra_sched_recursive_doubling intra_sched_ring"},
      {"Iallreduce",
       "inter_sched_remote_reduce_local_bcast intra_sched_recursive_doubling intra_sched_reduce_scatter_allgather"},
      {"Ialltoall",
       "inter_sched_pairwise_exchange intra_sched_brucks intra_sched_inplace intra_sched_pairwise "
       "intra_sched_permuted_sendrecv"},
      {"Ialltoallv", "inter_sched_pairwise_exchange intra_sched_blocked intra_sched_inplace"},
      {"Ialltoallw", "inter_sched_pairwise_exchange intra_sched_blocked intra_sched_inplace"},
      {"Ibarrier", "inter_sched_bcast intra_sched_recursive_doubling"},
      {"Ibcast",
       "inter_sched_flat intra_sched_binomial intra_sched_scatter_recursive_doubling_allgather "
       "intra_sched_scatter_ring_allgather intra_sched_smp"},
      {"Iexscan", "intra_sched_recursive_doubling"},
      {"Igather", "inter_sched_long inter_sched_short intra_sched_binomial"},
      {"Igatherv", "allcomm_sched_linear"},
      {"Ineighbor_allgather", "allcomm_sched_linear"},
      {"Ineighbor_allgatherv", "allcomm_sched_linear"},
      {"Ineighbor_alltoall", "allcomm_sched_linear"},
      {"Ineighbor_alltoallv", "allcomm_sched_linear"},
      {"Ineighbor_alltoallw", "allcomm_sched_linear"},
      {"Ireduce",
       "inter_sched_local_reduce_remote_send intra_sched_binomial intra_sched_reduce_scatter_gather intra_sched_smp"},
      {"Ireduce_scatter_block",
       "inter_sched_remote_reduce_local_scatterv intra_sched_noncommutative intra_sched_pairwise "
       "intra_sched_recursive_doubling intra_sched_recursive_halving"},
      {"Ireduce_scatter",
       "inter_sched_remote_reduce_local_scatterv intra_sched_noncommutative intra_sched_pairwise "
       "intra_sched_recursive_doubling intra_sched_recursive_halving"},
      {"Iscan", "intra_sched_recursive_doubling intra_sched_smp"},
      {"Iscatter", "inter_sched_linear inter_sched_remote_send_local_scatter intra_sched_binomial"},
      {"Iscatterv", "allcomm_sched_linear"},
      {"Neighbor_allgather", "allcomm_nb"},
      {"Neighbor_allgatherv", "allcomm_nb"},
      {"Neighbor_alltoall", "allcomm_nb"},
      {"Neighbor_alltoallv", "allcomm_nb"},
      {"Neighbor_alltoallw", "allcomm_nb"},
      {"Reduce", "inter_local_reduce_remote_send intra_binomial intra_reduce_scatter_gather intra_smp"},
      {"Reduce_scatter_block",
       "inter_remote_reduce_local_scatter intra_noncommutative intra_pairwise intra_recursive_doubling "
       "intra_recursive_halving"},
      {"Reduce_scatter",
       "inter_remote_reduce_local_scatter intra_noncommutative intra_pairwise intra_recursive_doubling "
       "intra_recursive_halving"},
      {"Scan", "intra_recursive_doubling intra_smp"},
      {"Scatter", "inter_linear inter_remote_send_local_scatter intra_binomial"},
      {"Scatterv", "allcomm_linear"}};
  std::set<std::string> leaves;
  for (const auto& [collective, algorithms] : names) {
    for (const std::string_view algorithm : split_words(algorithms))
      leaves.insert(fmt::format("algorithm=MPIR_{}_{}", collective, algorithm));
  }
  return leaves;
}

TEST(MpichExport, HasOnlyKeysThatEveryReleaseKnows) {
  std::set<std::string> keys;
  const SelectionTree tree = fullest_selection(MpichReleases::From40);
  // 17 collectives and 5 on neighbourhoods, blocking and not.
  EXPECT_EQ(tree.size(), 44);
  for (const SelectionTree& collective : tree) collect_keys(collective, keys);
  const std::set<std::string> leaves = leaves_of_every_release();
  for (const std::string& key : keys) {
    if (leaves.contains(key)) continue;
    // From csel.c of the same releases.
    EXPECT_THAT(key, testing::MatchesRegex(
                         "comm_type=(intra|inter)|comm_hierarchy=(parent|flat|any)|count(<pow2|=any)|"
                         "comm_size(<=[0-9]+|=pow2|=node_comm_size|=any)|comm_avg_ppn<=1|"
                         "(avg|total)_msg_size(<=?[0-9]+|=any)|"
                         "is_(commutative|op_built_in|sendbuf_inplace|block_regular|node_consecutive)=(yes|no)"));
  }
}

// On MPICH's own communicators, a nonblocking barrier takes the messages of a pending two-level MPI_Ibcast.
TEST(MpichExport, KeepsThePortableBarrierOnTheCallersCommunicator) {
  const SelectionTree tree = fullest_selection(MpichReleases::From40);
  EXPECT_EQ(tree["collective=barrier"].dump(), R"({"algorithm=MPIR_Barrier_allcomm_nb":{}})");
  EXPECT_THAT(tree.dump(), Not(HasSubstr("sched_smp")));
  const SelectionTree result = export_with("--export mpich --collective barrier --ranks 32");
  EXPECT_THAT(result["command"].get<std::string>(), HasSubstr("MPIR_CVAR_BARRIER_DEVICE_COLLECTIVE=0"));
  EXPECT_EQ(result["rows"][0]["default_algorithm"], "two-level");
  EXPECT_EQ(result["rows"][0]["algorithm"], "dissemination");
}

TEST(MpichExport, HasTheNativeBarrierForALibraryFrom41On) {
  const std::string flags = "--export mpich --collective bcast --ranks 4 --sizes 8";
  const SelectionTree result = export_with(flags, "based_on: mpich\nversion: 4.1");
  EXPECT_THAT(SelectionTree::parse(result["file"].get<std::string>())["collective=barrier"].dump(),
              AllOf(HasSubstr("Barrier_intra_smp"), HasSubstr(R"(Barrier_intra_k_dissemination":{"k=2":{}})")));
  EXPECT_THAT(result["notes"].dump(), HasSubstr("Do not use it with 4.0"));
  EXPECT_THAT(fullest_selection(MpichReleases::From41).dump(), Not(HasSubstr("intra_dissemination")));
  EXPECT_THAT(export_with(flags, "based_on: mpich\nversion: 4.0.3")["file"].get<std::string>(),
              HasSubstr("Barrier_allcomm_nb"));
}

// MPICH 5.0 takes `node` and `node_roots` for any communicator that is no parent, such as one with a rank per node.
TEST(MpichExport, ReachesJobsWithOneRankPerNode) {
  const SelectionTree bcast = fullest_selection(MpichReleases::From40)["collective=bcast"]["comm_type=intra"];
  EXPECT_THAT(bcast.dump(), Not(HasSubstr("comm_hierarchy=node")));
  EXPECT_EQ(bcast.at("comm_hierarchy=flat").at("comm_avg_ppn<=1"), bcast.at("comm_hierarchy=parent"));
}

TEST(MpichExport, SaysWhereItDropsALibrarysOwnRules) {
  const std::string flags = "--export mpich --collective bcast --ranks 8 --ppn 1 --sizes 8 --margin 100%";
  EXPECT_THAT(export_with(flags, "based_on: mpich\nrules: {bcast: binomial}")["notes"].dump(),
              HasSubstr("Where bcast is not changed"));
  EXPECT_THAT(export_with(flags)["notes"].dump(), Not(HasSubstr("is not changed")));
}

/// What a shell has in I_MPI_ADJUST_BCAST after the file, for each of those values of COLLSIM_RANKS.
std::vector<std::string> intel_bcast(const std::vector<RankBand>& bands, const std::vector<std::string>& rank_counts) {
  TunedLibrary tuned{.target = Target::Intel, .rules = {{Collective::Bcast, bands}}};
  for (const RankBand& band : bands)
    tuned.points.push_back({make_job({.collective = "bcast", .algorithm = "auto", .ranks = band.from}), band.below});
  std::ostringstream text;
  write_export(text, tuned, "file");
  std::string script = "set -eu\n";
  for (const std::string& ranks : rank_counts)
    script += fmt::format("COLLSIM_RANKS={}\n{}echo \"${{I_MPI_ADJUST_BCAST-unset}}\"\n", ranks, text.str());
  const ProcessResult result = run_process({"/bin/sh"}, script);
  const std::vector<std::string_view> lines = split(trim(result.output), '\n');
  return {lines.begin(), lines.end()};
}

// Intel MPI looks only at a range's upper end, gives the rest to the last entry, and ignores sizes beside `@`. Its
// number 2 is scatter + recursive doubling, and 3 is scatter + ring.
TEST(IntelExport, CoversAllSizesAndChoosesByRankCountInTheShell) {
  const Choice doubling = parse_choice(Collective::Bcast, "scatter-doubling");
  const Choice ring = parse_choice(Collective::Bcast, "scatter-ring");
  const RankBand small{.from = 8,
                       .below = 16,
                       .sizes = {{.from = KiB, .below = 2 * KiB, .choice = doubling},
                                 {.from = 4 * KiB, .below = 16 * KiB, .choice = ring}}};
  const RankBand large{
      .from = 64,
      .below = 128,
      .sizes = {{.from = KiB, .below = 2 * KiB, .choice = ring}, {.from = 8 * KiB, .below = 4 * GiB, .choice = ring}}};
  const std::string for_small = "0:0-1023;2:1024-2047;0:2048-4095;3:4096-16383;0:16384-2147483647";
  const std::string for_large = "0:0-1023;3:1024-2047;0:2048-8191;3:8192-2147483646;0:2147483647-2147483647";
  EXPECT_THAT(intel_bcast({small}, {"", "7", "8", "15", "16"}),
              ElementsAre(for_small, "unset", for_small, for_small, "unset"));
  EXPECT_THAT(
      intel_bcast({small, large}, {"", "8", "63", "64", "127", "128"}),
      ElementsAre("0:0-8191;3:8192-16383;0:16384-2147483647", for_small, "unset", for_large, for_large, "unset"));
}

// On the ideal machine, recursive doubling gains 57α over the ring.
TEST(IntelExport, MeasuresAnAllgathervByOneBlock) {
  EXPECT_THAT(
      export_with("--export intel --platform ideal --collective allgatherv --ranks 64 --sizes 8KiB --margin 3%")["file"]
          .get<std::string>(),
      testing::ContainsRegex("ALLGATHERV='0:0-8191;[12]:8192-16383;0:16384-2147483647'"));
  EXPECT_EQ(measure_of(Target::Intel, Collective::ReduceScatter), SizeMeasure::Total);
}

TEST(OpenMpiExport, TurnsOffHan) {
  EXPECT_THAT(export_with("--export openmpi --collective bcast --ranks 4 --sizes 8")["command"].get<std::string>(),
              HasSubstr(" --mca coll ^han "));
}

TEST(OpenMpiExport, NumbersScatterAsTheReleaseDoes) {
  const auto written = [](LibraryVersion version) {
    std::ostringstream text;
    write_openmpi_rules(text, {{Collective::Scatter, {}}}, {}, version);
    return text.str();
  };
  EXPECT_THAT(written({1, 6}), testing::ContainsRegex("\n14 +# scatter"));
  EXPECT_THAT(written({4, 1}), testing::ContainsRegex("\n15 +# scatter"));
}

// Rabenseifner's allreduce wins here, but Open MPI 1.6 lacks it.
TEST(Export, GoesByTheFamilyAndVersionAndNotTheName) {
  const std::string flags = "--platform ideal --collective allreduce --ranks 64 --sizes 16KiB";
  const std::string openmpi = flags + " --export openmpi";
  EXPECT_EQ(export_with(openmpi, "based_on: openmpi-4.1\nname: openmpi-1.6")["rows"][0]["algorithm"], "rabenseifner");
  EXPECT_THAT(export_with(openmpi, "based_on: openmpi-1.6").at("rows").dump(), Not(HasSubstr("rabenseifner")));
  EXPECT_EQ(export_with(openmpi, "based_on: mpich")["status"], 2);
  EXPECT_EQ(export_with(flags + " --export mpich", "based_on: openmpi-4.1")["status"], 2);
  EXPECT_EQ(export_with(flags + " --export mpich", "based_on: mpich\nfamily: intelmpi")["status"], 2);
  const Scratch scratch;
  EXPECT_THAT(collsim("tune " + flags + " --library " + scratch.write("site.yaml", "based_on: mpich")).output,
              HasSubstr("algorithms of MPICH"));
}

TEST(Export, SaysWhatItAssumesOfAnUnknownLibrary) {
  const SelectionTree result =
      export_with("--export openmpi --collective bcast --ranks 4 --sizes 8",
                  "eager_below: {intra_node: 4KiB, inter_node: 4KiB}\nrules: {barrier: tree, bcast: linear}");
  EXPECT_THAT(result.at("notes").dump(), AllOf(HasSubstr("family of site is unknown"), HasSubstr("4.1 or later")));
}

}  // namespace
}  // namespace collsim::test
