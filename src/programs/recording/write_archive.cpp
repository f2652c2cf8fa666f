#include "programs/recording/write_archive.hpp"

#include <cstring>
#include <fstream>

#include "core/text.hpp"
#include "platform/placement/placement.hpp"
#include "programs/recording/otf2.hpp"
#include "recorder/log.h"

namespace collsim {
namespace {

using otf2::check;

/// Numbers things in the order in which they are first seen.
template <typename Key>
class Numbering {
 public:
  std::uint32_t operator[](const Key& key) {
    const auto [entry, is_new] = numbers_.try_emplace(key, static_cast<std::uint32_t>(keys_.size()));
    if (is_new) keys_.push_back(&entry->first);
    return entry->second;
  }
  [[nodiscard]] const std::vector<const Key*>& keys() const { return keys_; }

 private:
  std::map<Key, std::uint32_t> numbers_;
  std::vector<const Key*> keys_;
};

struct ArchiveDefinitions {
  Numbering<std::string> regions;
  Numbering<std::string> parameters;
  Numbering<std::vector<std::uint64_t>> groups;
  /// By their group, and by how many of that group were made before.
  Numbering<std::pair<std::uint32_t, int>> communicators;
  std::vector<std::uint64_t> events_of_ranks;
  std::uint64_t first_time = std::numeric_limits<std::uint64_t>::max();
  std::uint64_t last_time = 0;
};

class RankLog {
 public:
  RankLog(const std::filesystem::path& logs, int rank)
      : rank_(rank), file_(logs / fmt::format("{}.log", rank), std::ios::binary) {
    if (!file_ && std::filesystem::is_empty(logs))
      throw InputError(
          "no rank was recorded. The program must call MPI_Init, and be linked to its MPI library dynamically");
    if (!file_)
      throw InputError(
          "rank {} was not recorded. Every node must see the folder, and get the variables LD_PRELOAD and {}; Open "
          "MPI's mpirun needs -x for each",
          rank, COLLSIM_LOG_FOLDER);
    const LogEntry begin = next();
    if (begin.kind != LogBegin || begin.tag != LogVersion || begin.peer > max_ranks)
      throw InputError("the recorder was built from another release of collsim; build it again");
    ranks = begin.peer;
  }

  LogEntry next() {
    LogEntry entry{};
    if (!file_.read(reinterpret_cast<char*>(&entry), sizeof entry))
      throw InputError("rank {} did not reach MPI_Finalize, or its disk was full", rank_);
    return entry;
  }

  int ranks = 0;

 private:
  int rank_;
  std::ifstream file_;
};

/// Writes the events of one rank.
class RankWriter {
 public:
  RankWriter(RankLog& log, int rank, OTF2_EvtWriter* out, ArchiveDefinitions& all, ArchiveSummary& summary)
      : log_(log), rank_(rank), out_(out), all_(all), summary_(summary) {}

  void write(const Monitor& monitor) {
    for (LogEntry entry = log_.next(); entry.kind != LogEnd; entry = log_.next()) {
      monitor.throw_if_cancelled();
      switch (entry.kind) {
        case LogName: read_name(); break;
        case LogCommunicator: read_members(entry.peer); break;
        case LogEnter: enter(entry); break;
        case LogLeave: leave(entry); break;
        default: in_call_.push_back(entry);
      }
    }
  }

 private:
  struct Function {
    std::string name;
    /// Absent for one that makes a communicator.
    std::optional<Collective> collective;
    std::optional<OTF2_RegionRef> region;
  };
  struct Membership {
    OTF2_CommRef reference = 0;
    std::uint64_t ranks = 0;
    std::uint64_t rank = 0;
  };

  void read_name() {
    const LogEntry characters = log_.next();
    const char* text = reinterpret_cast<const char*>(&characters);
    const std::string name(text, strnlen(text, sizeof characters));
    const std::optional<Collective> collective =
        name.ends_with("lltoallw") ? Collective::Alltoallv : find_collective(name);
    functions_.push_back(
        {.name = name, .collective = collective ? std::optional(blocking_form(*collective)) : std::nullopt});
  }

