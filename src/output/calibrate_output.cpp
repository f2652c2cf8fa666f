#include "output/calibrate_output.hpp"

#include <cmath>
#include <nlohmann/json.hpp>
#include <sstream>

#include "analysis/calibrate/rules.hpp"
#include "core/quantity.hpp"
#include "core/text.hpp"
#include "core/yaml.hpp"
#include "output/text_table.hpp"
#include "platform/platform_file.hpp"

namespace collsim {
namespace {

Sheet fitted_sheet(const CalibratedPlatform& result) {
  return {{"benchmark", "ranks", "ppn", "nodes", "bytes", "algorithm", "message_bytes", "measured_us", "uncorrected_us",
           "simulated_us", "error", "file"},
          [&result](const Sheet::Sink& sink) {
            for (const FittedRow& row : result.rows) {
              const Experiment& experiment = row.observation.experiment;
              sink({cell(traits(experiment.collective).title), cell(experiment.layout.ranks),
                    cell(experiment.layout.ranks_per_node), cell(experiment.nodes), cell(row.observation.bytes),
                    cell(row.algorithm), cell(row.message), cell(row.observation.time), cell(row.simulated()),
                    cell(row.corrected()), cell(std::expm1(-row.corrected_residual)), cell(experiment.file)});
            }
          }};
}

std::string uncertainty_of(const Estimate& estimate) {
  if (estimate.origin == Estimate::Origin::Assumed) return "";
  return estimate.uncertainty < 0.3 ? "±" + format_percent(estimate.uncertainty)
                                    : fmt::format("within {:.1f}x", std::exp(estimate.uncertainty));
}

void write_calibration_table(std::ostream& out, const CalibratedPlatform& result) {
  for (const std::string& assumption : result.assumptions) write_paragraph(out, assumption, "ASSUMED  ");
  if (!result.assumptions.empty()) out << '\n';
  estimate_table(result).write(out);
  out << '\n';
  write_paragraph(out, describe_library(result));
  for (const std::string& line : describe_algorithms(result)) write_paragraph(out, line, "  - ");
  out << '\n';
  write_paragraph(out, describe_fit(result));
  for (const std::string& warning : result.warnings) write_paragraph(out, warning, "WARNING  ");
  out << '\n';
  write_paragraph(out, fmt::format("The measurement that would help most shows {}:", result.next_reason));
  out << "  " << result.next_command << '\n';
}

void write_calibration_json(std::ostream& out, const CalibratedPlatform& result) {
  Json parameters = Json::array();
  for (const Estimate& estimate : result.estimates) {
    parameters.push_back({{"key", estimate.key},
                          {"start", estimate.start},
                          {"value", estimate.value},
                          {"origin", to_string(estimate.origin)},
                          {"uncertainty", estimate.uncertainty}});
  }
  write_json(out, fitted_sheet(result),
             {{"version", COLLSIM_VERSION},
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
              {"next_measurement", result.next_command}});
}

}  // namespace

TextTable estimate_table(const CalibratedPlatform& result) {
  TextTable values({"<key", "start", "value", "<origin", "<uncertainty"});
  for (const Estimate& estimate : result.estimates)
    values.add({estimate.key, estimate.start, estimate.value, std::string(to_string(estimate.origin)),
                uncertainty_of(estimate)});
  return values;
}

std::string describe_library(const CalibratedPlatform& result) {
  if (!result.library_is_inferred) return fmt::format("Algorithms: those of {}, as given.", result.library->name());
  if (result.library->name() == "inferred")
    return fmt::format("Algorithms: inferred for the measured collectives, and those of {} for the others.",
                       base_of_inferred_rules);
  return fmt::format("Algorithms: those of {}, which explain the times as well as any inferred rules.",
                     result.library->name());
}

std::string describe_fit(const CalibratedPlatform& result) {
  return fmt::format(
      "Fitted to {}: the median error is {} from the values and algorithms alone, and {} with the corrections by size. "
      "These are no blind errors; each prediction comes with its range.",
      counted(std::ssize(result.rows), "row"), format_percent(median_error(result.rows, &FittedRow::residual)),
      format_percent(median_error(result.rows, &FittedRow::corrected_residual)));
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

void write_calibration(std::ostream& out, const CalibratedPlatform& result, Format format) {
  switch (format) {
    case Format::Csv: write_csv(out, fitted_sheet(result)); break;
    case Format::Json: write_calibration_json(out, result); break;
    default: write_calibration_table(out, result);
  }
}

void write_calibrated_platform(std::ostream& out, const CalibratedPlatform& result) {
  std::ostringstream head;
  write_paragraph(head, fmt::format("Made by collsim calibrate from {}, whose values stand where none is marked. {}",
                                    result.start_name, describe_fit(result)));
  for (const std::string& warning : result.warnings) write_paragraph(head, warning, "Warning: ");
  write_paragraph(head, fmt::format("The measurement that would help most shows {}:", result.next_reason));
  head << "  " << result.next_command << '\n';
  std::istringstream lines(head.str());
  for (std::string line; std::getline(lines, line);) out << "# " << printable(line) << '\n';

  std::map<std::string, std::string> comments{
      {"placement.spread", "a job's nodes are drawn from this many times as many"},
      {"messages.intra_node.eager_below", "as in the start, or estimated to a power of two"},
      {"messages.inter_node.eager_below", "as in the start, or estimated to a power of two"},
      {"calibration.library.name", describe_library(result)}};
  for (const Estimate& estimate : result.estimates) {
    comments[estimate.key] = estimate.origin == Estimate::Origin::Assumed
                                 ? "assumed"
                                 : fmt::format("{}, {}; started at {}", to_string(estimate.origin),
                                               uncertainty_of(estimate), estimate.start);
  }
  out << to_commented_yaml(to_setting(result.platform), comments);
}

}  // namespace collsim
