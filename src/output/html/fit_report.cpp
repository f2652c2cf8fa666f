#include "core/quantity.hpp"
#include "core/text.hpp"
#include "output/documents/pieces.hpp"
#include "output/html/charts.hpp"
#include "output/html/reports.hpp"

namespace collsim::report {

Page page_of(const FitResult& result) {
  const Fit& fit = result.fit;
  const HockneyLine& line = fit.plain.line;
  Page page("Hockney's model of " + fit.title,
            fmt::format("α = {} and β = {:.3g} ns per byte{} fit with a median error of {}. With {}, the error is {}.",
                        format_time(line.alpha), line.beta / nanosecond_per_byte,
                        line.beta > ByteTime(0) ? fmt::format(" ({})", format_rate(inverse(line.beta))) : "",
                        format_percent(fit.error(&Residual::plain)), counted(std::ssize(fit.segments), "segment"),
                        format_percent(fit.error(&Residual::piecewise))));
  page.paragraph("These errors are measured on the data that was fitted.");
  for (const std::string& assumption : fit.assumptions) page.paragraph(assumption, "Assumed.");
  for (const std::string& warning : fit.warnings) page.paragraph(warning, "Warning.");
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
