#pragma once

#include <string>
#include <vector>

#include "engines/job.hpp"
#include "engines/verify/trial.hpp"

// What collsim and its SMPI child say to each other, as JSON on standard input and output. SimGrid's engine is one for
// the whole process and aborts on errors, so each simulation gets a process of its own.
namespace collsim::smpi {

struct Request {
  /// With trials, only its machine and library count.
  Job job;
  std::vector<Trial> trials;
};

struct Reply {
  /// Empty on success.
  std::string error;
  Timing timing;
  std::vector<TrialResult> trials;
};

[[nodiscard]] std::string encode(const Request& request);
[[nodiscard]] std::string encode(const Reply& reply);
[[nodiscard]] Request decode_request(const std::string& text);
[[nodiscard]] Reply decode_reply(const std::string& text);

}  // namespace collsim::smpi
