#include "analysis/validate/validate.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/findings/rules.hpp"
#include "analysis/overlap.hpp"
#include "analysis/validate/setup.hpp"
#include "core/quantity.hpp"
#include "core/statistics.hpp"
#include "core/text.hpp"

namespace collsim {
namespace {

constexpr std::size_t most_rows_validated = 100'000;

/// For repeating rows on SMPI. A verdict should come quickly, and does not depend on it. But it affords a logarithmic
/// algorithm on a thousand ranks.
Seconds usual_smpi_budget(const std::vector<ComparedTable>& tables) {
  constexpr Seconds least{0.5};
  constexpr Seconds per_rank{3e-3};
  int ranks = 0;
  for (const ComparedTable& table : tables) ranks = std::max(ranks, table.machine().layout().ranks);
  return std::min(SimulationOptions().smpi_budget, least + per_rank * ranks);
}

/// Empty if the table can be simulated.
std::string reason_to_skip(const Series& series, bool on_gpus) {
  const MeasuredTable& table = series.table;
  if (table.tool == Tool::Nccl) {
    if (on_gpus) return reason_to_skip_on_gpus(series);
    return "it ran on GPUs, and the platform has none; give such logs alone, with no --platform or one such as "
           "dgx-a100";
  }
  if (on_gpus) return "it is not an nccl-tests log, and the platform is simulated with NCCL; give it alone";
  if (table.benchmark.empty()) return "the file does not say which benchmark it is; give --benchmark";
  if (!table.collective())
    return "collsim simulates MPI's collectives and the basic point-to-point tests, and this is none of them";
  if (!table.ranks) return "the file does not say how many ranks ran it; give --ranks";
  if (std::ranges::all_of(series.points, [](const Point& point) {
        return point.sample.bandwidth && point.sample.time_is_derived && !point.sample.mean;
      }))
    return "it has only bandwidths, and there is no standard way to turn those of a collective into times";
  const CollectiveTraits& kind = traits(table.collective().value_or(Collective::Barrier));
  if (kind.two_ranks && table.ranks != 2) return "it needs exactly 2 ranks";
  if (kind.paired && *table.ranks < 2) return "it needs at least 2 ranks";
  if (kind.blocked && series.points.back().sample.bytes > max_size / *table.ranks)
    return "its buffers would be past the limit of " + format_size(max_size);
  return {};
}

/// The size that an IMB table should have had next, if it surely ends early.
std::optional<Bytes> missing_size(const Series& series, const std::vector<MeasuredTable>& all) {
  if (series.table.tool != Tool::Imb) return std::nullopt;
  MeasuredTable table = series.table;
  table.rows = mapped(series.points, &Point::sample);
  // Without a banner, the other tables of the file show how far the sizes went.
  Bytes largest;
  for (const MeasuredTable& other : all) {
    if (other.run == table.run) largest = std::max(largest, other.rows.back().bytes);
  }
  const std::optional<EarlyEnd> end = early_end_of(table, largest);
  return end && end->is_certain ? std::optional(end->next) : std::nullopt;
}

/// For what a benchmark times that the simulation does not, and for nodes that are only guessed.
void make_allowances(ComparedTable& table, const JudgedHardware& hardware) {
  constexpr double of_unknown_nodes = 1.6;
  constexpr Seconds hides_a_wait = 500 * microsecond;
  const GpuRun& gpus = table.table.run->gpus;
  const Seconds request = table.table.times_round_trips() ? nearest_network_latency(table.platform()) : Seconds(0);
  for (ComparedRow& row : table.rows) {
    for (Seconds* time : {&row.prediction.timing.min, &row.prediction.timing.mean, &row.prediction.timing.max})
      *time += request;
    std::optional<Adjustment>& adjustment = row.prediction.adjustment;
    if (adjustment && hardware.is_guess && !table.setup.layout_is_known && !table.table.is_one_pair()) {
      adjustment->low /= of_unknown_nodes;
      adjustment->high *= of_unknown_nodes;
    }
    row.is_excluded = (gpus.is_blocking || gpus.aggregated > 1) && row.simulated_time() < hides_a_wait;
  }
}

void expect_times(Validation& validation, const SimulationOptions& options) {
  std::vector<ComparedRow*> rows;
  std::vector<Job> jobs;
  for (ComparedTable& table : validation.tables) {
    if (table.expectation == Expectation::Published)
      expect_published_times(validation.hardware.gpu.value_or(KnownGpu()), table);
    if (table.expectation != Expectation::Simulated) continue;
    for (ComparedRow& row : table.rows) jobs.push_back(rows.emplace_back(&row)->prediction.job);
  }
  if (!jobs.empty()) {
    for (std::size_t nth = 0; Prediction& prediction : predict(std::move(jobs), options))
      rows[nth++]->prediction = std::move(prediction);
  }
  for (ComparedTable& table : validation.tables) make_allowances(table, validation.hardware);
  std::erase_if(rows,
                [](const ComparedRow* row) { return !row->measured.sample.overlap || !can_overlap(row->prediction); });
  std::vector<OverlapTrial> trials =
      mapped(rows, [](const ComparedRow* row) { return OverlapTrial{.alone = &row->prediction}; });
  for (std::size_t nth = 0; const Overlap& overlap : simulate_overlap(trials, options))
    rows[nth++]->overlap = overlap.share;
}

/// Its curve can still be checked, and the other tables judged.
void set_aside_largest(Validation& validation) {
  const auto work_of = [](const ComparedTable& table) {
    return table.expectation == Expectation::Simulated ? table.rows.back().prediction.job.program->work().messages : -1;
  };
  const std::vector<ComparedTable>::iterator largest = std::ranges::max_element(validation.tables, {}, work_of);
  validation.skipped.push_back(fmt::format(
      "{}:{}: {} was skipped: it would take hours or too much memory to simulate; give --engine hockney or --force",
      largest->table.file, largest->table.line, largest->title()));
  std::erase_if(validation.unsimulated.emplace_back(std::move(*largest)).rows,
                [](const ComparedRow& row) { return row.is_missing; });
  validation.tables.erase(largest);
}

Validation tables_to_compare(const std::vector<MeasuredTable>& tables, DisagreeingRuns disagreeing, bool on_gpus) {
  Validation validation;
  std::size_t rows = 0;
  for (Series& series : combine_runs(tables, disagreeing)) {
    MeasuredTable& table = series.table;
    if (!table.ranks && traits(table.collective().value_or(Collective::Barrier)).paired) {
      table.ranks = 2;
      add_once(validation.assumptions, fmt::format("{} ran on 2 ranks; {} does not say. Set --ranks if it ran on more.",
                                                   table.benchmark, table.file));
    }
    ComparedTable compared{
        .table = table, .setup = {simulated_collective(table).value_or(Collective::Barrier)}, .runs = series.origin};
    const std::string reason = reason_to_skip(series, on_gpus);
    for (const Point& point : series.points) {
      // nccl-tests prints 0 for a size that is too small to divide among the ranks.
      if (!on_gpus || point.sample.bytes > no_bytes || !reason.empty()) compared.rows.push_back({point});
    }
    if (!reason.empty()) {
      validation.skipped.push_back(
          fmt::format("{}:{}: {} was skipped: {}", table.file, table.line, table.title(), reason));
      validation.unsimulated.push_back(std::move(compared));
      continue;
    }
    if (simulated_collective(table) != table.any_collective())
      add_once(
          validation.assumptions,
          fmt::format("{} is held against an alltoall, in which each GPU moves what its root does.", table.benchmark));
    rows += series.points.size();
    if (rows > most_rows_validated)
      throw InputError("there are more than the limit of {} distinct rows; pick tables with --benchmark and --ranks",
                       most_rows_validated);
    if (const std::optional<Bytes> size = missing_size(series, tables)) compared.rows.push_back({{{*size}}, true});
    validation.tables.push_back(std::move(compared));
  }
  return validation;
}

}  // namespace

Validation line_up(const std::vector<MeasuredTable>& tables, bool on_gpus) {
  Validation validation = tables_to_compare(tables, DisagreeingRuns::Combined, on_gpus);
  std::erase_if(validation.tables, [&](const ComparedTable& compared) {
    const MeasuredTable& table = compared.table;
    const bool is_plain_call = !table.is_below_mpi() && simulated_collective(table) == table.any_collective() &&
                               !table.run->gpus.is_blocking && table.run->gpus.aggregated == 1;
    if (!is_nonblocking(compared.setup.collective) && is_plain_call) return false;
    validation.skipped.push_back(fmt::format(
        "{}:{}: {} was skipped: {}", table.file, table.line, compared.title(),
        is_plain_call ? "only blocking calls are used to calibrate" : "it does not time a call that the model has"));
    return true;
  });
  if (validation.tables.empty()) throw InputError("no table can be simulated. {}", join(validation.skipped, "\n"));
  return validation;
}

Validation validate(const std::vector<MeasuredTable>& tables, ValidateOptions options) {
  Validation validation = tables_to_compare(tables, DisagreeingRuns::Apart, is_for_gpus(tables, options));
  recognise_hardware(tables, options, validation);
  // A platform that is not simulated only lends its jobs, so nothing is assumed of it.
  const bool is_simulated = contains(validation.tables, Expectation::Simulated, &ComparedTable::expectation);
  std::vector<std::string> unused;
  JobFactory factory(platform_for(tables, options, is_simulated ? validation.assumptions : unused));
  validation.platform = std::make_shared<const Platform>(factory.platform());
  set_up(validation.tables, factory, options, validation.assumptions);
  for (ComparedTable& table : validation.tables) {
    if (!table.runs.are_peers) place_on_hosts(table, validation.assumptions);
  }
  SimulationOptions simulation = options.simulation;
  simulation.smpi_budget = options.smpi_budget.value_or(usual_smpi_budget(validation.tables));
  while (true) {
    try {
      expect_times(validation, simulation);
      break;
    } catch (const TooMuchWork&) {
      if (simulation.engine != Engine::Auto) throw;
      set_aside_largest(validation);
    }
  }
  Inquiry inquiry{.options = options,
                  .hardware = validation.hardware,
                  .factory = factory,
                  .baseline = combine_runs(options.baseline)};
  for (const ComparedTable& table : validation.tables) {
    if (!inquiry.baseline.empty() && !has_baseline(table, inquiry))
      validation.assumptions.push_back(
          fmt::format("The baseline has no {}, so that table was not compared with it.", table.table.title()));
  }
  apply_rules(tables, validation, inquiry);
  conclude(inquiry, validation);
  return validation;
}

std::optional<ErrorSummary> summarise_errors(std::span<const ComparedTable> tables) {
  std::vector<double> errors;
  std::vector<double> hockney_errors;
  for (const ComparedTable& table : tables) {
    for (const ComparedRow& row : table.rows) {
      if (const std::optional<double> error = row.error()) errors.push_back(std::abs(*error));
      if (const std::optional<double> error = row.hockney_error()) hockney_errors.push_back(std::abs(*error));
    }
  }
  if (errors.empty()) return std::nullopt;
  return ErrorSummary{.rows = errors.size(),
                      .median = median(errors),
                      .ninetieth = quantile(errors, 0.9),
                      .worst = quantile(errors, 1),
                      .hockney_median = median(hockney_errors)};
}

}  // namespace collsim
