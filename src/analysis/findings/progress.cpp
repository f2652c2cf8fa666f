#include "analysis/findings/rules.hpp"
#include "analysis/overlap.hpp"
#include "core/lists.hpp"
#include "core/statistics.hpp"

namespace collsim {

void test_overlap(const Examination& examination) {
  // Small messages leave at once under either kind of progress, so the largest tell the two apart.
  constexpr std::size_t rows_compared = 5;
  const ComparedTable& compared = examination.compared();
  const bool is_in_background = compared.platform().progress == MessageProgress::Background;
  std::vector<double> measured;
  std::vector<double> simulated;
  std::vector<OverlapTrial> trials;
  for (auto row = compared.rows.rbegin(); row != compared.rows.rend() && trials.size() < rows_compared; ++row) {
    if (!row->overlap) continue;
    measured.push_back(row->measured.sample.overlap.value_or(0));
    simulated.push_back(row->overlap.value_or(0));
    trials.push_back({.alone = &row->prediction,
                      .progress = is_in_background ? MessageProgress::InCalls : MessageProgress::Background});
  }
  if (trials.empty()) return;
  std::vector<double> otherwise = mapped(simulate_overlap(trials, examination.simulation()), &Overlap::share);
  const double real = median(measured);
  const double in_calls = median(is_in_background ? otherwise : simulated);
  const double background = median(is_in_background ? simulated : otherwise);
  const bool looks_background = std::abs(real - background) < std::abs(real - in_calls);
  examination.report_whole(
      {.kind = "progress",
       .evidence =
           fmt::format("At the largest sizes, computation hides {:.0f}% of the call. The simulation gives {:.0f}% "
                       "with progress only inside MPI calls, and {:.0f}% with progress in the background.",
                       100 * real, 100 * in_calls, 100 * background),
       .advice = looks_background == is_in_background
                     ? ""
                     : fmt::format("To predict this library's overlap, use --set messages.progress={}.",
                                   looks_background ? "background" : "in-calls")});
}

}  // namespace collsim
