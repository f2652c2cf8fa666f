#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>

#include "collectives/steps.hpp"
#include "platform/machine.hpp"
#include "programs/runtime/local_work.hpp"
#include "programs/runtime/send_history.hpp"

namespace collsim::flow {

/// All that timing needs of a step.
struct Move {
  Move() : received(), from() {}

  Bytes sent;
  union {
    Bytes received;
    Seconds duration;
    /// Of a WaitEither: where its answer goes.
    bool* send_ended;
    Steps* branch;
    ChannelUse channel;
    Lap lap;
  };
  Rank to{};
  union {
    Rank from;
    /// Of a PostSend.
    Weight weight;
  };
  Context context = Context::World;
  RequestId request = RequestId::None;
  Step::Kind kind = Step::Kind::Compute;
  bool synchronous : 1 = false;
  bool is_on_stream : 1 = false;
  Medium medium : 2 = Medium::Transport;
  bool is_new_peer : 1 = false;
  bool misses_connection : 1 = false;
  bool is_in_stream : 1 = false;
  bool is_duplex : 1 = false;

  [[nodiscard]] Weight weight_sent() const { return kind == Step::Kind::PostSend ? weight : Weight(); }
  [[nodiscard]] Delivery delivery() const {
    return {.medium = medium,
            .is_blocking = kind != Step::Kind::PostSend,
            .peers_in_turn = misses_connection ? max_ranks : static_cast<int>(is_new_peer),
            .is_in_stream = is_in_stream,
            .is_duplex = is_duplex,
            .weight = weight_sent(),
            .channel = kind == Step::Kind::PostSend ? channel : ChannelUse()};
  }
};

/// A rank's next few moves. The frames of its coroutines span many cache lines, and those of a large job are never in
/// the cache, so they are visited once for several steps.
class Agenda {
 public:
  /// An odd number, so that ranks in lockstep do not crowd into a few sets of the cache.
  using Moves = std::array<Move, 9>;

  Agenda() = default;
  explicit Agenda(Steps steps) : steps_(std::move(steps)) {}

  [[nodiscard]] const Move& current(const Moves& moves) const { return moves[current_]; }
  /// All its moves, if the current one is the first of them.
  [[nodiscard]] std::span<const Move> newly_known(const Moves& moves) const {
    return std::span(moves).first(current_ == 0 ? filled_ : 0);
  }
  /// False at the end.
  bool go_on(Moves& moves, const Machine& machine, Rank rank) {
    return ++current_ < filled_ || refill(moves, machine, rank);
  }

 private:
  [[gnu::noinline]] bool refill(Moves& moves, const Machine& machine, Rank rank) {
    std::size_t filled = 0;
    while (filled < moves.size()) {
      const Step* step = steps_.next();
      if (step == nullptr) {
        steps_ = {};
        break;
      }
      translate(*step, machine, rank, moves[filled++]);
      // The steps after these depend on what becomes of them.
      if (step->kind == Step::Kind::WaitEither || step->branch != nullptr) break;
    }
    current_ = 0;
    filled_ = static_cast<std::uint8_t>(filled);
    return filled > 0;
  }

  void translate(const Step& step, const Machine& machine, Rank rank, Move& move) {
    using enum Step::Kind;
    const Delivery delivery = history_.note(step);
    move.kind = step.kind;
    move.request = step.request;
    switch (step.kind) {
      case Copy:
      case Reduce: move.duration = local_work(step, machine, rank); break;
      case Overhead:
      case Compute: move.duration = step.duration; break;
      case EndLap: std::construct_at(&move.lap, step.lap); break;
      case WaitEither: move.send_ended = &step.send_ended; break;
      case Fork:
      case StartCall:
        move.branch = step.branch;
        move.is_on_stream = step.is_on_stream;
        move.context = step.context;
        move.synchronous = step.synchronous;
        break;
      default:
        move.sent = step.source.size;
        move.received = step.target.size;
        move.to = step.to;
        move.from = step.from;
        move.context = step.context;
        move.synchronous = step.synchronous;
        move.medium = step.medium;
        move.is_new_peer = delivery.peers_in_turn > 0;
        move.misses_connection = machine.misses_connection(delivery);
        move.is_in_stream = delivery.is_in_stream;
        move.is_duplex = delivery.is_duplex;
        if (step.kind != PostSend) break;
        std::construct_at(&move.channel, step.channel);
        std::construct_at(&move.weight, step.weight);
    }
  }

  Steps steps_;
  [[no_unique_address]] SendHistory history_;
  std::uint8_t current_ = 0;
  std::uint8_t filled_ = 1;
};

}  // namespace collsim::flow