  void read_members(int count) {
    std::vector<std::uint64_t> members(count);
    for (std::uint64_t& member : members) member = log_.next().peer;
    const std::uint32_t group = all_.groups[members];
    communicators_.push_back({.reference = all_.communicators[{group, made_of_group_[group]++}],
                              .ranks = members.size(),
                              .rank = static_cast<std::uint64_t>(index_of(members, rank_))});
  }

  /// The wall clock may be set back, and OTF2's times may not.
  void move_to(std::uint64_t time) {
    now_ = std::max(now_, time);
    all_.first_time = std::min(all_.first_time, now_);
    all_.last_time = std::max(all_.last_time, now_);
  }

  OTF2_RegionRef region_of(const LogEntry& entry) {
    Function& function = functions_.at(entry.function);
    return *(function.region = function.region ? *function.region : all_.regions[function.name]);
  }

  void enter(const LogEntry& entry) {
    move_to(entry.first);
    ++summary_.calls;
    check(OTF2_AttributeList_AddUint64(attributes_.get(), 0, entry.second));
    check(OTF2_EvtWriter_Enter(out_, attributes_.get(), now_, region_of(entry)));
  }

  /// What begins in a call has the time of its start, and what ends has that of its end.
  void leave(const LogEntry& entry) {
    for (const LogEntry& inner : in_call_) {
      if (inner.kind == LogCollective && inner.communicator != 0)
        check(OTF2_EvtWriter_MpiCollectiveBegin(out_, nullptr, now_));
      if (inner.kind != LogSend && inner.kind != LogPostSend && inner.kind != LogBlockSent &&
          inner.kind != LogBlockReceived)
        move_to(entry.first);
      check(write_event(inner));
    }
    in_call_.clear();
    move_to(entry.first);
    check(OTF2_EvtWriter_Leave(out_, nullptr, now_, region_of(entry)));
  }

  OTF2_ErrorCode write_parameter(std::string_view name, std::uint64_t value) {
    return OTF2_EvtWriter_ParameterUnsignedInt(out_, nullptr, now_, all_.parameters[std::string(name)], value);
  }

  OTF2_ErrorCode write_unrecorded(const std::string& name, std::uint64_t count) {
    summary_.unrecorded[name] += static_cast<std::int64_t>(count);
    return write_parameter(std::string(otf2::unrecorded_prefix) + name, count);
  }

  OTF2_ErrorCode write_collective(const LogEntry& entry, const Membership& own) {
    const std::optional<Collective> collective = functions_.at(entry.function).collective;
    const OTF2_CollectiveOp operation =
        collective ? otf2::operations.at(index(*collective)) : OTF2_CollectiveOp{OTF2_COLLECTIVE_OP_CREATE_HANDLE};
    const bool is_rooted = collective && traits(*collective).rooted;
    const std::uint32_t root = is_rooted ? entry.peer : std::uint32_t{OTF2_COLLECTIVE_ROOT_NONE};
    const auto [sent, received] = otf2::counts_of({.collective = collective.value_or(Collective::Barrier),
                                                   .ranks = own.ranks,
                                                   .rank = own.rank,
                                                   .is_root = root == own.rank},
                                                  entry.first, entry.second);
    if (entry.kind == LogCollective)
      return OTF2_EvtWriter_MpiCollectiveEnd(out_, nullptr, now_, operation, own.reference, root, sent, received);
    return OTF2_EvtWriter_NonBlockingCollectiveComplete(out_, nullptr, now_, operation, own.reference, root, sent,
                                                        received, entry.request);
  }

