#pragma once

#include <string>
#include <vector>

namespace collsim {

/// The two hosts in a name such as `bw_node01_node02.txt` or `gpu-1-to-gpu-2.log`: neighbours that differ only in their
/// numbers, or else the name's only two words. Empty if there are none.
[[nodiscard]] std::vector<std::string> hosts_in_file_name(const std::string& path);

}  // namespace collsim
