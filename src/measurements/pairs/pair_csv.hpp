#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "core/line_reader.hpp"
#include "measurements/columns/cells.hpp"
#include "measurements/pairs/pair_runs.hpp"

namespace collsim {

/// Rows of `src,dst,latency_us,bandwidth_mbs`. A header may give another order, leave out one of the results,
/// and add a `rail`.
class PairCsv {
 public:
  /// Absent unless the line is such a header or such a row. Throws InputError for a header with unknown units.
  [[nodiscard]] static std::optional<PairCsv> starting_at(std::string_view line, const LineReader& lines);

  /// Throws InputError for a line that is no row, comment or header.
  void read(std::string_view line, const LineReader& lines, PairRuns& into);

 private:
  enum Field : std::uint8_t { Source, Target, Latency, Bandwidth };

  bool read_header(const Cells& cells, const LineReader& lines);
  [[nodiscard]] std::optional<double> result(const Cells& cells, Field field, const LineReader& lines) const;

  char delimiter_ = ',';
  bool has_header_ = false;
  std::optional<std::size_t> rail_column_;
  std::array<std::optional<std::size_t>, 4> columns_{0, 1, 2, 3};
};

}  // namespace collsim
