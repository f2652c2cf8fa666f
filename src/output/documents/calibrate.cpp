#include <cmath>
#include <nlohmann/json.hpp>

#include "analysis/calibrate/calibrate.hpp"
#include "core/quantity.hpp"
#include "core/text.hpp"
#include "output/documents/documents.hpp"
#include "output/documents/phrases.hpp"
#include "output/documents/pieces.hpp"
#include "output/text_table.hpp"

namespace collsim {
namespace {

Sheet fitted_sheet(const CalibratedPlatform& result) {
  return {.columns = {"benchmark", "ranks", "ppn", "nodes", "bytes", "algorithm", "message_bytes", "measured_us",
                      "uncorrected_us", "simulated_us", "error", "file"},
          .rows = [&result](const Sheet::Sink& sink) {
            for (const FittedRow& row : result.rows) {
              const Experiment& experiment = row.observation.experiment;
              sink({cell(traits(experiment.collective).title), cell(experiment.layout.ranks),
                    cell(experiment.layout.ranks_per_node), cell(experiment.nodes), cell(row.observation.bytes),
                    cell(row.algorithm), cell(row.message), cell(row.observation.time), cell(row.simulated()),
                    cell(row.corrected()), cell(std::expm1(-row.corrected_residual)), cell(experiment.file)});
            }
          }};
}

Json calibration_fields(const CalibratedPlatform& result) {
  Json parameters = Json::array();
  for (const Estimate& estimate : result.estimates) {
    parameters.push_back({{"key", estimate.key},
                          {"start", estimate.start},
                          {"value", estimate.value},
                          {"origin", to_string(estimate.origin)},
                          {"uncertainty", estimate.uncertainty}});
  }
  return {{"version", COLLSIM_VERSION},
          {"platform", result.platform.name},
          {"start", result.start_name},
          {"library", result.library->name()},
          {"algorithms", describe_algorithms(result)},
          {"parameters", parameters},
          {"fitted_median_abs_error", median_error(result.rows, &FittedRow::corrected_residual)},
          {"uncorrected_median_abs_error", median_error(result.rows, &FittedRow::residual)},
          {"loaded_uplinks", result.loaded_uplinks},
          {"assumptions", result.assumptions},
          {"warnings", result.warnings},
          {"next_measurement", result.next_command}};
}

}  // namespace

void write_estimates(Prose& out, const CalibratedPlatform& result) {
  TextTable values({"<key", "start", "value", "<origin", "<uncertainty"});
  for (const Estimate& estimate : result.estimates) {
    if (out.is_in_full || estimate.origin != Estimate::Origin::Assumed)
      values.add({estimate.key, estimate.start, estimate.value, std::string(to_string(estimate.origin)),
                  uncertainty_of(estimate)});
  }
  out.table(values);
}

void write_calibration_details(Prose& out, const CalibratedPlatform& result) {
  out.paragraph("measured, fitted: reliable. estimated: rough. assumed: the starting value was kept.");
  out.paragraphs(result.warnings, "WARNING  ");
  out.paragraphs(result.assumptions, "ASSUMED  ");
  out.gap();
  out.paragraph(describe_library(result));
  out.paragraphs(describe_algorithms(result), "  ");
  out.gap();
  describe_next_measurement(out, result);
}

std::string describe_library(const CalibratedPlatform& result) {
  if (!result.library_is_inferred) return fmt::format("Algorithms: those of {}, as given.", result.library->name());
  if (result.library->name() == "inferred")
    return fmt::format("Algorithms: inferred for the measured collectives, and those of {} for the others.",
                       base_of_inferred_rules);
  return fmt::format("Algorithms: those of the library '{}'. No other choice of algorithms fits the times better.",
                     result.library->name());
}

std::string describe_fit(const CalibratedPlatform& result) {
  return fmt::format(
      "The platform {} now matches its {} with a median error of {}, or {} without its correction factors. "
      "Those errors are fitted, not blind.",
      result.platform.name, counted(std::ssize(result.rows), "measurement"),
      format_percent(median_error(result.rows, &FittedRow::corrected_residual)),
      format_percent(median_error(result.rows, &FittedRow::residual)));
}

std::vector<std::string> describe_algorithms(const CalibratedPlatform& result) {
  std::map<Collective, std::vector<const FittedRow*>> largest;
  for (const FittedRow& row : result.rows) {
    const Experiment& experiment = row.observation.experiment;
    if (experiment.forced) continue;
    std::vector<const FittedRow*>& rows = largest[experiment.collective];
    if (!rows.empty() && experiment.layout.ranks > rows.front()->observation.experiment.layout.ranks) rows.clear();
    if (rows.empty() || rows.front()->observation.table == row.observation.table) rows.push_back(&row);
  }
  std::vector<std::string> lines;
  for (const auto& [collective, rows] : largest) {
    std::vector<std::string> bands{rows.front()->algorithm};
    for (std::size_t nth = 1; nth < rows.size(); ++nth) {
      if (rows[nth]->algorithm != rows[nth - 1]->algorithm)
        bands.push_back(fmt::format("{} from {}", rows[nth]->algorithm, format_size(rows[nth]->observation.bytes)));
    }
    lines.push_back(fmt::format("{}: {}", rows.front()->observation.experiment.title, join(bands, ", ")));
  }
  return lines;
}

std::string uncertainty_of(const Estimate& estimate) {
  if (estimate.origin == Estimate::Origin::Assumed) return "";
  return estimate.uncertainty < 0.3 ? "±" + format_percent(estimate.uncertainty)
                                    : fmt::format("within {:.1f}x", std::exp(estimate.uncertainty));
}

void describe_next_measurement(Prose& out, const CalibratedPlatform& result) {
  out.paragraph(fmt::format("The most useful next measurement would show {}:", result.next_reason));
  out.verbatim("  " + result.next_command);
}

Document document_of(const CalibrateResult& result) {
  const CalibratedPlatform& calibrated = result.calibrated;
  const auto prose = [&](Prose& out) {
    out.paragraph(describe_fit(calibrated));
    out.gap();
    write_estimates(out, calibrated);
  };
  Document document{.prose = prose,
                    .caveats = calibrated.warnings,
                    .trust = first_assumption(calibrated.assumptions),
                    .details = [&](Prose& out) { write_calibration_details(out, calibrated); },
                    .sheet = fitted_sheet(calibrated),
                    .fields = [&] { return calibration_fields(calibrated); }};
  add_notes(document.cautions, calibrated.warnings, Note::Kind::Warning);
  return document;
}

}  // namespace collsim
