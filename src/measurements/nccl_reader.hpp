#pragma once

#include "measurements/table_builder.hpp"

namespace collsim {

/// The device lists and headers of nccl-tests. A row's time is the out-of-place one.
class NcclReader {
 public:
  explicit NcclReader(TableBuilder& builder) : builder_(builder) {}

  /// False if the line is none of those. `text` is the line's bare text.
  bool read(std::string_view line, std::string_view text);
  /// Most versions do not name the collective, but its columns and its ratio of bus to algorithm bandwidth do.
  void name_from_row(std::string_view line);

 private:
  TableBuilder& builder_;
  std::string announced_;
  int ranks_ = 0;
  std::vector<std::string> header_;
};

}  // namespace collsim
