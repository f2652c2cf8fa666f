#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <functional>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "core/process.hpp"
#include "measurements/measurements.hpp"
#include "programs/job.hpp"

namespace collsim::test {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

/// A job on one call, in the words of the command line.
struct JobSpec {
  std::string collective;
  std::string algorithm = "auto";
  int ranks = 2;
  int ppn = 1;
  Bytes bytes;
  std::string platform = "ideal";
  std::vector<std::string> set;
  std::string library{default_library};
  int root = 0;
  Method method = Method::Single;
  int calls = 1;
};

[[nodiscard]] Job make_job(const JobSpec& spec);
[[nodiscard]] Site site_of(const Job& job);
[[nodiscard]] Platform make_platform(const std::string& name, const std::vector<std::string>& set = {});

/// The message of the InputError that `action` throws; a text that says so if it throws none.
[[nodiscard]] std::string input_error(const std::function<void()>& action);

[[nodiscard]] inline double in_us(Seconds time) { return time / microsecond; }
[[nodiscard]] inline double in_us(std::optional<Seconds> time) { return in_us(time.value_or(Seconds(-1))); }

/// Reads benchmark output as the file `paste.txt`.
[[nodiscard]] Measurements read_text(const std::string& text);
[[nodiscard]] std::string file_text(const std::filesystem::path& path);
[[nodiscard]] std::string forum_file();
/// An FDR tree with one socket and the plain protocols, whose values never change: for times that are worked out by
/// hand.
inline const std::string plain_fdr = COLLSIM_SOURCE "/tests/release/0.1.0/platforms/fdr-fat-tree.yaml";
/// A file of tests/cases.
[[nodiscard]] std::string case_file(const std::string& name);
[[nodiscard]] std::string replaced(std::string text, std::string_view part, std::string_view by);

/// Runs the built program. Arguments are separated by spaces, and have none of their own. FORUM and PLAIN_FDR stand for
/// those files.
[[nodiscard]] ProcessResult collsim(const std::string& arguments, std::string_view input = {});

/// What it prints with `--format json`. The test fails unless the exit status is 0.
[[nodiscard]] nlohmann::json collsim_json(const std::string& arguments);

/// A folder that is removed with all in it.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  [[nodiscard]] std::string path(const std::string& name) const { return (folder_ / name).string(); }
  /// Returns the file's path.
  std::string write(const std::string& name, const std::string& content) const;  // NOLINT(modernize-use-nodiscard)
  [[nodiscard]] std::vector<std::string> files() const;

 private:
  std::filesystem::path folder_;
};

}  // namespace collsim::test
