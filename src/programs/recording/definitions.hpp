#pragma once

#include <absl/container/flat_hash_map.h>

#include <optional>
#include <string>
#include <vector>

#include "programs/recording/otf2.hpp"
#include "programs/recording/read_archive.hpp"

namespace collsim::otf2 {

/// What an archive's events refer to.
struct Definitions {
  /// A region that is a function of MPI.
  struct Function {
    enum class Role : std::uint8_t { Plain, Init, Finalize, SynchronousSend, BufferedSend, RequestFree, Unrecorded };

    std::uint16_t number = 0;
    Role role = Role::Plain;
  };
  struct Communicator {
    /// Absent: it has only the rank itself.
    std::optional<std::uint32_t> number;
    /// Whether its events name their peers by their ranks in the world.
    bool has_world_peers = false;
  };
  struct Location {
    OTF2_LocationRef reference = 0;
    std::uint64_t events = 0;
  };

  double ticks_per_second = 0;
  /// Of each rank.
  std::vector<Location> locations;
  absl::flat_hash_map<OTF2_RegionRef, Function> functions;
  /// Intercommunicators are not here.
  absl::flat_hash_map<OTF2_CommRef, Communicator> communicators;
  std::vector<OTF2_CommRef> intercommunicators;
  absl::flat_hash_map<OTF2_ParameterRef, std::string> parameters;
  std::optional<OTF2_AttributeRef> computation;
};

/// It also gives the archive its functions, groups and communicators. Throws InputError.
[[nodiscard]] Definitions read_definitions(OTF2_Reader* reader, Archive& archive);

/// For the library's callbacks, which must not throw: each calls a member of the object that the library hands back.
class Callbacks {
 public:
  template <typename Self, typename Work>
  static OTF2_CallbackCode guarded(void* data, Work work) {
    Self& self = *static_cast<Self*>(data);
    try {
      work(self);
      return OTF2_CALLBACK_SUCCESS;
    } catch (...) {
      self.failure_ = std::current_exception();
      return OTF2_CALLBACK_INTERRUPT;
    }
  }
  void throw_any_failure() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  std::exception_ptr failure_;
};

}  // namespace collsim::otf2
