#include "programs/recording/definitions.hpp"

#include <map>

#include "core/text.hpp"
#include "platform/placement/placement.hpp"

namespace collsim::otf2 {
namespace {

using FunctionRole = Definitions::Function::Role;

FunctionRole role_of(const std::string& name, OTF2_RegionRole role) {
  if (name == "MPI_Init" || name == "MPI_Init_thread") return FunctionRole::Init;
  if (name == "MPI_Finalize") return FunctionRole::Finalize;
  if (name == "MPI_Ssend" || name == "MPI_Issend") return FunctionRole::SynchronousSend;
  if (name == "MPI_Bsend" || name == "MPI_Ibsend") return FunctionRole::BufferedSend;
  if (name == "MPI_Request_free") return FunctionRole::RequestFree;
  const bool is_unknown = role == OTF2_REGION_ROLE_RMA || name.starts_with("MPI_File_") ||
                          name.starts_with("MPI_Win_") || contains(name, "eighbor_all");
  return is_unknown ? FunctionRole::Unrecorded : FunctionRole::Plain;
}

/// A definition refers only to earlier ones.
struct DefinitionReader : Callbacks {
  struct Group {
    OTF2_GroupType type = OTF2_GROUP_TYPE_UNKNOWN;
    OTF2_GroupFlag flags = OTF2_GROUP_FLAG_NONE;
    std::uint32_t number = 0;
  };

  explicit DefinitionReader(Archive& filled) : archive(filled) {}

  void add_region(OTF2_RegionRef region, const std::string& name, OTF2_RegionRole role) {
    if (archive.functions.size() > std::numeric_limits<std::uint16_t>::max())
      throw InputError("it defines too many MPI functions");
    const FunctionRole own = role_of(name, role);
    // The recorder has counted those itself.
    all.functions[region] = {.number = static_cast<std::uint16_t>(archive.functions.size()),
                             .role = archive.is_own && own == FunctionRole::Unrecorded ? FunctionRole::Plain : own};
    archive.functions.push_back(printable(name));
  }

  void add_group(OTF2_GroupRef group, OTF2_GroupType type, OTF2_GroupFlag flags,
                 std::span<const std::uint64_t> members) {
    groups[group] = {.type = type, .flags = flags, .number = static_cast<std::uint32_t>(archive.groups.size())};
    if (type == OTF2_GROUP_TYPE_COMM_LOCATIONS) {
      if (members.size() > max_ranks) throw InputError("it has more than the limit of {} ranks", max_ranks);
      all.locations.clear();
      for (const std::uint64_t location : members)
        all.locations.push_back({.reference = location, .events = events[location]});
    }
    if (type != OTF2_GROUP_TYPE_COMM_GROUP) return;
    std::vector<bool> is_member(all.locations.size());
    std::vector<Rank>& ranks = archive.groups.emplace_back();
    for (const std::uint64_t member : members) {
      if (member >= is_member.size() || is_member[member])
        throw InputError("its group {} has a wrong member, {}", group, member);
      is_member[member] = true;
      ranks.push_back(static_cast<Rank>(member));
    }
  }

  void add_communicator(OTF2_CommRef communicator, OTF2_GroupRef of_group) {
    const Group& group = groups[of_group];
    if (group.type == OTF2_GROUP_TYPE_COMM_SELF) all.communicators[communicator] = {};
    if (group.type != OTF2_GROUP_TYPE_COMM_GROUP) return;
    all.communicators[communicator] = {.number = static_cast<std::uint32_t>(archive.communicators.size()),
                                       .has_world_peers = (group.flags & OTF2_GROUP_FLAG_GLOBAL_MEMBERS) != 0};
    archive.communicators.push_back(group.number);
  }

