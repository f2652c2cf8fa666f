#include "engines/flow/flow_engine.hpp"

#include <absl/container/flat_hash_map.h>

#include "core/error.hpp"
#include "core/parallel.hpp"
#include "engines/flow/connections.hpp"
#include "engines/flow/lossless.hpp"
#include "engines/flow/max_min.hpp"
#include "engines/flow/recent_costs.hpp"
#include "engines/flow/scheduler.hpp"
#include "engines/flow/send_queues.hpp"
#include "platform/working_sets.hpp"
#include "programs/all_jobs.hpp"

namespace collsim {
namespace flow {
namespace {

/// A rank that never waits is paused after this many steps, so that it does not post its whole future at once.
constexpr int steps_per_turn = 256;
constexpr std::size_t ranks_in_cache = 2048;
constexpr int messages_per_report = 1 << 14;

[[noreturn, gnu::noinline]] void fail_for_unknown_peer(Rank own, Rank peer) {
  throw InternalError("rank {} has a message with rank {}, which does not exist", index(own), static_cast<int>(peer));
}

/// Takes each rank through its steps, and its messages through the network. An unobserved run pays nothing for the
/// hooks.
template <SharingRule Network, bool IsObserved>
class Simulation : Scheduler {
 public:
  explicit Simulation(const Play& play)
      : Scheduler(play),
        machine_(play.machine),
        monitor_(play.monitor),
        rank_count_(ranks_.size()),
        has_endless_ranks_(play.timed_ranks.value_or(std::ssize(ranks_)) < std::ssize(ranks_)),
        costs_(machine_),
        network_(machine_),
        working_sets_(machine_),
        matcher_(messages_, machine_.placement().ranks()),
        send_queues_(machine_.placement().ranks()) {}

  Clocks run() {
    for (int rank = 0; rank < std::ssize(ranks_); ++rank) {
      monitor_.throw_if_cancelled();
      advance(Rank{rank});
    }
    std::vector<MessageId> arrived;
    for (Seconds now = next_time(); now != never; now = next_time()) {
      monitor_.throw_if_cancelled();
      if (has_endless_ranks_ && have_timed_ranks_ended()) break;
      arrived.clear();
      network_.collect_ended(now, arrived);
      arrive_all(arrived, now);
      events_.pop_until(now + instant, [&](Event event) {
        ++clocks_.solver.events;
        if (event.message == MessageId::None) {
          advance(event.rank);
        } else if (event.from == in_no_order || send_queues_.admit(event.from, event.to, event.message)) {
          network_.start(event.bundle, event.message, event.wire_bytes, now);
        }
      });
      network_.settle(now);
    }
    clocks_.solver += network_.counts();
    clocks_.solver.events += arrivals_;
    Clocks clocks = read_clocks();
    if (messages_.in_use() > 0 && !has_endless_ranks_)
      throw InternalError("{} messages were left unmatched, or never waited for", messages_.in_use());
    return clocks;
  }

 private:
  Seconds next_time() {
    if (branches_.has_starts()) {
      start_branches();
      send_queues_.make_room_for(static_cast<Rank>(ranks_.size() - 1));
    }
    const auto fetch = [this](const Event& event) {
      if (event.message == MessageId::None) return;
      network_.prefetch(event.bundle, event.message);
      if (event.from != in_no_order) send_queues_.prefetch(event.from, event.to);
    };
    return std::min(events_.next_time(fetch), network_.next_end());
  }

  void require_peer(Rank own, Rank peer) const {
    if (static_cast<std::size_t>(peer) >= rank_count_) [[unlikely]]
      fail_for_unknown_peer(own, peer);
  }

  /// Finds or makes the message for one side's post.
  MessageId post(Rank from, Rank to, Context context, Bytes size, bool as_sender, bool& is_first) {
    const MessageId id = matcher_.match(from, to, context, as_sender, is_first);
    Message& message = messages_[id];
    if (is_first) {
      message.size = size;
      message.from = from;
      message.to = to;
    } else if (message.size != size) {
      throw InternalError("rank {} and rank {} disagree on the size of a message", index(from), index(to));
    }
    return id;
  }

