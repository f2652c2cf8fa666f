#pragma once

#include <string>
#include <vector>

#include "analysis/load_bound.hpp"
#include "analysis/overlap.hpp"
#include "analysis/scenario.hpp"
#include "analysis/what_ifs.hpp"

namespace collsim {

inline constexpr std::size_t max_rows = 100'000;

struct StudyRow {
  Prediction prediction;
  /// Rows of one collective, rank count, ranks a node and size have the same number.
  std::size_t point = 0;
  bool is_library_choice = false;
  /// Whether it was the library's choice that was asked for.
  bool is_automatic = false;
  /// As it was asked for, if by a name that may leave the protocol to NCCL.
  std::string name_asked;
  /// Among several algorithms at its point, by t_max.
  bool is_best = false;
  /// Of a non-blocking collective.
  std::optional<Overlap> overlap;
  /// Of a program of several phases, unless it is a recording, or only a sample or a formula gave its time.
  std::optional<LoadBounds> bounds;
  /// What such a program's non-blocking calls save. The rest of its communication is exposed.
  std::optional<Seconds> hidden;
  /// Of such a program, if they were asked for.
  std::optional<WhatIfs> what_ifs;

  [[nodiscard]] std::string requested() const {
    return is_automatic ? "auto" : to_string(prediction.job.loop().choice);
  }
};

struct Study {
  std::vector<StudyRow> rows;
  /// Whether some point has several algorithms.
  bool compares = false;
  /// What was done differently from what was asked.
  std::vector<std::string> notes;
  /// Those of the notes that could change the answer, weightiest first.
  std::vector<std::string> caveats;

  /// Whether each row is one call in a benchmark's loop. Any other program is shown phase by phase.
  [[nodiscard]] bool is_of_calls() const { return rows.front().prediction.job.is_loop(); }
};

/// Every combination that the scenario lists, not yet simulated: only each prediction's job is set. Throws InputError.
[[nodiscard]] Study plan_study(const Scenario& scenario);
void run_study(Study& study, const SimulationOptions& options);
[[nodiscard]] std::vector<const Prediction*> predictions_of(const Study& study);

/// Of the best rows, the one that takes longest.
[[nodiscard]] const StudyRow& leading_row(const Study& study);

/// Whether the fabric is one whose wiring depends on its size, and was built for this job alone. Its spare ports have
/// then become cables between the job's own switches, which flatters the job.
[[nodiscard]] bool is_sized_to_job(const Machine& machine);

/// A library chooses by rules or estimates, so SHARP, more adapters or faster links can make it switch to a slower
/// algorithm or slower rings. This simulates what it would have chosen without those, where that is quick, and says
/// where it is faster.
[[nodiscard]] std::vector<std::string> notes_on_library_choices(const Study& study, const SimulationOptions& options);

/// Adds a first caveat: what a simulation has shown weighs more than what was known before it.
void warn(Study& study, const std::string& text);

}  // namespace collsim
