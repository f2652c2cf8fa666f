#include "simulation/shortcuts.hpp"

#include <algorithm>
#include <cmath>

namespace collsim {
namespace {

constexpr double agree_within = 0.01;
/// Of the job's messages: for any rungs, and for those that follow two estimates which nearly agree.
constexpr double affordable_share = 0.3;
constexpr double most_share = 0.5;
constexpr double nearly_within = 3 * agree_within;

/// The largest in any of their times. That of a phase counts as a share of the whole.
double difference_between(const Timing& one, const Timing& other) {
  double most = 0;
  const auto compare = [&most](Seconds first, Seconds second, Seconds whole) {
    if (first != second) most = std::max(most, std::abs((first - second) / whole));
  };
  for (Seconds Timing::* time : {&Timing::min, &Timing::max, &Timing::mean})
    compare(one.*time, other.*time, other.*time);
  for (std::size_t nth = 0; nth < one.phases.size(); ++nth) compare(one.phases[nth], other.phases[nth], other.mean);
  return most;
}

double share_of(const std::vector<Job>& parts, double all_messages) {
  double messages = 0;
  for (const Job& part : parts) messages += part.program->work().messages;
  return messages / all_messages;
}

std::optional<Timing> climb(const Ladder& ladder, const std::vector<Job>& first_rungs, double all_messages,
                            const PlayJobs& play, const Workers& /*workers*/) {
  std::vector<PlayedJob> rungs = play(first_rungs);
  double spent = share_of(first_rungs, all_messages);
  for (;;) {
    const std::span<const PlayedJob> latest = std::span(rungs).last(ladder.rungs_per_estimate + 1);
    const Extrapolation coarser = ladder.estimate(latest.first(ladder.rungs_per_estimate));
    const Extrapolation finer = ladder.estimate(latest.subspan(1));
    const double doubt = std::max(finer.doubt, difference_between(coarser.timing, finer.timing));
    if (doubt <= agree_within) return finer.timing;
    const std::vector<Job> next{ladder.job_at(static_cast<int>(rungs.size()))};
    spent += share_of(next, all_messages);
    if (spent > (doubt <= nearly_within ? most_share : affordable_share)) return std::nullopt;
    rungs.push_back(play(next).front());
  }
}

}  // namespace

std::optional<Attempt> by_refinement(Shortcut shortcut, const Work& work, Ladder ladder) {
  std::vector<Job> first_rungs;
  double share = 0;
  for (int rung = 0; rung <= ladder.rungs_per_estimate; ++rung) {
    share += share_of({first_rungs.emplace_back(ladder.job_at(rung))}, work.messages);
    if (share > affordable_share) return std::nullopt;
  }
  return Attempt{.shortcut = shortcut,
                 .share_played = share,
                 .run = std::bind_front(climb, std::move(ladder), std::move(first_rungs), work.messages)};
}

}  // namespace collsim
