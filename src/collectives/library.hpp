#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "collectives/choice.hpp"
#include "collectives/condition.hpp"
#include "collectives/nccl/constants.hpp"
#include "core/installation.hpp"
#include "core/setting.hpp"
#include "platform/machine.hpp"

namespace collsim {

inline constexpr std::string_view default_library = "openmpi-4.1";
inline constexpr std::string_view default_gpu_library = "nccl";

/// Whose code a library is, which decides the settings that it takes.
enum class LibraryFamily : std::uint8_t { Unknown, OpenMpi, Mpich, IntelMpi, Mvapich, Nccl };

/// As a library file gives it.
[[nodiscard]] std::string_view to_string(LibraryFamily family);

/// The first two numbers of a release.
struct LibraryVersion {
  int major = 0;
  int minor = 0;

  std::strong_ordering operator<=>(const LibraryVersion&) const = default;
};

/// An MPI library, or NCCL: its family and version, its transport, and its rules for choosing algorithms.
/// docs/libraries.md gives the format.
class Library {
 public:
  /// The installation has the shipped libraries that it may be based on. Throws InputError.
  Library(Setting source, std::string default_name, Installation installation);
  /// By shipped name, or from a file of collsim's rules or Open MPI's.
  [[nodiscard]] static Library load(const std::string& name, const Installation& installation);
  /// With one choice for some collectives, as in `allreduce=ring,bcast=binomial`. Throws InputError.
  [[nodiscard]] Library with_forced(std::string_view text) const;

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const std::string& description() const { return description_; }
  [[nodiscard]] LibraryFamily family() const { return family_; }
  [[nodiscard]] std::optional<LibraryVersion> version() const { return version_; }
  [[nodiscard]] const LibraryTransport& transport() const { return transport_; }
  /// What it was read from, with all that it inherits filled in.
  [[nodiscard]] const Setting& source() const { return source_; }
  [[nodiscard]] const Installation& installation() const { return installation_; }

  [[nodiscard]] bool is_nccl() const { return family_ == LibraryFamily::Nccl; }
  /// Empty for an MPI library.
  [[nodiscard]] const nccl::Constants& nccl() const { return nccl_; }

  [[nodiscard]] bool covers(Collective collective) const;
  /// Before any fallback. Throws InputError if the library has no rules for the collective.
  [[nodiscard]] Choice choose(const Shape& shape) const;
  /// All that its rules can choose for the collective.
  [[nodiscard]] std::vector<Choice> repertoire(Collective collective) const;
  /// Without the rules that choose a hierarchical algorithm.
  [[nodiscard]] Library flattened() const;
  /// Which rule makes that choice, as a phrase.
  [[nodiscard]] std::string reason_for(const Shape& shape) const;

 private:
  struct Band {
    Bytes below;
    Choice choice;
  };
  struct Rule {
    Condition condition;
    std::string condition_text;
    std::vector<Band> bands;
    Choice otherwise;
  };

  static Rule read_rule(Collective collective, const Setting& entry);
  /// A non-blocking collective without rules of its own has those of the blocking one.
  [[nodiscard]] Collective section_for(Collective collective) const;
  void inherit();
  void read_family();
  void read_nccl();

  Setting source_;
  std::string name_;
  Installation installation_;
  std::string description_;
  LibraryFamily family_ = LibraryFamily::Unknown;
  std::optional<LibraryVersion> version_;
  LibraryTransport transport_;
  nccl::Constants nccl_;
  std::vector<std::vector<Rule>> rules_;
};

/// The names of the shipped libraries, without NCCL's.
[[nodiscard]] std::vector<std::string> shipped_mpi_libraries(const Installation& installation);

}  // namespace collsim
