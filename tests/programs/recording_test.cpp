#include "analysis/derive/derive.hpp"
#include "analysis/derive/loops.hpp"
#include "core/yaml.hpp"
#include "programs/recording/call_store.hpp"
#include "programs/recording/otf2.hpp"
#include "programs/recording/stretches.hpp"
#include "programs/workload/workload_file.hpp"
#include "support/support.hpp"

namespace collsim::test {
namespace {

// The counts are those of Score-P's scorep_mpi_coll.inc.c, for blocks of 7 bytes on 5 ranks.
TEST(ByteCounts, GiveTheBlockAsScorePCountsIt) {
  using enum Collective;
  struct Case {
    otf2::Role role;
    otf2::ByteCounts counts;
    bool is_in_place = false;
  };
  for (const auto& [role, counts, is_in_place] : std::vector<Case>{{{Allreduce, 5, 2}, {35, 35}},
                                                                   {{Alltoall, 5, 2}, {28, 28}, true},
                                                                   {{Bcast, 5, 2, true}, {35, 7}},
                                                                   {{Bcast, 5, 2}, {0, 7}},
                                                                   {{Scatter, 5, 2, true}, {28, 0}, true},
                                                                   {{Reduce, 5, 2, true}, {7, 35}},
                                                                   {{Gather, 5, 2, true}, {0, 28}, true},
                                                                   {{Gather, 5, 2}, {7, 0}},
                                                                   {{Scan, 5, 1}, {28, 14}},
                                                                   {{Scan, 5, 1}, {21, 7}, true},
                                                                   {{Exscan, 5, 1}, {21, 7}}}) {
    SCOPED_TRACE(traits(role.collective).name);
    EXPECT_EQ(own_block(role, counts), 7);
    if (is_in_place) continue;
    EXPECT_EQ(counts_of(role, 7, 0).sent, counts.sent);
    EXPECT_EQ(counts_of(role, 7, 0).received, counts.received);
  }
}

TEST(CallStore, ReadsAndRewritesCallsOnBothSidesOfItsBuffer) {
  constexpr int calls = 70'000;
  constexpr int first = 65'000;
  CallStore store;
  for (int nth = 0; nth < calls; ++nth) store.append({.peer = nth});
  store.write(first, std::vector<RecordedCall>(1000, {.peer = -1}));
  CallReader reader(store, {.first = 10, .end = calls});
  int nth = 10;
  for (; const RecordedCall* call = reader.next(); ++nth)
    ASSERT_EQ(call->peer, nth >= first && nth < first + 1000 ? -1 : nth);
  EXPECT_EQ(nth, calls);
}

TEST(Stretches, ASampleKeepsEachPatternsTotalLengthAndItsOutliers) {
  std::vector<Stretch> stretches;
  std::array<double, 3> totals{};
  for (std::uint64_t nth = 0; nth < 1000; ++nth) {
    stretches.push_back(
        {.pattern = nth == 0 ? 2 : nth % 2, .length = nth == 501 ? 400 : 1 + unit_interval(mix(0, nth))});
    totals[stretches.back().pattern] += stretches.back().length;
  }
  const std::vector<SampledStretch> sample = sample_of(stretches, 16);
  EXPECT_LE(sample.size(), 40);
  for (const auto [stretch, weight] : sample) totals[stretches[stretch].pattern] -= weight * stretches[stretch].length;
  EXPECT_THAT(totals, testing::Each(testing::DoubleNear(0, 1e-9)));
  for (const std::size_t alone : {0, 501}) EXPECT_EQ(std::ranges::count(sample, alone, &SampledStretch::stretch), 1);
}

std::string written_out(const std::vector<LoopItem>& items) {
  std::string text;
  for (const LoopItem& item : items)
    text += item.body.empty() ? std::string(1, static_cast<char>(item.form))
                              : fmt::format("{}({})", item.turns, written_out(item.body));
  return text;
}

TEST(Loops, AreFoundInsideEachOther) {
  for (const auto& [sequence, folded] :
       {std::pair("abc", "abc"), {"xaaay", "x3(a)y"}, {"xababcababcababcy", "x3(2(ab)c)y"}}) {
    LoopFinder loops;
    for (const char letter : std::string_view(sequence)) loops.append({.form = static_cast<std::uint64_t>(letter)});
    EXPECT_EQ(written_out(loops.items()), folded);
  }
}

WorkloadScript script_on(int ranks, const std::string& steps) {
  return read_workload(parse_yaml("steps", steps), ranks,
                       *make_job({.collective = "barrier", .ranks = 2}).program->library);
}

TEST(Rescaling, StrongScalingDividesVolumesAndSurfaces) {
  const std::string steps =
      "steps: [{compute: 8ms}, {collective: halo, size: 4000}, {collective: exchange, grid: 2, along: y, size: 4000}, "
      "{collective: alltoall, buffer: 512000}, {collective: allreduce, size: 8}]";
  const auto sizes_of = [](const WorkloadScript& script) {
    std::vector<std::int64_t> sizes;
    for (const WorkloadEntry& entry : std::span(script.entries).subspan(1))
      sizes.push_back(entry.operation.value_or(Operation()).bytes.value());
    return sizes;
  };
  // Eight times the ranks: a quarter of a cube's face, and a square's side over the root of 8.
  const WorkloadScript strong = script_on(64, "[{measured_on: 8, scaling: strong, " + steps + "}]");
  EXPECT_NEAR(in_us(strong.entries.front().longest_compute), 1000, 1e-9);
  EXPECT_THAT(sizes_of(strong), testing::ElementsAre(1000, 1414, 1000, 8));
  EXPECT_THAT(sizes_of(script_on(64, "[{measured_on: 8, scaling: weak, " + steps + "}]")),
              testing::ElementsAre(4000, 4000, 8000, 8));
  EXPECT_THAT(sizes_of(script_on(64, "[{measured_on: 8, scaling: {compute: 0, messages: -1}, " + steps + "}]")),
              testing::ElementsAre(500, 500, 8000, 8));
  EXPECT_THROW(script_on(64, "[{scaling: weak, " + steps + "}]"), InputError);
}

TEST(Rescaling, AStepAlongADimensionRunsOnTheLinesOfTheGrid) {
  // 24 ranks are 4 x 3 x 2.
  for (const auto& [along, grid] : {std::pair("x", Grid{4, 1}), {"y", Grid{3, 4}}, {"z", Grid{2, 12}}})
    EXPECT_EQ(script_on(24, fmt::format("[{{collective: sendrecv, size: 8, along: {}}}]", along)).entries.front().grid,
              grid);
  EXPECT_THROW(script_on(24, "[{collective: sendrecv, size: 8, grid: 2, along: z}]"), InputError);
}

/// The calls of each step's name, and the whole computation under "compute" in milliseconds.
std::map<std::string, double> totals_in(const DerivedWorkload& workload) {
  std::map<std::string, double> totals;
  for (const WorkloadEntry& entry :
       script_on(workload.ranks, to_yaml(parse_yaml("file", workload.to_text()).at("workload"))).entries)
    totals[entry.name] += entry.calls * (entry.compute.empty() ? 1 : in_us(entry.longest_compute) / 1000);
  return totals;
}

TEST(Profile, OfMpipKeepsTheCountsAndTheComputation) {
  const Scratch folder;
  const ProfileTotals profile = read_profile(folder.write("run.mpiP", R"(@ mpiP
@--- MPI Time (seconds) ---
Task    AppTime    MPITime     MPI%
   0          3          2    66.67
   1          3          0     0.00
   *          6          2    33.33
@--- Callsite Time statistics (all, milliseconds): 6 ---
Name              Site Rank  Count      Max     Mean      Min   App%   MPI%
Allreduce            1    0    100        1        1        1      1      1
Allreduce            1    *    200        1        1        1      1      1
Bcast                2    *      6        1        1        1      1      1
Isend                3    *    800        1        1        1      1      1
@--- Callsite Message Sent statistics (all, sent bytes) ---
Name              Site Rank   Count       Max      Mean       Min       Sum
Allreduce            1    *     200         8         8         8      1600
Bcast                2    *       6      1000      1000      1000      6000
Isend                3    *     800      4096      4096      4096 3.2768e+06
@--- End of Report ---
)"));
  EXPECT_EQ(profile.longest_computation, Seconds(3));
  using testing::Pair;
  EXPECT_THAT(totals_in(derive_workload(profile)),
              testing::ElementsAre(Pair("allreduce", 100), Pair("bcast", 3),
                                   Pair("compute", testing::DoubleNear(2000, 1)), Pair("exchange", 200)));
  EXPECT_THAT(derive_workload(profile).to_text(), testing::HasSubstr("size: 4KiB"));
}

TEST(Profile, OfIpmCountsNoBytesUnderWait) {
  std::string text = "<?xml version=\"1.0\"?>\r\n<ipm_job_profile>\r\n";
  for (int rank = 0; rank < 27; ++rank) {
    text += R"(<task><perf wtime="5" mtime="1"></perf><regions><region>
      <func name="MPI_Isend" count="600" bytes="6e5">1</func><func name="MPI_Wait" count="1200" bytes="9e9">1</func>
      </region></regions></task>)";
  }
  const Scratch folder;
  const DerivedWorkload workload = derive_workload(read_profile(folder.write("run.xml", text + "</ipm_job_profile>")));
  EXPECT_THAT(totals_in(workload),
              testing::ElementsAre(testing::Pair("compute", testing::DoubleNear(4000, 1)), testing::Pair("halo", 100)));
  EXPECT_THAT(workload.to_text(), testing::HasSubstr("size: 1000B"));
  EXPECT_THROW(static_cast<void>(read_profile(folder.write("cut.xml", text))), InputError);
}

}  // namespace
}  // namespace collsim::test
