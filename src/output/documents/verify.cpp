#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "core/text.hpp"
#include "output/documents/documents.hpp"
#include "output/text_table.hpp"

namespace collsim {
namespace {

struct Tally {
  std::int64_t trials = 0;
  std::int64_t failed = 0;
  std::string first_mistake;
};

using Tallies = std::map<std::pair<Collective, std::string_view>, Tally>;

std::string describe_trial(const Check& check) {
  const Operation& operation = check.trial.operation;
  const CollectiveTraits& kind = traits(operation.collective);
  return fmt::format("{} {} on {}{}, {}{}", kind.name, to_string(check.decision.actual), counted(check.ranks, "rank"),
                     kind.rooted ? fmt::format(", root {}", operation.root) : "",
                     kind.reduces ? reduce_op_names()[index(check.trial.op)] + " of " : "", check.trial.type->name);
}

Tallies tally(const std::vector<Check>& checks) {
  Tallies tallies;
  for (const Check& check : checks) {
    Tally& entry = tallies[{check.trial.operation.collective, check.decision.actual.algorithm->name}];
    ++entry.trials;
    if (!check.result.mistake.empty() && entry.failed++ == 0) {
      entry.first_mistake = fmt::format("{}, {} bytes: {}", describe_trial(check), check.trial.operation.bytes.value(),
                                        check.result.mistake);
    }
  }
  return tallies;
}

Sheet tally_sheet(const std::vector<Check>& checks) {
  return {.columns = {"collective", "algorithm", "trials", "failed", "mistake"},
          .rows = [&checks](const Sheet::Sink& sink) {
            for (const auto& [key, entry] : tally(checks))
              sink({cell(traits(key.first).name), cell(key.second), cell(entry.trials), cell(entry.failed),
                    cell(entry.first_mistake)});
          }};
}

/// The rank whose output is the result; absent where each rank has its own.
std::optional<int> holder_of_result(const Operation& operation) {
  using enum Collective;
  switch (operation.collective) {
    case Reduce:
    case Gather:
    case Gatherv: return operation.root;
    case Bcast:
    case Allreduce:
    case Allgather:
    case Allgatherv: return 0;
    default: return std::nullopt;
  }
}

/// A pair or a complex number becomes an array of two; infinity and NaN stay text.
Json value_json(std::string text) {
  std::ranges::replace(text, '(', '[');
  std::ranges::replace(text, ')', ']');
  return Json::accept(text) ? Json::parse(text) : Json(text);
}

Json array_json(const std::vector<std::string>& values) {
  Json array = Json::array();
  for (const std::string& value : values) array.push_back(value_json(value));
  return values.empty() ? Json() : values.size() == 1 ? array.front() : array;
}

Json checks_fields(const VerifyResult& result) {
  const std::vector<Check>& checks = result.checks;
  Json report{{"ok", result.all_passed}, {"trials", checks.size()}};
  const Check& first = checks.front();
  if (!first.trial.values.empty()) {
    Json outputs = Json::array();
    for (const std::vector<std::string>& values : first.result.outputs) outputs.push_back(array_json(values));
    const std::optional<int> holder = holder_of_result(first.trial.operation);
    report["result"] = holder ? outputs[*holder] : outputs;
    report["outputs"] = outputs;
    report["story"] = first.result.story;
  }
  return report;
}

void write_story(Prose& out, const Check& check) {
  out.verbatim(describe_trial(check));
  out.gap();
  for (const std::string& fallback : check.decision.fallbacks) out.paragraph(fallback_note(fallback), "  ");
  out.paragraphs(check.result.story, "  ");
  out.gap();
  const std::optional<int> holder = holder_of_result(check.trial.operation);
  const std::string_view pairs = check.trial.type->group == TypeGroup::Pair ? " as (value, rank)" : "";
  for (int rank = 0; rank < check.ranks; ++rank) {
    const std::vector<std::string>& values = check.result.outputs[rank];
    if (holder == rank) out.paragraph(join(values, ", "), fmt::format("Result{}: ", pairs));
    if (!holder)
      out.paragraph(values.empty() ? "none" : join(values, ", "), fmt::format("Result on rank {}{}: ", rank, pairs));
  }
  out.verbatim(check.result.mistake.empty() ? "ok: the same as a serial computation"
                                            : "WRONG: " + check.result.mistake);
}

void write_tallies(Prose& out, const VerifyResult& result) {
  const std::vector<Check>& checks = result.checks;
  TextTable table({"<collective", "<algorithm", "trials", "<result"});
  const Tallies tallies = tally(checks);
  for (const auto& [key, entry] : tallies) {
    table.add({std::string(traits(key.first).name), std::string(key.second), std::to_string(entry.trials),
               entry.failed == 0 ? "ok" : fmt::format("{} WRONG", entry.failed)});
  }
  if (result.all_passed)
    out.paragraph(fmt::format("ok: {} on real data under SMPI gave the results of a serial computation.",
                              counted(std::ssize(checks), "trial")));
  for (const auto& [key, entry] : tallies) {
    if (entry.failed > 0) out.paragraph(entry.first_mistake, "WRONG  ");
  }
  out.gap();
  out.table(table);
}

}  // namespace

Document document_of(const VerifyResult& result) {
  const auto prose = [&result](Prose& out) {
    if (result.checks.front().trial.values.empty()) {
      write_tallies(out, result);
      return;
    }
    for (const Check& check : result.checks) {
      if (&check != result.checks.data()) out.gap();
      write_story(out, check);
    }
  };
  return {.prose = prose, .sheet = tally_sheet(result.checks), .fields = [&] { return checks_fields(result); }};
}

}  // namespace collsim
