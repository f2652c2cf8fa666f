#include "programs/workload/transfer.hpp"
#include "collectives/nccl/schemes.hpp"
#include "programs/runtime/nonblocking.hpp"

namespace collsim {

/// Algorithms use the lowest requests for themselves.
RequestId request_of_messages(RequestId request) {
  constexpr std::size_t first = 1 << 12;
  return static_cast<RequestId>(first + index(request));
}

Context context_of_transfers(std::size_t nth) { return static_cast<Context>(contexts_per_request / 2 + nth); }

std::vector<int> Transfer::peers_of(int rank, int ranks) const {
  std::vector<int> all =
      offset ? std::vector{is_periodic ? (rank + *offset % ranks + ranks) % ranks : rank + *offset} : *peers;
  std::erase_if(all, [=](int peer) { return peer == rank || peer < 0 || peer >= ranks; });
  return all;
}

Steps transfer_steps(const Transfer* transfer, Call call, RequestId request, bool expects_data) {
  const std::vector<int> peers = transfer->peers_of(call.rank, call.ranks);
  const bool is_kernel = call.is_on_gpus();
  const bool is_one_blocking_call = request == RequestId::None && peers.size() == 1 && !is_kernel;
  if (is_kernel && !peers.empty()) co_yield nccl::launch(call, nccl::Scheme::PointToPoint, GpuProtocol::LL);
  for (const int peer : peers) {
    Step message = !transfer->is_send ? step::post_receive(call.output, call.peer(peer))
                   : is_kernel        ? nccl::single_send(call, peer)
                                      : step::post_send(call.input, call.peer(peer));
    if (is_one_blocking_call) message.kind = transfer->is_send ? Step::Kind::Send : Step::Kind::Receive;
    message.expects_data = expects_data;
    message.request = request_of_messages(request);
    message.context = transfer->context;
    co_yield message;
  }
  if (request == RequestId::None) co_yield wait_for_transfer(request);
}

Step wait_for_transfer(RequestId request) {
  return {.kind = Step::Kind::WaitAll, .request = request_of_messages(request)};
}

}  // namespace collsim
