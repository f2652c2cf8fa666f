#pragma once

#include <string>
#include <string_view>
#include <vector>

// Host and adapter names in text that has no fixed form. Each result is empty if there is none.
namespace collsim {

/// The two hosts in a name such as `bw_node01_node02.txt` or `gpu-1-to-gpu-2.log`: neighbours that differ only in their
/// numbers, or else the name's only two words.
[[nodiscard]] std::vector<std::string> hosts_in_file_name(const std::string& path);
/// The same for a line such as `=== node01 node02 ===` or `Testing node01 -> node02`.
[[nodiscard]] std::vector<std::string> hosts_in_caption(std::string_view line);
/// The host that a library, a launcher or Slurm puts in its message.
[[nodiscard]] std::string complaining_host(std::string_view line);
/// From `Local host: a`, `Host: a` or `RUNNING AT a`.
[[nodiscard]] std::string labelled_host(std::string_view line);
/// Names such as `mlx5_0`, `hfi1_0` and `cxi0`, each once.
[[nodiscard]] std::vector<std::string> adapters_in(std::string_view text);
[[nodiscard]] std::string first_adapter_in(std::string_view text);

}  // namespace collsim
