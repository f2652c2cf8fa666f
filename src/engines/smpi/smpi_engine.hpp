#pragma once

#include <vector>

#include "core/parallel.hpp"
#include "programs/job.hpp"
#include "programs/verify/trial.hpp"

namespace collsim {

/// An int count of MPI's widest predefined type stays below this.
inline constexpr Bytes smpi_message_limit = 64 * GiB;

// Each of these runs SMPI in a child process, and throws InternalError if that fails.
[[nodiscard]] Timing run_on_smpi(const Job& job, const Monitor& monitor = {});
[[nodiscard]] std::vector<TrialResult> run_trials_on_smpi(const Site& site, const std::vector<Trial>& trials,
                                                          const Monitor& monitor = {});

/// What a machine has that SimGrid cannot express, and the key that turns it on.
struct SmpiLimit {
  std::string_view key;
  std::string_view cause;
};

[[nodiscard]] std::optional<SmpiLimit> limit_of_smpi(const Machine& machine);
/// Throws InputError, naming the key.
void require_smpi_can_run(const Machine& machine, std::string_view way_out);

}  // namespace collsim
