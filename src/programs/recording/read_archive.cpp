#include "programs/recording/read_archive.hpp"

#include <algorithm>

#include "core/quantity.hpp"
#include "core/setting.hpp"
#include "core/text.hpp"
#include "programs/recording/definitions.hpp"

namespace collsim {
namespace {

using Kind = RecordedCall::Kind;
using FunctionRole = otf2::Definitions::Function::Role;
using ChannelNumbers = absl::flat_hash_map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t>;

/// A message as an event gives it.
struct Envelope {
  std::uint32_t peer = 0;
  OTF2_CommRef communicator = 0;
  std::uint32_t tag = 0;
  std::uint64_t bytes = 0;
};

struct CollectiveEvent {
  OTF2_CollectiveOp operation = 0;
  OTF2_CommRef communicator = 0;
  std::uint32_t root = 0;
  otf2::ByteCounts counts;
};

/// Turns the events of one rank into its calls. OTF2 says what a posted receive or collective is only once it has
/// ended, so the call that began it is written again then.
class EventReader : public otf2::Callbacks {
 public:
  EventReader(const otf2::Definitions& definitions, ChannelNumbers& channels, Archive& archive, int rank)
      : definitions_(definitions), channels_(channels), archive_(archive), rank_(rank) {}

  void move_to(OTF2_TimeStamp time, std::uint64_t event) {
    now_ = time;
    event_ = event;
    if (left_at_ == 0) left_at_ = time;
  }

  void enter(OTF2_RegionRef region, const OTF2_AttributeList* attributes) {
    const auto found = definitions_.functions.find(region);
    if (found == definitions_.functions.end() || depth_++ > 0) return;
    function_ = found->second;
    blocks_seen_ = {};
    calls_before_ = archive_.store.size();
    std::uint64_t nanoseconds = 0;
    if (definitions_.computation)
      otf2::check(OTF2_AttributeList_GetUint64(attributes, *definitions_.computation, &nanoseconds));
    if (now_ < left_at_) fail("its time is before that of the last call");
    computation_ += definitions_.computation ? 1e-9 * static_cast<double>(nanoseconds)
                                             : static_cast<double>(now_ - left_at_) / definitions_.ticks_per_second;
    if (function_.role == FunctionRole::Unrecorded) ++archive_.unrecorded[archive_.functions[function_.number]];
  }

  void leave(OTF2_RegionRef region) {
    if (!definitions_.functions.contains(region)) return;
    if (depth_ == 0) fail("it leaves a call that it has not entered");
    if (--depth_ > 0) return;
    left_at_ = now_;
    add_blocking_messages();
    if (function_.role == FunctionRole::Init) computation_ = 0;
    if (archive_.store.size() == calls_before_ && collectives_in_flight_ > 0) add({});
    if (function_.role == FunctionRole::Finalize) finish();
  }

  void message(Kind kind, const Envelope& envelope) {
    if (const std::optional<RecordedCall> call = message_call(kind, envelope)) blocking_.push_back(*call);
  }

  void post_send(const Envelope& envelope, std::uint64_t request) {
    std::optional<RecordedCall> call = message_call(Kind::PostSend, envelope);
    if (call && function_.role == FunctionRole::BufferedSend) {
      add(*call);
      call.reset();
    }
    begin(request, call.value_or(RecordedCall()));
  }

  /// A call that stays a Poll has nothing to wait for.
  void begin(std::uint64_t request, RecordedCall call, bool is_collective = false) {
    call.slot = take_slot();
    collectives_in_flight_ += is_collective ? 1 : 0;
    if (!in_flight_
             .try_emplace(
                 request,
                 InFlight{.position = archive_.store.size(), .call = add(call), .is_collective = is_collective})
             .second)
      fail("it starts a request that is in flight already");
  }

  /// `known` is what the request has turned out to be.
  void end(std::uint64_t request, const std::optional<RecordedCall>& known) {
    const auto found = in_flight_.find(request);
    if (found == in_flight_.end()) fail("it ends a request that is not in flight");
    const auto [position, begun, is_collective] = found->second;
    in_flight_.erase(found);
    collectives_in_flight_ -= is_collective ? 1 : 0;
    RecordedCall call = known.value_or(begun);
    call.computation = begun.computation;
    call.event = begun.event;
    call.label = begun.label;
    call.slot = function_.role == FunctionRole::RequestFree && call.sends() ? RecordedCall::detached_slot : begun.slot;
    archive_.store.write(position, {&call, 1});
    if (call.is_pending()) add({.slot = call.slot, .kind = Kind::Wait});
    free_slots_.push_back(begun.slot);
  }

