#include "analysis/explain/timeline.hpp"

#include <array>

#include "core/error.hpp"
#include "core/lists.hpp"
#include "programs/workload/rank_set.hpp"
#include "simulation/simulate.hpp"

namespace collsim {
namespace {

constexpr int most_ranks_traced = 4096;

class TimelineRecorder final : public flow::Observer {
 public:
  TimelineRecorder(Timeline& timeline, int ranks)
      : timeline_(timeline),
        is_shown_(ranks),
        call_started_(ranks),
        rank_of_(ranks),
        is_followed_(ranks, true),
        has_branch_(ranks) {
    for (int rank = 0; rank < ranks; ++rank) rank_of_[rank] = Rank{rank};
    for (const Rank rank : timeline.ranks) is_shown_[index(rank)] = true;
  }

  void worked(Rank rank, flow::Activity activity, flow::Interval interval) override {
    constexpr std::array<std::string_view, 6> names{"send", "receive", "copy", "reduce", "compute", "held back"};
    add({.rank = rank, .name = names[index(activity)], .from = interval.from, .until = interval.until});
  }

  void sent(flow::MessageId id, const flow::Sending& sending) override {
    if (index(id) >= in_flight_.size()) in_flight_.resize(index(id) + 1);
    in_flight_[index(id)] = {.from = sending.from,
                             .to = sending.to,
                             .size = sending.size,
                             .is_eager = sending.is_eager,
                             .posted = sending.time};
  }

  void posted_receive(flow::MessageId /*id*/, Rank /*rank*/, Seconds /*time*/) override {}

  void arrived(flow::MessageId id, Seconds time) override { in_flight_[index(id)].arrived = time; }

  void waited(Rank rank, flow::MessageId id, flow::Interval interval) override {
    Timeline::Message& message = in_flight_[index(id)];
    const bool is_receiver = rank_of_[index(rank)] == message.to;
    add({.rank = rank,
         .name = is_receiver ? "wait for receive" : "wait for send",
         .from = interval.from,
         .until = interval.until,
         .peer = is_receiver ? message.from : message.to});
    message.taken = interval.until;
    if (is_receiver && (is_shown_[index(message.from)] || is_shown_[index(message.to)]) && has_room(interval.until))
      timeline_.messages.push_back(message);
  }

  void switched_clock(Rank rank, bool is_running, Seconds time) override {
    if (is_running) {
      call_started_[index(rank)] = time;
    } else {
      add({.rank = rank, .name = "call", .from = call_started_[index(rank)], .until = time});
    }
  }

  /// A rank has one track, so it shows the first of its branches, and the messages of all.
  void forked(Rank rank, Rank branch) override {
    rank_of_.resize(std::max(rank_of_.size(), index(branch) + 1));
    is_followed_.resize(rank_of_.size());
    rank_of_[index(branch)] = rank;
    is_followed_[index(branch)] = !has_branch_[index(rank)];
    has_branch_[index(rank)] = true;
  }

  void joined(Rank rank, flow::Interval /*interval*/) override { has_branch_[index(rank)] = false; }

 private:
  bool has_room(Seconds time) {
    if (!timeline_.cut_at && timeline_.slices.size() + timeline_.messages.size() >= most_timeline_entries)
      timeline_.cut_at = time;
    return !timeline_.cut_at;
  }

  void add(Timeline::Slice slice) {
    if (!is_followed_[index(slice.rank)] || (index(slice.rank) < has_branch_.size() && has_branch_[index(slice.rank)]))
      return;
    slice.rank = rank_of_[index(slice.rank)];
    if (is_shown_[index(slice.rank)] && slice.until > slice.from && has_room(slice.from))
      timeline_.slices.push_back(slice);
  }

  Timeline& timeline_;
  std::vector<bool> is_shown_;
  std::vector<Seconds> call_started_;
  /// For ranks and branches.
  std::vector<Rank> rank_of_;
  std::vector<bool> is_followed_;
  std::vector<bool> has_branch_;
  std::vector<Timeline::Message> in_flight_;
};

}  // namespace

std::vector<Rank> parse_traced_ranks(std::string_view text, int ranks) {
  std::vector<Rank> chosen = mapped(parse_rank_set(text, ranks), [&](const int rank) { return Rank{rank}; });
  if (std::ssize(chosen) > most_ranks_traced)
    throw InputError("that is more than the limit of {} ranks", most_ranks_traced);
  return chosen;
}

Timeline record_timeline(const Job& job, std::vector<Rank> ranks, const Monitor& monitor) {
  Timeline timeline{std::move(ranks)};
  TimelineRecorder recorder(timeline, job.machine->placement().ranks());
  observe(job, &recorder, monitor);
  return timeline;
}

}  // namespace collsim
