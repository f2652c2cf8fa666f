// NVLS for an allgather or a reduce-scatter inside a node. NVSwitch copies each GPU's block to all others, or sums what
// all have of a block for its owner. So the data takes only the receivers' links, or only the senders'.

#include "collectives/nccl/schemes.hpp"

namespace collsim::nccl {

Steps multicast_steps(Call call) {
  const bool reduces = traits(call.collective).reduces;
  const ChannelUse use{.multicast_heads = 1, .path_type = reduces ? PathType::ToSwitches : PathType::FromSwitches};
  co_yield launch(call, Scheme::Nvls, GpuProtocol::Simple);
  for (int distance = 1; distance < call.ranks; ++distance) {
    const int to = call.wrap(call.rank + distance);
    co_yield send_on_channel(reduces ? call.blocks.of(call.input, to) : call.input, call.peer(to), use);
  }
  const Region own = call.blocks.of(reduces ? call.input : call.output, call.rank);
  for (int distance = 1; distance < call.ranks; ++distance) {
    const int from = call.wrap(call.rank - distance);
    const Region arriving = reduces ? call.scratch(0, own.size) : call.blocks.of(call.output, from);
    co_yield step::receive(arriving, call.peer(from));
    if (reduces) co_yield step::reduce(arriving, distance == 1 ? own : call.output, call.output);
  }
  if (!reduces) co_yield step::copy(call.input, own);
  co_yield step::wait_sends();
}

Cost multicast_cost(const Shape& shape) { return messages(1, shape.total() - shape.blocks.largest()).as_bound(); }

}  // namespace collsim::nccl
