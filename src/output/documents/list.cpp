#include <filesystem>
#include <map>
#include <nlohmann/json.hpp>

#include "core/text.hpp"
#include "output/documents/documents.hpp"
#include "output/documents/phrases.hpp"
#include "output/documents/pieces.hpp"

namespace collsim {
namespace {

std::vector<Cell> cells_of(const ListResult::Entry& entry) {
  std::vector<Cell> cells{cell(entry.kind), cell(entry.name), cell(entry.description), cell(entry.file)};
  const auto number = [](int value) { return value > 0 ? cell(value) : Cell(); };
  if (const Algorithm* algorithm = entry.algorithm) {
    cells.insert(cells.end(),
                 {cell(traits(entry.offer.collective).name), cell(entry.name), cell(default_settings(*algorithm)),
                  cell(describe(algorithm->rank_counts)), cell(algorithm->fallback), algorithm->keeps_order,
                  number(entry.offer.openmpi_number), cell(entry.offer.openmpi_name), cell(entry.offer.mpich_name),
                  number(entry.offer.intel_number)});
  }
  return cells;
}

Sheet catalogue_sheet(const ListResult& result) {
  const std::vector<std::string> columns{"kind",           "name",         "description", "file",         "collective",
                                         "algorithm",      "parameters",   "needs",       "fallback",     "keeps_order",
                                         "openmpi_number", "openmpi_name", "mpich_name",  "intel_number", "checked"};
  return {.columns = columns, .rows = [&result, width = columns.size()](const Sheet::Sink& sink) {
            for (const ListResult::Section& section : result.sections) {
              for (const ListResult::Entry& entry : section.entries) {
                std::vector<Cell> cells = cells_of(entry);
                cells.resize(width);
                if (!entry.checked.empty()) cells.back() = cell(entry.checked);
                sink(cells);
              }
            }
          }};
}

void write_section(Prose& out, const ListResult::Section& section, bool in_detail) {
  const auto label = [](std::string_view name) { return fmt::format("  {:<22}", name); };
  static const std::map<std::string, std::string_view> titles{
      {"platforms", "Platforms, for --platform:"},
      {"libraries", "Libraries, for --library:"},
      {"scenarios", "Scenarios, for 'run' and 'sweep':"},
      {"algorithms", "Algorithms, for --algorithm:"},
      {"nccl-algorithms", "Algorithms of NCCL, for --algorithm:"}};
  out.paragraph(titles.at(section.name));
  std::map<Collective, std::vector<std::string>> algorithms;
  for (const ListResult::Entry& entry : section.entries) {
    if (entry.algorithm == nullptr) {
      out.paragraph(entry.description, label(entry.name));
      if (in_detail && !entry.checked.empty()) out.paragraph("Checked: " + entry.checked, label(""));
    } else {
      const std::string settings = in_detail ? default_settings(*entry.algorithm) : "";
      algorithms[entry.offer.collective].push_back(settings.empty() ? entry.name : entry.name + ":" + settings);
    }
  }
  for (const auto& [collective, names] : algorithms) out.paragraph(join(names, ", "), label(traits(collective).name));
  if (in_detail && algorithms.empty() && !section.entries.empty()) {
    out.gap();
    out.verbatim("To make your own, copy one from " +
                 std::filesystem::path(section.entries.front().file).parent_path().string());
  }
}

}  // namespace

Document document_of(const ListResult& result) {
  const auto prose = [&result](Prose& out) {
    for (const ListResult::Section& section : result.sections) {
      if (&section != result.sections.data()) out.gap();
      write_section(out, section, result.sections.size() == 1);
    }
  };
  return {.prose = prose,
          .sheet = catalogue_sheet(result),
          .fields = [] { return Json{{"version", COLLSIM_VERSION}}; },
          .own_format = [&result](std::ostream& out) { write_reference_page(out, result); }};
}

}  // namespace collsim
