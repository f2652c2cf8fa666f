#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/parallel.hpp"
#include "programs/job.hpp"

// A user's own MPI program under SMPI. docs/programs.md says what is simulated.
namespace collsim {

/// Each rank maps its own copy of the program, and Linux limits the mappings of a process.
inline constexpr int most_program_ranks = 8192;

/// What the first call takes that polls for a message or a request.
inline constexpr Seconds poll_time{1e-7};

struct ProgramRun {
  Site site;
  /// The program's path, then its arguments.
  std::vector<std::string> words;
  /// What the processor time between MPI calls is multiplied by; 0 leaves it out.
  double compute_factor = 0;
};

/// One MPI function. Times are those of a rank, over all its calls.
struct FunctionTime {
  std::string name;
  /// Of all ranks together.
  std::int64_t calls = 0;
  Seconds min;
  Seconds max;
  Seconds mean;
};

/// The calls of one collective that ran one algorithm on communicators of one size.
struct AlgorithmUse {
  std::string collective;
  std::string algorithm;
  int ranks = 0;
  Bytes smallest;
  Bytes largest;
  std::int64_t calls = 0;
};

struct Profile {
  enum class End : std::uint8_t { Finished, Failed, Refused };

  End end = End::Finished;
  /// Why it failed, or could not be run.
  std::string cause;
  /// From MPI_Init until the last rank calls MPI_Finalize.
  Seconds time;
  /// The same for the mean rank.
  Seconds mean_time;
  /// The longest first.
  std::vector<FunctionTime> functions;
  std::vector<AlgorithmUse> algorithms;
  std::vector<std::string> fallbacks;
};

/// The program shares this process's standard streams; with `diverts_output`, its output goes to standard error.
/// Throws InputError if it cannot be run.
[[nodiscard]] Profile run_program_on_smpi(const ProgramRun& run, bool diverts_output, const Monitor& monitor);

// What collsim and its child say to each other.
[[nodiscard]] std::string encode(const ProgramRun& run);
[[nodiscard]] std::string encode(const Profile& profile);
[[nodiscard]] ProgramRun decode_program_run(const std::string& text);

}  // namespace collsim
