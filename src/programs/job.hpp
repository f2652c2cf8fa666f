#pragma once

#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <utility>

#include "programs/benchmark_loop.hpp"
#include "programs/runtime/on_platform.hpp"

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

/// Holds a program of any kind, and copies it like a value.
class AnyProgram {
 public:
  AnyProgram(const Program& program = BenchmarkLoop()) : program_(program.copy()) {}
  AnyProgram(const AnyProgram& other) : AnyProgram(*other) {}
  AnyProgram(AnyProgram&&) noexcept = default;
  AnyProgram& operator=(AnyProgram other) noexcept {
    program_ = std::move(other.program_);
    return *this;
  }

  Program& operator*() { return *program_; }
  const Program& operator*() const { return *program_; }
  Program* operator->() { return program_.get(); }
  const Program* operator->() const { return program_.get(); }

 private:
  std::unique_ptr<Program> program_;
};

/// A program on a machine.
struct Job {
  std::shared_ptr<const Machine> machine;
  AnyProgram program;
  /// Each so many consecutive ranks do the same, so engines play only the first.
  int class_size = 1;

  /// What an engine plays on one rank. The job must outlive them.
  [[nodiscard]] Steps steps(int rank) const;

  /// This job on that platform, with the same layout and library.
  [[nodiscard]] Job on(Platform platform) const;
  /// The same, where the machine is built already.
  [[nodiscard]] Job on(std::shared_ptr<const Machine> other) const;

  // For the studies that are about single calls.
  [[nodiscard]] bool is_loop() const { return dynamic_cast<const BenchmarkLoop*>(&*program) != nullptr; }
  [[nodiscard]] BenchmarkLoop& loop() { return dynamic_cast<BenchmarkLoop&>(*program); }
  [[nodiscard]] const BenchmarkLoop& loop() const { return dynamic_cast<const BenchmarkLoop&>(*program); }
};

// Jobs as JSON: for a child process to rebuild them, and for a sweep to tell them apart.

[[nodiscard]] nlohmann::json site_to_json(const Machine& machine, const Library& library);
/// Of a layout; empty if it has none.
[[nodiscard]] nlohmann::json other_jobs_to_json(const Layout& layout);
[[nodiscard]] Site read_site(const nlohmann::json& from);

[[nodiscard]] nlohmann::json program_to_json(const Job& job);
[[nodiscard]] Job read_job(const nlohmann::json& program, const Site& site);
[[nodiscard]] nlohmann::json call_to_json(const Operation& operation, const Choice& choice);
void read_call(const nlohmann::json& from, Operation& operation, Choice& choice);

}  // namespace collsim
