// The rank that sends most stands for all. Its messages become exchanges on the grid, and its repetitions loops.

#include <bit>
#include <cmath>

#include "analysis/derive/derive.hpp"
#include "analysis/derive/loops.hpp"
#include "analysis/what_ifs.hpp"
#include "core/quantity.hpp"
#include "core/text.hpp"
#include "programs/recording/recorded_program.hpp"
#include "programs/workload/workload.hpp"

namespace collsim {
namespace {

/// Nobody would read more.
constexpr std::size_t most_items = 1000;

struct RankTotals {
  std::vector<double> sends;
  std::vector<double> collectives;
  double mean_computation = 0;
  double mean_message = 0;
};

RankTotals totals_of(const Recording& recording) {
  RankTotals totals{.sends = std::vector<double>(recording.ranks()),
                    .collectives = std::vector<double>(recording.ranks())};
  for (const RecordedPhase& phase : recording.phases()) {
    if (!phase.example.sends() && !phase.example.is_collective()) continue;
    std::vector<double>& counts = phase.example.sends() ? totals.sends : totals.collectives;
    std::ranges::transform(counts, phase.calls_of_ranks, counts.begin(),
                           [](double sum, std::int64_t more) { return sum + static_cast<double>(more); });
    totals.mean_message += phase.example.sends() ? phase.bytes : 0;
  }
  totals.mean_message /= std::max(1.0, sum_of(totals.sends));
  for (const Seconds own : recording.computation()) totals.mean_computation += own.value() / recording.ranks();
  return totals;
}

/// A corner of a grid that is not periodic has 7 of a middle rank's 26 neighbours.
void require_alike_ranks(const Recording& recording, const RankTotals& totals) {
  constexpr double most_ratio = 4;
  /// Fewer are a start-up that one rank leads.
  constexpr double few_calls = 10;
  for (const auto& [counts, noun] :
       {std::pair(&totals.sends, "sends"), std::pair(&totals.collectives, "collectives")}) {
    const auto [fewest, most] = std::ranges::minmax_element(*counts);
    if (*most > most_ratio * *fewest + few_calls)
      fail_as_irregular(recording, fmt::format("rank {} makes {} {}, and rank {} makes {}", most - counts->begin(),
                                               *most, noun, fewest - counts->begin(), *fewest));
  }
}

/// Turns the calls of one rank into items.
class ItemMaker {
 public:
  ItemMaker(const Recording& recording, const ProcessGrid& grid, int rank)
      : recording_(recording), grid_(grid), rank_(rank) {}

  std::vector<LoopItem> make(const Monitor& monitor) {
    CallReader reader(recording_.archive().store, recording_.archive().calls_of_ranks[rank_]);
    while (const RecordedCall* call = reader.next()) {
      monitor.throw_if_cancelled();
      computation_ += call->computation;
      requests_ += call->is_pending() ? 1 : call->kind == RecordedCall::Kind::Wait ? -1 : 0;
      if (const std::optional<ProcessGrid::Offset> offset =
              call->sends() && call->peer != rank_ ? offset_between(grid_, rank_, call->peer) : std::nullopt)
        add_send(*call, *offset);
      if (requests_ == 0 || call->is_collective()) add_exchanges();
      if (call->is_collective()) add_collective(*call);
      blocks_sent_ = call->is_block() ? blocks_sent_ + (call->kind == RecordedCall::Kind::BlockSent ? 1 : 0) : 0;
    }
    return loops_.items();
  }

  /// After the last item.
  [[nodiscard]] double computation_left() const { return computation_; }

 private:
  void add(LoopItem item, std::uint64_t detail) {
    item.form = mix(mix(index(item.collective), item.dimension), detail);
    item.computation = std::exchange(computation_, 0);
    loops_.append(std::move(item));
    if (loops_.items().size() > most_items)
      fail_as_irregular(recording_, fmt::format("with its loops folded, it has over {} different steps", most_items));
  }

  /// Sizes change from one iteration to the next, so only the function tells one exchange from another.
  void add_send(const RecordedCall& call, ProcessGrid::Offset offset) {
    if (sends_.empty()) function_ = std::hash<std::string>()(recording_.phases()[call.label].name);
    sends_.emplace_back(offset, call.size);
  }

  void add_collective(const RecordedCall& call) {
    const std::vector<Rank>& members = recording_.archive().members_of(call.channel);
    if (members.size() == 1) return;
    const double size = recording_.operation_of(call).bytes.real();
    if (call.collective == Collective::Alltoallv && blocks_sent_ > 0 && 2 * blocks_sent_ + 1 < std::ssize(members))
      fail_as_irregular(recording_, "most blocks of an alltoallv are empty");
    const bool is_on_all = std::ssize(members) == recording_.ranks();
    add({.collective = call.collective,
         .dimension = is_on_all ? -1 : dimension_of(grid_, members).value_or(-1),
         .sizes = {size}},
        call.label);
  }

