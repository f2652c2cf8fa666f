#include <functional>

#include "collsim/collsim.hpp"
#include "collsim/inputs.hpp"
#include "core/quantity.hpp"
#include "core/text.hpp"
#include "platform/placement/host_list.hpp"

namespace collsim {
namespace {

constexpr int usual_planned_nodes = 8;
constexpr int most_planned_nodes = 1024;

/// Applies each `FILE=VALUE` of the flag to that file's tables.
void describe_files(const std::string& flag, const std::vector<std::string>& entries,
                    std::vector<MeasuredTable>& tables,
                    const std::function<void(MeasuredTable&, RunInfo&, const std::string&)>& describe) {
  for (const std::string& given : entries) {
    const Setting place = flag_setting(flag, given.substr(given.rfind('=') + 1));
    if (!contains(given, "=")) place.fail(quote(given) + " is not FILE=VALUE");
    const std::filesystem::path file = given.substr(0, given.rfind('='));
    bool is_known = false;
    for (MeasuredTable& table : tables) {
      std::error_code missing;
      if (!std::filesystem::equivalent(table.file, file, missing) &&
          std::filesystem::path(table.file).filename() != file)
        continue;
      RunInfo run = *table.run;
      place.as([&](const std::string& value) { describe(table, run, value); });
      table.run = std::make_shared<const RunInfo>(std::move(run));
      is_known = true;
    }
    if (!is_known) place.fail(fmt::format("{} is not among the files, or has no table", quote(file.string())));
  }
}

}  // namespace

CalibrateResult run(const CalibrateRequest& request, const RequestContext& context) {
  Inputs inputs(context);
  const CalibrateOptions options{
      .runs = inputs.run_settings(request.runs), .held = request.hold, .name = printable(request.name)};
  std::vector<MeasuredTable> tables = inputs.measurements(request.runs.measurements).tables;
  describe_files("--ranks-of", request.ranks_of, tables,
                 [](MeasuredTable& table, RunInfo& /*run*/, const std::string& value) {
                   const int ranks = parse_count(value, 1, max_ranks);
                   if (table.ranks.value_or(ranks) != ranks) throw InputError("{} has {}", table.file, table.title());
                   table.ranks = ranks;
                 });
  describe_files("--ppn-of", request.ppn_of, tables,
                 [](MeasuredTable& /*table*/, RunInfo& run, const std::string& value) {
                   run.ranks_per_node = parse_count(value, 1, max_cores);
                 });
  describe_files("--hosts-of", request.hosts_of, tables,
                 [](MeasuredTable& /*table*/, RunInfo& run, const std::string& value) {
                   static_cast<void>(expand_host_list(value));
                   run.hosts = value;
                 });
  return {.calibrated = calibrate(tables, options)};
}

PlanResult run(const PlanRequest& request, const RequestContext& context) {
  const int nodes = in_range("--nodes", request.nodes, 2, most_planned_nodes).value_or(usual_planned_nodes);
  return {.runs =
              plan_measurements(nodes, ranks_per_node_for(Inputs(context).platform(request.platform), request.ppn))};
}

}  // namespace collsim
