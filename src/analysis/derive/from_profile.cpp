// A profile has totals, but no order and no peers. So its calls are spread evenly over one loop.

#include <algorithm>
#include <cmath>

#include "analysis/derive/derive.hpp"
#include "core/text.hpp"
#include "programs/workload/workload_file.hpp"

namespace collsim {
namespace {

constexpr double faces = 6;

struct Repeated {
  Setting step;
  /// On each rank.
  double count = 0;
};

/// Profiles print three or four digits, and libraries change their protocols at powers of two.
double mean_size(double bytes, double calls) {
  constexpr double printed_within = 0.005;
  const double power_of_two = std::exp2(std::round(std::log2(std::max(1.0, bytes / calls))));
  return std::abs(bytes / calls / power_of_two - 1) < printed_within ? power_of_two : bytes / calls;
}

bool is_send(const std::string& function) {
  const std::string name = lower_case(function);
  return (name.ends_with("send") || name.starts_with("sendrecv")) && !contains(name, "file");
}

bool is_beyond_a_workload(const std::string& function) {
  return function.starts_with("File_") || function.starts_with("Win_") || function.starts_with("Start") ||
         function == "Put" || function == "Get" || contains(function, "ccumulate") || contains(function, "eighbor");
}

std::vector<Repeated> calls_of(const ProfileTotals& profile, std::vector<std::string>& assumptions) {
  std::vector<Repeated> all;
  ProfileTotals::Calls sends;
  std::vector<std::string> left_out;
  for (const auto& [function, calls] : profile.calls) {
    if (calls.count == 0) continue;
    const std::optional<Collective> found = find_collective(function);
    if (is_send(function)) {
      sends = {.count = sends.count + calls.count, .bytes = sends.bytes + calls.bytes};
    } else if (found && !traits(*found).pattern) {
      const Collective collective = blocking_form(*found);
      const double blocks =
          collective == Collective::Alltoallv || collective == Collective::ReduceScatter ? profile.ranks : 1;
      all.push_back({.step = collective_step(collective, mean_size(calls.bytes / blocks, calls.count), profile.ranks),
                     .count = calls.count / profile.ranks});
    } else if (is_beyond_a_workload(function)) {
      left_out.push_back(function);
    }
  }
  if (!all.empty())
    assumptions.emplace_back("Each collective is taken to block, to run on all ranks, and to have its mean size.");
  if (!left_out.empty()) assumptions.push_back(fmt::format("These calls are left out: {}.", first_few(left_out, 8)));
  if (sends.count == 0) return all;
  // Up to eight ranks, a grid has no six different neighbours.
  const bool is_grid = profile.ranks > 8;
  all.push_back({.step = collective_step(is_grid ? Collective::Halo : Collective::Exchange,
                                         mean_size(sends.bytes, sends.count), profile.ranks),
                 .count = sends.count / profile.ranks / (is_grid ? faces : 2)});
  assumptions.push_back(fmt::format(
      "The profile does not say who sends to whom. All sends are taken to have their mean size, and to go to {}.",
      is_grid ? "the 6 neighbours on a 3D grid" : "both neighbours on a ring"));
  return all;
}

}  // namespace

DerivedWorkload derive_workload(const ProfileTotals& profile) {
  /// A count this near to the next whole one for each turn is rounded up.
  constexpr double whole_within = 0.05;
  constexpr double most_turns = 1000;
  DerivedWorkload workload{.ranks = profile.ranks, .assumptions = profile.gaps};
  workload.assumptions.emplace_back(
      "A profile has no order of calls. They are spread evenly over one loop, with no overlap.");
  std::vector<Repeated> calls = calls_of(profile, workload.assumptions);
  std::erase_if(calls, [](const Repeated& call) { return call.count < 0.5; });
  double all_calls = 0;
  for (const Repeated& call : calls) all_calls += call.count;
  // The loop is that of the rarest call which still makes up a tenth of them.
  double turns = std::clamp(all_calls, 1.0, most_turns);
  for (const Repeated& call : calls)
    turns = call.count >= all_calls / 10 ? std::min(turns, std::round(call.count)) : turns;
  const double share_kept =
      std::min(1.0, (most_workload_steps * (1 - whole_within) - most_turns) / std::max(1.0, all_calls));
  if (share_kept < 1)
    workload.assumptions.push_back(
        fmt::format("To stay within the limit of steps, this is only {:.3g}% of the run.", 100 * share_kept));
  const double kept_turns = std::max(1.0, std::floor(turns * share_kept));

  const Seconds mean = profile.computation / static_cast<double>(profile.ranks);
  std::vector<Setting> loop{
      compute_step(mean * (share_kept / kept_turns), mean > Seconds(0) ? profile.longest_computation / mean - 1 : 0)};
  for (const Repeated& call : calls) {
    const double count = call.count * share_kept;
    const std::int64_t in_turn = std::llround(std::floor(count / kept_turns + whole_within));
    if (in_turn > 0) loop.push_back(repeated(in_turn, {call.step}));
    if (const std::int64_t rest = std::llround(count - static_cast<double>(in_turn) * kept_turns); rest > 0)
      workload.steps.children.push_back(repeated(rest, {call.step}));
  }
  workload.steps.children.push_back(repeated(std::llround(kept_turns), std::move(loop)));
  return workload;
}

}  // namespace collsim
