#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <stop_token>
#include <string>
#include <vector>

#include "core/parallel.hpp"

namespace collsim {

/// Something that a user should know, and that does not stop the work.
struct Note {
  enum class Kind : std::uint8_t { Remark, Warning };

  Kind kind = Kind::Remark;
  std::string text;
};

struct OutputFile {
  /// What messages call it, without the dashes.
  std::string flag;
  std::filesystem::path path;
};

/// All that a request gets from its caller besides its own fields.
struct RequestContext {
  /// Where collsim is installed. The CMake package defines the default.
  std::filesystem::path prefix = COLLSIM_PREFIX;
  /// Simulations at a time.
  int jobs = available_cores();
  /// Called from any thread, one call at a time. It must not throw.
  std::function<void(const Progress&)> on_progress;
  /// Called on the caller's thread.
  std::function<void(const Note&)> on_note;
  /// A stop ends the work and its child processes, and the call throws Cancelled.
  std::stop_token stop;
  /// The files that the caller will write. A request that reads or writes one of them is refused before it starts.
  std::vector<OutputFile> outputs;
};

}  // namespace collsim