  Archive& archive;
  Definitions all;
  absl::flat_hash_map<OTF2_StringRef, std::string> strings;
  absl::flat_hash_map<OTF2_LocationRef, std::uint64_t> events;
  /// Only MPI's.
  absl::flat_hash_map<OTF2_GroupRef, Group> groups;
};

template <typename Work>
OTF2_CallbackCode define(void* data, Work work) {
  return Callbacks::guarded<DefinitionReader>(data, work);
}

void set_callbacks(OTF2_GlobalDefReaderCallbacks* set) {
  using Text = OTF2_StringRef;
  OTF2_GlobalDefReaderCallbacks_SetClockPropertiesCallback(set, [](void* data, std::uint64_t ticks, std::uint64_t,
                                                                   std::uint64_t, std::uint64_t) {
    return define(data, [&](DefinitionReader& reader) { reader.all.ticks_per_second = static_cast<double>(ticks); });
  });
  OTF2_GlobalDefReaderCallbacks_SetStringCallback(set, [](void* data, Text self, const char* text) {
    return define(data, [&](DefinitionReader& reader) { reader.strings[self] = text; });
  });
  OTF2_GlobalDefReaderCallbacks_SetAttributeCallback(
      set, [](void* data, OTF2_AttributeRef self, Text name, Text, OTF2_Type) {
        return define(data, [&](DefinitionReader& reader) {
          if (reader.strings[name] == computation_attribute) reader.all.computation = self;
        });
      });
  OTF2_GlobalDefReaderCallbacks_SetParameterCallback(
      set, [](void* data, OTF2_ParameterRef self, Text name, OTF2_ParameterType) {
        return define(data, [&](DefinitionReader& reader) { reader.all.parameters[self] = reader.strings[name]; });
      });
  OTF2_GlobalDefReaderCallbacks_SetLocationCallback(
      set, [](void* data, OTF2_LocationRef self, Text, OTF2_LocationType, std::uint64_t events, OTF2_LocationGroupRef) {
        return define(data, [&](DefinitionReader& reader) { reader.events[self] = events; });
      });
  OTF2_GlobalDefReaderCallbacks_SetRegionCallback(
      set, [](void* data, OTF2_RegionRef self, Text name, Text, Text, OTF2_RegionRole role, OTF2_Paradigm paradigm,
              OTF2_RegionFlag, Text, std::uint32_t, std::uint32_t) {
        return define(data, [&](DefinitionReader& reader) {
          if (paradigm == OTF2_PARADIGM_MPI) reader.add_region(self, reader.strings[name], role);
        });
      });
  OTF2_GlobalDefReaderCallbacks_SetGroupCallback(
      set, [](void* data, OTF2_GroupRef self, Text, OTF2_GroupType type, OTF2_Paradigm paradigm, OTF2_GroupFlag flags,
              std::uint32_t count, const std::uint64_t* members) {
        return define(data, [&](DefinitionReader& reader) {
          if (paradigm == OTF2_PARADIGM_MPI) reader.add_group(self, type, flags, {members, count});
        });
      });
  OTF2_GlobalDefReaderCallbacks_SetCommCallback(
      set, [](void* data, OTF2_CommRef self, Text, OTF2_GroupRef group, OTF2_CommRef, OTF2_CommFlag) {
        return define(data, [&](DefinitionReader& reader) { reader.add_communicator(self, group); });
      });
  OTF2_GlobalDefReaderCallbacks_SetInterCommCallback(
      set, [](void* data, OTF2_CommRef self, Text, OTF2_GroupRef, OTF2_GroupRef, OTF2_CommRef, OTF2_CommFlag) {
        return define(data, [&](DefinitionReader& reader) { reader.all.intercommunicators.push_back(self); });
      });
}

}  // namespace

Definitions read_definitions(OTF2_Reader* reader, Archive& archive) {
  DefinitionReader filled(archive);
  const auto callbacks = owned(OTF2_GlobalDefReaderCallbacks_New(), OTF2_GlobalDefReaderCallbacks_Delete);
  set_callbacks(callbacks.get());
  OTF2_GlobalDefReader* file = checked(OTF2_Reader_GetGlobalDefReader(reader));
  check(OTF2_Reader_RegisterGlobalDefCallbacks(reader, file, callbacks.get(), &filled));
  std::uint64_t stated = 0;
  std::uint64_t found = 0;
  check(OTF2_Reader_GetNumberOfGlobalDefinitions(reader, &stated));
  const OTF2_ErrorCode code = OTF2_Reader_ReadGlobalDefinitions(reader, file, stated + 1, &found);
  filled.throw_any_failure();
  check(code);
  if (found != stated) throw InputError("it should have {} definitions, and does not", stated);
  if (filled.all.locations.empty() || filled.all.ticks_per_second == 0)
    throw InputError("it defines no MPI ranks, or no clock");
  return std::move(filled.all);
}

}  // namespace collsim::otf2
