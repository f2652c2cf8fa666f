#include "programs/runtime/matching.hpp"

#include <deque>
#include <map>

namespace collsim {
namespace {

/// A rank's posted receives.
class PostedReceives {
 public:
  /// Returns how many are there from other sources.
  std::int64_t post(RequestId request, Rank source) {
    by_request_[request].push_back(source);
    return total_++ - from_[source]++;
  }
  void end_oldest(RequestId request) {
    std::deque<Rank>& sources = by_request_[request];
    if (sources.empty()) return;
    if (--from_[sources.front()] == 0) from_.erase(sources.front());
    --total_;
    sources.pop_front();
  }
  void end_all(RequestId request) {
    while (!by_request_[request].empty()) end_oldest(request);
  }

 private:
  std::map<RequestId, std::deque<Rank>> by_request_;
  std::map<Rank, std::int64_t> from_;
  std::int64_t total_ = 0;
};

int queues_for(const Machine& machine, Rank source, Rank rank) {
  const LibraryTransport& transport = machine.transport();
  return (machine.use_fabric(source, rank) ? transport.inter_node : transport.intra_node).match_queues;
}

/// The search is charged when the receive is posted, since only the engine knows when its message comes.
Steps searching(Steps steps, const Machine* machine, Rank rank) {
  PostedReceives posted;
  while (const Step* next = steps.next()) {
    if (next->medium == Medium::Transport) {
      if (next->kind == Step::Kind::WaitReceive) posted.end_oldest(next->request);
      if (next->kind == Step::Kind::WaitAll) posted.end_all(next->request);
      if (next->kind == Step::Kind::PostReceive) {
        const std::int64_t others = posted.post(next->request, next->from);
        const int queues = queues_for(*machine, next->from, rank);
        if (const std::int64_t in_list = queues > 0 ? others / queues : 0; in_list > 0)
          co_yield step::overhead(
              machine->compute_time(machine->platform().match_overhead * (static_cast<double>(in_list) / 2), rank));
      }
    }
    co_yield *next;
  }
}

}  // namespace

Steps with_matching(Steps steps, const Machine& machine, Rank rank) {
  const auto can_collide = [&](const Protocols& protocols) {
    return protocols.match_queues > 0 && protocols.match_queues < machine.placement().ranks();
  };
  if (machine.platform().match_overhead == Seconds(0) ||
      !(can_collide(machine.transport().intra_node) || can_collide(machine.transport().inter_node)))
    return steps;
  return searching(std::move(steps), &machine, rank);
}

}  // namespace collsim
