#include "measurements/wrong_data.hpp"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>

#include "core/text.hpp"
#include "measurements/columns/cells.hpp"

namespace collsim {
namespace {

/// IMB's message gives the size of the buffer that it checked, which in these benchmarks holds a block of every rank.
Bytes size_of_row(const MeasuredTable& table, Bytes reported) {
  const std::string name = lower_case(table.benchmark);
  const bool has_all_blocks = table.tool == Tool::Imb && (contains(name, "gather") || contains(name, "alltoall"));
  return has_all_blocks ? reported / table.ranks.value_or(1) : reported;
}

bool has_row(const MeasuredTable& table, Bytes reported, std::int64_t after_line) {
  const Bytes size = size_of_row(table, reported);
  return std::ranges::any_of(table.rows, [&](const Sample& row) { return row.bytes == size && row.line > after_line; });
}

MeasuredTable* table_of(const WrongDataReport& report, std::span<MeasuredTable> tables) {
  MeasuredTable* above = nullptr;
  MeasuredTable* below = nullptr;
  MeasuredTable* nearest_above = nullptr;
  for (MeasuredTable& table : tables) {
    if (table.tool != report.tool) continue;
    if (table.line <= report.line) nearest_above = &table;
    if (!report.benchmark.empty() && !table.benchmark.empty() && !same_name(report.benchmark, table.benchmark))
      continue;
    if (table.line <= report.line) above = &table;
    if (table.line > report.line && below == nullptr) below = &table;
  }
  if (!report.size || report.tool != Tool::Imb) return nearest_above;
  if (above != nullptr && has_row(*above, *report.size, report.line)) return above;
  // IMB prints a title only after it has run the first size.
  if (below != nullptr && !below->rows.empty() && below->rows.front().bytes == size_of_row(*below, *report.size))
    return below;
  return above != nullptr ? above : nearest_above;
}

}  // namespace

std::string apply_report(const WrongDataReport& report, std::span<MeasuredTable> tables) {
  MeasuredTable* table = table_of(report, tables);
  if (table == nullptr || (!report.size && table->rows.empty()))
    return "the benchmark reports wrong data here, in a table that is missing or has no rows";
  // OSU's last words repeat what its Validation column has said.
  if ((!report.size || report.tool == Tool::Osu) && std::ranges::any_of(table->rows, &Sample::has_defects)) return {};
  const Bytes size = size_of_row(*table, report.size.value_or(no_bytes));
  if (report.size && !has_row(*table, *report.size, 0)) table->rows.push_back({.bytes = size, .line = report.line});
  for (Sample& row : table->rows) {
    if (!report.size || row.bytes == size) row.mark_wrong_data();
  }
  if (report.size) return {};
  return fmt::format("{} reports wrong data but not at which size, so all its rows count as wrong-data",
                     table->title());
}

bool is_word_for_failure(std::string_view cell) {
  std::string letters = lower_case(cell);
  std::erase_if(letters, [](char letter) { return !absl::ascii_isalnum(static_cast<unsigned char>(letter)); });
  return letters == "fail" || letters == "failed" || letters == "failure" || letters == "error" || letters == "wrong" ||
         letters == "mismatch" || letters == "incorrect";
}

std::optional<bool> check_failed(std::string_view cell) {
  std::string lower = lower_case(cell);
  std::erase_if(lower, [](char letter) { return contains("*_()[]", {&letter, 1}); });
  if (is_word_for_failure(cell) || lower.ends_with("nan") || lower == "inf") return true;
  for (const std::string_view fine : {"pass", "passed", "ok", "skipped", "n/a", "na", "-"}) {
    if (lower == fine) return false;
  }
  const std::optional<double> count = read_decimal(cell, DecimalMark::Point);
  return count ? std::optional(*count != 0) : std::nullopt;
}

}  // namespace collsim