  void end_receive(const Envelope& envelope, std::uint64_t request) {
    end(request, message_call(Kind::PostReceive, envelope).value_or(RecordedCall()));
  }

  void collective(const CollectiveEvent& event) {
    if (const std::optional<RecordedCall> call = collective_call(Kind::Collective, event)) add(*call);
  }

  void end_collective(const CollectiveEvent& event, std::uint64_t request) {
    end(request, collective_call(Kind::StartCollective, event).value_or(RecordedCall()));
  }

  void parameter(OTF2_ParameterRef reference, std::uint64_t value) {
    const auto found = definitions_.parameters.find(reference);
    if (found == definitions_.parameters.end() || !archive_.is_own) return;
    const std::string& name = found->second;
    if (name.starts_with(otf2::unrecorded_prefix)) {
      archive_.unrecorded[name.substr(otf2::unrecorded_prefix.size())] += size_of(value).value();
      return;
    }
    const bool is_sent = name == otf2::sent_parameter;
    const std::int32_t peer = blocks_seen_[is_sent ? 0 : 1]++;
    if (value > 0) add({.size = size_of(value), .peer = peer, .kind = is_sent ? Kind::BlockSent : Kind::BlockReceived});
  }

  /// Sends that are still in flight are detached, and receives never get a message.
  void finish() {
    if (std::exchange(has_finished_, true)) return;
    add({});
    function_.role = FunctionRole::RequestFree;
    while (!in_flight_.empty()) end(in_flight_.begin()->first, std::nullopt);
  }

  [[nodiscard]] bool has_finished() const { return has_finished_; }
  [[noreturn]] void fail(std::string_view cause) const { archive_.fail_at(rank_, event_, cause); }

 private:
  struct InFlight {
    std::int64_t position = 0;
    RecordedCall call;
    bool is_collective = false;
  };

  RecordedCall add(RecordedCall call) {
    call.computation = static_cast<float>(std::exchange(computation_, 0));
    call.event = static_cast<std::uint32_t>(event_);
    call.label = function_.number;
    archive_.store.append(call);
    return call;
  }

  /// Those of a Sendrecv run side by side.
  void add_blocking_messages() {
    std::vector<std::uint16_t> posted;
    for (RecordedCall& call : blocking_) {
      if (call.sends()) continue;
      if (blocking_.size() > 1) {
        call.kind = Kind::PostReceive;
        call.slot = posted.emplace_back(take_slot());
      }
      add(call);
    }
    for (RecordedCall& call : blocking_) {
      if (call.sends() && function_.role == FunctionRole::BufferedSend) call.kind = Kind::PostSend;
      if (call.sends()) add(call);
    }
    for (const std::uint16_t slot : posted) add({.slot = free_slots_.emplace_back(slot), .kind = Kind::Wait});
    blocking_.clear();
  }

  std::uint16_t take_slot() {
    if (free_slots_.empty()) {
      if (slots_ == RecordedCall::most_slots)
        fail(fmt::format("it has more than the limit of {} requests in flight", slots_));
      return ++slots_;
    }
    const std::uint16_t slot = free_slots_.back();
    free_slots_.pop_back();
    return slot;
  }

  [[nodiscard]] Bytes size_of(std::uint64_t bytes) const {
    if (bytes > static_cast<std::uint64_t>(max_size.value()))
      fail(fmt::format("its size is past the limit of {}", format_size(max_size)));
    return Bytes(static_cast<std::int64_t>(bytes));
  }

  /// Null for one that has nothing to simulate.
  const otf2::Definitions::Communicator* find_communicator(OTF2_CommRef reference) {
    if (depth_ == 0) fail("it communicates outside any call of MPI");
    if (const auto found = definitions_.communicators.find(reference); found != definitions_.communicators.end())
      return found->second.number ? &found->second : nullptr;
    if (!contains(definitions_.intercommunicators, reference)) fail("its communicator is not defined");
    ++archive_.unrecorded["MPI on intercommunicators"];
    return nullptr;
  }

