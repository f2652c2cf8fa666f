// What a study of calls comes to, in a sentence or two.

#include <algorithm>
#include <map>

#include "core/quantity.hpp"
#include "core/text.hpp"
#include "output/documents/phrases.hpp"
#include "output/documents/pieces.hpp"
#include "output/nccl_tests/study.hpp"

namespace collsim {
namespace {

/// As the table shows it.
Seconds time_shown(const StudyRow& row) {
  return row.prediction.job.machine->is_on_gpus() ? row.prediction.timing.mean : row.prediction.timing.max;
}

std::string algorithm_of(const StudyRow& row) { return to_string(row.prediction.job.loop().decision().actual); }

std::string times_as_long(double ratio) { return fmt::format("{:.{}f} times as long", ratio, ratio < 10 ? 2 : 0); }

/// How the winner of one case fares in all: as the library's choice if it is that, which may be another algorithm
/// there.
std::string describe_other_cases(const Study& study, const StudyRow& winner) {
  std::map<std::size_t, Seconds> fastest;
  for (const StudyRow& row : study.rows) {
    if (row.is_best) fastest[row.point] = time_shown(row);
  }
  if (fastest.size() == 1) return "";
  int wins = 0;
  double worst = 1;
  for (const StudyRow& row : study.rows) {
    if (winner.is_library_choice ? !row.is_library_choice : algorithm_of(row) != algorithm_of(winner)) continue;
    if (row.is_best) ++wins;
    if (fastest[row.point] > Seconds(0)) worst = std::max(worst, time_shown(row) / fastest[row.point]);
  }
  return fmt::format("; {} wins {} of the {} cases{}", winner.is_library_choice ? "the library" : algorithm_of(winner),
                     wins, fastest.size(),
                     worst >= 1.01 ? fmt::format(", and at worst takes {} as the fastest", times_as_long(worst)) : "");
}

std::string describe_race(const Study& study) {
  const StudyRow& best = leading_row(study);
  const std::string winner = algorithm_of(best);
  // The library's choice is the one to beat, and if that wins, the user's own is the one to ask about.
  const auto order = [&best](const StudyRow& one) {
    return std::tuple(one.prediction.job.loop().choice.algorithm->registration == 0 || !best.is_library_choice,
                      !one.is_library_choice, time_shown(one));
  };
  const StudyRow* rival = nullptr;
  for (const StudyRow& row : study.rows) {
    if (row.point == best.point && algorithm_of(row) != winner && (rival == nullptr || order(row) < order(*rival)))
      rival = &row;
  }
  const auto name = [](const StudyRow& row) {
    return row.is_library_choice ? fmt::format("the library's {}", algorithm_of(row)) : algorithm_of(row);
  };
  std::string text = fmt::format("For {}, {} is fastest: it takes {} {}.", call_title(best.prediction.job), name(best),
                                 time_with_range(best.prediction, time_shown(best)),
                                 setting_of(*best.prediction.job.machine, *best.prediction.job.program->library));
  if (rival == nullptr || time_shown(best) == Seconds(0)) return text;
  return fmt::format("{} Beside it, {} takes {}{}.", text, name(*rival),
                     times_as_long(time_shown(*rival) / time_shown(best)), describe_other_cases(study, best));
}

}  // namespace

std::string answer_of(const Study& study) {
  if (study.compares) return describe_race(study);
  const auto [least, most] = std::ranges::minmax_element(study.rows, {}, time_shown);
  const Job& job = most->prediction.job;
  std::string text =
      fmt::format("{} takes {} {}.", call_title(job), time_with_range(most->prediction, time_shown(*most)),
                  setting_of(*job.machine, *job.program->library));
  std::vector<std::string> others;
  for (const StudyRow& row : study.rows) {
    const Operation& call = row.prediction.job.loop().operation;
    if (row.prediction.job.machine == job.machine && call.bytes == job.loop().operation.bytes &&
        call.collective != job.loop().operation.collective)
      others.push_back(
          fmt::format("{} takes {}", traits(call.collective).title, time_with_range(row.prediction, time_shown(row))));
  }
  if (!others.empty()) return fmt::format("{} At that size, {}.", text, first_few(others, 4));
  if (job.machine->is_on_gpus())
    return fmt::format("{} That is a bus bandwidth of {}.", text,
                       format_rate(job.loop().bus_bandwidth(time_shown(*most))));
  if (least == most) return text;
  return fmt::format("{} {} takes {}.", text, call_title(least->prediction.job), format_time(time_shown(*least)));
}

}  // namespace collsim
