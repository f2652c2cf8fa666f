#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/line_reader.hpp"
#include "platform/import/survey.hpp"

namespace collsim {

/// Takes a line of Slurm's topology.conf or topology.yaml, or of the output of `scontrol show topology`. It passes over
/// the lines of other files. Throws InputError with the file and line.
class SlurmFileReader {
 public:
  explicit SlurmFileReader(Survey& survey) : survey_(survey) {}

  /// `lines` has just given `line`, and is read further if that is continued, or starts a YAML document.
  void read(std::string_view line, LineReader& lines);
  /// False if the file was not Slurm's.
  [[nodiscard]] bool has_topology() const;
  /// Slurm has no cables, so this invents them: `uplinks_per_node` for each node beneath a switch, divided among the
  /// switches above it. Its InputError has only the cause.
  void cable(double uplinks_per_node);

 private:
  struct Switch {
    std::vector<std::string> nodes;
    std::vector<std::string> switches;
  };

  void read_statement(const std::string& statement, const LineReader& lines);
  void include(const std::filesystem::path& file);
  void read_yaml(std::string_view first_line, LineReader& lines);
  /// Each list is a host list, or empty.
  void add_switch(const std::string& name, std::string_view nodes, std::string_view switches);
  /// Slurm does not say what joins its blocks, so each becomes a leaf under one more switch.
  void add_block(const std::string& name, std::string_view nodes);
  void append(std::string_view list, std::vector<std::string>& names);

  Survey& survey_;
  std::map<std::string, Switch> switches_;
  std::size_t listed_ = 0;
  bool has_blocks_ = false;
  int depth_ = 0;
  /// What is wrong with the first `key=value` line that is not Slurm's, in case the file turns out to be.
  std::optional<std::string> complaint_;
};

}  // namespace collsim
