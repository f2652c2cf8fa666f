// Faults cost time, and better hardware does not.

#include "core/text.hpp"
#include "platform/fabric/network.hpp"
#include "support/random_case.hpp"
#include "support/support.hpp"

namespace collsim::test {
namespace {

constexpr double few_percent = 1.05;

TEST(Law, AFaultInTheWayCostsTime) {
  for_random_cases(0.5, [](Dice& dice) {
    RandomCase asked = random_case(dice, {.faults = false, .noise = false}, 32);
    // Every node sends or receives all of its blocks.
    while (contains("barrier sendrecv exchange halo scan exscan", asked.call.collective) ||
           traits(parse_collective(asked.call.collective)).pattern)
      asked.call = random_step_call(dice, asked, asked.ranks);
    asked.call.size = std::max(asked.call.size, (asked.is_on_gpus() ? 4096 : 256) * KiB);
    asked.method = "single";
    const std::optional<Answer> sound = answer_if_buildable(asked);
    if (!sound || asked.nodes() == 1) return false;

    const Job job = make_job({.collective = "bcast",
                              .ranks = asked.ranks,
                              .ppn = asked.ppn,
                              .platform = asked.platform,
                              .set = asked.set,
                              .library = asked.library});
    const Fabric& fabric = job.machine->network().fabric;
    const FabricNode& node = fabric.node(job.machine->placement().node_of(Rank{dice.between(0, asked.ranks - 1)}));
    const std::vector<std::string> names = fabric.cable_names();
    std::vector<std::string> cables;
    cables.reserve(node.adapters.size());
    for (const AdapterId adapter : node.adapters) cables.push_back(names[index(fabric.cable_of(adapter))]);
    const RandomCase faulty =
        asked.with({"faults.speed=0.5%", dice.one_in(2) ? "faults.slow_nodes=" + node.name
                                                        : fmt::format("faults.slow_cables=[{}]", join(cables, ", "))});
    EXPECT_GT(in_us(answer_to(faulty).max()), in_us(sound->max())) << faulty.describe();
    return true;
  });
}

/// One that leaves the fabric's wiring as it is, or no thinner.
std::vector<std::string> random_improvement(Dice& dice, RandomCase& asked) {
  if (dice.one_in(3) && asked.platform != "fdr-fat-tree") {
    asked.set.emplace_back("fabric.sharp=no");
    // A forced algorithm has no choice, and the barrier of a benchmark's loop would release the ranks at other times.
    asked.call.algorithm = "auto";
    if (!asked.is_on_gpus()) asked.method = "single";
    return {"fabric.sharp=yes"};
  }
  if (dice.one_in(2)) {
    asked.set.push_back("fabric.link=" + dice.word({"EDR", "HDR"}));
    return {asked.value_of("fabric.link") == "EDR" ? "fabric.link=" + dice.word({"HDR", "NDR"}) : "fabric.link=NDR"};
  }
  // Elsewhere the further adapters need further switches, which makes it another fabric.
  asked.set.insert(
      asked.set.end(),
      {asked.is_on_gpus() && dice.one_in(2) ? "fabric.topology=rail-optimized" : "fabric.topology=single-switch",
       "fabric.radix=128", "fabric.oversubscription=1", "fabric.routing=auto", "placement.background_load=0"});
  const int most = asked.is_on_gpus() ? std::stoi(asked.value_of("node.gpus")) : 5;
  return {fmt::format("fabric.adapters={}", dice.between(std::min(most, asked.adapters + 1), most))};
}

TEST(Law, BetterHardwareCostsNoTimeUnlessTheOutputSaysWhy) {
  for_random_cases(1, [](Dice& dice) {
    RandomCase asked = random_case(dice, {.faults = false, .noise = false});
    const std::vector<std::string> improvement = random_improvement(dice, asked);
    const std::optional<Answer> before = answer_if_buildable(asked);
    if (!before) return false;
    const Answer after = answer_to(asked.with(improvement));
    if (after.max() > before->max() * few_percent) {
      EXPECT_THAT(after.notes, Contains(HasSubstr("% longer than")))
          << fmt::format("{:.3f} times as long\n{}", after.max() / before->max(), asked.with(improvement).describe());
    }
    return true;
  });
}

}  // namespace
}  // namespace collsim::test
