#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "collectives/collective.hpp"
#include "core/parallel.hpp"
#include "core/units.hpp"

namespace collsim::kineto {

/// Work on the GPU: a kernel, or a copy.
struct Kernel {
  /// When the host queued it.
  Seconds launch;
  Seconds start;
  Seconds end;
  std::int64_t stream = 0;
};

struct NcclCall {
  Kernel kernel;
  Collective collective{};
  /// As nccl-tests counts it.
  Bytes size;
  /// For a transfer, the sender and then the receiver.
  std::vector<int> ranks;
  bool is_transfer = false;
};

/// What a replay needs of one rank's file from PyTorch's profiler.
struct Trace {
  std::filesystem::path file;
  int rank = 0;
  int world = 0;
  std::string device;
  /// Both in the order of their launches.
  std::vector<Kernel> computation;
  std::vector<NcclCall> calls;
  /// When the host made the computation wait for calls, ascending.
  std::vector<Seconds> waits;
  /// When each profiled step ended on the host, and when the first began.
  std::vector<Seconds> step_ends;
  Seconds first_step_start;
};

/// The traces that a path names: one file, or those of a folder. None if it names something else.
[[nodiscard]] std::vector<std::filesystem::path> traces_at(const std::filesystem::path& path);
/// Plain or gzipped. Throws InputError, also if it lacks what a replay needs.
[[nodiscard]] Trace read_trace(const std::filesystem::path& file, const Monitor& monitor);

}  // namespace collsim::kineto
