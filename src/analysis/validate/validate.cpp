#include "analysis/validate/validate.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/validate/diagnosis.hpp"
#include "analysis/validate/setup.hpp"
#include "core/quantity.hpp"
#include "core/statistics.hpp"
#include "core/text.hpp"

namespace collsim {
namespace {

constexpr std::size_t most_rows_validated = 100'000;

/// Empty if the table can be simulated.
std::string reason_to_skip(const Series& series) {
  const MeasuredTable& table = series.table;
  if (table.tool == Tool::Nccl) return "NCCL's collectives run on GPUs, with algorithms of their own";
  if (table.benchmark.empty()) return "the file does not say which benchmark it is; give --benchmark";
  if (!table.collective())
    return "collsim simulates MPI's blocking collectives and the basic point-to-point tests, and this is none of them";
  if (!table.ranks) return "the file does not say how many ranks ran it; give --ranks";
  if (std::ranges::all_of(series.points, [](const Point& point) {
        return point.sample.bandwidth && point.sample.time_is_derived && !point.sample.mean;
      }))
    return "it has only bandwidths, and there is no one way to turn those of a collective into times";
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
      table.collective() == Collective::Barrier || table.run->argument("-msglen"))
    return std::nullopt;
  // IMB stops by itself once it has found wrong data.
  if (!sizes_with_wrong_data(series.points).empty()) return std::nullopt;
  const Bytes next = std::max(Bytes(1), 2 * last.bytes);
  // Without a banner, the other tables of the file show how far the sizes went. A crash shows that one was under way.
  Bytes planned =
      table.run->largest_size.value_or(table.abort_message.empty() ? no_bytes : std::max(4 * MiB, last.bytes));
  for (const MeasuredTable& other : all) {
    if (other.run == table.run) planned = std::max(planned, other.rows.back().bytes);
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
}

void diagnose(Validation& validation, Workbench& bench, const ValidateOptions& options) {
  const std::vector<Series> baseline = combine_runs(options.baseline);
  for (const ComparedTable& table : validation.tables) {
    std::vector<Finding> findings;
    const Examination examination(table, findings);
    explain_failures(examination);
    check_plausibility(examination);
    check_shape_of_curve(examination, bench);
    check_for_offload(examination, options.simulation);
    if (!baseline.empty() && !check_against_baseline(examination, baseline)) {
      validation.assumptions.push_back(
          fmt::format("The baseline has no {}, so that table was not compared with it.", table.table.title()));
    }
    std::ranges::stable_sort(findings, {}, &Finding::bytes);
    std::ranges::move(findings, std::back_inserter(validation.findings));
  }
}

}  // namespace

void Examination::report_runs(std::string_view kind, const std::function<double(const ComparedRow&)>& severity,
                              const Describer& describe) const {
  const std::vector<ComparedRow>& rows = compared_.rows;
  const auto offends = [&](const ComparedRow& row) { return row.is_comparable() && severity(row) > 1; };
  for (auto first = std::ranges::find_if(rows, offends); first != rows.end();) {
    const auto end = std::find_if_not(first, rows.end(), offends);
    const ComparedRow& worst = *std::ranges::max_element(first, end, {}, severity);
    const std::string sizes = end - first == 1
                                  ? "At " + format_size(first->bytes())
                                  : fmt::format("From {} to {}, and most at {},", format_size(first->bytes()),
                                                format_size((end - 1)->bytes()), format_size(worst.bytes()));
    report(kind, first->bytes(), describe(sizes, worst));
    first = std::find_if(end, rows.end(), offends);
  }
}

Validation line_up(const std::vector<MeasuredTable>& tables) {
  Validation validation;
  std::size_t rows = 0;
  for (Series& series : combine_runs(tables)) {
    MeasuredTable& table = series.table;
    if (!table.ranks && traits(table.collective().value_or(Collective::Barrier)).paired) {
      table.ranks = 2;
      add_once(validation.assumptions, fmt::format("{} ran on 2 ranks; {} does not say. Set --ranks if it ran on more.",
                                                   table.benchmark, table.file));
    }
    const std::optional<Finding> wrong_data = find_wrong_data(series);
    if (wrong_data) validation.findings.push_back(*wrong_data);
    if (const std::string reason = reason_to_skip(series); !reason.empty()) {
      validation.skipped.push_back(
          fmt::format("{}:{}: {} was skipped: {}{}", table.file, table.line, table.title(), reason,
                      wrong_data ? ". Its own check found wrong data at " + sizes_with_wrong_data(series.points) : ""));
      continue;
    }
    rows += series.points.size();
    if (rows > most_rows_validated)
      throw InputError("there are more than the limit of {} distinct rows; pick tables with --benchmark and --ranks",
                       most_rows_validated);
    ComparedTable& compared =
        validation.tables.emplace_back(ComparedTable{table, {table.collective().value_or(Collective::Barrier)}});
    for (const Point& point : series.points) compared.rows.push_back({point});
    if (const std::optional<Bytes> size = missing_size(series, tables)) compared.rows.push_back({{{*size}}, true});
  }
  if (validation.tables.empty()) throw InputError("no table can be simulated. {}", join(validation.skipped, "\n"));

  return validation;
}

Validation validate(const std::vector<MeasuredTable>& tables, const ValidateOptions& options) {
  Validation validation = line_up(tables);
  Workbench bench(platform_for(tables, options, validation.assumptions));
  set_up(validation.tables, bench, options, validation.assumptions);
  simulate_rows(validation.tables, options.simulation);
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
