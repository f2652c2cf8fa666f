#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/scenario.hpp"
#include "analysis/topology/figures.hpp"
#include "platform/platform_file.hpp"
#include "programs/schedule/schedule.hpp"
#include "simulation/effort.hpp"

namespace collsim {

/// One simulation of a sweep. It holds no machine, since thousands of those would not fit in memory.
struct SweepRun {
  /// Its place in `SweepPlan::scenarios`.
  std::size_t scenario = 0;
  Layout layout;
  /// Unless the scenario has a workload.
  Operation operation;
  Choice choice;
  /// The model's version, and a hash of all else that the result depends on.
  std::string key;
  /// Its messages; 0 if they say nothing about its progress.
  double work = 0;
  Effort effort;
  /// The further platforms that it is simulated on; see run.cpp. Only the run of a line's first seed has any.
  int draws = 0;
  /// Its reruns included, as multiples of `work`.
  double simulations = 1;
};

/// For a draw or an experiment. Their times are only compared, so a long workload plays a sample.
[[nodiscard]] PlannedJob plan_rerun(const Job& job);

/// One line of the result: a variant at one collective, rank count and size, over all seeds.
struct SweepLine {
  /// Its value on each axis.
  std::vector<std::string> values;
  std::size_t variant = 0;
  /// Lines with the same point do the same work, and are compared.
  std::size_t point = 0;
  bool is_baseline = false;
  /// `auto` or the algorithm that was asked for.
  std::string requested;
  Inventory inventory;
  std::optional<TrainingFigures> training;
  /// Places in `SweepPlan::runs`, one for each seed.
  std::vector<std::size_t> runs;
};

struct SweepPlan {
  std::vector<std::string> axes;
  std::size_t variants = 1;
  /// One for each variant and seed.
  std::vector<Scenario> scenarios;
  std::vector<SweepRun> runs;
  /// In the order of their points.
  std::vector<SweepLine> lines;
  std::vector<std::string> notes;
  /// Those of the notes that could change the answer, weightiest first.
  std::vector<std::string> caveats;
  /// On how to shorten the longest run.
  std::string_view advice;
  /// The scenario with its flags, as one file.
  Setting stated;
  /// Of the first variant.
  std::shared_ptr<const Library> library;
  /// Of a search for the cheapest variant: how much slower that may be than the named baseline, or else the fastest.
  std::optional<double> within;

  /// Whether the draws leave the job where it is, since it would otherwise miss a fault that some variant names.
  bool keeps_placement = false;
  /// Whether its last axis fills in the degrees of a training step. The rows of a point are then in the order of their
  /// times.
  bool ranks_layouts = false;

  [[nodiscard]] bool names_baseline() const { return stated.find("baseline") != nullptr; }
};

/// Builds every variant once, so that a mistake in any of them shows before the first run. Throws InputError.
[[nodiscard]] SweepPlan plan_sweep(const Installation& installation, const std::string& file, const Setting& flags,
                                   const std::vector<Override>& overrides, std::shared_ptr<FileCache> cache);

}  // namespace collsim
