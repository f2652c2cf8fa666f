#pragma once

#include <map>

#include "measurements/table_builder.hpp"

namespace collsim {

/// The device lists, headers and failures of nccl-tests, and what NCCL says between them. A row's time is the
/// out-of-place one.
class NcclReader {
 public:
  NcclReader(TableBuilder& builder, std::string file, std::vector<DiedRun>& died_runs)
      : builder_(builder), file_(std::move(file)), died_runs_(died_runs) {}

  /// False if the line is none of those. `text` is the line's bare text.
  bool read(std::string_view line, std::string_view text);
  /// Takes what any line says about NCCL itself. True if the line is one of its messages, and nothing else.
  bool read_message(std::string_view line);
  /// Reads from a row what takes more than one cell to tell.
  void complete_row(std::string_view line, Sample& row);

 private:
  /// Most versions do not name the collective, but its columns and its ratio of bus to algorithm bandwidth do.
  void name_from_row(const Cells& cells);
  void read_device(std::string_view text);
  void begin_test(std::string_view text);
  void describe(MeasuredTable& table) const;
  void read_failure(std::string_view line);
  void read_debug_line(std::string_view line);
  void read_footer(std::string_view text);
  [[nodiscard]] std::string_view cell_under(std::string_view name, const Cells& cells) const;

  TableBuilder& builder_;
  std::string file_;
  std::vector<DiedRun>& died_runs_;
  bool has_died_ = false;
  std::string announced_;
  int ranks_ = 0;
  std::vector<std::string> hosts_;
  std::map<std::string, NodeId> node_of_host_;
  GpuRun gpus_;
  std::vector<std::string> header_;
  char delimiter_ = white_space;
};

}  // namespace collsim
