#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/line_reader.hpp"
#include "measurements/pairs/pair_runs.hpp"

namespace collsim {

/// The matrix of send rates that mpiGraph prints. Its matrix of receive rates shows the same transfers.
class MpiGraph {
 public:
  /// False if the line is no part of that matrix. Throws InputError for a row that does not fit its header.
  bool read(std::string_view line, const LineReader& lines, PairRuns& into);
  [[nodiscard]] bool was_found() const { return !hosts_.empty(); }
  /// Throws InputError if rows are missing.
  void finish(const LineReader& lines) const;

 private:
  std::vector<std::string> hosts_;
  std::size_t rows_ = 0;
};

}  // namespace collsim
