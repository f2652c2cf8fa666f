#include "simulation/effort.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "core/lists.hpp"
#include "engines/smpi/smpi_engine.hpp"

namespace collsim {
namespace {

struct Candidate {
  std::size_t row = 0;
  Seconds effort;
  Bytes largest_message;
  /// Its place among the rows of its kind.
  std::size_t turn = 0;
};

using RowKind = std::tuple<int, int, std::vector<std::pair<Collective, const Algorithm*>>>;

/// Absent if it has no barrier and no call with data.
std::optional<RowKind> kind_of(const Job& job) {
  std::vector<std::pair<Collective, const Algorithm*>> calls;
  for (const Phase& phase : job.program->phases()) {
    if (phase.call &&
        (phase.call->size > no_bytes || phase.call->is_uneven || phase.call->shape.collective == Collective::Barrier))
      calls.emplace_back(phase.call->shape.called(), resolve(phase.call->choice, phase.call->shape).algorithm);
  }
  if (calls.empty()) return std::nullopt;
  return RowKind{job.machine->layout().ranks, job.machine->layout().ranks_per_node, std::move(calls)};
}

/// The cheapest comes first, and then the one that is furthest from it in size, which shows another protocol.
void deal_turns(std::vector<Candidate>& rows) {
  std::ranges::stable_sort(rows, {}, &Candidate::effort);
  const auto distance = [first = rows.front().largest_message](const Candidate& row) {
    return std::abs(std::log((1 + row.largest_message.real()) / (1 + first.real())));
  };
  if (rows.size() > 1) {
    const auto furthest = std::ranges::max_element(rows.begin() + 1, rows.end(), {}, distance);
    std::rotate(rows.begin() + 1, furthest, furthest + 1);
  }
  for (std::size_t turn = 0; turn < rows.size(); ++turn) rows[turn].turn = turn;
}

}  // namespace

std::vector<std::size_t> choose_reference_rows(const std::vector<PlannedJob>& jobs, Seconds budget) {
  std::map<RowKind, std::vector<Candidate>> by_kind;
  for (std::size_t row = 0; row < jobs.size(); ++row) {
    const auto& [job, work] = jobs[row];
    if (limit_of_smpi(*job.machine) || work.largest_message >= smpi_message_limit) continue;
    if (const std::optional<RowKind> kind = kind_of(job))
      by_kind[*kind].push_back({.row = row,
                                .effort = effort_of(Engine::Smpi, *job.machine, work).time,
                                .largest_message = work.largest_message});
  }
  std::vector<Candidate> candidates;
  for (auto& [kind, rows] : by_kind) {
    deal_turns(rows);
    append(candidates, rows);
  }
  std::ranges::sort(candidates, {}, [](const Candidate& each) { return std::tuple(each.turn, each.effort, each.row); });
  std::vector<std::size_t> chosen;
  for (const Candidate& candidate : candidates) {
    if (candidate.effort > budget) continue;
    budget -= candidate.effort;
    chosen.push_back(candidate.row);
  }
  return chosen;
}

}  // namespace collsim
