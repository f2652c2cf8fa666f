#include "programs/mpi/player.hpp"

#include <array>
#include <deque>
#include <limits>
#include <map>

#include "core/error.hpp"
#include "programs/runtime/send_history.hpp"

namespace collsim {
namespace {

struct Payload {
  void* address;
  int count;
  MPI_Datatype type;
  int tag;
  Bytes size;
};

struct Pending {
  MPI_Request request;
  Weight weight;
};

/// The messages of one request that have not been waited for, oldest first.
struct Posted {
  std::deque<Pending> sends;
  std::deque<Pending> receives;
};

class Player {
 public:
  Player(Stage& stage, MPI_Comm world) : stage_(stage), world_(world) {}

  void play(const Step& step) {
    using enum Step::Kind;
    Posted& posted = posted_[step.request];
    delivery_ = history_.note(step);
    switch (step.kind) {
      case Send: send(step); break;
      case Receive:
      case Exchange: {
        Pending receive = post_receive(step);
        if (step.kind == Exchange) send(step);
        stage_.will_wait();
        wait(receive);
        break;
      }
      case PostSend: posted.sends.push_back(post_send(step)); break;
      case PostReceive: posted.receives.push_back(post_receive(step)); break;
      case WaitSend: wait(posted.sends, 1); break;
      case WaitReceive: wait(posted.receives, 1); break;
      case WaitEither: wait_either(step, posted); break;
      case WaitAll: wait(posted.receives, posted.receives.size()); [[fallthrough]];
      case WaitSends: wait(posted.sends, posted.sends.size()); break;
      case Copy: stage_.copy(step); break;
      case Reduce: stage_.reduce(step); break;
      case Overhead:
      case Compute: stage_.compute(step.duration); break;
      case UseBuffers: stage_.use_buffers(step.source.size); break;
      case StartClock:
        started_ = Seconds(MPI_Wtime());
        sends_at_start_ = sends_posted_;
        break;
      case StopClock: end_lap(played_.laps.size(), 1); break;
      case EndLap: end_lap(step.lap.phase, step.lap.weight); break;
      case EndCall: stage_.end_call(); break;
      case StartCall:
      case WaitCall:
      case EnterLibrary:
      case LeaveLibrary:
      case AwaitLibrary: stage_.manage_calls(step); break;
      case Fork:
      case Join: break;
    }
  }

  Played finish() {
    for (const auto& [request, posted] : posted_) {
      if (!posted.sends.empty() || !posted.receives.empty())
        throw InternalError("a rank ended without waiting for its messages");
    }
    played_.surplus += sends_posted_;
    return played_;
  }

 private:
  void end_lap(std::size_t lap, double weight) {
    const Seconds now(MPI_Wtime());
    const Seconds time = (now - std::exchange(started_, now)) * weight;
    played_.laps.resize(std::max(played_.laps.size(), lap + 1));
    played_.laps[lap] += time;
    played_.clocked += time;
    played_.clocked_sends += sends_posted_ - std::exchange(sends_at_start_, sends_posted_);
  }

  /// A count is an int, so a message of 2 GiB or more goes in the widest predefined type. It is cut to whole elements.
  Payload payload(Region region, Context context) {
    constexpr std::int64_t wide = 2 * sizeof(long double);
    const std::int64_t size = region.size.value();
    const bool fits = size <= std::numeric_limits<int>::max();
    return {.address = stage_.address(region),
            .count = static_cast<int>(fits ? size : size / wide),
            .type = fits ? MPI_BYTE : MPI_C_LONG_DOUBLE_COMPLEX,
            .tag = stage_.tag(context, region.size),
            .size = Bytes(fits ? size : size / wide * wide)};
  }

  void send(const Step& step) {
    const Payload data = payload(step.source, step.context);
    stage_.will_send(step.to, data.size, delivery_);
    const auto call = step.synchronous || stage_.is_synchronous(step) ? MPI_Ssend : MPI_Send;
    call(data.address, data.count, data.type, static_cast<int>(step.to), data.tag, world_);
    sends_posted_ += step.weight.messages;
  }

  Pending post_send(const Step& step) {
    const Payload data = payload(step.source, step.context);
    stage_.will_send(step.to, data.size, delivery_);
    const auto call = step.synchronous || stage_.is_synchronous(step) ? MPI_Issend : MPI_Isend;
    MPI_Request request = MPI_REQUEST_NULL;
    call(data.address, data.count, data.type, static_cast<int>(step.to), data.tag, world_, &request);
    stage_.has_posted_send(step.to, data.size, delivery_);
    sends_posted_ += step.weight.messages;
    return {.request = request, .weight = step.weight};
  }

  Pending post_receive(const Step& step) {
    const Payload data = payload(step.target, step.context);
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Irecv(data.address, data.count, data.type, static_cast<int>(step.from), data.tag, world_, &request);
    played_.surplus -= step.weight.messages;
    return {.request = request, .weight = step.weight};
  }

  void wait(Pending& message) {
    stage_.will_receive(message.weight);
    MPI_Wait(&message.request, MPI_STATUS_IGNORE);
  }

  /// One by one, since SMPI's MPI_Waitall takes quadratic time.
  void wait(std::deque<Pending>& messages, std::size_t count) {
    stage_.will_wait();
    for (; count > 0 && !messages.empty(); --count, messages.pop_front()) wait(messages.front());
  }

  void wait_either(const Step& step, Posted& posted) {
    stage_.will_wait();
    std::array<MPI_Request, 2> oldest{posted.receives.front().request, posted.sends.front().request};
    int ended = 0;
    MPI_Waitany(2, oldest.data(), &ended, MPI_STATUS_IGNORE);
    step.send_ended = ended == 1;
    (step.send_ended ? posted.sends : posted.receives).pop_front();
  }

  Stage& stage_;
  MPI_Comm world_;
  std::map<RequestId, Posted> posted_;
  SendHistory history_;
  /// Of the step being played.
  Delivery delivery_;
  Seconds started_;
  std::int64_t sends_posted_ = 0;
  std::int64_t sends_at_start_ = 0;
  Played played_;
};

}  // namespace

Played play(Steps steps, Stage& stage, MPI_Comm world) {
  Player player(stage, world);
  while (const Step* step = steps.next()) player.play(*step);
  return player.finish();
}

}  // namespace collsim
