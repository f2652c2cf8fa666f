#include "engines/smpi/background.hpp"

#include <deque>
#include <map>
#include <simgrid/s4u.hpp>
#include <tuple>

#include "engines/smpi/simgrid_platform.hpp"
#include "programs/runtime/local_work.hpp"
#include "programs/runtime/nonblocking.hpp"
#include "programs/runtime/send_history.hpp"

namespace collsim::smpi {
namespace {

/// What a rank shares with the actors beside it. Any call into SimGrid lets other actors run.
struct Helpers {
  simgrid::s4u::SemaphorePtr news = simgrid::s4u::Semaphore::create(0);
  int sleepers = 0;
  bool is_in_library = false;
  std::int64_t library_entries = 0;
  int idle = 0;
  std::deque<std::function<void()>> tasks;

  void sleep() {
    ++sleepers;
    news->acquire();
  }
  void wake_all() {
    for (int left = std::exchange(sleepers, 0); left > 0; --left) news->release();
  }
};

/// Never destroyed, since SimGrid is gone by then.
std::map<Rank, Helpers>& all_helpers() {
  static std::map<Rank, Helpers>& all = *new std::map<Rank, Helpers>;
  return all;
}

Helpers& helpers_of(Rank rank) {
  if (!all_helpers().contains(rank)) all_helpers().insert({rank, Helpers()});
  return all_helpers().at(rank);
}

/// An actor that has done its task waits for the rank's next one.
void run_beside_rank(std::function<void()> task) {
  Helpers& helpers = helpers_of(own_rank());
  helpers.tasks.push_back(std::move(task));
  if (helpers.idle >= std::ssize(helpers.tasks)) return helpers.wake_all();
  ++helpers.idle;
  const simgrid::s4u::ActorPtr actor = simgrid::s4u::Actor::init("progress", simgrid::s4u::this_actor::get_host());
  actor->start([&helpers] {
    // Not before its start: SimGrid ends all daemons once they are as many as the actors that have started.
    simgrid::s4u::Actor::self()->daemonize();
    while (true) {
      while (helpers.tasks.empty()) helpers.sleep();
      const std::function<void()> next = std::move(helpers.tasks.front());
      helpers.tasks.pop_front();
      --helpers.idle;
      next();
      ++helpers.idle;
    }
  });
}

struct Transfer {
  Rank from{};
  Rank to{};
  Bytes size;
  Delivery delivery;
  MessageCost cost;
  bool is_sent = false;
  bool is_eager = false;
  bool has_receive = false;
  simgrid::s4u::CommPtr flow;

  void launch() {
    static const std::vector<simgrid::s4u::Host*> hosts = simgrid::s4u::Engine::get_instance()->get_all_hosts();
    announce_transfer(from, to, size, delivery);
    flow = simgrid::s4u::Comm::sendto_async(hosts[index(from)], hosts[index(to)], (size + envelope).value());
    helpers_of(own_rank() == from ? to : from).wake_all();
  }
  void await_arrival() const {
    while (!flow) helpers_of(own_rank()).sleep();
    flow->wait();
  }
};

using Transfers = std::deque<std::shared_ptr<Transfer>>;

class BackgroundPlayer {
 public:
  BackgroundPlayer(BackgroundCall& call, const Machine& machine) : call_(call), machine_(machine) {}

  void play(const Step& step) {
    using enum Step::Kind;
    const Delivery delivery = history_.note(step);
    const bool blocks = step.kind == Send || step.kind == Receive || step.kind == Exchange;
    Posted own;
    Posted& posted = blocks ? own : posted_[step.request];
    if (step.receives()) posted.receives.push_back(post_receive(step));
    if (step.sends()) posted.sends.push_back(post_send(step, delivery));
    switch (step.kind) {
      case Send:
      case Receive:
      case Exchange:
        end_all(posted.sends);
        end_all(posted.receives);
        break;
      case WaitSend: end_oldest(posted.sends); break;
      case WaitReceive: end_oldest(posted.receives); break;
      case WaitEither:
        step.send_ended = ends_first(posted.sends.front(), posted.receives.front());
        end_oldest(step.send_ended ? posted.sends : posted.receives);
        break;
      case WaitAll: end_all(posted.receives); [[fallthrough]];
      case WaitSends: end_all(posted.sends); break;
      case Copy:
      case Reduce: spend(local_work(step, machine_, rank_)); break;
      case Compute:
      case Overhead: spend(step.duration); break;
      case AwaitLibrary: await_library(); break;
      default: break;
    }
  }

 private:
  struct Posted {
    Transfers sends;
    Transfers receives;
  };

