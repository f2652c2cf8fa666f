#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "platform/import/survey.hpp"

namespace collsim {

/// Slurm's switches or blocks, from whichever file. Each function throws InputError with the cause.
class SlurmTopology {
 public:
  /// Each list is a host list, or empty.
  void add_switch(const std::string& name, std::string_view nodes, std::string_view switches);
  /// Slurm does not say what joins its blocks, so each becomes a leaf under one more switch.
  void add_block(const std::string& name, std::string_view nodes);
  [[nodiscard]] bool empty() const { return switches_.empty(); }
  /// Slurm has no cables, so this invents them: `uplinks_per_node` for each node beneath a switch, divided among the
  /// switches above it.
  void cable(Survey& survey, double uplinks_per_node) const;

 private:
  struct Switch {
    std::vector<std::string> nodes;
    std::vector<std::string> switches;
  };

  void append(std::string_view list, std::vector<std::string>& names);

  std::map<std::string, Switch> switches_;
  std::size_t listed_ = 0;
  bool has_blocks_ = false;
};

}  // namespace collsim
