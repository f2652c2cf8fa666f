#include "engines/flow/flow_engine.hpp"

#include <absl/container/flat_hash_map.h>

#include "core/error.hpp"
#include "core/parallel.hpp"
#include "engines/flow/branches.hpp"
#include "engines/flow/connections.hpp"
#include "engines/flow/event_queue.hpp"
#include "engines/flow/recent_costs.hpp"
#include "engines/flow/send_queues.hpp"
#include "engines/flow/state.hpp"
#include "platform/working_sets.hpp"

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

/// An unobserved run pays nothing for the hooks, and one of MPI nothing for what only GPUs need.
template <bool IsObserved, bool MayBeOnGpus>
class Simulation {
 public:
  Simulation(const Machine& machine, const std::function<Steps(int)>& program, const Monitor& monitor,
             Observer* observer)
      : machine_(machine),
        monitor_(monitor),
        observer_(observer),
        costs_(machine),
        sharing_(machine),
        working_sets_(machine),
        matcher_(messages_, machine.placement().ranks()),
        send_queues_(machine.placement().ranks()),
        ranks_(machine.placement().ranks()),
        moves_(ranks_.size()),
        stopwatches_(ranks_.size()),
        branches_(machine.placement().ranks()),
        is_on_gpus_(machine.is_on_gpus()) {
    for (int rank = 0; rank < std::ssize(ranks_); ++rank) ranks_[rank].agenda = Agenda(program(rank));
  }

  Clocks run() {
    for (int rank = 0; rank < std::ssize(ranks_); ++rank) {
      monitor_.throw_if_cancelled();
      advance(Rank{rank});
    }
    std::vector<MessageId> arrived;
    for (Seconds now = next_time(); now != never; now = next_time()) {
      monitor_.throw_if_cancelled();
      arrived.clear();
      sharing_.collect_ended(now, arrived);
      arrive_all(arrived, now);
      events_.pop_until(now + instant, [&](Event event) {
        if (event.message == MessageId::None) {
          advance(event.rank);
        } else if (event.from == in_no_order || send_queues_.admit(event.from, event.to, event.message)) {
          sharing_.start(event.bundle, event.message, event.wire_bytes, now);
        }
      });
      sharing_.settle(now);
    }
    return result();
  }

 private:
  [[nodiscard]] bool is_on_gpus() const { return MayBeOnGpus && is_on_gpus_; }

  /// Not from within `advance`, since it moves the ranks' states.
  [[gnu::noinline]] void start_branches() {
    for (Branches::Start& start : branches_.take_starts()) {
      ranks_.resize(std::max(ranks_.size(), index(start.id) + 1));
      moves_.resize(ranks_.size());
      send_queues_.make_room_for(start.id);
      ranks_[index(start.id)] = {
          .agenda = Agenda(std::move(start.steps)), .now = start.time, .is_clocked = start.is_clocked};
      events_.push(start.time, {.rank = start.id});
    }
  }

  Seconds next_time() {
    if (branches_.has_starts()) start_branches();
    const auto fetch = [this](const Event& event) {
      if (event.message == MessageId::None) return;
      sharing_.prefetch(event.bundle, event.message);
      if (event.from != in_no_order) send_queues_.prefetch(event.from, event.to);
    };
    return std::min(events_.next_time(fetch), sharing_.next_end());
  }

  Clocks result() {
    for (const RankState& rank : ranks_) {
      if (!rank.has_finished)
        throw InternalError("deadlock: rank {} waits for a message that never comes",
                            index(branches_.rank_of(static_cast<Rank>(&rank - ranks_.data()))));
    }
    std::ranges::transform(stopwatches_, std::back_inserter(clocks_.totals), &Stopwatch::total);
    if (messages_.in_use() > 0)
      throw InternalError("{} messages were left unmatched, or never waited for", messages_.in_use());
    return std::move(clocks_);
  }

