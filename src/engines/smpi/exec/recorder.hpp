#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engines/smpi/executable.hpp"
#include "programs/calibration.hpp"

// The state of the child that runs a user's program. All ranks are in one process and take turns.
namespace collsim::smpi::exec {

[[nodiscard]] const ProgramRun& program_run();
[[nodiscard]] Bytes eager_threshold();

/// Each rank's time in one function.
struct Tally {
  std::string_view name;
  std::int64_t calls = 0;
  std::vector<Seconds> times;
};
[[nodiscard]] Tally& tally_for(std::string_view name);

/// While it exists, the rank is not computing. With a tally, it is in that MPI function.
class Pause {
 public:
  explicit Pause(Tally* tally);
  Pause(const Pause&) = delete;
  Pause& operator=(const Pause&) = delete;
  ~Pause();

 private:
  Rank rank_;
  Tally* tally_;
  Seconds since_;
};

/// Of the platform.
[[nodiscard]] const std::optional<Calibration>& calibration();
/// Simulated time cannot run backwards, so a calibration's corrections move the calling rank's clock instead.
void correct_clock(Seconds by);
[[nodiscard]] Seconds clock_correction();

/// Lets time pass for a rank that waits by reading the clock in a loop.
void note_clock_reading();
/// The same for one that looks for a message in a loop. Each look takes longer, until it ends its polling.
void pause_in_poll();
void end_polling();
/// Throws InputError before the calling rank's MPI_Init, and after its MPI_Finalize.
void require_initialized();
/// Of the calling rank. Only the first end counts.
void start_timing();
void end_timing();
void note_algorithm(const Shape& shape, const Choice& choice);
/// Then waits for the other ranks, since SMPI crashes on a message whose sender is gone.
void end_rank(int status);

/// Answers collsim, once all ranks have ended.
void report();
// These answer it and end the process.
[[noreturn]] void fail(const std::string& cause);
[[noreturn]] void fail_in_call(std::string_view function, std::string_view cause);
[[noreturn]] void refuse(const std::string& cause);
[[noreturn]] void fail_in_deadlock();
/// A signal handler. It does what none should, since the process is lost anyway; a second fault just ends it.
[[noreturn]] void fail_by_signal(int signal);

}  // namespace collsim::smpi::exec
