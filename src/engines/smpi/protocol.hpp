#pragma once

#include <string>
#include <vector>

#include "programs/job.hpp"
#include "programs/verify/trial.hpp"

// What collsim and its SMPI child say to each other, as JSON on standard input and output. SimGrid's engine is one for
// the whole process and aborts on errors, so each simulation gets a process of its own.
namespace collsim::smpi {

/// A job to time or, if there are any, trials to run.
struct Order {
  Site site;
  Job job;
  std::vector<Trial> trials;
};

struct Reply {
  /// Empty on success.
  std::string error;
  Timing timing;
  std::vector<TrialResult> trials;
};

[[nodiscard]] std::string encode(const Job& job);
[[nodiscard]] std::string encode(const Site& site, const std::vector<Trial>& trials = {});
[[nodiscard]] std::string encode(const Reply& reply);
[[nodiscard]] Order decode_order(const std::string& text);
[[nodiscard]] Reply decode_reply(const std::string& text);

}  // namespace collsim::smpi
