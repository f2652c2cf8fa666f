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
};

/// `I/N`. Shard N is shard 0, so that counting from 0 and from 1 both work. Throws InputError.
[[nodiscard]] Shard parse_shard(std::string_view text);

using Environment = std::function<std::optional<std::string>(const std::string& name)>;

/// From the variables that mpirun, srun and Slurm's job arrays set. Throws InputError.
[[nodiscard]] Shard shard_of_launcher(const Environment& environment);

}  // namespace collsim
