#include "analysis/validate/validate.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/overlap.hpp"
#include "analysis/validate/diagnosis.hpp"
#include "analysis/validate/gpu_setup.hpp"
#include "analysis/validate/setup.hpp"
#include "core/quantity.hpp"
#include "core/statistics.hpp"
#include "core/text.hpp"
#include "platform/placement/host_nodes.hpp"
#include "platform/platform_file.hpp"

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
  if (table.tool == Tool::Nccl && !on_gpus)
    return "it ran on GPUs, and the platform has none. Give such logs alone, with no --platform or one such as "
           "dgx-a100";
  if (table.tool != Tool::Nccl && on_gpus)
    return "it is not an nccl-tests log, and the platform is simulated with NCCL";
  if (table.tool == Tool::Nccl) return reason_to_skip_on_gpus(series);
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

/// The size that an IMB table should have had next, if it ends early without saying why.
std::optional<Bytes> missing_size(const Series& series, const std::vector<MeasuredTable>& all) {
  const MeasuredTable& table = series.table;
  const Sample& last = series.points.back().sample;
  if (table.tool != Tool::Imb || table.run->finished || last.status != Status::Ok ||
      table.is_form_of(Collective::Barrier) || table.run->argument("-msglen"))
    return std::nullopt;
  // IMB stops by itself once it has found wrong data.
  if (!sizes_with_wrong_data(series.points).empty()) return std::nullopt;
  const Bytes next = std::max(Bytes(1), 2 * last.bytes);
  // Without a banner, the other tables of the file show how far the sizes went. A crash shows that one was under way.
  Bytes planned =
      table.run->largest_size.value_or(table.abort_message.empty() ? no_bytes : std::max(4 * MiB, last.bytes));
  for (const MeasuredTable& other : all) {
    if (other.run == table.run || (other.file == table.file && other.run->is_placed_by_user && !other.run->imb_version))
      planned = std::max(planned, other.rows.back().bytes);
  }
  return next <= planned ? std::optional(next) : std::nullopt;
}

void simulate_rows(std::vector<ComparedTable>& tables, const SimulationOptions& options) {
  std::vector<CollectiveJob> jobs;
  for (const ComparedTable& table : tables) {
    for (const ComparedRow& row : table.rows) jobs.push_back(row.prediction.job);
  }
  std::vector<CollectivePrediction> predictions = predict(std::move(jobs), options);
  std::size_t next = 0;
  for (ComparedTable& table : tables) {
    for (ComparedRow& row : table.rows) row.prediction = std::move(predictions[next++]);
  }
  std::vector<ComparedRow*> overlapped;
  std::vector<OverlapTrial> trials;
  for (ComparedTable& table : tables) {
    for (ComparedRow& row : table.rows) {
      if (row.measured.sample.overlap && can_overlap(row.prediction))
        trials.push_back({.alone = &overlapped.emplace_back(&row)->prediction});
    }
  }
  for (std::size_t nth = 0; const Overlap& overlap : simulate_overlap(trials, options))
    overlapped[nth++]->overlap = overlap.share;
}

/// Moves the jobs of a table whose hosts are known onto them.
void place_on_hosts(ComparedTable& table, std::vector<std::string>& assumptions) {
  if (table.table.run->hosts.empty()) return;
  try {
    const Platform platform =
        with_overrides(table.machine().platform(), {{"placement.hosts", text_setting(table.table.run->hosts)}});
    if (note_on_hosts(platform)) throw InputError("their names cannot be mapped to positions in a generated fabric");
    const std::shared_ptr<const Machine> machine = table.rows.front().prediction.job.on(platform).machine;
    for (ComparedRow& row : table.rows) row.prediction.job = row.prediction.job.on(machine);
  } catch (const InputError& error) {
    add_once(assumptions,
             fmt::format("The hosts of {} were not used to place it: {}.", table.table.file, error.what()));
  }
}

/// True if it has a plain fault.
bool check_mpi_table(const Examination& examination, Workbench& bench, const ValidateOptions& options) {
  explain_failures(examination);
  // The times of a build that checks its results are not MPI's.
  const bool has_fault =
      examination.compared().table.checks_results || check_for_plain_faults(examination, options.simulation);
  check_plausibility(examination);
  // A broken machine's curve has the shape of its fault.
  if (!has_fault) check_shape_of_curve(examination, bench);
  check_for_offload(examination, options.simulation);
  check_overlap(examination, options.simulation);
  return has_fault;
}

