#include <cmath>
#include <nlohmann/json.hpp>

#include "core/quantity.hpp"
#include "core/text.hpp"
#include "output/documents/documents.hpp"
#include "output/documents/phrases.hpp"
#include "output/documents/pieces.hpp"
#include "output/text_table.hpp"

namespace collsim {
namespace {

double in_units(Seconds alpha) { return alpha / microsecond; }
double in_units(ByteTime beta) { return beta / nanosecond_per_byte; }

template <typename Value>
Json interval_json(const std::optional<Interval<Value>>& interval) {
  return interval ? Json{to_json(in_units(interval->low)), to_json(in_units(interval->high))} : Json();
}

template <typename Value>
std::string interval_text(const std::optional<Interval<Value>>& interval) {
  return interval ? fmt::format("{:.3g} to {:.3g}", in_units(interval->low), in_units(interval->high)) : "";
}

Json line_json(const LineFit& fit) {
  return {{"alpha_us", to_json(in_units(fit.line.alpha))},
          {"beta_ns_per_byte", to_json(in_units(fit.line.beta))},
          {"alpha_us_interval", interval_json(fit.alpha)},
          {"beta_ns_per_byte_interval", interval_json(fit.beta)}};
}

Sheet residual_sheet(const Fit& fit, bool with_predictions) {
  return {.columns = {"bytes", "measured_us", "plain_us", "piecewise_us", "ols_us", "plain_error", "piecewise_error"},
          .rows = [&fit, with_predictions](const Sheet::Sink& sink) {
            for (const Residual& row : fit.residuals) {
              sink({cell(row.point.size), cell(row.point.time), cell(row.plain), cell(row.piecewise),
                    cell(row.ordinary), row.plain / row.point.time - 1, row.piecewise / row.point.time - 1});
            }
            if (!with_predictions) return;
            for (const FittedTime& row : fit.predictions)
              sink({cell(row.size), {}, cell(row.plain), cell(row.time), {}, {}, {}});
          }};
}

Json fit_fields(const Fit& fit) {
  Json report{{"benchmark", to_json(cell(fit.benchmark))}, {"ranks", to_json(cell(fit.ranks))}};
  report.update(line_json(fit.plain));
  report["half_bandwidth_bytes"] = to_json(cell(fit.half_bandwidth_bytes()));
  report["plain_median_error"] = to_json(fit.error(&Residual::plain));
  report["piecewise_median_error"] = to_json(fit.error(&Residual::piecewise));
  report["ols"] = {{"alpha_us", to_json(in_units(fit.ordinary.alpha))},
                   {"beta_ns_per_byte", to_json(in_units(fit.ordinary.beta))},
                   {"median_error", to_json(fit.error(&Residual::ordinary))}};
  for (const Segment& segment : fit.segments) {
    Json entry{{"from_bytes", segment.fit.line.from.value()},
               {"first_measured_bytes", segment.first_measured.value()},
               {"last_measured_bytes", segment.last_measured.value()}};
    entry.update(line_json(segment.fit));
    report["segments"].push_back(entry);
  }
  report["predictions"] = Json::array();
  for (const FittedTime& row : fit.predictions) {
    report["predictions"].push_back({{"bytes", row.size.value()},
                                     {"t_us", to_json(cell(row.time))},
                                     {"plain_us", to_json(cell(row.plain))},
                                     {"extrapolated", row.extrapolated}});
  }
  report["assumptions"] = fit.assumptions;
  report["warnings"] = fit.warnings;
  return report;
}

TextTable prediction_table(const Fit& fit) {
  TextTable table({"size", "piecewise", "plain", "<"});
  for (const FittedTime& row : fit.predictions)
    table.add(
        {format_size(row.size), format_time(row.time), format_time(row.plain), row.extrapolated ? "extrapolated" : ""});
  return table;
}

void write_fit_table(Prose& out, const Fit& fit) {
  out.paragraph(answer_of(fit));
  out.gap();
  out.table(fit.predictions.empty() ? parameter_table(fit) : prediction_table(fit));
}

void write_fit_details(Prose& out, const Fit& fit) {
  out.paragraphs(fit.assumptions, "ASSUMED  ");
  if (!fit.predictions.empty()) {
    out.table(parameter_table(fit));
    out.gap();
  }
  TextTable residuals({"size", "measured", "plain", "piecewise", "least squares"});
  for (const Residual& row : fit.residuals) {
    residuals.add({format_size(row.point.size), format_time(row.point.time),
                   format_error(row.plain / row.point.time - 1), format_error(row.piecewise / row.point.time - 1),
                   format_error(row.ordinary / row.point.time - 1)});
  }
  for (const double share : {0.5, 1.0}) {
    residuals.add({share < 1 ? "median" : "worst", "", format_percent(fit.error(&Residual::plain, share)),
                   format_percent(fit.error(&Residual::piecewise, share)),
                   format_percent(fit.error(&Residual::ordinary, share))});
  }
  out.table(residuals);
  out.gap();
  out.paragraph(
      "The fit is on relative error. Ordinary least squares weighs absolute error, so it follows the largest sizes "
      "alone.");
  if (const std::optional<double> half = fit.half_bandwidth_bytes())
    out.paragraph(fmt::format("Half-bandwidth size, α/β of the plain fit: {:.0f} bytes.", *half));
}

}  // namespace

std::string answer_of(const Fit& fit) {
  return fmt::format("{}: t = α + βm has α = {:.4g} us and β = {:.4g} ns/B. Its median error is {}, or {} in {}.",
                     fit.title, in_units(fit.plain.line.alpha), in_units(fit.plain.line.beta),
                     format_percent(fit.error(&Residual::plain)), format_percent(fit.error(&Residual::piecewise)),
                     counted(std::ssize(fit.segments), "segment"));
}

TextTable parameter_table(const Fit& fit) {
  TextTable table({"<fit", "α, us", "95% interval", "β, ns/B", "95% interval", "1/β"});
  const auto add = [&](const std::string& name, const LineFit& line) {
    table.add({name, fmt::format("{:.4g}", in_units(line.line.alpha)), interval_text(line.alpha),
               fmt::format("{:.4g}", in_units(line.line.beta)), interval_text(line.beta),
               line.line.beta > ByteTime(0) ? format_rate(inverse(line.line.beta)) : "-"});
  };
  add("plain", fit.plain);
  for (const Segment& segment : fit.segments)
    add(fmt::format("{} to {}", format_size(segment.first_measured), format_size(segment.last_measured)), segment.fit);
  add("least squares", {fit.ordinary});
  return table;
}

Document document_of(const FitResult& result) {
  return {.prose = [&](Prose& out) { write_fit_table(out, result.fit); },
          .caveats = {first_assumption(result.fit.assumptions)},
          .trust = "These errors are measured on the data that was fitted.",
          .details = [&](Prose& out) { write_fit_details(out, result.fit); },
          .sheet = residual_sheet(result.fit, true),
          .fields = [&] { return fit_fields(result.fit); },
          .rows_with_fields = residual_sheet(result.fit, false)};
}

}  // namespace collsim
