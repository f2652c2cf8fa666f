#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <utility>

#include "programs/benchmark_loop.hpp"

namespace collsim {

/// Where programs run: a machine, all its ranks, and the library that they use.
struct Site {
  std::shared_ptr<const Machine> machine;
  std::shared_ptr<const Communicator> world;
  std::shared_ptr<const Library> library;
};

/// Throws InputError if the layout does not fit the platform.
[[nodiscard]] Site make_site(std::shared_ptr<const Platform> platform, const Layout& layout,
                             std::shared_ptr<const Library> library);

/// Any program on a machine, as the engines take it. It refers to the program, which must outlive it.
struct JobView {
  std::shared_ptr<const Machine> machine;
  const Program* program = nullptr;

  /// What an engine plays on one rank.
  [[nodiscard]] Steps steps(int rank) const;
};

/// A program of a known kind, on a machine.
template <std::derived_from<Program> Kind>
struct Job {
  std::shared_ptr<const Machine> machine;
  Kind program;

  operator JobView() const { return {.machine = machine, .program = &program}; }

  /// This job on that platform, with the same layout and library.
  [[nodiscard]] Job on(Platform platform) const {
    return on(std::make_shared<const Machine>(std::make_shared<const Platform>(std::move(platform)), machine->layout(),
                                              program.library->transport()));
  }
  /// The same, where the machine is built already.
  [[nodiscard]] Job on(std::shared_ptr<const Machine> other) const {
    Job moved{.machine = std::move(other), .program = program};
    if (&moved.machine->placement() != &machine->placement())
      moved.program.move_to(std::make_shared<const Communicator>(moved.machine->shared_placement()));
    return moved;
  }
};

using CollectiveJob = Job<BenchmarkLoop>;

/// A rank's steps with the platform's matching, noise and rule for sending. `draw` tells apart several uses on one
/// rank.
[[nodiscard]] Steps on_platform(Steps steps, const Machine& machine, Rank rank, std::uint64_t draw);

}  // namespace collsim
