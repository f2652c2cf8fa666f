#include "engines/smpi/exec/recorder.hpp"

#include <unistd.h>

#include <cmath>
#include <cstdio>
#include <cstring>
#include <ctime>
#include <map>

#include "core/error.hpp"
#include "core/process.hpp"
#include "core/text.hpp"
#include "engines/smpi/background.hpp"
#include "engines/smpi/simgrid_platform.hpp"

namespace collsim::smpi::exec {
namespace {

struct RankRecord {
  std::optional<Seconds> start;
  std::optional<Seconds> end;
  /// SMPI's functions call each other, and only the outermost call counts.
  int depth = 0;
  const Tally* function = nullptr;
  Seconds computing_since;
  Seconds clock_correction;
  Seconds last_reading;
  int same_readings = 0;
  Seconds last_poll;
  std::int64_t polls = 0;
};

struct Records {
  std::vector<RankRecord> ranks = std::vector<RankRecord>(program_run().site.machine->placement().ranks());
  std::map<std::string_view, Tally> tallies;
  std::map<std::tuple<Collective, int, std::string>, AlgorithmUse> algorithms;
  std::vector<std::string> fallbacks;
  std::string failure;
};

Records& records() {
  static Records all;
  return all;
}

RankRecord& own_record() { return records().ranks[index(own_rank())]; }

Seconds processor_time() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return Seconds(static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec));
}

void answer(const Profile& profile) {
  static_cast<void>(std::fflush(nullptr));
  static_cast<void>(Descriptor(attached_output).write_all(encode(profile)));
}

}  // namespace

const ProgramRun& program_run() {
  static const ProgramRun run = decode_program_run(Descriptor(attached_input).read_from_start());
  return run;
}

Bytes eager_threshold() { return program_run().site.machine->transport().largest_eager_limit(); }

Tally& tally_for(std::string_view name) {
  return records()
      .tallies.try_emplace(name, Tally{.name = name, .calls = 0, .times = std::vector<Seconds>(records().ranks.size())})
      .first->second;
}

Pause::Pause(Tally* tally) : rank_(own_rank()), tally_(tally) {
  RankRecord& record = records().ranks[index(rank_)];
  if (record.depth++ > 0) return;
  const ProgramRun& run = program_run();
  if (run.compute_factor > 0 && record.start && !record.end)
    spend(run.site.machine->compute_time((processor_time() - record.computing_since) * run.compute_factor, rank_));
  record.function = tally;
  since_ = simulated_time() + record.clock_correction;
  if (tally != nullptr) set_in_library(true);
}

Pause::~Pause() {
  RankRecord& record = records().ranks[index(rank_)];
  if (--record.depth > 0) return;
  record.function = nullptr;
  if (tally_ != nullptr) {
    set_in_library(false);
    ++tally_->calls;
    tally_->times[index(rank_)] += simulated_time() + record.clock_correction - since_;
  }
  if (program_run().compute_factor > 0) record.computing_since = processor_time();
}

const std::optional<Calibration>& calibration() {
  static const std::optional<Calibration> read = read_calibration(program_run().site.machine->platform());
  return read;
}

void correct_clock(Seconds by) { own_record().clock_correction += by; }

Seconds clock_correction() { return own_record().clock_correction; }

void note_clock_reading() {
  constexpr int free_readings = 1000;
  RankRecord& record = own_record();
  record.same_readings = simulated_time() == record.last_reading ? record.same_readings + 1 : 0;
  // Steps of a thousandth of the wait so far end even a long one soon, and overshoot it by no more.
  if (record.same_readings > free_readings)
    spend(Seconds(1e-9 * std::pow(1.001, record.same_readings - free_readings)));
  record.last_reading = simulated_time();
}

void pause_in_poll() {
  RankRecord& record = own_record();
  record.polls = simulated_time() == record.last_poll ? record.polls + 1 : 1;
  spend(poll_time * static_cast<double>(record.polls));
  record.last_poll = simulated_time();
}

void end_polling() { own_record().polls = 0; }

void require_initialized() {
  const RankRecord& record = own_record();
  if (!record.start || record.end) throw InputError("it comes before MPI_Init or after MPI_Finalize");
}

