// A key or a flag that is accepted changes the answer in some setting. Any other is refused by name.

#include <map>

#include "core/text.hpp"
#include "platform/keys/keys.hpp"
#include "support/random_case.hpp"
#include "support/support.hpp"

namespace collsim::test {
namespace {

/// Far from the shipped ones.
std::vector<std::string> values_to_try(const PlatformKey& key) {
  static const std::map<std::string, std::vector<std::string>> special{
      {"fabric.topology", {"hypercube"}},
      {"fabric.nodes", {"1", "64"}},
      {"fabric.radix", {"6", "64"}},
      {"fabric.oversubscription", {"3"}},
      {"fabric.adapters", {"2"}},
      {"fabric.dimensions", {"1"}},
      {"fabric.group_size", {"2"}},
      {"fabric.routing", {"random"}},
      {"fabric.link", {"QDR", "XDR"}},
      {"fabric.sharp_below", {"8"}},
      {"fabric.congestion_spreading", {"yes"}},
      {"node.cached_connections", {"1"}},
      {"node.cores", {"2"}},
      {"node.sockets", {"1"}},
      {"node.gpus", {"1", "2"}},
      {"node.message_rate", {"0.001M/s"}},
      {"gpu.model", {"V100"}},
      {"gpu.nvlink", {"none"}},
      {"gpu.launch_factor", {"5"}},
      {"placement.policy", {"cyclic"}},
      {"placement.spread", {"1.5"}},

      {"messages.progress", {"background"}},
      {"messages.inter_node.by_size", {"[{from: 1, efficiency: 5%}]"}},
      {"messages.intra_node.by_size", {"[{from: 1, efficiency: 5%}]"}},
      {"faults.dead_cables", {"3"}},
      {"faults.slow_cables", {"8"}},
      {"faults.dead_switches", {"1", "spine0"}},
      {"faults.slow_switches", {"2"}},
      {"faults.slow_nodes", {"8"}},
      {"seed", {"7"}},
      {"ranges", {"{usual: {low: 3, high: 3}}"}}};
  if (special.contains(key.name)) return special.at(key.name);
  switch (key.field.unit) {
    case KeyUnit::Time: return {"50us"};
    case KeyUnit::Bandwidth: return {"100MB/s"};
    case KeyUnit::Size: return {"0", "1MiB"};
    case KeyUnit::Share: return {"10%"};
    default: return {"yes", "no"};
  }
}

/// These are for other commands than `run`, name things, give a default, or need names or a file of their own. What
/// `solver.exact` changes needs a large job, as in shortcuts_test.cpp.
bool is_tested_elsewhere(const std::string& key) {
  return key.starts_with("prices.") ||
         contains(
             " name description calibration node.memory gpu.memory placement.ppn placement.hosts solver.exact "
             "fabric.switches fabric.hosts fabric.cables fabric.ports fabric.tables ",
             " " + key + " ");
}

std::vector<RandomCase> settings_on(const RandomCase& plain) {
  std::vector<RandomCase> all;
  const auto add = [&](const RandomCall& call, int ranks, int ppn,
                       const std::vector<std::string>& set = {}) -> RandomCase& {
    RandomCase& added = all.emplace_back(plain.with(set));
    added.call = call;
    added.ranks = ranks;
    added.ppn = ppn;
    return added;
  };
  const std::vector<std::string> small_switches{"fabric.radix=8", "fabric.nodes=24"};
  const auto small_switches_and = [&](const std::string& change) {
    return std::vector<std::string>{"fabric.radix=8", "fabric.nodes=24", change};
  };
  const RandomCall all_to_all{.collective = "alltoall", .size = 256 * KiB};
  for (const Bytes size : {KiB, MiB}) {
    add({"allreduce", size}, 16, 8);
    add({"allreduce", size}, 8, 8);
  }
  if (plain.is_on_gpus()) {
    for (const std::string protocol : {"ll", "ll128", "simple"}) add({"allreduce", 8 * MiB, "ring-" + protocol}, 16, 8);
    add({"allreduce", 64 * MiB}, 16, 8, {"gpu.gpudirect=no"});
    add({"allreduce", 64 * MiB}, 8, 8, {"gpu.nvlink=none"});
    add({"allgather", 64 * KiB}, 16, 8);
    add({"allreduce", 2 * MiB}, 64, 8);
    add(all_to_all, 12, 1, small_switches_and("fabric.topology=fat-tree"));
    add({"allreduce", 256 * KiB, "ring"}, 32, 8);
  } else {
    add({"alltoall", Bytes(8), "bruck"}, 64, 32);
    add({"alltoall", 4 * KiB, "linear"}, 32, 32).library = "mvapich";
    add({"allreduce", 4 * MiB, "segmented-ring:segment=64KiB"}, 4, 1);
    add({"bcast", 4 * MiB, "pipeline:segment=4KiB"}, 4, 1, {"fabric.link=SDR"});
    add({"gather", 32 * KiB, "linear"}, 8, 2);
    add({"alltoall", Bytes(8), "linear"}, 16, 4, {"node.cached_connections=8"});
    add({"osu_bw", MiB}, 2, 1);
    add({"allreduce", MiB, "ring"}, 32, 32);
    add({"allreduce", MiB}, 4, 1, {"fabric.adapters=2"});
    for (const int ppn : {1, 2})
      add({"bcast", KiB}, 2, ppn, {"messages.inter_node.eager_below=0", "messages.intra_node.eager_below=0"});
    add({}, 8, 4).steps = {"{collective: allreduce, size: 1MiB, start: a}", "{compute: 1ms}", "{wait: a}"};
  }
  add({"allreduce", Bytes(64), plain.is_on_gpus() ? "collnet-chain" : "sharp"}, 8, 2, {"fabric.sharp=yes"});
  add({"allreduce", Bytes(64), plain.is_on_gpus() ? "collnet-chain" : "sharp"}, 8, 2);
  add(all_to_all, 12, 1, small_switches);
  for (const std::string change :
       {"fabric.topology=torus", "fabric.topology=dragonfly", "placement.policy=scattered", "faults.slow_nodes=node0"})
    add(all_to_all, 12, 1, small_switches_and(change));
  add(all_to_all, plain.is_on_gpus() ? 34 : 20, 1);
  return all;
}

/// The time and its range, or the refusal.
std::string outcome_of(const RandomCase& asked) {
  try {
    const Answer answer = answer_to(asked);
    return fmt::format("{:.9g} {:.9g}", in_us(answer.max()), in_us(answer.high()));
  } catch (const InputError& error) {
    return error.what();
  }
}

void expect_each_key_to_count(const RandomCase& plain) {
  const std::vector<RandomCase> settings = settings_on(plain);
  std::vector<std::string> usual(settings.size());
  std::ranges::transform(settings, usual.begin(), outcome_of);
  for (const PlatformKey& key : platform_keys()) {
    if (is_tested_elsewhere(key.name)) continue;
    bool counts = false;
    bool is_always_refused = true;
    for (std::size_t nth = 0; nth < settings.size() && !counts; ++nth) {
      if (!to_real(split_words(usual[nth]).back()) || split_words(usual[nth]).size() != 2) continue;
      for (const std::string& value : values_to_try(key)) {
        const std::string outcome = outcome_of(settings[nth].with({key.name + "=" + value}));
        const bool is_refused = outcome.starts_with("--set " + key.name);
        is_always_refused = is_always_refused && is_refused;
        counts = counts || (!is_refused && outcome != usual[nth]);
      }
    }
    EXPECT_TRUE(counts || is_always_refused) << key.name << " is accepted and changes nothing";
  }
}

TEST(Law, EachKeyCountsForMpi) { expect_each_key_to_count({.platform = "edr-fat-tree", .library = "openmpi-4.1"}); }

TEST(Law, EachKeyCountsForNccl) { expect_each_key_to_count({.platform = "dgx-h100", .library = "nccl"}); }

TEST(Law, EachKeyCountsInHockneysFormula) {
  expect_each_key_to_count({.platform = "edr-fat-tree", .library = "openmpi-4.1", .engine = "hockney"});
  expect_each_key_to_count({.platform = "dgx-h100", .library = "nccl", .engine = "hockney"});
}

}  // namespace
}  // namespace collsim::test