  /// For the sends that were in flight together.
  void add_exchanges() {
    if (sends_.empty()) return;
    std::array<double, 3> bytes{};
    std::array<double, 3> counts{};
    unsigned dimensions = 0;
    for (const auto& [offset, size] : sends_) {
      const std::ptrdiff_t crossed = std::ssize(offset) - std::ranges::count(offset, 0);
      bytes[crossed - 1] += size.real();
      ++counts[crossed - 1];
      for (std::size_t dimension = 0; dimension < offset.size(); ++dimension)
        dimensions |= offset[dimension] != 0 ? 1U << dimension : 0;
    }
    const bool is_halo = !std::has_single_bit(dimensions);
    // Several messages to each neighbour, as for several fields, are that many exchanges.
    const double neighbours = is_halo ? 2.0 * static_cast<double>(grid_.extents.size()) : std::min(2.0, counts[0]);
    LoopItem item{.collective = is_halo         ? Collective::Halo
                                : counts[0] > 1 ? Collective::Exchange
                                                : Collective::Sendrecv,
                  .dimension = is_halo ? -1 : std::countr_zero(dimensions)};
    std::ranges::transform(bytes, counts, item.sizes.begin(),
                           [](double sum, double count) { return sum / std::max(1.0, count); });
    for (long left = std::max(1L, std::lround(counts[0] / neighbours)); left > 0; --left)
      add(item, function_ + (counts[1] > 0 ? 1 : 0) + (counts[2] > 0 ? 2 : 0));
    sends_.clear();
  }

  const Recording& recording_;
  const ProcessGrid& grid_;
  int rank_;
  LoopFinder loops_;
  double computation_ = 0;
  int requests_ = 0;
  int blocks_sent_ = 0;
  std::size_t function_ = 0;
  std::vector<std::pair<ProcessGrid::Offset, Bytes>> sends_;
};

struct StepWriter {
  [[nodiscard]] Setting call_of(const LoopItem& item) const {
    const auto mean = [&](std::size_t nth) { return item.sizes[nth] / static_cast<double>(item.calls); };
    Setting step = collective_step(item.collective, mean(0), item.dimension < 0 ? ranks : grid.extents[item.dimension]);
    const std::size_t dimensions = grid.extents.size();
    if (item.collective == Collective::Halo || (item.dimension >= 0 && dimensions > 1)) step.put("grid", dimensions);
    if (item.dimension >= 0 && dimensions > 1) step.put("along", std::array{'x', 'y', 'z'}[item.dimension]);
    if (item.collective == Collective::Halo && !grid.is_periodic) step.put("periodic", "no");
    for (std::size_t crossed = 2; crossed <= dimensions; ++crossed) {
      if (mean(crossed - 1) > 0)
        step.put(crossed == dimensions ? "corner" : "edge",
                 format_size_tightly(Bytes(std::llround(std::min(mean(crossed - 1), mean(0))))));
    }
    return step;
  }

  /// `last` is the computation after them. One that is too short to matter joins the next.
  [[nodiscard]] std::vector<Setting> steps_of(const std::vector<LoopItem>& items, double last) const {
    constexpr Seconds shortest{5e-6};
    std::vector<Setting> steps;
    Seconds owed;
    const auto compute = [&](double more, Seconds least) {
      owed += Seconds(more * compute_factor);
      if (owed > least) steps.push_back(compute_step(std::exchange(owed, {}), spread));
    };
    for (const LoopItem& item : items) {
      compute(item.computation / static_cast<double>(item.calls), shortest);
      steps.push_back(item.body.empty() ? call_of(item) : repeated(item.turns, steps_of(item.body, 0)));
    }
    compute(last, Seconds(0));
    return steps;
  }

