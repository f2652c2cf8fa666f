#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/units.hpp"

namespace collsim {

/// What a profiler says that an MPI program did, summed over its ranks.
struct ProfileTotals {
  struct Calls {
    double count = 0;
    /// As the profilers count them: what a rank sends, and for an alltoall one block of that.
    double bytes = 0;
  };

  int ranks = 0;
  /// Outside MPI: of all ranks, and of the one that has most.
  Seconds computation;
  Seconds longest_computation;
  /// By the function's name, without `MPI_`.
  std::map<std::string, Calls> calls;
  /// What the profile is known to leave out.
  std::vector<std::string> gaps;
};

/// A report of mpiP, full or concise, or the XML log of IPM. Throws InputError.
[[nodiscard]] ProfileTotals read_profile(const std::string& file);

}  // namespace collsim
