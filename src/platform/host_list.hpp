#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace collsim {

inline constexpr std::size_t max_hosts_listed = 1 << 22;

/// A Slurm host list, such as `node[001-004,009],rack[1-2]n[1-8]`. Throws InputError.
[[nodiscard]] std::vector<std::string> expand_host_list(std::string_view list);

/// A host file: on each line a name or a host list, perhaps with `slots=N` or `:N`, which repeats it. Throws
/// InputError.
[[nodiscard]] std::vector<std::string> read_host_file(const std::string& path);

/// Orders node2 before node10.
[[nodiscard]] bool is_naturally_before(const std::string& a, const std::string& b);

}  // namespace collsim
