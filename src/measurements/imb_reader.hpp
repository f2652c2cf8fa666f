#pragma once

#include "measurements/table_builder.hpp"

namespace collsim {

/// The banners, titles and headers of the Intel MPI Benchmarks, from 3.x to 2021.
class ImbReader {
 public:
  explicit ImbReader(TableBuilder& builder) : builder_(builder) {}

  /// False if the line is none of those. `text` is the line's bare text.
  bool read(std::string_view line, std::string_view text);
  /// Gives a table that has lost its header the columns which its first row implies.
  void expect_row(std::string_view line);

 private:
  bool read_banner(std::string_view text);
  bool read_own_setting(std::string_view text);
  bool read_check_message(std::string_view text);
  bool read_description(std::string_view text);
  bool read_header(std::string_view line);
  void adopt_launch(MeasuredTable& table);
  void check_rank_order(MeasuredTable& table);
  MeasuredTable& described_table();

  TableBuilder& builder_;
  std::shared_ptr<RunInfo> run_ = std::make_shared<RunInfo>();
  /// What the script of `calibrate --plan` has said about the run whose banner comes next.
  RunInfo announced_;
  /// Where the launcher's command leaves IMB only one number of ranks to run on.
  std::optional<int> ranks_of_command_;
  bool expects_command_ = false;
  bool expects_ranks_ = false;
  bool has_reported_error_ = false;
};

/// Sets the bandwidths of a table from a file that does not say whether its Mbyte is 2^20 or 10^6 bytes.
void settle_megabyte(MeasuredTable& table);

}  // namespace collsim
