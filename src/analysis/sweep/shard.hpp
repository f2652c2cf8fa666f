#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace collsim {

/// One process's share of a sweep: every `count`th run.
struct Shard {
  std::size_t number = 0;
  std::size_t count = 1;

  [[nodiscard]] bool takes(std::size_t run) const { return run % count == number; }
};

/// `I/N`. Shard N is shard 0, so that counting from 0 and from 1 both work. Throws InputError.
[[nodiscard]] Shard parse_shard(std::string_view text);

using Environment = std::function<std::optional<std::string>(const std::string& name)>;

/// From the variables that mpirun, srun and Slurm's job arrays set. A shell that a launcher started passes them on to
/// commands that no other task runs, so a command at a terminal has all the runs. Throws InputError.
[[nodiscard]] Shard shard_of_launcher(const Environment& environment, bool reads_a_terminal = false);

}  // namespace collsim
