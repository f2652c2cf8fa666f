// The default is within 2% of --exact, beyond what the seed alone does to either.

#include "core/text.hpp"
#include "support/random_case.hpp"
#include "support/support.hpp"

namespace collsim::test {
namespace {

constexpr double exact_within = 0.02;

/// The least and the most of a time, over some seeds.
struct Spread {
  double least = std::numeric_limits<double>::infinity();
  double most = 0;

  void add(Seconds time) {
    least = std::min(least, in_us(time));
    most = std::max(most, in_us(time));
  }
  [[nodiscard]] bool is_near(const Spread& other) const {
    return least <= other.most * (1 + exact_within) && other.least <= most * (1 + exact_within);
  }
};

bool agrees_with_exact(const RandomCase& asked) {
  constexpr int most_seeds = 12;
  // For the default and for --exact, of t_max and of t_avg.
  std::array<std::array<Spread, 2>, 2> spreads;
  const auto are_near = [&] { return spreads[0][0].is_near(spreads[1][0]) && spreads[0][1].is_near(spreads[1][1]); };
  for (int seed = 0; seed < most_seeds && (seed == 0 || !are_near()); ++seed) {
    const RandomCase seeded = seed == 0 ? asked : asked.with({fmt::format("seed={}", seed)});
    for (const int is_exact : {0, 1}) {
      const std::optional<Answer> answer =
          answer_if_buildable(is_exact != 0 ? seeded.with({"solver.exact=yes"}) : seeded);
      if (!answer && seed == 0) return false;
      if (!answer) continue;
      spreads[is_exact][0].add(answer->max());
      spreads[is_exact][1].add(answer->time.timing.mean);
    }
  }
  EXPECT_TRUE(are_near()) << fmt::format("t_max {:.5g} against {:.5g} us, t_avg {:.5g} against {:.5g} us\n{}",
                                         spreads[0][0].most, spreads[1][0].most, spreads[0][1].most, spreads[1][1].most,
                                         asked.describe());
  return true;
}

TEST(Law, TheDefaultIsNearExact) {
  for_random_cases(1, [](Dice& dice) {
    RandomCase asked = random_case(dice);
    if (dice.one_in(3)) asked.steps = random_steps(dice, asked);
    return agrees_with_exact(asked);
  });
}

/// Large enough for slices to be merged.
TEST(Law, TheDefaultIsNearExactOnManyGpus) {
  for_random_cases(0.05, [](Dice& dice) {
    RandomCase asked;
    // Noise turns merging off, so few cases need it.
    while (!asked.is_on_gpus() || asked.ranks < 32) asked = random_case(dice, {.noise = dice.one_in(3)}, 160);
    asked.method = "single";
    const bool is_blocked = traits(parse_collective(asked.call.collective)).blocked;
    const Bytes whole = MiB * (dice.between(4, 7) << dice.between(0, 8));
    asked.call.size = is_blocked ? whole / asked.ranks / 16 * 16 : whole;
    return agrees_with_exact(asked);
  });
}

/// Large enough for crowded links, and for the steady state of a ring.
TEST(Law, TheDefaultIsNearExactOnManyRanks) {
  for_random_cases(0.03, [](Dice& dice) {
    RandomCase asked = random_case(dice, {}, 160);
    while (asked.is_on_gpus()) asked = random_case(dice, {}, 160);
    asked.method = "single";
    asked.call = {.collective = "alltoall",
                  .size = Bytes(8 << dice.between(0, 14)),
                  .algorithm = dice.word({"linear", "linear-sync", "scattered"})};
    if (dice.one_in(2)) {
      asked.ranks = asked.ppn * (dice.between(660, 800) / asked.ppn / 2 * 2);
      asked.set.push_back(fmt::format("fabric.nodes={}", asked.nodes() + 2));
      asked.call.collective = "allgather";
      asked.call.algorithm = dice.word({"ring", "neighbor-exchange"});
      // Each message would cross hundreds of links.
      if (asked.value_of("fabric.routing") == "adaptive") asked.set.emplace_back("fabric.routing=auto");
    }
    return agrees_with_exact(asked);
  });
}

/// Large enough for symmetry, for thinned shifts, and for the steady state of a pipeline.
TEST(Law, TheDefaultIsNearExactOnFullNodes) {
  for_random_cases(0.06, [](Dice& dice) {
    RandomCase asked = random_case(dice, {.noise = dice.one_in(2)}, 160);
    while (asked.is_on_gpus() || asked.ppn < 8 || asked.value_of("fabric.routing") == "adaptive")
      asked = random_case(dice, {.noise = dice.one_in(2)}, 160);
    asked.method = "single";
    const Bytes size(8 << dice.between(0, 14));
    if (const int kind = dice.between(0, 2); kind == 0) {
      asked.ranks = asked.ppn * divide_up(256, asked.ppn);
      asked.call = {.collective = "alltoall", .size = size, .algorithm = "linear"};
    } else if (kind == 1) {
      asked.ranks = 4096;
      asked.call = {.collective = "allreduce", .size = size, .algorithm = "recursive-doubling"};
    } else {
      asked.call = {.collective = dice.word({"bcast", "reduce"}),
                    .size = 2 * MiB,
                    .algorithm = dice.word({"binary", "pipeline"}) + ":segment=2KiB"};
    }
    asked.set.push_back(fmt::format("fabric.nodes={}", asked.nodes() + 2));
    return agrees_with_exact(asked);
  });
}

}  // namespace
}  // namespace collsim::test
