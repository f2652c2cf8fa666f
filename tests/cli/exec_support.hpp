#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "core/text.hpp"
#include "support/support.hpp"

namespace collsim::test {

/// Built by the tests' CMakeLists.txt, with smpicc.
inline std::string program_path(const std::string& name) { return COLLSIM_BUILD "/tests/" + name; }

inline ProcessResult exec_with(const std::string& flags, const std::vector<std::string>& words) {
  std::vector<std::string> command{COLLSIM_BUILD "/bin/collsim", "exec"};
  for (const std::string_view flag : split_words(flags)) command.emplace_back(flag);
  command.insert(command.end(), {"--", program_path(words.front())});
  command.insert(command.end(), words.begin() + 1, words.end());
  return run_process(command);
}

inline nlohmann::json profile_of(const std::string& flags, const std::vector<std::string>& words) {
  const ProcessResult result = exec_with(flags + " --format json", words);
  EXPECT_EQ(result.status, 0) << result.errors;
  return nlohmann::json::parse(result.output);
}

}  // namespace collsim::test
