#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/line_reader.hpp"
#include "platform/import/slurm_topology.hpp"

namespace collsim {

/// Takes a line of Slurm's topology.conf or topology.yaml, or of the output of `scontrol show topology`. It passes over
/// the lines of other files. Throws InputError with the file and line.
class SlurmFileReader {
 public:
  /// `lines` has just given `line`, and is read further if that is continued, or starts a YAML document.
  void read(std::string_view line, LineReader& lines);
  /// Empty if the file was not Slurm's.
  [[nodiscard]] const SlurmTopology& topology() const;
  /// Those of `Include` lines.
  [[nodiscard]] const std::vector<std::filesystem::path>& included() const { return included_; }
  [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }

 private:
  void read_statement(const std::string& statement, const LineReader& lines);
  void include(const std::filesystem::path& file);
  void read_yaml(std::string_view first_line, LineReader& lines);

  SlurmTopology topology_;
  std::vector<std::filesystem::path> included_;
  std::vector<std::string> notes_;
  int depth_ = 0;
  /// What is wrong with the first `key=value` line that is not Slurm's, in case the file turns out to be.
  std::optional<std::string> complaint_;
};

}  // namespace collsim