  std::optional<RecordedCall> message_call(Kind kind, const Envelope& envelope) {
    const otf2::Definitions::Communicator* communicator = find_communicator(envelope.communicator);
    if (communicator == nullptr) return std::nullopt;
    const std::uint32_t number = communicator->number.value_or(0);
    const std::vector<Rank>& members = archive_.members_of(number);
    if (envelope.peer >= (communicator->has_world_peers ? definitions_.locations.size() : members.size()))
      fail(fmt::format("its peer, {}, is not a rank of its communicator", envelope.peer));
    const auto [channel, is_new] = channels_.try_emplace({number, envelope.tag}, channels_.size());
    if (is_new) archive_.channels.push_back({.communicator = number, .tag = envelope.tag});
    if (channels_.size() > most_channels)
      fail(fmt::format("the program uses more than the limit of {} different tags", most_channels));
    return RecordedCall{.size = size_of(envelope.bytes),
                        .peer = communicator->has_world_peers ? static_cast<std::int32_t>(envelope.peer)
                                                              : static_cast<std::int32_t>(members[envelope.peer]),
                        .channel = channel->second,
                        .kind = kind,
                        .is_synchronous = function_.role == FunctionRole::SynchronousSend};
  }

  /// Making a communicator counts as a barrier.
  std::optional<RecordedCall> collective_call(Kind kind, CollectiveEvent event) {
    if (function_.role != FunctionRole::Plain) return std::nullopt;
    if (event.operation == OTF2_COLLECTIVE_OP_CREATE_HANDLE) event.operation = OTF2_COLLECTIVE_OP_BARRIER;
    if (event.operation == OTF2_COLLECTIVE_OP_ALLTOALLW) event.operation = OTF2_COLLECTIVE_OP_ALLTOALLV;
    const std::ptrdiff_t nth = std::ranges::find(otf2::operations, event.operation) - otf2::operations.begin();
    const otf2::Definitions::Communicator* communicator =
        nth < std::ssize(otf2::operations) ? find_communicator(event.communicator) : nullptr;
    if (communicator == nullptr) return std::nullopt;
    const Collective collective = static_cast<Collective>(nth);
    const std::uint32_t number = communicator->number.value_or(0);
    const std::vector<Rank>& members = archive_.members_of(number);
    const auto position_of = [&](std::uint32_t rank) {
      return static_cast<std::uint32_t>(index_of(members, static_cast<Rank>(rank)));
    };
    const auto [own, is_new] = positions_.try_emplace(archive_.communicators[number]);
    if (is_new) own->second = position_of(rank_);
    const std::uint32_t root = !traits(collective).rooted      ? 0
                               : communicator->has_world_peers ? position_of(event.root)
                                                               : event.root;
    if (own->second >= members.size() || root >= members.size())
      fail("it or its root is not a member of its communicator");
    const otf2::Role role{
        .collective = collective, .ranks = members.size(), .rank = own->second, .is_root = root == own->second};
    return RecordedCall{.size = collective == Collective::Barrier ? no_bytes : size_of(own_block(role, event.counts)),
                        .peer = static_cast<std::int32_t>(root),
                        .channel = number,
                        .kind = kind,
                        .collective = collective};
  }

  const otf2::Definitions& definitions_;
  ChannelNumbers& channels_;
  Archive& archive_;
  int rank_;
  OTF2_TimeStamp now_ = 0;
  OTF2_TimeStamp left_at_ = 0;
  std::uint64_t event_ = 0;
  double computation_ = 0;
  // Of the call that it is in.
  int depth_ = 0;
  otf2::Definitions::Function function_;
  std::int64_t calls_before_ = 0;
  std::vector<RecordedCall> blocking_;
  std::array<std::int32_t, 2> blocks_seen_{};

