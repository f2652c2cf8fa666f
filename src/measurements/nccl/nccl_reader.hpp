#pragma once

#include <map>
#include <span>

#include "measurements/nccl/device_list.hpp"
#include "measurements/nccl/row_evidence.hpp"
#include "measurements/table_builder.hpp"

namespace collsim {

/// The settings, device lists and headers of nccl-tests, and what NCCL says between them. A row's time is the
/// out-of-place one.
class NcclReader {
 public:
  explicit NcclReader(TableBuilder& builder) : builder_(builder) {}

  /// False if the line is none of those. `text` is the line's bare text.
  bool read(std::string_view line, std::string_view text);
  /// Takes what any line says about NCCL itself. True if the line is one of its messages, and nothing else.
  bool read_message(std::string_view line);
  /// For a line under this reader's header. Null if it is no row.
  Sample* take(std::string_view line);
  /// The line of settings that no header has followed; 0 if there is none.
  [[nodiscard]] std::int64_t unanswered_start() const { return next_.start; }
  /// Names the file's tables and counts their ranks, which may take all their rows.
  void finish(std::span<MeasuredTable> tables) const;

 private:
  /// What is known of one table.
  struct Test {
    std::string announced;
    std::int64_t start = 0;
    RunInfo run;
    int gpus_per_process = 1;
    std::optional<Launch> launch;
    DeviceList devices;
    RowEvidence rows;
  };

  void read_header(std::string_view line);
  void read_settings(std::string_view text);
  void read_footer(std::string_view text);
  /// The one whose rows are being read, or else the next.
  [[nodiscard]] Test& test();
  static void describe(const Test& test, MeasuredTable& table);

  TableBuilder& builder_;
  Test next_;
  /// By the line of their header.
  std::map<std::int64_t, Test> tests_;
  std::optional<int> version_;
  std::vector<std::string> header_;
  bool has_timestamps_ = false;
  char delimiter_ = white_space;
};

}  // namespace collsim
