#include <cmath>

#include "core/text.hpp"
#include "output/documents/pieces.hpp"
#include "output/html/charts.hpp"
#include "output/html/page.hpp"

namespace collsim::report {

Page page_of(const CalibrateResult& calibration) {
  const CalibratedPlatform& result = calibration.calibrated;
  Page page(fmt::format("Calibration of {}, from {}", result.platform.name, result.start_name), describe_fit(result));
  write_estimates(page, result);
  write_calibration_details(page, result);

  std::map<int, std::vector<const FittedRow*>> tables;
  std::map<Collective, int> largest;
  for (const FittedRow& row : result.rows) {
    const Experiment& experiment = row.observation.experiment;
    tables[row.observation.table].push_back(&row);
    largest[experiment.collective] = std::max(largest[experiment.collective], experiment.layout.ranks);
  }
  for (std::size_t shown = 0; const auto& [number, rows] : tables) {
    const Experiment& experiment = rows.front()->observation.experiment;
    const std::string title = fmt::format("{} on {}", experiment.title, counted(experiment.nodes, "node"));
    page.section(title, experiment.layout.ranks == largest[experiment.collective] && shown++ < sections_open);
    if (rows.size() == 1) {
      const FittedRow& row = *rows.front();
      page.chart(bar_chart(title, plain_time_axis,
                           {{.label = "measured", .value = row.observation.time / microsecond},
                            {.label = "corrected", .value = row.corrected() / microsecond},
                            {.label = "uncorrected", .value = row.simulated() / microsecond}}));
      continue;
    }
    Plot times(title, size_axis, time_axis);
    Plot errors("Fitted error", size_axis, error_axis);
    for (const FittedRow* row : rows) {
      const Bytes size = row->observation.bytes;
      times.add("corrected", Mark::Line, size, row->corrected(), row->algorithm);
      times.add("uncorrected", Mark::Dashed, size, row->simulated());
      times.add("measured", Mark::Points, size, row->observation.time);
      if (!traits(experiment.collective).pattern) times.note_algorithm(size, row->algorithm);
      errors.add("corrected", Mark::Line, size.real(), std::expm1(-row->corrected_residual));
      errors.add("uncorrected", Mark::Dashed, size.real(), std::expm1(-row->residual));
    }
    page.chart(times.json());
    page.chart(errors.json());
  }
  return page;
}

}  // namespace collsim::report