void diagnose(Validation& validation, Workbench& bench, const ValidateOptions& options) {
  const std::vector<Series> baseline = combine_runs(options.baseline);
  std::vector<Case> cases;
  std::vector<const ComparedTable*> with_plain_faults;
  std::map<std::string, std::vector<const ComparedTable*>> by_machine;
  for (const ComparedTable& table : validation.tables) {
    const Examination examination(table, cases);
    const bool is_mpi = table.table.tool != Tool::Nccl;
    const bool has_fault =
        is_mpi ? check_mpi_table(examination, bench, options) : check_for_gpu_faults(examination, options.simulation);
    if (is_mpi) by_machine[table.runs.machine_key(table.table)].push_back(&table);
    if (has_fault) with_plain_faults.push_back(&table);
    if (!baseline.empty() && !check_against_baseline(examination, baseline, has_fault)) {
      validation.assumptions.push_back(
          fmt::format("The baseline has no {}, so that table was not compared with it.", table.table.title()));
    }
  }
  for (const auto& [key, tables] : by_machine)
    explain_slow_tables(tables, with_plain_faults, cases, bench, options.simulation);
  compare_runs(validation.tables, cases);
  std::ranges::stable_sort(cases, {}, [](const Case& one) { return std::pair(one.table, one.finding.bytes); });
  conclude(std::move(cases), validation);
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
    const std::optional<Finding> wrong_data = find_wrong_data(series);
    if (wrong_data) validation.findings.push_back(*wrong_data);
    if (const std::string reason = reason_to_skip(series, on_gpus); !reason.empty()) {
      validation.skipped.push_back(fmt::format(
          "{}:{}: {} was skipped: {}{}", table.file, table.line, table.title(), reason,
          wrong_data ? ". The benchmark's own check found wrong data at " + sizes_with_wrong_data(series.points) : ""));
      continue;
    }
    rows += series.points.size();
    if (rows > most_rows_validated)
      throw InputError("there are more than the limit of {} distinct rows; pick tables with --benchmark and --ranks",
                       most_rows_validated);
    ComparedTable& compared =
        validation.tables.emplace_back(ComparedTable{table, {table.any_collective().value_or(Collective::Barrier)}});
    compared.runs = series.origin;
    for (const Point& point : series.points) {
      // nccl-tests prints 0 for a size that is too small to divide among the ranks.
      if (!on_gpus || point.sample.bytes > no_bytes) compared.rows.push_back({point});
    }
    if (const std::optional<Bytes> size = missing_size(series, tables)) compared.rows.push_back({{{*size}}, true});
  }
  return validation;
}

void require_a_table(const Validation& validation) {
  if (validation.tables.empty()) throw InputError("no table can be simulated. {}", join(validation.skipped, "\n"));
}

}  // namespace

Validation line_up(const std::vector<MeasuredTable>& tables, bool on_gpus) {
  Validation validation = tables_to_compare(tables, DisagreeingRuns::Combined, on_gpus);
  std::erase_if(validation.tables, [&](const ComparedTable& compared) {
    if (!is_nonblocking(compared.setup.collective)) return false;
    validation.skipped.push_back(fmt::format("{}:{}: {} was skipped: only blocking calls are used to calibrate",
                                             compared.table.file, compared.table.line, compared.title()));
    return true;
  });
  require_a_table(validation);
  return validation;
}

Validation validate(const std::vector<MeasuredTable>& tables, const ValidateOptions& options) {
  Validation validation = tables_to_compare(tables, DisagreeingRuns::Apart, is_for_gpus(tables, options));
  std::ranges::transform(options.died_runs, std::back_inserter(validation.findings), finding_of_death);
  if (std::optional<Finding> single = find_single_ranks(tables, options.lone_runs)) {
    validation.findings.push_back(std::move(*single));
  } else if (validation.findings.empty() || !is_for_gpus(tables, options)) {
    require_a_table(validation);
  }
  Workbench bench(platform_for(tables, options, validation.assumptions));
  validation.platform = std::make_shared<const Platform>(bench.platform());
  set_up(validation.tables, bench, options, validation.assumptions);
  for (ComparedTable& table : validation.tables) place_on_hosts(table, validation.assumptions);
  SimulationOptions simulation = options.simulation;
  simulation.smpi_budget = options.smpi_budget.value_or(usual_smpi_budget(validation.tables));
  if (!validation.tables.empty()) simulate_rows(validation.tables, simulation);
  diagnose(validation, bench, options);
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
