#include <nlohmann/json.hpp>

#include "core/quantity.hpp"
#include "core/text.hpp"
#include "output/documents/documents.hpp"
#include "output/documents/phrases.hpp"
#include "output/documents/pieces.hpp"

namespace collsim {
namespace {

constexpr std::size_t most_parts_named = 5;

Sheet suspects_sheet(const Localisation& found) {
  return {
      .columns = {"kind", "name", "speed", "evidence", "place", "shown_by", "tests", "alternatives"},
      .rows = [&found](const Sheet::Sink& sink) {
        for (const Suspect& suspect : found.suspects) {
          sink({cell(to_string(suspect.part.kind)), cell(suspect.part.name), cell(suspect.speed),
                cell(suspect.evidence), cell(suspect.part.place), cell(suspect.is_by_latency ? "latency" : "bandwidth"),
                cell(suspect.pairs), cell(join(names_of(suspect.alternatives), "; "))});
        }
      }};
}

Json localisation_fields(const Localisation& found) {
  Json suspects = Json::array();
  const Sheet sheet = suspects_sheet(found);
  sheet.rows([&](const std::vector<Cell>& row) {
    Json& entry = suspects.emplace_back();
    for (std::size_t nth = 0; nth < row.size(); ++nth) entry[sheet.columns[nth]] = to_json(row[nth]);
  });
  Json unexplained = Json::array();
  for (const auto& [pair, speed] : found.unexplained)
    unexplained.push_back({{"src", found.hosts[pair.source]}, {"dst", found.hosts[pair.target]}, {"speed", speed}});
  Json failed = Json::array();
  for (const FailedPair& pair : found.failed)
    failed.push_back(
        {{"src", found.hosts[pair.hosts.source]}, {"dst", found.hosts[pair.hosts.target]}, {"cause", pair.account}});
  Json groups = Json::array();
  for (const std::vector<int>& members : found.groups.value_or(HostGroups()).members) {
    Json& names = groups.emplace_back();
    for (const int host : members) names.push_back(found.hosts[host]);
  }
  Json fields{{"version", COLLSIM_VERSION},
              {"platform", found.platform ? Json(found.platform->name) : Json()},
              {"verdict", verdict_json(found.verdict)},
              {"suspects", suspects},
              {"hosts", found.hosts.size()},
              {"tests", found.pairs.size()},
              {"usual_bandwidth_mbs", found.usual_bandwidth ? to_json(found.usual_bandwidth->value() / 1e6) : Json()},
              {"usual_latency_us", to_json(cell(found.usual_latency))},
              {"noise", to_json(found.noise)},
              {"unexplained", unexplained},
              {"failed", failed},
              {"groups", groups},
              {"notes", found.notes}};
  fields.update(coverage_json(found.coverage));
  return fields;
}

void write_localisation(Prose& out, const Localisation& found) {
  write_verdict(out, found.verdict);
  if (found.suspects.empty()) return;
  out.gap();
  out.table(suspects_table(found));
}

void write_localisation_details(Prose& out, const Localisation& found) {
  write_further_advice(out, found.verdict);
  if (!found.unexplained.empty() && !found.verdict.caveat.empty()) out.paragraph(found.verdict.caveat);
  out.paragraphs(describe_coverage(found.coverage));
  out.paragraphs(found.notes);
}

}  // namespace

TextTable suspects_table(const Localisation& found) {
  TextTable table({"<kind", "<name", "speed", "<evidence"});
  for (const Suspect& suspect : found.suspects)
    table.add({std::string(to_string(suspect.part.kind)), suspect.part.name,
               fmt::format("{:.0f}%", 100 * suspect.speed), suspect.evidence});
  return table;
}

std::string describe_usual_pair(const Localisation& found) {
  std::vector<std::string> results;
  if (found.usual_bandwidth) results.push_back(format_rate(*found.usual_bandwidth));
  if (found.usual_latency) results.push_back("a latency of " + format_time(*found.usual_latency));
  if (results.empty()) return "No pair has a result.";
  return fmt::format("The usual pair has {}. The measurement noise is taken to be {}.", join(results, " and "),
                     format_percent(found.noise));
}

std::string describe_unexplained(const Localisation& found) {
  std::vector<std::string> pairs;
  pairs.reserve(found.unexplained.size());
  for (const auto& [pair, speed] : found.unexplained)
    pairs.push_back(
        fmt::format("{} with {} at {:.0f}%", found.hosts[pair.source], found.hosts[pair.target], 100 * speed));
  return pairs.empty() ? "" : fmt::format("Slow and not explained: {}.", first_few(pairs, most_parts_named));
}

std::vector<std::string> describe_coverage(const Coverage& coverage) {
  std::vector<std::string> texts;
  const std::int64_t missed = std::ranges::count(coverage.not_covered, Part::Kind::Cable, &Part::kind);
  if (coverage.cables > 0)
    texts.push_back(fmt::format("Besides the cables to the nodes, the pairs cover {} of {}.", coverage.cables - missed,
                                counted(coverage.cables, "cable")));
  if (!coverage.not_covered.empty())
    texts.push_back(fmt::format("Not covered: {}.", first_few(names_of(coverage.not_covered), most_parts_named)));
  const std::vector<std::string> groups =
      texts_of(coverage.inseparable, [](const std::vector<Part>& group) { return join(names_of(group), " and "); });
  if (!groups.empty())
    texts.push_back(fmt::format("Cannot be told apart: {}.", first_few(groups, most_parts_named, "; ")));
  if (!coverage.with_spare_capacity.empty()) {
    texts.push_back(fmt::format("These have more bandwidth than any pair needs, so only a large loss would show: {}.",
                                first_few(names_of(coverage.with_spare_capacity), most_parts_named)));
  }
  return texts;
}

Json coverage_json(const Coverage& coverage) {
  Json groups = Json::array();
  for (const std::vector<Part>& group : coverage.inseparable) groups.push_back(names_of(group));
  return {{"cables", coverage.cables},
          {"not_covered", names_of(coverage.not_covered)},
          {"inseparable", groups},
          {"with_spare_capacity", names_of(coverage.with_spare_capacity)}};
}

Document document_of(const LocateResult& result) {
  const Localisation& found = result.localisation;
  Document document{.prose = [&](Prose& out) { write_localisation(out, found); },
                    .caveats = {describe_unexplained(found), found.verdict.caveat},
                    .trust = describe_usual_pair(found),
                    .details = [&](Prose& out) { write_localisation_details(out, found); },
                    .sheet = suspects_sheet(found),
                    .fields = [&] { return localisation_fields(found); }};
  add_notes(document.notes, found.notes);
  return document;
}

}  // namespace collsim