  /// The two numbers of the queue in which it waits for earlier messages. A channel has its own.
  [[nodiscard]] std::pair<Rank, Rank> queue_of(MessageId id, const Message& message) const {
    if (!message.is_in_order) return {in_no_order, message.to};
    if (message.has_slot) [[unlikely]]
      return {static_cast<Rank>(connections_.of(id)), Rank{}};
    return {branches_.rank_of(message.from), branches_.rank_of(message.to)};
  }

  void launch(MessageId id, Seconds time) {
    const Message& message = messages_[id];
    const auto [from, to] = queue_of(id, message);
    if (message.has_slot) [[unlikely]]
      time = connections_.in_turn(id, time);
    events_.push(time,
                 {.message = id, .bundle = message.bundle, .from = from, .to = to, .wire_bytes = message.wire_bytes});
  }

  MessageId post_send(Rank self, RankState& rank, const Move& move) {
    const Rank from = branches_.rank_of(self);
    require_peer(from, move.to);
    const RecentCosts::Entry& known = costs_.of(from, move);
    const MessageCost& cost = known.cost;
    const Activity sending = cost.is_on_channel ? Activity::Copy : Activity::SendOverhead;
    spend(self, rank, sending, cost.send_overhead);
    if (known.weight.messages > 1) [[unlikely]]
      network_.coarsen(known.weight.messages);
    if (rank.is_clocked) {
      clocks_.messages += known.weight.messages;
      if (++clocked_sends_ % messages_per_report == 0) report_progress();
    }
    bool is_first = false;
    const MessageId id = post(from, move.to, move.context, move.sent, true, is_first);
    Message& message = messages_[id];
    message.from = self;
    message.is_sent = true;
    message.is_eager = cost.eager && !move.synchronous;
    message.wire_bytes = known.wire_bytes;
    message.is_in_order = cost.in_order;
    if (cost.is_on_channel) [[unlikely]]
      fill_slot(rank, {from, move.to, move.context}, id);
    message.bundle = network_.reserve(from, move.to, cost.path_type);
    const Seconds delay = network_.transit(message.bundle).delay(cost);
    message.pending = message.is_eager ? cost.receive_overhead : delay;
    message.overlapped_copy = static_cast<float>(cost.overlapped_copy.value());
    message.time = message.is_eager ? rank.now : std::max(message.time, rank.now);
    if (IsObserved && is_observed(self))
      observer_->sent(id, {.from = from,
                           .to = move.to,
                           .size = move.sent,
                           .time = rank.now,
                           .is_eager = message.is_eager,
                           .is_clocked = rank.is_clocked,
                           .cost = cost,
                           .transit = network_.transit(message.bundle),
                           .sender = self});
    if (message.is_eager || !is_first) launch(id, message.time + delay);
    if (cost.is_on_channel || cost.copies > 1) [[unlikely]]
      spend(self, rank, sending, cost.busy_after);
    return id;
  }

  /// A synchronous send on a channel takes no slot, and waits in no queue.
  [[gnu::noinline]] void fill_slot(RankState& rank, Pair pair, MessageId id) {
    Message& message = messages_[id];
    rank.has_filled_slot = message.has_slot = message.is_in_order = message.is_eager;
    if (message.has_slot) send_queues_.make_room_for(static_cast<Rank>(connections_.fill(pair, id)));
  }

  [[gnu::noinline]] void empty_slot(MessageId id, Seconds time) {
    if (const std::optional<Rank> sender = connections_.empty(id, time)) events_.push(time, {.rank = *sender});
  }

  [[gnu::noinline]] bool wait_for_slot(Rank id, RankState& rank) {
    const std::optional<Seconds> since = connections_.free_since(connections_.of(rank.own_send), id);
    if (since) spend(id, rank, Activity::HeldBack, std::max(Seconds(0), *since - rank.now));
    return since.has_value();
  }

  [[gnu::noinline]] bool use_buffers(Rank id, RankState& rank, Bytes on_node) {
    if (rank.now > Seconds(0) && !catch_up(id, rank)) return false;
    for (const NewCapacity memory : working_sets_.use(id, on_node))
      network_.set_memory_rate(memory, machine_.copy_rate(id));
    return true;
  }

