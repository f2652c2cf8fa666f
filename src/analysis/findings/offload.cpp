#include <algorithm>

#include "analysis/findings/rules.hpp"
#include "core/quantity.hpp"
#include "programs/traffic.hpp"

namespace collsim {
namespace {

constexpr double clearly_faster = 0.7;
constexpr std::size_t rows_examined = 3;
/// An algorithm with more messages is judged by its closed form.
constexpr double most_messages_simulated = 1e5;

bool can_be_offloaded(Collective collective) {
  using enum Collective;
  return collective == Barrier || collective == Bcast || collective == Reduce || collective == Allreduce ||
         collective == Allgather || collective == Alltoall;
}

ComparedRow with_best_algorithm(const ComparedRow& row, SimulationOptions options) {
  ComparedRow best = row;
  const Engine finest = options.engine == Engine::Hockney ? Engine::Hockney : Engine::Flow;
  options = options.alone();
  for (const Choice& choice : fitting_choices(row.prediction.job.loop().shape())) {
    Job job = row.prediction.job;
    job.loop().choice = choice;
    ComparedRow other = row;
    options.engine =
        estimate_work(choice, job.loop().shape()).messages <= most_messages_simulated ? finest : Engine::Hockney;
    other.prediction = predict(std::vector{job}, options, Allocation::AsGiven).front();
    if (other.simulated_time() < best.simulated_time()) best = other;
  }
  return best;
}

}  // namespace

void test_offload(const Examination& examination) {
  const ComparedTable& compared = examination.compared();
  if (!can_be_offloaded(compared.setup.collective) || compared.node_count() == 1) return;
  std::vector<const ComparedRow*> quick;
  for (const ComparedRow& row : compared.rows) {
    const double lowest = row.prediction.adjustment.value_or(Adjustment()).low;
    if (row.is_comparable() && row.slowdown() < clearly_faster * lowest) quick.push_back(&row);
  }
  // Offloading pays most at small sizes, so the smallest such row is always among those examined.
  if (!quick.empty()) std::ranges::stable_sort(quick.begin() + 1, quick.end(), {}, &ComparedRow::slowdown);
  quick.resize(std::min(quick.size(), rows_examined));
  for (const ComparedRow* row : quick) {
    const ComparedRow best = with_best_algorithm(*row, examination.simulation());
    if (best.slowdown() >= clearly_faster) continue;
    examination.report({.kind = "offload",
                        .evidence = fmt::format(
                            "At {} the measured {} beats every point-to-point algorithm on this platform; the best, "
                            "{}, takes {}. Offloaded collectives (SHARP, HCOLL, UCC) can do that; so can a faster "
                            "machine than the platform.",
                            format_size(row->bytes()), measured_text(*row), algorithm_in(best)->name,
                            format_time(best.simulated_time()))},
                       row->bytes());
    return;
  }
}

}  // namespace collsim
