#include "core/quantity.hpp"
#include "core/text.hpp"
#include "output/documents/pieces.hpp"
#include "output/html/charts.hpp"
#include "output/html/page.hpp"

namespace collsim::report {

Page page_of(const FitResult& result) {
  const Fit& fit = result.fit;
  Page page("Hockney's model of " + fit.title, answer_of(fit));
  page.paragraph("These errors are measured on the data that was fitted.");
  page.paragraphs(fit.assumptions, "Assumed.");
  page.paragraphs(fit.warnings, "Warning.");
  page.section("The fit");
  Plot times("Time against size", size_axis, time_axis);
  Plot errors("Error against the measurement", size_axis, error_axis);
  for (const Residual& row : fit.residuals) {
    times.add("piecewise", Mark::Line, row.point.size, row.piecewise);
    times.add("plain", Mark::Dashed, row.point.size, row.plain);
    times.add("measured", Mark::Points, row.point.size, row.point.time);
    errors.add("piecewise", Mark::Line, row.point.size.real(), row.piecewise / row.point.time - 1);
    errors.add("plain", Mark::Dashed, row.point.size.real(), row.plain / row.point.time - 1);
    for (std::size_t nth = 0; nth < fit.segments.size(); ++nth) {
      if (row.point.size >= fit.segments[nth].first_measured && row.point.size <= fit.segments[nth].last_measured)
        times.note_algorithm(row.point.size, fmt::format("segment {}", nth + 1));
    }
  }
  for (const FittedTime& row : fit.predictions)
    times.add("predicted", Mark::Points, row.size, row.time, row.extrapolated ? "extrapolated" : "");
  page.chart(times.json());
  page.chart(errors.json());
  page.table(parameter_table(fit));
  return page;
}

}  // namespace collsim::report