  MessageId post_receive(Rank self, const RankState& rank, const Move& move) {
    const Rank to = branches_.rank_of(self);
    require_peer(to, move.from);
    bool is_first = false;
    const MessageId id = post(move.from, to, move.context, move.received, false, is_first);
    Message& message = messages_[id];
    message.to = self;
    if (IsObserved && is_observed(self)) observer_->posted_receive(id, self, rank.now);
    if (message.is_eager) return id;
    message.time = std::max(message.time, rank.now);
    if (!is_first) launch(id, message.time + message.pending);
    return id;
  }

  /// A large job does not fit in the cache, so what each arrival needs is fetched ahead, in three stages.
  void arrive_all(std::span<const MessageId> arrived, Seconds now) {
    constexpr std::ptrdiff_t lead = 6;
    const std::ptrdiff_t count = std::ssize(arrived);
    if (ranks_.size() <= ranks_in_cache) {
      for (const MessageId id : arrived) arrive(id, now);
      return;
    }
    const auto fetch_ranks = [&](std::ptrdiff_t nth) {
      const Message& message = messages_[arrived[nth]];
      __builtin_prefetch(&ranks_[index(message.from)]);
      __builtin_prefetch(&ranks_[index(message.to)]);
      send_queues_.prefetch(message.from, message.to);
    };
    const auto fetch_move = [&](Rank rank) {
      __builtin_prefetch(&ranks_[index(rank)].agenda.current(moves_[index(rank)]) + 1);
    };
    const auto fetch_moves = [&](std::ptrdiff_t nth) {
      fetch_move(messages_[arrived[nth]].from);
      fetch_move(messages_[arrived[nth]].to);
    };
    for (std::ptrdiff_t nth = 0; nth < std::min(count, 2 * lead); ++nth) fetch_ranks(nth);
    for (std::ptrdiff_t nth = 0; nth < std::min(count, lead); ++nth) fetch_moves(nth);
    for (std::ptrdiff_t nth = 0; nth < count; ++nth) {
      if (nth + 3 * lead < count) __builtin_prefetch(&messages_[arrived[nth + 3 * lead]]);
      if (nth + 2 * lead < count) fetch_ranks(nth + 2 * lead);
      if (nth + lead < count) fetch_moves(nth + lead);
      arrive(arrived[nth], now);
    }
  }

  /// A timed message is half done when it is sent, and done when it has arrived.
  [[gnu::noinline]] void report_progress() {
    const double done = static_cast<double>(clocked_sends_ + std::min(clocked_sends_, arrivals_)) / 2;
    monitor_.advance(done - std::exchange(reported_, done));
  }

  void arrive(MessageId id, Seconds now) {
    Message& message = messages_[id];
    message.has_arrived = true;
    if (++arrivals_ % messages_per_report == 0) report_progress();
    message.time = now;
    if (IsObserved && is_observed(message.from)) observer_->arrived(id, now);
    const Rank receiver = message.to;
    const auto [from, to] = queue_of(id, message);
    if (const MessageId next = message.is_in_order ? send_queues_.release(from, to) : MessageId::None;
        next != MessageId::None)
      network_.start(messages_[next].bundle, next, messages_[next].wire_bytes, now);
    const bool wakes_receiver = message.wakes_receiver;
    if (message.wakes_sender) advance(message.from);
    if (wakes_receiver) advance(receiver);
  }

  void spend(Rank id, RankState& rank, Activity activity, Seconds time) {
    if (IsObserved && is_observed(id)) observer_->worked(id, activity, {rank.now, rank.now + time});
    rank.now += time;
  }

  void wait_for(Rank id, RankState& rank, MessageId message) {
    const Seconds until = std::max(rank.now, messages_[message].time);
    if (IsObserved && is_observed(id)) observer_->waited(id, message, {rank.now, until});
    rank.now = until;
  }

