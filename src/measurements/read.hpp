#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/line_reader.hpp"
#include "measurements/measurements.hpp"

namespace collsim {

/// Adds every table in the text, whatever mixture of formats and noise it is. docs/diagnosis.md lists them.
/// Throws InputError if there is neither one nor a run that failed. `benchmark`, if the user names one, says what a
/// column without a header holds. An empty text is a run that failed if it is `one_of_many`.
void read_measurements(LineReader& lines, Measurements& into, const std::string& benchmark = {},
                       bool one_of_many = false);
/// `-` is standard input.
[[nodiscard]] Measurements read_measurements(const std::vector<std::string>& files, const std::string& benchmark = {});

/// What the user says about the tables: it picks among those that name their benchmark and ranks, and fills in the
/// rest.
struct TableFilter {
  std::vector<std::string> benchmarks;
  std::vector<int> ranks;

  /// Throws InputError if nothing is left.
  void apply(std::vector<MeasuredTable>& tables) const;
};

/// The distinct titles, for a message.
[[nodiscard]] std::string list_titles(const std::vector<MeasuredTable>& tables);

/// The JSON of nccl-tests' `-J` or perftest's `--out_json`, as the text that the same run printed. Absent for any other
/// text. The environment that nccl-tests records may hold secrets, and is left out. Throws InputError.
[[nodiscard]] std::optional<std::string> json_as_text(const std::string& file, const std::string& json);

}  // namespace collsim