  ProcessGrid grid;
  int ranks = 0;
  double compute_factor = 1;
  double spread = 0;
};

/// With the loops written out.
std::int64_t count_items(const std::vector<LoopItem>& items) {
  std::int64_t count = 0;
  for (const LoopItem& item : items) count += item.body.empty() ? item.calls : count_items(item.body);
  return count;
}

/// The powers of the rank count that its computation and its messages follow.
Setting scaling_between(const Recording& smallest, const Recording& largest) {
  constexpr double same_within = 0.2;
  const RankTotals small = totals_of(smallest);
  const RankTotals large = totals_of(largest);
  if (smallest.ranks() == largest.ranks())
    throw InputError("the recordings all have {}; give one, or some with different rank counts",
                     counted(largest.ranks(), "rank"));
  if (std::abs(small.collectives.front() - large.collectives.front()) > same_within * large.collectives.front())
    throw InputError(
        "the recordings have {} and {} collectives, so they are not of one program with as many iterations",
        small.collectives.front(), large.collectives.front());
  const auto power = [&](double from, double to) {
    return fmt::format(
        "{:.2f}", from > 0 && to > 0 ? std::log(to / from) / std::log(1.0 * largest.ranks() / smallest.ranks()) : 0);
  };
  Setting scaling;
  scaling.put("compute", power(small.mean_computation, large.mean_computation));
  scaling.put("messages", power(small.mean_message, large.mean_message));
  return scaling;
}

/// By how much the program waits for its slowest ranks.
double imbalance_of(const Job& job, const Monitor& monitor) {
  const Timing timing = on_ideal_network(job, false, monitor);
  return (timing.max - (timing.mean - job.program->communication_time(timing))).value();
}

/// Steps lose the order of messages between ranks, as in a wavefront. The times show whether that mattered.
std::string compare_with_recording(const Recording& recording, const Job& replay, const Job& workload,
                                   const Monitor& monitor) {
  constexpr double most_difference = 0.2;
  const auto time_of = [&](const Job& job) { return simulate_variant(job, false, monitor).max; };
  const Seconds recorded = time_of(replay);
  const double difference = recorded > Seconds(0) ? time_of(workload) / recorded - 1 : 0;
  const std::string words =
      fmt::format("on {}, these steps take {:.1f}% {} than the recording's replay", replay.machine->platform().name,
                  100 * std::abs(difference), difference < 0 ? "less" : "more");
  if (std::abs(difference) > most_difference) fail_as_irregular(recording, "as exchanges and collectives " + words);
  return as_sentence(words);
}

}  // namespace

DerivedWorkload derive_workload(std::vector<std::shared_ptr<const Recording>> recordings, bool keeps_jitter,
                                JobFactory& factory, const Monitor& monitor) {
  std::ranges::sort(recordings, {}, &Recording::ranks);
  const Recording& recording = *recordings.back();
  DerivedWorkload workload{.ranks = recording.ranks(), .assumptions = recording.notes()};
  if (recordings.size() > 1) workload.scaling = scaling_between(*recordings.front(), recording);
  const RankTotals totals = totals_of(recording);
  require_alike_ranks(recording, totals);
  const int rank = static_cast<int>(std::ranges::max_element(totals.sends) - totals.sends.begin());
  StepWriter writer{.grid = grid_of(recording, workload.assumptions), .ranks = recording.ranks()};
  if (const double own = recording.computation()[rank].value(); own > 0)
    writer.compute_factor = totals.mean_computation / own;
  ItemMaker maker(recording, writer.grid, rank);
  const std::vector<LoopItem> items = maker.make(monitor);
  workload.assumptions.emplace_back(
      "Each step has its mean time and size. No communication overlaps with computation.");
  const std::string origin = "the workload of " + printable(recording.archive().anchor.string());
  if (count_items(items) > most_workload_steps / 2)
    throw InputError("{} would have more than the limit of {} steps; record fewer iterations", origin,
                     most_workload_steps);

  const Site& site = factory.site({.ranks = recording.ranks(), .ranks_per_node = factory.usual_ranks_per_node("")}, "");
  const Job replay{.machine = site.machine, .program = RecordedProgram(recordings.back(), site.world, site.library)};
  const auto with_spread = [&](double spread) {
    writer.spread = spread;
    workload.steps = {
        .kind = Setting::Kind::List, .origin = origin, .children = writer.steps_of(items, maker.computation_left())};
    return Job{.machine = site.machine, .program = Workload(workload.steps, site.world, site.library)};
  };
  // The spread is the one with which the ranks wait for each other as long as they did. That wait is about linear in
  // it.
  constexpr double trial_spread = 0.25;
  const double with_trial = imbalance_of(with_spread(trial_spread), monitor);
  const auto with_wait = [&](double time) {
    return with_spread(with_trial > 0 ? trial_spread * time / with_trial : 0);
  };
  const double whole_wait = imbalance_of(replay, monitor);
  workload.assumptions.push_back(compare_with_recording(recording, replay, with_wait(whole_wait), monitor));
  constexpr double notable_spread = 0.1;
  if (!keeps_jitter) {
    with_wait(std::min(whole_wait, std::ranges::max(recording.computation()).value() - totals.mean_computation));
    workload.assumptions.back() = "The 'spread' is only what the ranks' computation differs by over the whole run.";
  } else if (writer.spread > notable_spread) {
    workload.assumptions.push_back(
        fmt::format("The ranks' computation differs by {:.0f}%. If they shared cores, that is mostly noise, which "
                    "--no-jitter leaves out.",
                    100 * std::min(1.0, writer.spread)));
  }
  return workload;
}

}  // namespace collsim