  /// Of the request that the rank's current move belongs to.
  Posted& posted(RankState& rank) {
    if (rank.request == RequestId::None) [[likely]]
      return rank.posted;
    return posted_in_request(rank);
  }
  [[gnu::noinline]] Posted& posted_in_request(const RankState& rank) {
    return in_requests_[{&rank - ranks_.data(), rank.request}];
  }

  void let_go(MessageId id) {
    if (--messages_[id].holders == 0) messages_.release(id);
  }

  // These two are false if the rank has to sleep, and then arrange for it to be woken.
  bool end_send(RankState& rank, MessageId id) {
    Message& message = messages_[id];
    if (!message.is_eager) {
      message.wakes_sender = !message.has_arrived;
      if (message.wakes_sender) return false;
      wait_for(message.from, rank, id);
    }
    let_go(id);
    return true;
  }

  bool end_receive(RankState& rank, MessageId id) {
    Message& message = messages_[id];
    message.wakes_receiver = !message.has_arrived;
    if (message.wakes_receiver) return false;
    const Seconds waited = std::max(Seconds(0), message.time - rank.now);
    wait_for(message.to, rank, id);
    if (message.is_eager) {
      const MessageCost cost{.receive_overhead = message.pending, .overlapped_copy = Seconds(message.overlapped_copy)};
      spend(message.to, rank, Activity::ReceiveOverhead, cost.busy_receiving(waited));
    }
    if (message.has_slot) [[unlikely]]
      empty_slot(id, rank.now);
    let_go(id);
    return true;
  }

  bool end_oldest_send(RankState& rank) {
    if (!end_send(rank, posted(rank).sends.front())) return false;
    posted(rank).sends.pop(messages_);
    return true;
  }

  bool end_oldest_receive(RankState& rank) {
    if (!end_receive(rank, posted(rank).receives.front())) return false;
    posted(rank).receives.pop(messages_);
    return true;
  }

  bool end_either(RankState& rank, const Move& move) {
    messages_[posted(rank).sends.front()].wakes_sender = false;
    *move.send_ended = !end_oldest_receive(rank);
    if (!*move.send_ended) return true;
    const MessageId receive = posted(rank).receives.front();
    if (!end_oldest_send(rank)) return false;
    messages_[receive].wakes_receiver = false;
    return true;
  }

  void fetch_later_matches(Rank id, const RankState& rank) {
    if (!matcher_.is_large() || branches_.is_branch(id)) return;
    const std::span<const Move> moves = rank.agenda.newly_known(moves_[index(id)]);
    for (const Move& move : moves) {
      if (move.kind == Step::Kind::PostSend) matcher_.prefetch({id, move.to, move.context});
      if (move.kind == Step::Kind::PostReceive) matcher_.prefetch({move.from, id, move.context});
    }
    for (const Move& move : moves) {
      if (move.kind == Step::Kind::PostSend) matcher_.prefetch_message({id, move.to, move.context});
      if (move.kind == Step::Kind::PostReceive) matcher_.prefetch_message({move.from, id, move.context});
    }
  }

  /// The part of a step that takes no other rank.
  void begin(Rank id, RankState& rank, const Move& move) {
    using enum Step::Kind;
    rank.doing = move.kind;
    rank.request = move.request;
    switch (move.kind) {
      case Receive: rank.own_receive = post_receive(id, rank, move); break;
      case Exchange: rank.own_receive = post_receive(id, rank, move); [[fallthrough]];
      case Send: rank.own_send = post_send(id, rank, move); break;
      case PostSend: posted(rank).sends.push(messages_, rank.own_send = post_send(id, rank, move)); break;
      case PostReceive: posted(rank).receives.push(messages_, post_receive(id, rank, move)); break;
      case Copy: spend(id, rank, Activity::Copy, move.duration); break;
      case Reduce: spend(id, rank, Activity::Reduce, move.duration); break;
      case Compute: spend(id, rank, Activity::Compute, move.duration); break;
      case Overhead: spend(id, rank, Activity::SendOverhead, move.duration); break;
      case StartClock:
      case StopClock: switch_clock(id, rank, move.kind == StartClock); break;
      case EndLap: end_lap(id, rank, move.lap); break;
      case EndCall: end_call(rank); break;
      case Fork:
      case StartCall: fork(id, rank, move); break;
      default: break;
    }
  }

