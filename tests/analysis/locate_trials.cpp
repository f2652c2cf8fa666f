// Prints how often `locate` names exactly the parts that were slowed: locate-trials PLATFORM planned|all TRIALS
// [SET...]

#include <chrono>
#include <iostream>

#include "analysis/locate/pair_plan.hpp"
#include "analysis/planted_parts.hpp"
#include "collsim/context.hpp"
#include "core/quantity.hpp"
#include "core/text.hpp"
#include "platform/platform_file.hpp"

int main(int count, char** words) try {
  using namespace collsim;
  const std::vector<std::string> arguments(words + 1, words + count);
  if (arguments.size() < 3) throw InputError("usage: locate-trials PLATFORM planned|all TRIALS [KEY=VALUE...]");
  std::vector<Override> changes;
  std::transform(arguments.begin() + 3, arguments.end(), std::back_inserter(changes), parse_override);
  const Platform platform = load_platform(arguments[0], changes, Installation(RequestContext().prefix));
  const PairPlan plan = plan_pairs(platform, true, std::nullopt, {});
  const Wiring wiring(plan.hosts, platform, plan.is_by_position);
  std::vector<HostPair> pairs;
  if (find_name(arguments[1], {"planned", "all"}, "set of pairs") == 0) {
    for (const std::vector<HostPair>& round : plan.rounds) pairs.insert(pairs.end(), round.begin(), round.end());
  } else {
    for (int source = 0; source < wiring.host_count(); ++source) {
      for (int target = 0; target < source; ++target) pairs.push_back({source, target});
    }
  }
  const std::vector<Part> parts = test::parts_that_show(wiring, pairs);
  const int trials = parse_count(arguments[2], 1, 1'000'000);
  const std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();
  int exact = 0;
  for (int seed = 1; seed <= trials; ++seed) {
    const test::PlantedTrial trial = test::plant_and_locate(platform, wiring, parts, pairs, seed);
    exact += trial.is_exact() ? 1 : 0;
    if (!trial.is_exact())
      std::cout << fmt::format("seed {}: {}; found: {}\n", seed,
                               join({trial.planted.begin(), trial.planted.end()}, ", "), trial.found.verdict.headline);
  }
  std::cout << fmt::format("{} of {} exact, {:.2f} s each; {} pairs; {} of {} parts show; the plan has {} rounds\n",
                           exact, trials,
                           std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / trials,
                           pairs.size(), parts.size(), wiring.parts().size(), plan.rounds.size());
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
