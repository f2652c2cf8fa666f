// No verdict is healthy while its own figures say otherwise, and none blames a node for noise.

#include <cmath>
#include <random>

#include "analysis/locate/locate.hpp"
#include "analysis/validate/validate.hpp"
#include "core/statistics.hpp"
#include "core/text.hpp"
#include "support/support.hpp"

namespace collsim::test {
namespace {

/// The simulator's own run, as a real one.
std::vector<MeasuredTable> sound_tables(const std::string& arguments) {
  std::vector<MeasuredTable> tables = read_text(collsim("run --engine flow " + arguments).output).tables;
  for (MeasuredTable& table : tables) table.own_run().simulated = false;
  return tables;
}

void expect_earned_health(const Validation& validation, const std::string& trial) {
  std::vector<double> slowdowns;
  int not_above = 0;
  for (const ComparedRow& row : validation.tables.at(0).rows) {
    EXPECT_FALSE(row.is_missing) << trial;
    if (!row.is_comparable()) continue;
    // The first size may include the start of the run.
    if (!slowdowns.empty()) {
      EXPECT_LT(row.slowdown(), 7) << trial;
    }
    slowdowns.push_back(row.slowdown());
    not_above += row.excess() <= 1 ? 1 : 0;
  }
  ASSERT_GT(not_above, 0) << trial;
  EXPECT_LE(median(slowdowns), 2.5) << trial;
  for (const Finding& finding : validation.findings) EXPECT_EQ(finding.severity, Severity::Note) << trial;
}

TEST(Law, NoVerdictIsHealthyAgainstItsOwnFigures) {
  std::mt19937 random(27);
  int healthy = 0;
  int trials = 0;
  for (const auto& [platform, arguments] : std::vector<std::pair<std::string, std::string>>{
           {"edr-fat-tree", "--format imb --method imb --ppn 1 --sizes 4:4MiB --collective pingpong"},
           {"fdr-fat-tree", "--format imb --method imb --ppn 2 --ranks 4 --sizes 4:1MiB --collective allreduce"},
           {"dgx-a100", "--format nccl-tests --ranks 2 --sizes 1MiB:1GiB --collective allreduce"}}) {
    const MeasuredTable sound = sound_tables(fmt::format("--platform {} {}", platform, arguments)).at(0);
    for (int nth = 0; nth < 24; ++nth, ++trials) {
      MeasuredTable table = sound;
      const std::size_t first = random() % table.rows.size();
      const std::size_t count = 1 + random() % table.rows.size();
      const double factor = std::array{1.0, 1.2, 2.0, 5.0, 30.0, 100.0}[random() % 6];
      const std::span<Sample> slowed = std::span(table.rows).subspan(nth % 4 == 0 ? 0 : first);
      for (Sample& row : slowed.first(nth % 4 == 0 ? slowed.size() : std::min(count, slowed.size()))) {
        for (std::optional<Seconds>* time : {&row.min, &row.max, &row.mean}) {
          if (*time) *time = **time * factor;
        }
      }
      const bool is_named = nth % 3 > 0;
      const Validation validation = validate(
          {table},
          {.platform = make_platform(platform), .simulation = {.engine = Engine::Flow}, .platform_is_named = is_named});
      const std::string trial = fmt::format("{}, trial {}: {}", arguments, nth, validation.verdict.headline);
      const bool is_healthy = validation.verdict.severity == Severity::Note;
      if (is_healthy) expect_earned_health(validation, trial);
      EXPECT_TRUE(is_healthy || factor > 1) << trial;
      EXPECT_FALSE(is_healthy && is_named && factor >= 5 && (first > 0 || count > 1)) << trial;
      healthy += is_healthy ? 1 : 0;
    }
  }
  EXPECT_GT(healthy, trials / 8);
}

PairRuns noisy_pairs(int hosts, bool is_ring, double noise, double speed_of_n1, unsigned seed) {
  std::mt19937 random(seed);
  std::normal_distribution<double> deviation(0, noise);
  PairRuns runs;
  for (int source = 0; source < hosts; ++source) {
    for (int target = source + 1; target < hosts; ++target) {
      if (is_ring && target - source != 1 && target - source != hosts - 1) continue;
      const double speed = (source == 1 || target == 1 ? speed_of_n1 : 1) * std::exp(-std::abs(deviation(random)));
      runs.add({fmt::format("n{}", source), fmt::format("n{}", target)}, {.bandwidth = Rate(12e9 * speed)});
    }
  }
  return runs;
}

TEST(Law, NoNodeIsBlamedForNoiseAndASlowOneStillShows) {
  const LocateOptions options{.platform = make_platform("edr-fat-tree")};
  int blamed = 0;
  int trials = 0;
  for (unsigned seed = 0; seed < 10; ++seed) {
    for (const auto& [hosts, is_ring] :
         {std::pair(6, false), std::pair(10, false), std::pair(24, false), std::pair(24, true)}) {
      for (const double noise : {0.03, 0.15, 0.4, 0.8}) {
        const Localisation found = locate(noisy_pairs(hosts, is_ring, noise, 1, seed), options);
        blamed += found.suspects.empty() ? 0 : 1;
        ++trials;
        EXPECT_FALSE(noise >= 0.4 && found.verdict.severity == Severity::Note) << hosts << " hosts, seed " << seed;
      }
      const Localisation found = locate(noisy_pairs(hosts, is_ring, 0.08, 0.5, seed), options);
      ASSERT_EQ(found.suspects.size(), 1) << hosts << " hosts, seed " << seed;
      EXPECT_EQ(found.suspects.front().part.name, "n1");
    }
  }
  EXPECT_LE(blamed, trials / 50);
}

}  // namespace
}  // namespace collsim::test
