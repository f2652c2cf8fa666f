#pragma once

#include "measurements/table_builder.hpp"

namespace collsim {

/// The titles, headers and rules of perftest: `ib_write_bw`, `ib_read_lat` and the rest. False if the line is none of
/// those; `text` is its bare text.
bool read_perftest_line(TableBuilder& builder, std::string_view line, std::string_view text);

/// The output of ucx_perftest. A run measures one size, and its last row of overall figures is its result.
class UcxReader {
 public:
  explicit UcxReader(TableBuilder& builder) : builder_(builder) {}

  /// False if the line is no part of it. `text` is the line's bare text.
  bool read(std::string_view line, std::string_view text);

 private:
  void begin(std::string_view line);
  bool read_row(std::string_view text);

  TableBuilder& builder_;
  /// What the lines above the header say.
  std::optional<Bytes> size_;
  std::optional<bool> streams_;
  std::optional<Bytes> next_size_;
  std::optional<bool> next_streams_;
  char delimiter_ = white_space;
};

}  // namespace collsim
