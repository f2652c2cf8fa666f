#pragma once

#include <optional>
#include <string>
#include <vector>

#include "prediction/predict.hpp"

// What outputs say about rows on a calibrated platform. For other rows, each gives nothing.
namespace collsim {

[[nodiscard]] std::optional<Seconds> range_end(const std::optional<Adjustment>& adjustment, Seconds time,
                                               double Adjustment::* end);
/// `12-15 us`, after a `?` for an unseen algorithm. Empty without a range.
[[nodiscard]] std::string format_range(const std::optional<Adjustment>& adjustment, Seconds time);
[[nodiscard]] std::string format_range(std::optional<Seconds> low, std::optional<Seconds> high);
[[nodiscard]] std::vector<std::string> prediction_notes(const std::vector<const Prediction*>& predictions);

[[nodiscard]] std::string list_shortcuts(const Outcome& outcome);
[[nodiscard]] std::string typical_range_note(double coverage, bool on_gpus);
[[nodiscard]] std::string calibrated_range_note(bool on_gpus);
/// Their names, separated by spaces.
[[nodiscard]] std::string list_range_reasons(const std::optional<Adjustment>& adjustment);

}  // namespace collsim