  [[nodiscard]] std::shared_ptr<Transfer> match(Rank from, Rank to, Context context, bool as_sender) const {
    using Unmatched = std::map<std::tuple<std::pair<int, std::int64_t>, Rank, Rank, Context>, Transfers>;
    static Unmatched& unmatched = *new Unmatched;
    const Unmatched::iterator entry = unmatched.try_emplace({call_.key, from, to, context}).first;
    Transfers& queue = entry->second;
    if (queue.empty() || queue.front()->is_sent == as_sender)
      return queue.emplace_back(std::make_shared<Transfer>(Transfer{.from = from, .to = to}));
    std::shared_ptr<Transfer> transfer = std::move(queue.front());
    queue.pop_front();
    if (queue.empty()) unmatched.erase(entry);
    return transfer;
  }

  [[nodiscard]] std::shared_ptr<Transfer> post_send(const Step& step, Delivery delivery) const {
    const MessageCost cost = machine_.cost(step.source.size, rank_, step.to, delivery);
    spend(cost.send_overhead);
    ++call_.messages;
    std::shared_ptr<Transfer> transfer = match(rank_, step.to, step.context, true);
    transfer->size = step.source.size;
    transfer->delivery = delivery;
    transfer->cost = cost;
    transfer->is_sent = true;
    transfer->is_eager = cost.eager && !step.synchronous;
    if (transfer->is_eager || transfer->has_receive) transfer->launch();
    return transfer;
  }

  [[nodiscard]] std::shared_ptr<Transfer> post_receive(const Step& step) const {
    std::shared_ptr<Transfer> transfer = match(step.from, rank_, step.context, false);
    transfer->has_receive = true;
    if (transfer->is_sent && !transfer->is_eager) transfer->launch();
    return transfer;
  }

  void end_oldest(Transfers& posted) const {
    if (posted.empty()) return;
    const Transfer& transfer = *posted.front();
    const bool is_receive = transfer.to == rank_;
    const Seconds since = simulated_time();
    if (is_receive || !transfer.is_eager) transfer.await_arrival();
    if (is_receive && transfer.is_eager) spend(transfer.cost.busy_receiving(simulated_time() - since));
    posted.pop_front();
  }

  void end_all(Transfers& posted) const {
    while (!posted.empty()) end_oldest(posted);
  }

  /// An actor can wait for only one transfer, so two others watch them.
  [[nodiscard]] bool ends_first(const std::shared_ptr<Transfer>& one, const std::shared_ptr<Transfer>& other) const {
    const std::shared_ptr<const Transfer*> first = std::make_shared<const Transfer*>();
    for (const std::shared_ptr<Transfer>& watched : {one, other}) {
      run_beside_rank([watched, first] {
        watched->await_arrival();
        if (*first == nullptr) *first = watched.get();
        helpers_of(own_rank()).wake_all();
      });
    }
    while (*first == nullptr) helpers_of(rank_).sleep();
    return *first == one.get();
  }

  /// Even a call that returns at once lets it go on.
  void await_library() {
    Helpers& helpers = helpers_of(rank_);
    const std::int64_t entries = helpers.library_entries;
    if (!std::exchange(call_.has_awaited_library, true)) helpers.wake_all();
    while (!helpers.is_in_library && helpers.library_entries == entries) helpers.sleep();
  }

  BackgroundCall& call_;
  const Machine& machine_;
  Rank rank_ = own_rank();
  SendHistory history_;
  std::map<RequestId, Posted> posted_;
};

}  // namespace

void start_in_background(const std::shared_ptr<BackgroundCall>& call, const Machine& machine) {
  run_beside_rank([call, &machine] {
    BackgroundPlayer player(*call, machine);
    while (const Step* step = call->steps.next()) player.play(*step);
    call->owner = nullptr;
    call->has_ended = true;
    helpers_of(own_rank()).wake_all();
  });
  while (machine.needs_library_for_progress() && !call->has_awaited_library) wait_for_news_of_calls();
}

void wait_until_ended(const BackgroundCall& call) {
  while (!call.has_ended) wait_for_news_of_calls();
}

void wait_for_news_of_calls() { helpers_of(own_rank()).sleep(); }

void set_in_library(bool is_inside) {
  // A program without non-blocking collectives pays nothing.
  if (all_helpers().empty() || !all_helpers().contains(own_rank())) return;
  Helpers& helpers = helpers_of(own_rank());
  helpers.is_in_library = is_inside;
  if (!is_inside) return;
  ++helpers.library_entries;
  helpers.wake_all();
}

}  // namespace collsim::smpi
