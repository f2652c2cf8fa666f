#include "analysis/study.hpp"

#include <algorithm>

#include "core/lists.hpp"
#include "platform/fabric/network.hpp"
#include "prediction/predict.hpp"

namespace collsim {
namespace {

/// Among the algorithms of one point.
void mark_best(std::span<StudyRow> rows) {
  const StudyRow& best_known = *std::ranges::max_element(rows, {}, [](const StudyRow& row) {
    return std::pair(row.prediction.adjustment.value_or(Adjustment()).evidence, row.is_library_choice);
  });
  StudyRow* leader = nullptr;
  for (StudyRow& row : rows) {
    borrow_correction(row.prediction, best_known.prediction);
    // In a tie there is no reason to leave the library's choice.
    const double handicap = row.is_library_choice ? 1 + 1e-6 : 1 - 1e-6;
    if (leader == nullptr || row.prediction.timing.max <= leader->prediction.timing.max * handicap) leader = &row;
  }
  leader->is_best = true;
}

void add_overlaps(Study& study, const SimulationOptions& options) {
  std::vector<OverlapTrial> trials;
  for (const StudyRow& row : study.rows) {
    if (can_overlap(row.prediction)) trials.push_back({.alone = &row.prediction});
  }
  const std::vector<Overlap> overlaps = simulate_overlap(trials, options);
  for (std::size_t nth = 0; StudyRow& row : study.rows) {
    if (can_overlap(row.prediction)) row.overlap = overlaps[nth++];
  }
}

/// Thinned shifts put the same load on each node.
Job as_thinned(const Prediction& prediction) {
  Job job = prediction.job;
  if (contains(prediction.simulated.shortcuts, Shortcut::ThinnedShifts)) job.program->shifts_per_node = 2;
  return job;
}

void add_breakdowns(Study& study, const SimulationOptions& options) {
  const std::vector<Seconds> hidden = hidden_communication(predictions_of(study), options);
  for (std::size_t nth = 0; StudyRow& row : study.rows) {
    row.hidden = hidden[nth++];
    // The bounds of a recording would take as long as its replay.
    if (row.prediction.simulated.engine != Engine::Hockney && !row.prediction.simulated.is_approximate &&
        !row.prediction.job.program->gathers_calls())
      row.bounds = load_bounds(as_thinned(row.prediction), options.workers.monitor);
  }
}

/// Runs the job again as part of a larger cluster, and says so if that changes its time.
std::optional<std::string> note_on_sizing(const Prediction& row, const Monitor& monitor) {
  if (row.simulated.engine == Engine::Hockney || row.timing.messages == 0 || !is_sized_to_job(*row.job.machine))
    return std::nullopt;
  // A job that has a large share of a cluster has an eighth of it.
  constexpr int larger_by = 8;
  constexpr double notable_factor = 1.1;
  const Job& job = row.job;
  Platform larger = job.machine->platform();
  const int nodes = std::min(max_nodes, larger_by * job.machine->network().fabric.node_count());
  larger.fabric.nodes = nodes;
  std::shared_ptr<const Machine> machine;
  try {
    machine = job.on(larger).machine;
  } catch (const InputError&) {
    // No such cluster can be built, so the job's is near the largest.
    return std::nullopt;
  }
  const double ratio = time_ratios(job, row.simulated.timing.max, {machine}, monitor).front();
  if (std::max(ratio, 1 / ratio) < notable_factor) return std::nullopt;
  return fmt::format(
      "The simulated fabric is only as large as the job, and that affects the result: in a cluster of {} nodes, {} "
      "takes {:.1f} times as long. Give the cluster's real size with --set fabric.nodes=N.",
      nodes, job.is_loop() ? job.loop().operation.title() : "the workload", ratio);
}

}  // namespace

bool is_sized_to_job(const Machine& machine) {
  const FabricSpec& fabric = machine.platform().fabric;
  return !fabric.node_count() && !fabric.is_fat_tree() && machine.placement().spans_leaves();
}

std::vector<const Prediction*> predictions_of(const Study& study) {
  return mapped(study.rows, [&](const StudyRow& row) { return &row.prediction; });
}

const StudyRow& leading_row(const Study& study) {
  return *std::ranges::max_element(
      study.rows, {}, [](const StudyRow& row) { return std::pair(row.is_best, row.prediction.timing.max); });
}

void warn(Study& study, const std::string& text) {
  study.notes.push_back(text);
  study.caveats.insert(study.caveats.begin(), text);
}

void run_study(Study& study, const SimulationOptions& options) {
  std::vector<Job> jobs = mapped(study.rows, [&](const StudyRow& row) { return row.prediction.job; });
  std::vector<Prediction> predictions = predict(std::move(jobs), options);

  for (std::size_t nth = 0; nth < predictions.size(); ++nth) study.rows[nth].prediction = std::move(predictions[nth]);
  if (std::erase_if(study.rows, [](const StudyRow& row) { return !row.prediction.simulated.is_done; }) > 0)
    warn(study, fmt::format("Interrupted: only {} of the {} rows were done.", study.rows.size(), predictions.size()));
  for (const std::span<StudyRow> point : runs_of(std::span(study.rows), &StudyRow::point)) mark_best(point);
  options.until_stopped([&] {
    if (study.is_of_calls()) {
      add_overlaps(study, options);
      for (const std::string& note : notes_on_library_choices(study, options)) warn(study, note);
    } else {
      add_breakdowns(study, options);
    }
    if (const std::optional<std::string> note = note_on_sizing(leading_row(study).prediction, options.workers.monitor))
      warn(study, *note);
  });
}

}  // namespace collsim
