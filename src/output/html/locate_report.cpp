#include <algorithm>
#include <map>

#include "core/text.hpp"
#include "output/documents/pieces.hpp"
#include "output/html/charts.hpp"
#include "output/html/page.hpp"

namespace collsim::report {
namespace {

/// A larger matrix shows blocks of hosts.
constexpr int most_matrix_rows = 96;

Json pair_matrix(const Localisation& found) {
  const int hosts = static_cast<int>(found.hosts.size());
  const int block = divide_up(hosts, most_matrix_rows);
  std::map<std::pair<int, int>, PairSpeed> slowest;
  std::vector<PairSpeed> pairs = found.pairs;
  for (const FailedPair& failed : found.failed) pairs.push_back({failed.hosts, 0});
  for (const PairSpeed& pair : pairs) {
    const std::pair<int, int> place = std::minmax({pair.hosts.source / block, pair.hosts.target / block});
    PairSpeed& kept = slowest.try_emplace(place, pair).first->second;
    if (pair.speed < kept.speed) kept = pair;
  }
  Json cells = Json::array();
  for (const auto& [place, pair] : slowest)
    cells.push_back({place.first, place.second, std::round(100.0 * pair.speed) / 100,
                     found.hosts[pair.hosts.source] + " with " + found.hosts[pair.hosts.target]});
  std::vector<std::string> labels;
  for (int host = 0; host < hosts; host += block) labels.push_back(found.hosts[host]);
  return {{"kind", "matrix"},
          {"title", found.usual_bandwidth ? "Bandwidth of each pair, as a share of the usual pair's"
                                          : "The usual pair's latency, as a share of each pair's"},
          {"labels", labels},
          {"cells", cells},
          {"caption",
           fmt::format(
               "{}A slow node appears as a cross. White cells were not tested.",
               block > 1 ? fmt::format("Each row is {} hosts, and each cell shows their slowest pair. ", block) : "")}};
}

}  // namespace

Page page_of(const LocateResult& result) {
  const Localisation& found = result.localisation;
  Page page(fmt::format("Pairs of {} hosts{}", found.hosts.size(), found.platform ? " on " + found.platform->name : ""),
            found.verdict);
  if (!found.suspects.empty()) {
    page.section(fmt::format("Suspects ({})", found.suspects.size()));
    page.table(suspects_table(found));
  }
  page.section("The pairs");
  page.paragraph(describe_usual_pair(found));
  page.paragraph(describe_unexplained(found));
  page.chart(pair_matrix(found));
  page.section("What the pairs cannot show");
  page.paragraphs(describe_coverage(found.coverage));
  page.paragraphs(found.notes);
  page.paragraph("A slow node cannot be distinguished from its own adapter and cable.");
  return page;
}

}  // namespace collsim::report
