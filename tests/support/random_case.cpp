#include "support/random_case.hpp"

#include <algorithm>
#include <cmath>
#include <iostream>
#include <numeric>

#include "analysis/load_bound.hpp"
#include "collectives/registry.hpp"
#include "core/random.hpp"
#include "core/text.hpp"
#include "support/support.hpp"

namespace collsim::test {
namespace {

void draw_gpu_nodes(Dice& dice, RandomCase& drawn) {
  drawn.platform = dice.word({"dgx-v100", "dgx-a100", "dgx-h100", "dgx-h100"});
  drawn.library = dice.one_in(5) ? "nccl-2.8" : "nccl";
  const int gpus = dice.among<int>({2, 4, 8, 8, 8});
  drawn.ppn = dice.one_in(3) ? dice.between(1, gpus) : gpus;
  drawn.adapters = dice.one_in(2) ? gpus : dice.between(1, gpus);
  drawn.method = dice.word({"single", "nccl-tests"});
  drawn.set.push_back(fmt::format("node.gpus={}", gpus));
  if (dice.one_in(5)) drawn.set.push_back("gpu.nvlink=" + dice.word({"none", gpus <= 4 ? "direct" : "none"}));
  if (dice.one_in(6)) drawn.set.emplace_back("gpu.gpudirect=no");
}

void draw_cpu_nodes(Dice& dice, RandomCase& drawn) {
  drawn.platform = dice.word({"fdr-fat-tree", "edr-fat-tree", "hdr-fat-tree", "ndr-fat-tree"});
  drawn.library = dice.word({"openmpi-1.6", "openmpi-4.1", "openmpi-5", "openmpi-5-sharp", "mpich", "mpich-4",
                             "mvapich", "intelmpi", "unknown"});
  drawn.ppn = dice.among<int>({1, 1, 2, 3, 4, 6, 8, 16});
  drawn.adapters = dice.one_in(3) ? dice.between(2, 4) : 1;
  drawn.method = dice.word({"single", "single", "imb", "osu", "imb3"});
  if (dice.one_in(2))
    drawn.set.push_back(
        fmt::format("node={{cores: {}, sockets: {}}}", drawn.ppn, dice.between(1, std::min(drawn.ppn, 4))));
  if (dice.one_in(2)) drawn.set.emplace_back("messages.progress=background");
  if (dice.one_in(12))
    drawn.set.push_back(
        dice.word({"messages.in_order=no", "messages.library_transport=no", "messages.one_at_a_time=yes"}));
}

void draw_fabric(Dice& dice, RandomCase& drawn) {
  const std::string topology = dice.word({"fat-tree", "fat-tree", "fat-tree", "rail-optimized", "rail-optimized",
                                          "single-switch", "dragonfly", "dragonfly+", "torus", "hypercube"});
  const int spare_nodes = dice.between(0, 2 * drawn.nodes() + 2);
  drawn.set.insert(
      drawn.set.end(),
      {"fabric.topology=" + topology, fmt::format("fabric.nodes={}", drawn.nodes() + spare_nodes),
       fmt::format("fabric.adapters={}", drawn.adapters), fmt::format("fabric.radix={}", 4 * dice.between(3, 8)),
       fmt::format("seed={}", dice.between(1, 1000))});
  if (dice.one_in(3)) drawn.set.push_back(fmt::format("fabric.oversubscription={}", dice.between(2, 3)));
  if (dice.one_in(3))
    drawn.set.push_back("fabric.routing=" + dice.word({"min-hop", "random", "adaptive", "load-adaptive"}));
  if (drawn.platform != "fdr-fat-tree" && dice.one_in(4)) drawn.set.emplace_back("fabric.sharp=yes");
  if (dice.one_in(2)) drawn.set.push_back("placement.policy=" + dice.word({"cyclic", "scattered"}));
  if (spare_nodes >= 2 && dice.one_in(10))
    drawn.set.push_back(fmt::format("placement.background_load={}%", dice.between(10, 100)));
}

std::string first_switch_of(const RandomCase& drawn) {
  return contains("dragonfly torus hypercube", drawn.value_of("fabric.topology")) ? "switch0" : "leaf0";
}

void draw_faults(Dice& dice, RandomCase& drawn) {
  const std::string own_cable = fmt::format("[node0~{}]", first_switch_of(drawn));
  drawn.set.push_back("faults." +
                      dice.word({"slow_nodes=1", "slow_nodes=1", "slow_cables=2", "slow_cables=" + own_cable,
                                 "slow_switches=1", "dead_cables=1", "dead_switches=1"}));
  drawn.set.push_back(fmt::format("faults.speed={}%", dice.among<int>({5, 25, 50, 80})));
}

Bytes random_size(Dice& dice, const RandomCase& site, const CollectiveTraits& kind) {
  if (blocking_form(kind.id) == Collective::Barrier || dice.one_in(40)) return no_bytes;
  const int doublings = site.is_on_gpus() ? (kind.blocked ? 19 : 23) : 16;
  return Bytes(std::int64_t{dice.one_in(8) ? 1 : 4} * dice.between(1, 7) << dice.between(0, doublings));
}

RandomCall call_of_kind(Dice& dice, const RandomCase& site, Collective collective, int ranks) {
  const CollectiveTraits& kind = traits(collective);
  RandomCall call{.collective = std::string(kind.name), .size = random_size(dice, site, kind)};
  if (kind.rooted) call.root = dice.between(0, ranks - 1);
  if (dice.one_in(2)) return call;
  std::vector<const Algorithm*> offered =
      site.is_on_gpus() ? gpu_algorithms_for(collective) : algorithms_for(blocking_form(collective));
  std::erase_if(offered, [&](const Algorithm* each) { return !fits(*each, ranks) || each->is_for_nonblocking; });
  call.algorithm = dice.among(offered)->name;
  return call;
}

Collective random_collective(Dice& dice, const RandomCase& site, bool may_be_benchmark) {
  using enum Collective;
  if (site.is_on_gpus())
    return dice.among<Collective>(
        {Allreduce, Allreduce, Allreduce, Allgather, ReduceScatter, Bcast, Reduce, Alltoall, Sendrecv});
  while (true) {
    const std::span<const CollectiveTraits> all =
        may_be_benchmark && dice.one_in(4) ? all_forms_of_collectives() : all_collectives();
    const CollectiveTraits& kind = all[dice.between(0, static_cast<int>(all.size()) - 1)];
    if (!(kind.two_ranks || kind.paired) || (may_be_benchmark && site.ranks % 2 == 0 && dice.one_in(2))) return kind.id;
  }
}

std::string scenario_text(const RandomCase& asked) { return fmt::format("workload: [{}]", join(asked.steps, ", ")); }

}  // namespace

std::string RandomCall::as_step(const std::string& more) const {
  return fmt::format("{{collective: {}{}, algorithm: {}{}{}}}", collective,
                     collective == "barrier" ? "" : fmt::format(", size: {}", size.value()), algorithm,
                     root ? fmt::format(", root: {}", *root) : "", more);
}

std::string RandomCase::value_of(const std::string& key) const {
  std::string value;
  for (const std::string& change : set) {
    if (change.starts_with(key + "=")) value = change.substr(key.size() + 1);
  }
  return value;
}

RandomCase RandomCase::with(const std::vector<std::string>& changes) const {
  RandomCase changed = *this;
  changed.set.insert(changed.set.end(), changes.begin(), changes.end());
  return changed;
}

std::string RandomCase::describe() const {
  std::string text = fmt::format("collsim run --platform {} --library {} --ranks {} --ppn {} --engine {}", platform,
                                 library, ranks, ppn, engine);
  for (const std::string& change : set) text += " --set " + shell_word(change);
  if (!steps.empty()) return fmt::format("echo '{}' | {} -", scenario_text(*this), text);
  return fmt::format("{} --method {} --collective {} --sizes {} --algorithm {}{}", text, method, call.collective,
                     call.size.value(), call.algorithm, call.root ? fmt::format(" --root {}", *call.root) : "");
}

RandomCase random_case(Dice& dice, Disturbances disturbances, int most_ranks) {
  RandomCase drawn;
  dice.one_in(3) ? draw_gpu_nodes(dice, drawn) : draw_cpu_nodes(dice, drawn);
  drawn.ranks =
      dice.one_in(3) ? dice.between(1, most_ranks) : drawn.ppn * dice.between(1, std::max(1, most_ranks / drawn.ppn));
  draw_fabric(dice, drawn);
  if (disturbances.faults && dice.one_in(3)) draw_faults(dice, drawn);
  if (disturbances.noise && dice.one_in(5)) drawn.set.push_back("node.noise=" + dice.word({"10ns", "300ns", "2us"}));
  const Collective collective = random_collective(dice, drawn, true);
  drawn.call = call_of_kind(dice, drawn, collective, traits(collective).two_ranks ? 2 : drawn.ranks);
  // Hundreds of calls would be played.
  if (drawn.method == "imb3" && traits(collective).overlaps && !dice.one_in(10)) drawn.method = "imb";
  return drawn;
}

RandomCall random_step_call(Dice& dice, const RandomCase& site, int ranks) {
  return call_of_kind(dice, site, random_collective(dice, site, false), ranks);
}

std::vector<std::string> random_steps(Dice& dice, const RandomCase& site) {
  const auto divisor_of = [&](int number) {
    int divisor = dice.between(1, number);
    while (number % divisor != 0) ++divisor;
    return divisor;
  };
  std::vector<std::string> steps;
  std::vector<std::string> in_flight;
  for (int left = dice.between(1, 7); left > 0 || !in_flight.empty(); --left) {
    if (!in_flight.empty() && (left <= 0 || dice.one_in(3))) {
      const auto first = in_flight.begin() + dice.between(0, static_cast<int>(in_flight.size()) - 1);
      const auto last = dice.one_in(2) ? first + 1 : in_flight.end();
      steps.push_back(fmt::format("{{wait: [{}]}}", join({first, last}, ", ")));
      in_flight.erase(first, last);
    } else if (dice.one_in(4)) {
      steps.push_back(
          fmt::format("{{compute: {}us, spread: {}%}}", 1 << dice.between(0, 11), dice.among<int>({0, 0, 20})));
    } else {
      const int stride = dice.one_in(4) ? divisor_of(site.ranks) : 1;
      const int group = dice.one_in(3) ? divisor_of(site.ranks / stride) : site.ranks / stride;
      std::string more = fmt::format(", group: {}, stride: {}", group, stride);
      if (const std::string name = dice.word({"a", "b", "c", "d"});
          dice.one_in(2) && std::ranges::count(in_flight, name) == 0)
        more += ", start: " + in_flight.emplace_back(name);
      steps.push_back(random_step_call(dice, site, group).as_step(more));
    }
  }
  if (dice.one_in(4)) return {fmt::format("{{repeat: {}, steps: [{}]}}", dice.between(2, 3), join(steps, ", "))};
  return steps;
}

Answer answer_to(const RandomCase& asked) {
  ScenarioRequest scenario{.ranks = {asked.ranks},
                           .ppn = {asked.ppn},
                           .platform = {.name = asked.platform, .set = asked.set},
                           .simulation = {.library = asked.library, .engine = asked.engine}};
  const RequestContext context{.prefix = COLLSIM_BUILD, .jobs = 1};
  if (!asked.steps.empty()) {
    const Scratch folder;
    scenario.file = folder.write("steps.yaml", scenario_text(asked));
    const RunResult result = run(RunRequest{.scenario = scenario}, context);
    const StudyRow& row = result.study->rows.at(0);
    return {.time = row.prediction,
            .bound = row.bounds ? std::optional(row.bounds->of_whole(row.prediction)) : std::nullopt,
            .notes = result.study->notes};
  }
  scenario.collectives = {asked.call.collective};
  scenario.algorithms = {asked.call.algorithm};
  scenario.sizes = {asked.call.size};
  scenario.root = asked.call.root;
  scenario.simulation.method = asked.method;
  const RunResult result = run(RunRequest{.scenario = scenario}, context);
  const Prediction& row = result.study->rows.at(0).prediction;
  const bool has_bound = row.job.loop().calls_are_apart() && row.simulated.engine != Engine::Hockney;
  return {.time = row,
          .bound = has_bound ? std::optional(load_bounds(row.job).communication.time * row.correction()) : std::nullopt,
          .notes = result.study->notes};
}

std::optional<Answer> answer_if_buildable(const RandomCase& asked) {
  try {
    return answer_to(asked);
  } catch (const InputError& error) {
    EXPECT_THAT(error.what(), testing::ContainsRegex("is partitioned|to pick from|Raise fabric.radix|needs idle nodes"))
        << asked.describe();
  } catch (const std::exception& error) {
    ADD_FAILURE() << error.what() << "\n" << asked.describe();
  }
  return std::nullopt;
}

void for_random_cases(double share, const std::function<bool(Dice&)>& check) {
  const int first = std::stoi(environment_variable("COLLSIM_FIRST_CASE").value_or("0"));
  const int count =
      static_cast<int>(std::ceil(share * std::stoi(environment_variable("COLLSIM_LAW_CASES").value_or("100"))));
  const std::string name = testing::UnitTest::GetInstance()->current_test_info()->name();
  int judged = 0;
  for (int number = first; number < first + count; ++number) {
    SCOPED_TRACE(fmt::format("COLLSIM_FIRST_CASE={}", number));
    Dice dice(std::accumulate(name.begin(), name.end(), mix(0, number), mix));
    judged += check(dice) ? 1 : 0;
  }
  EXPECT_GE(judged, count / 2);
  std::cout << fmt::format("{} of {} cases were judged\n", judged, count);
}

}  // namespace collsim::test
