#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace collsim {

inline constexpr std::size_t max_hosts_listed = 1 << 22;

/// A Slurm host list, such as `node[001-004,009],rack[1-2]n[1-8]`. Throws InputError.
[[nodiscard]] std::vector<std::string> expand_host_list(std::string_view list);

/// A host, and how many ranks it is to run if the list says so.
struct HostSlots {
  std::string name;
  std::optional<int> slots;
};

/// As an entry of a list with slots.
[[nodiscard]] std::string to_string(const HostSlots& host);
/// The most slots of any host; 0 if none has a count of slots, or is listed twice.
[[nodiscard]] int most_slots(const std::vector<HostSlots>& hosts);
/// Each name once for each of its slots.
[[nodiscard]] std::vector<std::string> name_of_each_slot(const std::vector<HostSlots>& hosts);

/// A host list whose entries may end in a count of slots, as mpirun's do: `a:4,node[1-2]:8`. Throws InputError.
[[nodiscard]] std::vector<HostSlots> expand_hosts_with_slots(std::string_view list);

/// A host file of Open MPI, MPICH, Intel MPI, Slurm, PBS, LSF or Grid Engine, as entries of such a list. Throws
/// InputError.
[[nodiscard]] std::vector<std::string> read_host_file(const std::string& path);

/// The name before its first dot. An IP address stays whole.
[[nodiscard]] std::string_view without_domain(const std::string& host);

/// Orders node2 before node10.
[[nodiscard]] bool is_naturally_before(const std::string& a, const std::string& b);

}  // namespace collsim