  /// The rest of it. False if the rank has to sleep; this is then called again when it wakes.
  bool complete(Rank id, RankState& rank, const Agenda::Moves& moves) {
    using enum Step::Kind;
    switch (rank.doing) {
      case Send: return end_send(rank, rank.own_send);
      case Exchange:
        if (rank.own_send != MessageId::None && !end_send(rank, rank.own_send)) return false;
        rank.own_send = MessageId::None;
        [[fallthrough]];
      case Receive: return end_receive(rank, rank.own_receive);
      case WaitSend: return posted(rank).sends.empty() || end_oldest_send(rank);
      case WaitReceive: return posted(rank).receives.empty() || end_oldest_receive(rank);
      case WaitEither: return end_either(rank, rank.agenda.current(moves));
      case WaitAll:
        while (!posted(rank).receives.empty()) {
          if (!end_oldest_receive(rank)) return false;
        }
        [[fallthrough]];
      case WaitSends:
        while (!posted(rank).sends.empty()) {
          if (!end_oldest_send(rank)) return false;
        }
        return true;
      case EndCall: return pass_gate(id, rank);
      case PostSend: return !rank.has_filled_slot || wait_for_slot(id, rank);
      case Join:
      case WaitCall: return join(id, rank);
      case StartCall: return !rank.agenda.current(moves).synchronous;
      case UseBuffers: return use_buffers(id, rank, rank.agenda.current(moves).sent);
      case EnterLibrary:
      case LeaveLibrary:
      case AwaitLibrary: return use_library_gate(id, rank);
      default: return true;
    }
  }

  [[gnu::flatten, gnu::noinline]] void advance(Rank id) {
    RankState& rank = ranks_[index(id)];
    Agenda::Moves& moves = moves_[index(id)];
    for (int turn = 0; turn < steps_per_turn; ++turn) {
      if (!complete(id, rank, moves)) return;
      rank.has_finished = !rank.agenda.go_on(moves, machine_, branches_.rank_of(id));
      if (rank.has_finished) {
        if (branches_.is_branch(id)) end_branch(id, rank.now);
        return;
      }
      fetch_later_matches(id, rank);
      begin(id, rank, rank.agenda.current(moves));
    }
    events_.push(rank.now, {.rank = id});
  }

  const Machine& machine_;
  const Monitor& monitor_;
  std::size_t rank_count_;
  bool has_endless_ranks_;
  RecentCosts costs_;
  Network network_;
  WorkingSets working_sets_;
  MessagePool messages_;
  Matcher matcher_;
  SendQueues send_queues_;
  absl::flat_hash_map<std::pair<std::ptrdiff_t, RequestId>, Posted> in_requests_;
  Connections connections_;
  std::int64_t clocked_sends_ = 0;
  std::int64_t arrivals_ = 0;
  double reported_ = 0;
};

}  // namespace
}  // namespace flow

Clocks play_on_flow(const Play& play) {
  using flow::LosslessSharing;
  using flow::MaxMinSharing;
  // Its solver takes far longer than the hooks do.
  if (play.machine.platform().fabric.spreads_congestion) return flow::Simulation<LosslessSharing, true>(play).run();
  return play.observer != nullptr ? flow::Simulation<MaxMinSharing, true>(play).run()
                                  : flow::Simulation<MaxMinSharing, false>(play).run();
}

Timing run_on_flow(const Job& job, const Monitor& monitor, flow::Observer* observer) {
  const AllJobs jobs(job);
  try {
    return jobs.summarise(play_on_flow({.machine = jobs.machine(),
                                        .steps = [&jobs](int rank) { return jobs.steps(rank); },
                                        .timed_ranks = jobs.timed_ranks(),
                                        .monitor = monitor,
                                        .observer = observer}));
  } catch (const Deadlock& deadlock) {
    job.program->blame_deadlock(deadlock.stuck);
    throw;
  }
}

}  // namespace collsim
