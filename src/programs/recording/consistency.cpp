#include "programs/recording/consistency.hpp"

#include <functional>

#include "core/quantity.hpp"
#include "core/random.hpp"
#include "core/text.hpp"

namespace collsim {
namespace {

/// What all sides of a message or a collective must agree on.
std::uint64_t content_of(const RecordedCall& call) {
  if (!call.is_collective()) return mix(0, call.size.value());
  return mix(mix(mix(index(call.kind), index(call.collective)), call.peer),
             traits(call.collective).uneven ? 0 : call.size.value());
}

using CallFilter = std::function<bool(const RecordedCall&)>;

/// Of the calls that the filters take from two ranks, the first two that differ. One is absent if its rank has no more.
std::array<std::optional<RecordedCall>, 2> first_difference(const Archive& archive, std::array<int, 2> ranks,
                                                            const std::array<CallFilter, 2>& takes) {
  std::array readers{CallReader(archive.store, archive.calls_of_ranks[ranks[0]]),
                     CallReader(archive.store, archive.calls_of_ranks[ranks[1]])};
  const auto next = [&](std::size_t side) -> std::optional<RecordedCall> {
    while (const RecordedCall* call = readers[side].next()) {
      if (takes[side](*call)) return *call;
    }
    return std::nullopt;
  };
  for (;;) {
    const std::optional<RecordedCall> one = next(0);
    const std::optional<RecordedCall> other = next(1);
    if (!one || !other || content_of(*one) != content_of(*other)) return {one, other};
  }
}

std::string in_words(const RecordedCall& call) {
  const CollectiveTraits& kind = traits(call.called());
  return fmt::format("{}{}{}", kind.name, kind.uneven ? "" : " of " + format_size(call.size),
                     kind.rooted ? fmt::format(" with root {}", call.peer) : "");
}

}  // namespace

void ConsistencyCheck::add(int rank, const RecordedCall& call, std::span<const RecordedCall> blocks) {
  if (call.sends() || call.receives()) add_message(rank, call.peer, call.sends(), call.channel, content_of(call));
  if (!call.is_collective()) return;
  std::uint64_t& digest = collectives_[{call.channel, rank}];
  digest = mix(digest, content_of(call));
  const std::vector<Rank>& members = archive_.members_of(call.channel);
  for (const RecordedCall& block : blocks) {
    if (block.peer >= std::ssize(members)) fail(rank, block, "it has more blocks than its communicator has ranks");
    add_message(rank, static_cast<int>(members[block.peer]), block.kind == RecordedCall::Kind::BlockSent,
                std::uint64_t{most_channels} + call.channel, mix(digest, block.size.value()));
  }
}

void ConsistencyCheck::add_message(int rank, int peer, bool is_sent, std::uint64_t channel, std::uint64_t content) {
  std::uint64_t& digest = is_sent ? messages_[{rank, peer, channel}].sent : messages_[{peer, rank, channel}].received;
  digest = mix(digest, content);
}

void ConsistencyCheck::finish() const {
  const auto digest_of = [this](std::uint32_t communicator, Rank rank) {
    const auto found = collectives_.find({communicator, static_cast<int>(rank)});
    return found != collectives_.end() ? found->second : 0;
  };
  for (std::uint32_t communicator = 0; communicator < archive_.communicators.size(); ++communicator) {
    const std::vector<Rank>& members = archive_.members_of(communicator);
    for (const Rank member : members) {
      if (digest_of(communicator, member) != digest_of(communicator, members.front()))
        fail_for_collectives(communicator, static_cast<int>(members.front()), static_cast<int>(member));
    }
  }
  std::optional<Route> first;
  for (const auto& [route, digests] : messages_) {
    if (digests.sent != digests.received) first = std::min(route, first.value_or(route));
  }
  if (first) fail_for_messages(*first);
}

void ConsistencyCheck::fail_for_messages(const Route& route) const {
  const int from = std::get<0>(route);
  const int to = std::get<1>(route);
  const std::uint64_t channel = std::get<2>(route);
  const auto [send, receive] = first_difference(
      archive_, {from, to},
      {[&](const RecordedCall& call) { return call.sends() && call.peer == to && call.channel == channel; },
       [&](const RecordedCall& call) { return call.receives() && call.peer == from && call.channel == channel; }});
  const auto message = [&](const RecordedCall& call) {
    return fmt::format("{} with tag {}", format_size(call.size), archive_.channels[channel].tag);
  };
  if (send) {
    fail(from, *send,
         fmt::format("it sends {} to rank {}, which {}", message(*send), to,
                     receive ? fmt::format("receives {} at its event {}", format_size(receive->size), receive->event)
                             : "never receives it"));
  }
  if (receive)
    fail(to, *receive, fmt::format("it receives {} from rank {}, which never sends it", message(*receive), from));
  throw InputError("{}: rank {} and rank {} disagree on the blocks of an alltoallv",
                   printable(archive_.anchor.string()), from, to);
}

void ConsistencyCheck::fail_for_collectives(std::uint32_t communicator, int one, int other) const {
  const CallFilter takes = [&](const RecordedCall& call) {
    return call.is_collective() && call.channel == communicator;
  };
  const auto [first, second] = first_difference(archive_, {one, other}, {takes, takes});
  const RecordedCall call = first.value_or(second.value_or(RecordedCall()));
  fail(first ? one : other, call,
       fmt::format(
           "it calls {}, and rank {} {}", in_words(call), first ? other : one,
           first && second ? fmt::format("calls {} at its event {}", in_words(*second), second->event) : "does not"));
}

void ConsistencyCheck::fail(int rank, const RecordedCall& call, const std::string& cause) const {
  archive_.fail_at(rank, call.event,
                   archive_.unrecorded.empty() ? cause : cause + ". " + describe(archive_.unrecorded));
}

}  // namespace collsim
