#pragma once

#include "measurements/table_builder.hpp"

namespace collsim {

/// The device lists and headers of nccl-tests. A row's time is the out-of-place one.
class NcclReader {
 public:
  explicit NcclReader(TableBuilder& builder) : builder_(builder) {}

  /// False if the line is none of those. `text` is the line's bare text.
  bool read(std::string_view line, std::string_view text);
  /// Reads from a row what takes more than one cell to tell.
  void complete_row(std::string_view line, Sample& row);

 private:
  /// Most versions do not name the collective, but its columns and its ratio of bus to algorithm bandwidth do.
  void name_from_row(const Cells& cells);
  void read_device(std::string_view text);
  void read_footer(std::string_view text);
  [[nodiscard]] std::string_view cell_under(std::string_view name, const Cells& cells) const;

  TableBuilder& builder_;
  std::string announced_;
  int ranks_ = 0;
  std::vector<std::string> hosts_;
  std::vector<std::string> header_;
  char delimiter_ = white_space;
};

}  // namespace collsim