  void require_peer(Rank own, Rank peer) const {
    if (static_cast<std::size_t>(peer) >= stopwatches_.size()) [[unlikely]]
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

  /// The two numbers of the queue in which it waits for earlier messages. A GPU has one for each connection.
  [[nodiscard]] std::pair<Rank, Rank> queue_of(MessageId id, const Message& message) const {
    if (!message.is_in_order) return {in_no_order, message.to};
    if (is_on_gpus()) [[unlikely]]
      return {static_cast<Rank>(connections_.of(id)), Rank{}};
    return {branches_.rank_of(message.from), branches_.rank_of(message.to)};
  }

  void launch(MessageId id, Seconds time) {
    const Message& message = messages_[id];
    const auto [from, to] = queue_of(id, message);
    if (is_on_gpus() && message.is_in_order) [[unlikely]]
      time = connections_.in_turn(id, time);
    events_.push(time,
                 {.message = id, .bundle = message.bundle, .from = from, .to = to, .wire_bytes = message.wire_bytes});
  }

  MessageId post_send(Rank self, RankState& rank, const Move& move) {
    const Rank from = branches_.rank_of(self);
    require_peer(from, move.to);
    const RecentCosts::Entry& known = is_on_gpus() ? costs_.between_gpus(from, move) : costs_.of(from, move);
    const MessageCost& cost = known.cost;
    spend(self, rank, is_on_gpus() ? Activity::Copy : Activity::SendOverhead, cost.send_overhead);
    if (rank.is_clocked && ++clocks_.messages % messages_per_report == 0) report_progress();
    bool is_first = false;
    const MessageId id = post(from, move.to, move.context, move.sent, true, is_first);
    Message& message = messages_[id];
    message.from = self;
    message.is_sent = true;
    message.is_eager = cost.eager && !move.synchronous;
    message.wire_bytes = known.wire_bytes;
    message.is_in_order = cost.in_order;
    if (is_on_gpus()) [[unlikely]]
      fill_slot({from, move.to, move.context}, id);
    message.bundle = sharing_.reserve(from, move.to, cost.way);
    const Seconds delay = sharing_.transit(message.bundle).delay(cost);
    message.pending = message.is_eager ? cost.receive_overhead : delay;
    message.overlapped_copy = static_cast<float>(cost.overlapped_copy.value());
    message.time = message.is_eager ? rank.now : std::max(message.time, rank.now);
    if constexpr (IsObserved)
      observer_->sent(id, {.from = from,
                           .to = move.to,
                           .size = move.sent,
                           .time = rank.now,
                           .is_eager = message.is_eager,
                           .is_clocked = rank.is_clocked,
                           .cost = cost,
                           .transit = sharing_.transit(message.bundle),
                           .sender = self});
    if (message.is_eager || !is_first) launch(id, message.time + delay);
    if (is_on_gpus()) [[unlikely]]
      spend(self, rank, Activity::Copy, cost.busy_after);
    return id;
  }

  /// A synchronous send between GPUs takes no slot, and waits in no queue.
  [[gnu::noinline]] void fill_slot(Pair pair, MessageId id) {
    messages_[id].is_in_order = messages_[id].is_eager;
    if (messages_[id].is_eager) send_queues_.make_room_for(static_cast<Rank>(connections_.fill(pair, id)));
  }

  [[gnu::noinline]] void empty_slot(MessageId id, Seconds time) {
    if (const std::optional<Rank> sender = connections_.empty(id, time)) events_.push(time, {.rank = *sender});
  }

  [[gnu::noinline]] bool wait_for_slot(Rank id, RankState& rank) {
    if (!messages_[rank.own_send].is_eager) return true;
    const std::optional<Seconds> since = connections_.free_since(connections_.of(rank.own_send), id);
    if (since) spend(id, rank, Activity::HeldBack, std::max(Seconds(0), *since - rank.now));
    return since.has_value();
  }

  [[gnu::noinline]] void fork(Rank id, const RankState& rank, const Move& move) {
    const Rank branch = branches_.fork(
        id, move.request, {.steps = std::move(*move.branch), .time = rank.now, .is_clocked = rank.is_clocked},
        move.synchronous,
        is_on_gpus() && move.kind == Step::Kind::StartCall ? std::optional(move.context) : std::nullopt);
    if constexpr (IsObserved) observer_->forked(id, branch);
  }

  /// For a rank or a branch that sleeps with nothing left to do in its step.
  void resume(Rank id, Seconds time) {
    RankState& sleeper = ranks_[index(id)];
    sleeper.now = std::max(sleeper.now, time);
    sleeper.doing = Step::Kind::Compute;
    events_.push(sleeper.now, {.rank = id});
  }

  [[gnu::noinline]] void end_branch(Rank id, Seconds time) {
    const Rank parent = branches_.parent_of(id);
    if constexpr (IsObserved) observer_->ended(parent, id, time);
    if (const std::optional<Seconds> last = branches_.end(id, time)) events_.push(*last, {.rank = parent});
  }

  [[gnu::noinline]] bool join(Rank id, RankState& rank) {
    const std::optional<Seconds> last = branches_.join(id, rank.request);
    if (!last) return false;
    if constexpr (IsObserved) observer_->joined(id, {rank.now, std::max(rank.now, *last)});
    rank.now = std::max(rank.now, *last);
    return true;
  }

  /// Ranks and branches each run ahead on their own clocks. One that is to change what they share first sleeps until
  /// the simulation has caught up.
  bool catch_up(Rank id, RankState& rank) {
    rank.is_catching_up = !rank.is_catching_up;
    if (rank.is_catching_up) events_.push(rank.now, {.rank = id});
    return !rank.is_catching_up;
  }

  [[gnu::noinline]] bool use_buffers(Rank id, RankState& rank, Bytes on_node) {
    if (rank.now > Seconds(0) && !catch_up(id, rank)) return false;
    for (const NewCapacity memory : working_sets_.use(id, on_node))
      sharing_.set_memory_rate(memory, machine_.copy_rate(id));
    return true;
  }

  [[gnu::noinline]] bool use_library_gate(Rank id, RankState& rank) {
    if (!catch_up(id, rank)) return false;
    if (rank.doing == Step::Kind::AwaitLibrary) {
      if (branches_.release_parent(id)) resume(branches_.parent_of(id), rank.now);
      return library_gates_.pass(branches_.rank_of(id), id);
    }
    if (rank.doing == Step::Kind::LeaveLibrary) {
      library_gates_.leave(id);
    } else {
      for (const Rank held : library_gates_.enter(id)) resume(held, rank.now);
    }
    return true;
  }

  MessageId post_receive(Rank self, const RankState& rank, const Move& move) {
    const Rank to = branches_.rank_of(self);
    require_peer(to, move.from);
    bool is_first = false;
    const MessageId id = post(move.from, to, move.context, move.received, false, is_first);
    Message& message = messages_[id];
    message.to = self;
    if constexpr (IsObserved) observer_->posted_receive(id, self, rank.now);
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
    const double done = static_cast<double>(clocks_.messages + std::min(clocks_.messages, arrivals_)) / 2;
    monitor_.advance(done - std::exchange(reported_, done));
  }

  void arrive(MessageId id, Seconds now) {
    Message& message = messages_[id];
    message.has_arrived = true;
    if (++arrivals_ % messages_per_report == 0) report_progress();
    message.time = now;
    if constexpr (IsObserved) observer_->arrived(id, now);
    const Rank receiver = message.to;
    const auto [from, to] = queue_of(id, message);
    if (const MessageId next = message.is_in_order ? send_queues_.release(from, to) : MessageId::None;
        next != MessageId::None)
      sharing_.start(messages_[next].bundle, next, messages_[next].wire_bytes, now);
    const bool wakes_receiver = message.wakes_receiver;
    if (message.wakes_sender) advance(message.from);
    if (wakes_receiver) advance(receiver);
  }

  void spend(Rank id, RankState& rank, Activity activity, Seconds time) {
    if constexpr (IsObserved) observer_->worked(id, activity, {rank.now, rank.now + time});
    rank.now += time;
  }

  void wait_for(Rank id, RankState& rank, MessageId message) {
    const Seconds until = std::max(rank.now, messages_[message].time);
    if constexpr (IsObserved) observer_->waited(id, message, {rank.now, until});
    rank.now = until;
  }

  void switch_clock(Rank id, RankState& rank, bool is_running) {
    Stopwatch& watch = stopwatches_[index(id)];
    if (!is_running) {
      watch.total += rank.now - watch.started;
      clocks_.add_to_lap(watch.laps++, rank.now - watch.started);
    }
    watch.started = rank.now;
    rank.is_clocked = is_running;
    if constexpr (IsObserved) observer_->switched_clock(id, is_running, rank.now);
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
    if (is_on_gpus() && message.is_eager) [[unlikely]]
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

  bool pass_gate(Rank id, RankState& rank) {
    if (rank.calls_ended < run_ahead_calls) return true;
    CallGate& gate = gates_[rank.calls_ended - run_ahead_calls];
    if (gate.ended < std::ssize(stopwatches_)) {
      gate.held.push_back(id);
      return false;
    }
    if constexpr (IsObserved) observer_->worked(id, Activity::HeldBack, {rank.now, std::max(rank.now, gate.last_end)});
    rank.now = std::max(rank.now, gate.last_end);
    return true;
  }

  void end_call(RankState& rank) {
    if (std::ssize(gates_) == rank.calls_ended) gates_.emplace_back();
    CallGate& gate = gates_[rank.calls_ended++];
    gate.last_end = std::max(gate.last_end, rank.now);
    if (++gate.ended < std::ssize(stopwatches_)) return;
    for (const Rank held : std::exchange(gate.held, {})) events_.push(gate.last_end, {.rank = held});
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
      case PostSend: return !is_on_gpus() || wait_for_slot(id, rank);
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
  Observer* observer_;
  RecentCosts costs_;
  Sharing sharing_;
  WorkingSets working_sets_;
  MessagePool messages_;
  Matcher matcher_;
  SendQueues send_queues_;
  /// The ranks, then their branches.
  Table<RankState> ranks_;
  absl::flat_hash_map<std::pair<std::ptrdiff_t, RequestId>, Posted> in_requests_;
  Table<Agenda::Moves> moves_;
  std::vector<Stopwatch> stopwatches_;
  Branches branches_;
  LibraryGates library_gates_;
  Connections connections_;
  bool is_on_gpus_;
  std::vector<CallGate> gates_;
  EventQueue<Event> events_;
  Clocks clocks_;
  std::int64_t arrivals_ = 0;
  double reported_ = 0;
};

}  // namespace
}  // namespace flow

Clocks play_on_flow(const Machine& machine, const std::function<Steps(int rank)>& program, const Monitor& monitor,
                    flow::Observer* observer) {
  if (observer != nullptr) return flow::Simulation<true, true>(machine, program, monitor, observer).run();
  return machine.is_on_gpus() ? flow::Simulation<false, true>(machine, program, monitor, nullptr).run()
                              : flow::Simulation<false, false>(machine, program, monitor, nullptr).run();
}

void observe_on_flow(const JobView& job, flow::Observer& observer, const Monitor& monitor) {
  static_cast<void>(play_on_flow(*job.machine, [&job](int rank) { return job.steps(rank); }, monitor, &observer));
}

Timing run_on_flow(const JobView& job, const Monitor& monitor) {
  return job.program->summarise(play_on_flow(*job.machine, [&job](int rank) { return job.steps(rank); }, monitor));
}

}  // namespace collsim