  absl::flat_hash_map<std::uint64_t, InFlight> in_flight_;
  int collectives_in_flight_ = 0;
  std::uint16_t slots_ = RecordedCall::detached_slot;
  std::vector<std::uint16_t> free_slots_;
  /// Its own in each group.
  absl::flat_hash_map<std::uint32_t, std::uint32_t> positions_;
  bool has_finished_ = false;
};

/// The callback for a kind of event. `Handler` is a lambda's type, and takes the reader, the attributes and the event's
/// own fields.
template <typename Handler, typename... Fields>
OTF2_CallbackCode handle(OTF2_LocationRef /*location*/, OTF2_TimeStamp time, std::uint64_t event, void* data,
                         OTF2_AttributeList* attributes, Fields... fields) {
  return otf2::Callbacks::guarded<EventReader>(data, [&](EventReader& reader) {
    reader.move_to(time, event);
    if (reader.has_finished()) return;
    if constexpr (std::is_invocable_v<Handler, EventReader&, OTF2_AttributeList*, Fields...>) {
      Handler()(reader, attributes, fields...);
    } else {
      Handler()(reader, fields...);
    }
  });
}

template <typename Handler, typename... Fields>
void on(OTF2_EvtReaderCallbacks* set,
        OTF2_ErrorCode (*setter)(OTF2_EvtReaderCallbacks*,
                                 OTF2_CallbackCode (*)(OTF2_LocationRef, OTF2_TimeStamp, std::uint64_t, void*,
                                                       OTF2_AttributeList*, Fields...)),
        Handler /*handler*/) {
  otf2::check(setter(set, handle<Handler, Fields...>));
}

void set_event_callbacks(OTF2_EvtReaderCallbacks* set) {
  using Number = std::uint32_t;
  using Wide = std::uint64_t;
  on(set, OTF2_EvtReaderCallbacks_SetEnterCallback,
     [](EventReader& reader, OTF2_AttributeList* attributes, Number region) { reader.enter(region, attributes); });
  on(set, OTF2_EvtReaderCallbacks_SetLeaveCallback, [](EventReader& reader, Number region) { reader.leave(region); });
  on(set, OTF2_EvtReaderCallbacks_SetMpiSendCallback,
     [](EventReader& reader, Number to, Number comm, Number tag, Wide bytes) {
       reader.message(Kind::Send, {to, comm, tag, bytes});
     });
  on(set, OTF2_EvtReaderCallbacks_SetMpiRecvCallback,
     [](EventReader& reader, Number from, Number comm, Number tag, Wide bytes) {
       reader.message(Kind::Receive, {from, comm, tag, bytes});
     });
  on(set, OTF2_EvtReaderCallbacks_SetMpiIsendCallback,
     [](EventReader& reader, Number to, Number comm, Number tag, Wide bytes, Wide request) {
       reader.post_send({to, comm, tag, bytes}, request);
     });
  on(set, OTF2_EvtReaderCallbacks_SetMpiIsendCompleteCallback,
     [](EventReader& reader, Wide request) { reader.end(request, std::nullopt); });
  on(set, OTF2_EvtReaderCallbacks_SetMpiIrecvRequestCallback,
     [](EventReader& reader, Wide request) { reader.begin(request, {}); });
  on(set, OTF2_EvtReaderCallbacks_SetMpiIrecvCallback,
     [](EventReader& reader, Number from, Number comm, Number tag, Wide bytes, Wide request) {
       reader.end_receive({from, comm, tag, bytes}, request);
     });
  on(set, OTF2_EvtReaderCallbacks_SetMpiRequestCancelledCallback,
     [](EventReader& reader, Wide request) { reader.end(request, RecordedCall()); });
  on(set, OTF2_EvtReaderCallbacks_SetMpiCollectiveEndCallback,
     [](EventReader& reader, OTF2_CollectiveOp operation, Number comm, Number root, Wide sent, Wide received) {
       reader.collective({operation, comm, root, {sent, received}});
     });
  on(set, OTF2_EvtReaderCallbacks_SetNonBlockingCollectiveRequestCallback,
     [](EventReader& reader, Wide request) { reader.begin(request, {}, true); });
  on(set, OTF2_EvtReaderCallbacks_SetNonBlockingCollectiveCompleteCallback,
     [](EventReader& reader, OTF2_CollectiveOp operation, Number comm, Number root, Wide sent, Wide received,
        Wide request) { reader.end_collective({operation, comm, root, {sent, received}}, request); });
  on(set, OTF2_EvtReaderCallbacks_SetParameterUnsignedIntCallback,
     [](EventReader& reader, Number parameter, Wide value) { reader.parameter(parameter, value); });
}

std::filesystem::path anchor_at(const std::filesystem::path& path) {
  if (!std::filesystem::is_directory(path)) return path;
  std::vector<std::filesystem::path> anchors;
  std::error_code unreadable;
  for (const std::filesystem::directory_entry& entry : std::filesystem::directory_iterator(path, unreadable)) {
    if (entry.path().extension() == ".otf2" && !entry.path().filename().string().starts_with('.'))
      anchors.push_back(entry.path());
  }
  if (anchors.size() == 1) return anchors.front();
  throw InputError("{}: this folder {}", printable(path.string()),
                   anchors.empty() ? "has no .otf2 file, so it is no recording, or one that was never finished"
                                   : "has several .otf2 files; name one of them");
}

/// Whether `collsim record` wrote it.
bool read_version(OTF2_Reader* reader) {
  char* text = nullptr;
  const bool is_own = OTF2_Reader_GetProperty(reader, otf2::version_property, &text) == OTF2_SUCCESS;
  otf2::capture_errors();
  if (is_own && to_integer(otf2::owned(text, free).get()) != otf2::format_version)
    throw InputError("a later release of collsim wrote it");
  return is_own;
}

/// A file that was cut short can make the library read its last events for ever, so it reads no more than there should
/// be.
void read_events(OTF2_Reader* reader, OTF2_EvtReader* file, EventReader& events, std::uint64_t stated,
                 const std::function<void(double)>& advance) {
  constexpr std::uint64_t events_at_a_time = 1 << 18;
  std::uint64_t all = 0;
  for (std::uint64_t found = events_at_a_time; found == events_at_a_time && all <= stated; all += found) {
    const OTF2_ErrorCode code = OTF2_Reader_ReadLocalEvents(reader, file, events_at_a_time, &found);
    events.throw_any_failure();
    if (code != OTF2_SUCCESS) events.fail("the events after it are damaged");
    advance(static_cast<double>(found) / static_cast<double>(stated + 1));
  }
  if (all != stated)
    events.fail(fmt::format("its file is damaged or cut short, since it should have {} events", stated));
  events.finish();
}

}  // namespace

void Archive::fail_at(int rank, std::uint64_t event, std::string_view cause) const {
  throw InputError("{}: rank {}, event {}: {}", printable(anchor.string()), rank, event, cause);
}

bool names_recording(const std::filesystem::path& path) {
  std::error_code missing;
  return std::filesystem::is_directory(path, missing) || path.extension() == ".otf2";
}

void read_archive(const std::filesystem::path& path, Archive& archive, const Monitor& monitor) {
  using otf2::check;
  archive.anchor = anchor_at(path);
  const Setting whole{.origin = printable(archive.anchor.string())};
  otf2::capture_errors();
  const auto owner =
      whole.blame([&] { return otf2::owned(OTF2_Reader_Open(archive.anchor.c_str()), OTF2_Reader_Close); });
  OTF2_Reader* reader = owner.get();
  const otf2::Definitions definitions = whole.blame([&] {
    check(OTF2_Reader_SetSerialCollectiveCallbacks(reader));
    archive.is_own = read_version(reader);
    otf2::Definitions read = otf2::read_definitions(reader, archive);
    for (const otf2::Definitions::Location& location : read.locations)
      check(OTF2_Reader_SelectLocation(reader, location.reference));
    check(OTF2_Reader_OpenDefFiles(reader));
    check(OTF2_Reader_OpenEvtFiles(reader));
    return read;
  });
  const auto callbacks = otf2::owned(OTF2_EvtReaderCallbacks_New(), OTF2_EvtReaderCallbacks_Delete);
  set_event_callbacks(callbacks.get());
  ChannelNumbers channels;
  for (const auto [location, stated] : definitions.locations) {
    EventReader events(definitions, channels, archive, archive.ranks());
    OTF2_EvtReader* file =
        Setting{.origin = fmt::format("{}: rank {}", whole.origin, archive.ranks())}.blame([&, location = location] {
          OTF2_EvtReader* opened = otf2::checked(OTF2_Reader_GetEvtReader(reader, location));
          // The rank's own definitions, if it has any, say what the numbers in its events mean.
          if (OTF2_DefReader* own = archive.is_own ? nullptr : OTF2_Reader_GetDefReader(reader, location)) {
            constexpr std::uint64_t most_definitions = 1 << 24;
            std::uint64_t found = 0;
            check(OTF2_Reader_ReadLocalDefinitions(reader, own, most_definitions, &found));
            check(OTF2_Reader_CloseDefReader(reader, own));
          }
          otf2::capture_errors();
          check(OTF2_Reader_RegisterEvtCallbacks(reader, opened, callbacks.get(), &events));
          return opened;
        });
    const std::int64_t first = archive.store.size();
    read_events(reader, file, events, stated, [&](double share) {
      monitor.throw_if_cancelled();
      monitor.advance(share / static_cast<double>(definitions.locations.size()));
    });
    check(OTF2_Reader_CloseEvtReader(reader, file));
    archive.calls_of_ranks.push_back({.first = first, .end = archive.store.size()});
  }
}

}  // namespace collsim
