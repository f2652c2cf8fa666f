#include <nlohmann/json.hpp>

#include "analysis/validate/series.hpp"
#include "core/quantity.hpp"
#include "output/documents/documents.hpp"
#include "output/text_table.hpp"

namespace collsim {
namespace {

/// Empty where the file does not say, and where the size can only mean one thing.
std::string_view size_meaning_of(const MeasuredTable& table) {
  const std::optional<Method> method = recorded_method(table);
  const bool is_vector = sizes_are_vectors(table, method.value_or(Method::Imb));
  const bool has_meaning = table.is_form_of(Collective::ReduceScatter)
                               ? method || table.run->bytes_are_vector
                               : table.is_form_of(Collective::ReduceScatterBlock) && is_vector;
  return has_meaning ? name_of_size_meaning(is_vector) : "";
}

Sheet measurement_sheet(const Measurements& measurements) {
  return {.columns = {"file",
                      "tool",
                      "benchmark",
                      "ranks",
                      "bytes",
                      "repetitions",
                      "t_min_us",
                      "t_max_us",
                      "t_avg_us",
                      "status",
                      "mbytes_per_s",
                      "needed_gb",
                      "groups",
                      "group",
                      "mode",
                      "method",
                      "reduce_scatter_size",
                      "line",
                      "ppn",
                      "overlap"},
          .rows = [&measurements](const Sheet::Sink& sink) {
            for (const MeasuredTable& table : measurements.tables) {
              const std::optional<Method> method = recorded_method(table);
              const std::string_view meaning = size_meaning_of(table);
              for (const Sample& row : table.rows) {
                sink({cell(table.file),
                      cell(to_string(table.tool)),
                      cell(table.benchmark),
                      cell(table.ranks),
                      cell(row.bytes),
                      cell(row.repetitions),
                      cell(row.min),
                      cell(row.max),
                      cell(row.mean),
                      cell(to_string(row.status)),
                      row.bandwidth ? cell(row.bandwidth->value() / 1e6) : Cell(),
                      row.needed ? cell(std::round(1000 * row.needed->real() / GiB.real()) / 1000) : Cell(),
                      cell(table.groups),
                      cell(row.group),
                      cell(table.mode),
                      method ? cell(to_string(*method)) : Cell(),
                      cell(meaning),
                      cell(row.line),
                      cell(table.run->ranks_per_node),
                      cell(row.overlap)});
              }
            }
          }};
}

void write_measured_table(Prose& out, const MeasuredTable& table) {
  const std::string groups = table.groups > 1 ? fmt::format(", {} groups at once", table.groups) : "";
  const std::optional<int> stated = table.run->ranks_per_node;
  const std::string ranks_per_node = stated ? fmt::format(", {} per node", *stated) : "";
  out.paragraph(fmt::format("{}{}{} {} ({}, {}:{})", table.title(), ranks_per_node, groups, table.mode,
                            to_string(table.tool), table.file, table.line));
  const auto time = [](std::optional<Seconds> value) { return value ? format_time(*value) : ""; };
  TextTable text({"group", "size", "repetitions", "t_min", "t_max", "t_avg", "bandwidth", "overlap", "<status"});
  for (const Sample& row : table.rows) {
    text.add({row.group ? std::to_string(*row.group) : "", format_size(row.bytes),
              row.repetitions ? std::to_string(*row.repetitions) : "", time(row.min), time(row.max), time(row.mean),
              row.bandwidth ? format_rate(*row.bandwidth) : "",
              row.overlap ? fmt::format("{:.0f}%", 100 * *row.overlap) : "",
              std::string(row.status == Status::Ok ? "" : to_string(row.status))});
  }
  out.table(text);
}

}  // namespace

Document document_of(const ReadResult& result) {
  const Measurements& measurements = result.measurements;
  const auto prose = [&measurements](Prose& out) {
    const std::size_t rows = sum_of(measurements.tables, [](const MeasuredTable& table) { return table.rows.size(); });
    out.paragraph(fmt::format("Read {} in {}.", counted(static_cast<std::int64_t>(rows), "row"),
                              counted(std::ssize(measurements.tables), "table")));
    for (const MeasuredTable& table : measurements.tables) {
      out.gap();
      write_measured_table(out, table);
    }
  };
  return {.prose = prose, .sheet = measurement_sheet(measurements), .fields = [&] {
            return Json{{"warnings", measurements.warnings}};
          }};
}

}  // namespace collsim
