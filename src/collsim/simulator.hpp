#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "collectives/registry.hpp"
#include "core/error.hpp"

// Single calls, for a program that asks many questions about one platform.
namespace collsim {

class JobFactory;

/// One call, in the words of `collsim run`.
struct Query {
  std::string collective;
  int ranks = 2;
  /// As IMB counts them.
  Bytes bytes;
  /// `auto`, or a name with any settings, such as `chain:segment=8KiB`.
  std::string algorithm = "auto";
  /// 0: the platform's.
  int ppn = 0;
  int root = 0;
  /// A shipped name or a file. Empty: a calibrated platform's own, or else Open MPI 4.1.
  std::string library;
  /// Empty: a calibrated platform's own, or else `single`.
  std::string method;
};

struct Result {
  /// What ran, after any fallback.
  std::string algorithm;
  /// Over the ranks.
  Seconds t_min;
  Seconds t_max;
  Seconds t_avg;
  /// 0 for an algorithm without a cost.
  Seconds hockney;
  std::int64_t messages = 0;
};

/// A platform, and the flow engine to simulate on it. One thread at a time may use it.
class Simulator {
 public:
  /// `platform` is a shipped name or a file, and `settings` are KEY=VALUE as for `--set`. `prefix` is where collsim is
  /// installed. Throws InputError.
  explicit Simulator(const std::string& platform = "fdr-fat-tree", const std::vector<std::string>& settings = {},
                     const std::string& prefix = COLLSIM_PREFIX);

  /// Throws InputError for a bad query, and InternalError for an algorithm whose messages do not match.
  [[nodiscard]] Result simulate(const Query& query);

 private:
  std::shared_ptr<JobFactory> factory_;
};

}  // namespace collsim
