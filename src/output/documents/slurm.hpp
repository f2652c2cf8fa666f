#pragma once

#include <fmt/format.h>

#include <string>

namespace collsim {

/// The lines of a job script that set SRUN_MPI. `mpi` must be a plain word, or empty.
[[nodiscard]] inline std::string choose_srun_plugin(const std::string& mpi) {
  return fmt::format(
      "# If each rank starts as a job of its own, give one of the plugins that 'srun --mpi=list' names, such as pmix.\n"
      "SRUN_MPI=${{SRUN_MPI:-{}}}",
      mpi);
}

}  // namespace collsim