void start_timing() { own_record().start = simulated_time(); }

void end_timing() {
  if (RankRecord& record = own_record(); !record.end) record.end = simulated_time() + record.clock_correction;
}

void note_algorithm(const Shape& shape, const Choice& choice) {
  const Decision decision = decide(choice, shape);
  for (const std::string& fallback : decision.fallbacks) add_once(records().fallbacks, fallback);
  std::string name = to_string(decision.actual);
  if (!decision.parts.empty()) name += " = " + join(decision.parts, " + ");
  const AlgorithmUse first{.collective = std::string(traits(shape.called()).name),
                           .algorithm = name,
                           .ranks = shape.ranks,
                           .smallest = shape.bytes,
                           .largest = shape.bytes};
  AlgorithmUse& use = records().algorithms.try_emplace({shape.called(), shape.ranks, name}, first).first->second;
  use.smallest = std::min(use.smallest, shape.bytes);
  use.largest = std::max(use.largest, shape.bytes);
  ++use.calls;
}

void end_rank(int status) {
  end_timing();
  if (status != 0 && records().failure.empty())
    records().failure = fmt::format("rank {} ended with status {}", index(own_rank()), status);
  meet();
}

void report() {
  const Records& all = records();
  const double ranks = static_cast<double>(all.ranks.size());
  Profile profile{all.failure.empty() ? Profile::End::Finished : Profile::End::Failed, all.failure};
  for (const RankRecord& rank : all.ranks) {
    const Seconds time = rank.start && rank.end ? *rank.end - *rank.start : Seconds(0);
    profile.time = std::max(profile.time, time);
    profile.mean_time += time / ranks;
  }
  for (const auto& [name, tally] : all.tallies) {
    const auto [least, most] = std::ranges::minmax(tally.times);
    const Seconds mean = sum_of(tally.times) / ranks;
    if (tally.calls > 0) profile.functions.push_back({std::string(name), tally.calls, least, most, mean});
  }
  std::ranges::stable_sort(profile.functions, std::greater(), &FunctionTime::mean);
  for (const auto& [key, use] : all.algorithms) profile.algorithms.push_back(use);
  std::ranges::stable_sort(profile.algorithms, {},
                           [](const AlgorithmUse& use) { return std::tuple(use.collective, use.ranks, use.smallest); });
  profile.fallbacks = all.fallbacks;
  answer(profile);
}

void fail(const std::string& cause) {
  answer({Profile::End::Failed, cause});
  _exit(0);
}

void fail_in_call(std::string_view function, std::string_view cause) {
  fail(fmt::format("{} on rank {}: {}", function, index(own_rank()), cause));
}

void refuse(const std::string& cause) {
  answer({Profile::End::Refused, cause});
  _exit(0);
}

void fail_by_signal(int signal) {
  // SimGrid's reason for an abort is still in a buffer.
  static_cast<void>(std::fflush(nullptr));
  const Tally* function = own_record().function;
  fail(fmt::format("rank {} crashed{}: {}", index(own_rank()),
                   function != nullptr ? fmt::format(" in {}", function->name) : "", strsignal(signal)));
}

void fail_in_deadlock() {
  if (!records().failure.empty()) fail(records().failure + ", and others wait for it");
  std::map<std::string, std::vector<int>> by_state;
  for (int rank = 0; const RankRecord& record : records().ranks) {
    const std::string state = record.function != nullptr ? fmt::format("in {}", record.function->name)
                              : record.end               ? "at the end"
                              : record.start             ? "in another call"
                                                         : "in MPI_Init";
    by_state[state].push_back(rank++);
  }
  std::vector<std::string> states;
  states.reserve(by_state.size());
  for (const auto& [state, ranks] : by_state) {
    states.push_back(ranks.size() == 1 ? fmt::format("rank {} is {}", ranks.front(), state)
                                       : fmt::format("rank {} and {} are {}", ranks.front(),
                                                     counted(std::ssize(ranks) - 1, "other"), state));
  }
  fail("deadlock: " + join(states, "; "));
}

}  // namespace collsim::smpi::exec