  OTF2_ErrorCode write_event(const LogEntry& entry) {
    if (entry.kind == LogBlockSent) return write_parameter(otf2::sent_parameter, entry.first);
    if (entry.kind == LogBlockReceived) return write_parameter(otf2::received_parameter, entry.first);
    if (entry.kind == LogUnrecorded) return write_unrecorded(functions_.at(entry.function).name, entry.first);
    if (entry.communicator == 0) {
      const bool ends = entry.kind == LogSendEnded || entry.kind == LogReceiveEnded ||
                        entry.kind == LogCollectiveEnded || entry.kind == LogCancelled;
      return ends ? OTF2_SUCCESS : write_unrecorded("MPI on intercommunicators", 1);
    }
    const Membership& own = communicators_.at(entry.communicator);
    switch (entry.kind) {
      case LogSend:
        return OTF2_EvtWriter_MpiSend(out_, nullptr, now_, entry.peer, own.reference, entry.tag, entry.first);
      case LogReceive:
        return OTF2_EvtWriter_MpiRecv(out_, nullptr, now_, entry.peer, own.reference, entry.tag, entry.first);
      case LogPostSend:
        return OTF2_EvtWriter_MpiIsend(out_, nullptr, now_, entry.peer, own.reference, entry.tag, entry.first,
                                       entry.request);
      case LogSendEnded: return OTF2_EvtWriter_MpiIsendComplete(out_, nullptr, now_, entry.request);
      case LogPostReceive: return OTF2_EvtWriter_MpiIrecvRequest(out_, nullptr, now_, entry.request);
      case LogReceiveEnded:
        return OTF2_EvtWriter_MpiIrecv(out_, nullptr, now_, entry.peer, own.reference, entry.tag, entry.first,
                                       entry.request);
      case LogCancelled: return OTF2_EvtWriter_MpiRequestCancelled(out_, nullptr, now_, entry.request);
      case LogStartCollective: return OTF2_EvtWriter_NonBlockingCollectiveRequest(out_, nullptr, now_, entry.request);
      default: return write_collective(entry, own);
    }
  }

