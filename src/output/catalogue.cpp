#include "output/catalogue.hpp"

#include <nlohmann/json.hpp>

#include "collectives/choice.hpp"
#include "collectives/registry.hpp"
#include "core/files.hpp"
#include "core/text.hpp"
#include "core/yaml.hpp"
#include "output/text_table.hpp"

namespace collsim {
namespace {

struct Entry {
  std::string_view kind;
  std::string name;
  std::string description;
  std::string file;
  const Algorithm* algorithm = nullptr;
  Offer offer;
};

std::vector<Entry> entries_of(const std::string& section) {
  std::vector<Entry> entries;
  for (const Shipped& shipped : {shipped_platforms, shipped_libraries, shipped_scenarios}) {
    if (!section.empty() && section != shipped.folder) continue;
    for (const std::string& name : shipped.names()) {
      const std::filesystem::path file = shipped.find(name);
      Entry& entry = entries.emplace_back(Entry{shipped.noun, name, "", file.string()});
      load_yaml(file).read("description", entry.description, printable);
    }
  }
  if (!section.empty() && section != "algorithms") return entries;
  for (const CollectiveTraits& kind : all_collectives()) {
    for (const Algorithm* algorithm : algorithms_for(kind.id)) {
      entries.push_back({"algorithm", std::string(algorithm->name), std::string(algorithm->formula), "", algorithm,
                         *find_offer(*algorithm, kind.id)});
    }
  }
  return entries;
}

std::string settings_of(const Algorithm& algorithm) {
  return join(list_parameters({&algorithm, algorithm.defaults}), ":");
}

Sheet catalogue_sheet(const std::vector<Entry>& entries) {
  return {{"kind", "name", "description", "file", "collective", "algorithm", "parameters", "needs", "fallback",
           "keeps_order", "openmpi_number", "openmpi_name", "mpich_name", "intel_number"},
          [&entries](const Sheet::Sink& sink) {
            const auto number = [](int value) { return value > 0 ? cell(value) : Cell(); };
            for (const Entry& entry : entries) {
              std::vector<Cell> cells{cell(entry.kind), cell(entry.name), cell(entry.description), cell(entry.file)};
              if (const Algorithm* algorithm = entry.algorithm) {
                cells.insert(cells.end(), {cell(traits(entry.offer.collective).name), cell(entry.name),
                                           cell(settings_of(*algorithm)), cell(describe(algorithm->rank_counts)),
                                           cell(algorithm->fallback), algorithm->keeps_order,
                                           number(entry.offer.openmpi_number), cell(entry.offer.openmpi_name),
                                           cell(entry.offer.mpich_name), number(entry.offer.intel_number)});
              }
              cells.resize(14);
              sink(cells);
            }
          }};
}

void write_section(std::ostream& out, const std::string& section, bool in_detail) {
  const std::vector<Entry> entries = entries_of(section);
  out << upper_case(section.substr(0, 1)) << section.substr(1) << '\n';
  if (section != "algorithms") {
    for (const Entry& entry : entries) write_paragraph(out, entry.description, fmt::format("  {:<22}", entry.name));
    if (in_detail && !entries.empty())
      out << "\nTo make your own, copy one from " << std::filesystem::path(entries.front().file).parent_path().string()
          << '\n';
    return;
  }
  for (const CollectiveTraits& kind : all_collectives()) {
    std::vector<std::string> names;
    for (const Algorithm* algorithm : algorithms_for(kind.id)) {
      names.emplace_back(algorithm->name);
      if (in_detail && !settings_of(*algorithm).empty()) names.back() += ":" + settings_of(*algorithm);
    }
    write_paragraph(out, join(names, ", "), fmt::format("  {:<22}", kind.name));
  }
}

std::string conditions_of(const Algorithm& algorithm, Collective collective) {
  std::vector<std::string> notes;
  if (algorithm.rank_counts != RankCounts::Any) {
    notes.push_back(fmt::format("needs {}", describe(algorithm.rank_counts)) +
                    (algorithm.fallback.empty() ? "" : fmt::format(", else `{}`", algorithm.fallback)));
  }
  if (algorithm.too_small != nullptr)
    notes.push_back(fmt::format("`{}` when {}", algorithm.fallback, algorithm.too_small_when));
  if (algorithm.keeps_order && traits(collective).reduces) notes.emplace_back("keeps rank order");
  return join(notes, "; ");
}

}  // namespace

const std::vector<std::string>& catalogue_sections() {
  static const std::vector<std::string> sections{"platforms", "libraries", "scenarios", "algorithms"};
  return sections;
}

void write_catalogue(std::ostream& out, const std::string& section, Format format) {
  if (format == Format::Table) {
    for (const std::string& name : section.empty() ? catalogue_sections() : std::vector{section}) {
      write_section(out, name, !section.empty());
      if (section.empty() && name != catalogue_sections().back()) out << '\n';
    }
    return;
  }
  const std::vector<Entry> entries = entries_of(section);
  if (format == Format::Csv) {
    write_csv(out, catalogue_sheet(entries));
  } else {
    write_json(out, catalogue_sheet(entries), {{"version", COLLSIM_VERSION}});
  }
}

void write_algorithm_page(std::ostream& out) {
  out << R"(# Algorithms

Generated by `collsim list algorithms --format markdown`; a test keeps it current.

Choose one with `--algorithm NAME`, or with settings as `--algorithm chain:segment=8KiB:fanout=2`. Open MPI's and MPICH's
names work too. `segment=0B` means one piece, and `window=0` no limit. A fallback runs in an algorithm's place where
the real library's would. The Intel MPI number is that of its algorithm of the same kind; its code is not public.

| Symbol | Meaning |
|---|---|
| α, β, γ | time of a message, of a byte sent, of a byte reduced |
| P, f | ranks, and (P-1)/P |
| L, F | log2 P rounded up, and down |
| m, n | bytes in one rank's block, and in the whole message or vector |
| s, c, k | segments, fan-out, radix |
| folded | P is not a power of two, so some ranks hand their data to a partner and sit out |

The forms shown are for equal blocks that divide evenly. The code covers every case, and `run` marks a result that is
only an upper bound.
)";
  std::optional<Collective> current;
  for (const Entry& entry : entries_of("algorithms")) {
    const Offer& offer = entry.offer;
    if (std::exchange(current, offer.collective) != offer.collective) {
      out << "\n## " << traits(offer.collective).name
          << "\n\n| Algorithm | Cost | Settings | Conditions | Open MPI | MPICH | Intel MPI "
             "|\n|---|---|---|---|---|---|---|\n";
    }
    out << fmt::format("| `{}` | {} | {} | {} | {}{} | {} | {} |\n", entry.name, entry.description,
                       settings_of(*entry.algorithm), conditions_of(*entry.algorithm, offer.collective),
                       offer.openmpi_number > 0 ? fmt::format("{} ", offer.openmpi_number) : "", offer.openmpi_name,
                       offer.mpich_name, offer.intel_number > 0 ? std::to_string(offer.intel_number) : "");
  }
}

}  // namespace collsim
