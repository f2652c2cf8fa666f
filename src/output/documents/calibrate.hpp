#pragma once

#include "analysis/calibrate/calibrate.hpp"
#include "output/document.hpp"
#include "output/text_table.hpp"

// The pieces that the document, the report and the platform file share.
namespace collsim {

/// In a sentence: how well the platform fits the measurements that it was made from.
[[nodiscard]] std::string describe_fit(const CalibratedPlatform& result);
/// The algorithms of each measured collective, a line for each.
[[nodiscard]] std::vector<std::string> describe_algorithms(const CalibratedPlatform& result);

void describe_next_measurement(Prose& out, const CalibratedPlatform& result);
/// Empty for a value that is assumed.
[[nodiscard]] std::string uncertainty_of(const Estimate& estimate);
[[nodiscard]] TextTable estimate_table(const CalibratedPlatform& result);
inline constexpr std::string_view origin_legend =
    "measured, fitted: reliable. estimated: rough. assumed: the starting value was kept.";
[[nodiscard]] std::string describe_library(const CalibratedPlatform& result);

}  // namespace collsim
