#include "engines/smpi/exec/messages.hpp"

#include <algorithm>

#include "engines/smpi/exec/activity.hpp"
#include "engines/smpi/exec/recorder.hpp"
#include "engines/smpi/simgrid_platform.hpp"

namespace collsim::smpi::exec {
namespace {

using Queue = std::list<std::shared_ptr<Message>>;

bool envelopes_match(const Envelope& send, const Envelope& receive) {
  return send.collective == receive.collective && (receive.source == MPI_ANY_SOURCE || receive.source == send.source) &&
         (receive.tag == MPI_ANY_TAG || receive.tag == send.tag);
}

Rank rank_in_job(const Membership& any, int rank) { return any.communicator->group.member(rank); }

void leave_queue(const Message& message) {
  Queue& queue = message.is_receive ? message.target.own().posted : message.target.own().unexpected;
  queue.erase(std::ranges::find(queue, &message, &std::shared_ptr<Message>::get));
}

std::shared_ptr<Message> make_receive(const Membership& receiver, Envelope envelope, const Block& data) {
  Activity::of(own_rank()).begin_receive();
  return std::make_shared<Message>(Message{
      .target = receiver, .envelope = envelope, .data = data, .type = HeldType::hold(data.type), .is_receive = true});
}

/// A message to or from MPI_PROC_NULL, which has ended as it starts.
std::shared_ptr<Message> make_peerless() {
  return std::make_shared<Message>(Message{.envelope = {MPI_PROC_NULL, MPI_ANY_TAG}, .is_matched = true});
}

void deliver(Message& send, Message& receive) {
  send.is_matched = receive.is_matched = true;
  receive.envelope = send.envelope;
  receive.size = std::min(send.size, receive.data.size());
  receive.is_truncated = receive.size < send.size;
  if (send.copy) {
    receive.data.unpack_start(send.copy->data(), receive.size);
  } else {
    receive.data.copy_start(send.data, receive.size);
  }
  send.copy = nullptr;
}

Protocol protocol_for(SendMode mode, Bytes size, Rank target) {
  if (mode == SendMode::Buffered) return Protocol::Buffered;
  const Delivery delivery{.is_blocking = mode == SendMode::Blocking};
  const bool is_eager =
      mode != SendMode::Synchronous && program_run().site.machine->cost(size, own_rank(), target, delivery).eager;
  return is_eager ? Protocol::Eager : Protocol::Rendezvous;
}

}  // namespace

void Message::end_transfer() {
  transfer = MPI_REQUEST_NULL;
  if (!is_receive) return;
  close_channel(channel);
  Activity::of(own_rank()).end_receive();
}

void Message::cancel() {
  if (is_matched || is_cancelled) return;
  is_cancelled = true;
  leave_queue(*this);
  // SMPI cannot take back a send. Its channel stays open, so that nothing ever receives it.
  if (is_receive) {
    MPI_Cancel(&transfer);
    MPI_Wait(&transfer, MPI_STATUS_IGNORE);
  }
  end_transfer();
}

void Message::keep_copy() {
  if (!is_receive && !is_matched && !copy && data.has_payload()) copy = std::make_shared<const Packed>(data.pack());
}

void Message::describe(MPI_Status* status) const {
  if (status == MPI_STATUS_IGNORE) return;
  status->MPI_SOURCE = envelope.source;
  status->MPI_TAG = envelope.tag;
  status->count = static_cast<int>(size.value());
  status->cancelled = is_cancelled ? 1 : 0;
}

// In this function and the next, no call to SMPI, which lets other ranks run, comes between a look at the queues
// and their change.
std::shared_ptr<Message> post_send(const Membership& sender, int to, Envelope envelope, const Block& data,
                                   SendMode mode, std::shared_ptr<const Packed> copy) {
  if (to == MPI_PROC_NULL) return make_peerless();
  envelope.source = sender.rank;
  const Bytes size = copy ? Bytes(std::ssize(*copy)) : data.size();
  const Rank target = rank_in_job(sender, to);
  const Delivery delivery = Activity::of(own_rank()).begin_send(target, size, mode == SendMode::Blocking);
  std::shared_ptr<Message> send = std::make_shared<Message>(Message{.target = {sender.communicator, to},
                                                                    .envelope = envelope,
                                                                    .data = data,
                                                                    .copy = std::move(copy),
                                                                    .type = HeldType::hold(data.type),
                                                                    .size = size});
  const Protocol protocol = protocol_for(mode, size, target);
  Member& receiver = send->target.own();
  const Queue::iterator receive = std::ranges::find_if(
      receiver.posted, [&](const std::shared_ptr<Message>& each) { return envelopes_match(envelope, each->envelope); });
  if (receive != receiver.posted.end()) {
    send->channel = (*receive)->channel;
    deliver(*send, **receive);
    receiver.posted.erase(receive);
  } else {
    send->channel = open_channel(target, own_rank());
    if (protocol != Protocol::Rendezvous) send->keep_copy();
    receiver.unexpected.push_back(send);
  }
  send->transfer = send_on(send->channel, size, protocol, delivery);
  if (!send->is_matched && std::exchange(receiver.waits_in_probe, false)) wake(target);
  return send;
}

std::shared_ptr<Message> post_receive(const Membership& receiver, Envelope envelope, const Block& data) {
  if (envelope.source == MPI_PROC_NULL) return make_peerless();
  if (const std::shared_ptr<Message> send = find_send(receiver, envelope, false)) {
    claim_send(*send);
    return receive_claimed(*send, data);
  }
  std::shared_ptr<Message> receive = make_receive(receiver, envelope, data);
  receive->channel = open_channel(own_rank(), envelope.source == MPI_ANY_SOURCE
                                                  ? std::nullopt
                                                  : std::optional(rank_in_job(receiver, envelope.source)));
  receiver.own().posted.push_back(receive);
  receive->transfer = receive_on(receive->channel);
  return receive;
}

std::shared_ptr<Message> find_send(const Membership& receiver, Envelope envelope, bool waits) {
  if (envelope.source == MPI_PROC_NULL) return make_peerless();
  Member& own = receiver.own();
  while (true) {
    for (const std::shared_ptr<Message>& send : own.unexpected) {
      if (envelopes_match(send->envelope, envelope)) return send;
    }
    if (!waits) return nullptr;
    own.waits_in_probe = true;
    sleep_until_woken();
  }
}

void claim_send(Message& send) {
  leave_queue(send);
  send.is_matched = true;
}

std::shared_ptr<Message> receive_claimed(Message& send, const Block& data) {
  if (send.envelope.source == MPI_PROC_NULL) return make_peerless();
  std::shared_ptr<Message> receive = make_receive(send.target, send.envelope, data);
  receive->channel = send.channel;
  deliver(send, *receive);
  receive->transfer = receive_on(receive->channel);
  return receive;
}

}  // namespace collsim::smpi::exec
