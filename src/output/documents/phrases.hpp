#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/findings/verdict.hpp"
#include "output/document.hpp"
#include "prediction/predict.hpp"
#include "programs/job.hpp"

// What several documents and reports say in the same words: ranges, titles and verdicts.
namespace collsim {

// For a row without a range, each of these gives nothing.
[[nodiscard]] std::optional<Seconds> range_end(const std::optional<Adjustment>& adjustment, Seconds time,
                                               double Adjustment::* end);
/// `12-15 us`, after a `?` for an unseen algorithm. Empty without a range.
[[nodiscard]] std::string format_range(const std::optional<Adjustment>& adjustment, Seconds time);
[[nodiscard]] std::string format_range(std::optional<Seconds> low, std::optional<Seconds> high);
[[nodiscard]] std::vector<std::string> prediction_notes(const std::vector<const Prediction*>& predictions);

/// "48 ms (80% range: 30-90 ms)"
[[nodiscard]] std::string time_with_range(const Prediction& prediction, Seconds time);
/// The gist of it, in a line. Empty if there is none.
[[nodiscard]] std::string first_assumption(const std::vector<std::string>& assumptions);
/// How far to trust the times on that platform, in a line.
[[nodiscard]] std::string trust_caveat(const Platform& platform, Engine engine, bool is_training = false);
/// "on fdr-fat-tree with openmpi-4.1, at 16 ranks per node"
[[nodiscard]] std::string setting_of(const Machine& machine, const Library& library);

[[nodiscard]] std::string list_shortcuts(const Outcome& outcome);
/// Their names, separated by spaces.
[[nodiscard]] std::string list_range_reasons(const std::optional<Adjustment>& adjustment);

/// "64 ranks, 16 per node"
[[nodiscard]] std::string layout_title(const Layout& layout);
/// The platform's name, and what was built of it.
[[nodiscard]] std::string machine_title(const Machine& machine);
/// "Bcast of 4 KiB on 64 ranks"
[[nodiscard]] std::string call_title(const Job& job);
/// "segment=8KiB:fanout=4"
[[nodiscard]] std::string default_settings(const Algorithm& algorithm);

/// With its most urgent advice.
void write_verdict(Prose& out, const Verdict& verdict);
void write_further_advice(Prose& out, const Verdict& verdict);
[[nodiscard]] Json verdict_json(const Verdict& verdict);

}  // namespace collsim