  RankLog& log_;
  std::uint64_t rank_;
  OTF2_EvtWriter* out_;
  ArchiveDefinitions& all_;
  ArchiveSummary& summary_;
  std::unique_ptr<OTF2_AttributeList, OTF2_ErrorCode (*)(OTF2_AttributeList*)> attributes_ =
      otf2::owned(OTF2_AttributeList_New(), OTF2_AttributeList_Delete);
  /// The log numbers both from 1.
  std::vector<Function> functions_{1};
  std::vector<Membership> communicators_{1};
  std::map<std::uint32_t, int> made_of_group_;
  std::vector<LogEntry> in_call_;
  std::uint64_t now_ = 0;
};

/// The locations are the ranks. Group 0 lists them, and the communicators' groups follow.
void write_definitions(OTF2_GlobalDefWriter* out, const ArchiveDefinitions& all) {
  constexpr std::uint64_t ticks_per_second = 1'000'000'000;
  OTF2_StringRef strings = 0;
  const auto text = [&](const std::string& words) {
    check(OTF2_GlobalDefWriter_WriteString(out, strings, words.c_str()));
    return strings++;
  };
  check(OTF2_GlobalDefWriter_WriteClockProperties(out, ticks_per_second, all.first_time,
                                                  all.last_time - all.first_time + 1, all.first_time));
  const OTF2_StringRef blank = text("");
  check(OTF2_GlobalDefWriter_WriteAttribute(out, 0, text(std::string(otf2::computation_attribute)), blank,
                                            OTF2_TYPE_UINT64));
  check(OTF2_GlobalDefWriter_WriteSystemTreeNode(out, 0, text("job"), blank, OTF2_UNDEFINED_SYSTEM_TREE_NODE));
  std::vector<std::uint64_t> locations;
  for (std::uint32_t rank = 0; rank < all.events_of_ranks.size(); ++rank) {
    const OTF2_StringRef name = text(fmt::format("MPI Rank {}", rank));
    check(OTF2_GlobalDefWriter_WriteLocationGroup(out, rank, name, OTF2_LOCATION_GROUP_TYPE_PROCESS, 0,
                                                  OTF2_UNDEFINED_LOCATION_GROUP));
    check(OTF2_GlobalDefWriter_WriteLocation(out, locations.emplace_back(rank), name, OTF2_LOCATION_TYPE_CPU_THREAD,
                                             all.events_of_ranks[rank], rank));
  }
  for (std::uint32_t nth = 0; const std::string* name : all.regions.keys()) {
    const OTF2_StringRef own = text(*name);
    check(OTF2_GlobalDefWriter_WriteRegion(out, nth++, own, own, blank, OTF2_REGION_ROLE_FUNCTION, OTF2_PARADIGM_MPI,
                                           OTF2_REGION_FLAG_NONE, blank, 0, 0));
  }
  for (std::uint32_t nth = 0; const std::string* name : all.parameters.keys())
    check(OTF2_GlobalDefWriter_WriteParameter(out, nth++, text(*name), OTF2_PARAMETER_TYPE_UINT64));
  const auto write_group = [&](std::uint32_t nth, OTF2_GroupType type, const std::vector<std::uint64_t>& members) {
    check(OTF2_GlobalDefWriter_WriteGroup(out, nth, blank, type, OTF2_PARADIGM_MPI, OTF2_GROUP_FLAG_NONE,
                                          static_cast<std::uint32_t>(members.size()), members.data()));
  };
  write_group(0, OTF2_GROUP_TYPE_COMM_LOCATIONS, locations);
  for (std::uint32_t nth = 1; const std::vector<std::uint64_t>* members : all.groups.keys())
    write_group(nth++, OTF2_GROUP_TYPE_COMM_GROUP, *members);
  for (std::uint32_t nth = 0; const std::pair<std::uint32_t, int>* communicator : all.communicators.keys()) {
    check(OTF2_GlobalDefWriter_WriteComm(out, nth, nth == 0 ? text("MPI_COMM_WORLD") : blank, 1 + communicator->first,
                                         OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE));
    ++nth;
  }
}

}  // namespace

std::string describe(const Unrecorded& calls) {
  std::vector<std::string> entries;
  for (const auto& [name, count] : calls)
    entries.push_back(fmt::format("{} ({})", printable(name), counted(count, "call")));
  return calls.empty()
             ? ""
             : fmt::format("Not recorded, so a replay leaves out their time and traffic: {}.", join(entries, ", "));
}

ArchiveSummary write_archive(const std::filesystem::path& logs, const std::filesystem::path& folder,
                             const Monitor& monitor) {
  static const OTF2_FlushCallbacks always_flush{.otf2_pre_flush = [](void*, OTF2_FileType, OTF2_LocationRef, void*,
                                                                     bool) -> OTF2_FlushType { return OTF2_FLUSH; }};
  ArchiveSummary summary{.ranks = RankLog(logs, 0).ranks};
  otf2::capture_errors();
  auto archive = otf2::owned(OTF2_Archive_Open(folder.c_str(), std::string(archive_name).c_str(), OTF2_FILEMODE_WRITE,
                                               OTF2_CHUNK_SIZE_EVENTS_DEFAULT, OTF2_CHUNK_SIZE_DEFINITIONS_DEFAULT,
                                               OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE),
                             OTF2_Archive_Close);
  check(OTF2_Archive_SetFlushCallbacks(archive.get(), &always_flush, nullptr));
  check(OTF2_Archive_SetSerialCollectiveCallbacks(archive.get()));
  check(OTF2_Archive_SetCreator(archive.get(), "collsim " COLLSIM_VERSION));
  check(OTF2_Archive_SetProperty(archive.get(), otf2::version_property, std::to_string(otf2::format_version).c_str(),
                                 true));
  check(OTF2_Archive_OpenEvtFiles(archive.get()));
  check(OTF2_Archive_OpenDefFiles(archive.get()));
  ArchiveDefinitions all;
  for (int rank = 0; rank < summary.ranks; ++rank) {
    RankLog log(logs, rank);
    OTF2_EvtWriter* out = otf2::checked(OTF2_Archive_GetEvtWriter(archive.get(), rank));
    RankWriter(log, rank, out, all, summary).write(monitor);
    check(OTF2_EvtWriter_GetNumberOfEvents(out, &all.events_of_ranks.emplace_back()));
    check(OTF2_Archive_CloseEvtWriter(archive.get(), out));
    // Viewers expect each location's own definitions, though it has none.
    check(OTF2_Archive_CloseDefWriter(archive.get(), otf2::checked(OTF2_Archive_GetDefWriter(archive.get(), rank))));
    monitor.advance(1.0 / summary.ranks);
  }
  check(OTF2_Archive_CloseEvtFiles(archive.get()));
  check(OTF2_Archive_CloseDefFiles(archive.get()));
  write_definitions(otf2::checked(OTF2_Archive_GetGlobalDefWriter(archive.get())), all);
  check(OTF2_Archive_Close(archive.release()));
  return summary;
}

}  // namespace collsim
