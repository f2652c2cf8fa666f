#include "analysis/hardware/known_hardware.hpp"
#include "collsim/collsim.hpp"
#include "collsim/inputs.hpp"
#include "platform/placement/host_list.hpp"

namespace collsim {
namespace {

/// Hosts alone say nothing about routes.
bool names_a_fabric(const PlatformRequest& request) { return request.name || !request.set.empty(); }

}  // namespace

LocateResult run(const LocateRequest& request, const RequestContext& context) {
  Inputs inputs(context);
  const std::optional<Severity> failing = parsed("--fail-on", request.fail_on, parse_failing_severity);
  if (request.files.empty()) throw InputError("name a file of measurements");
  for (const std::string& file : request.files) inputs.add_input(file);
  PlatformRequest named = request.platform;
  const std::optional<std::string> hardware = inputs.hardware(request.hardware, named);
  if (hardware && !KnownHardware(inputs.installation()).fabric(*hardware))
    throw InputError("--hardware: locate needs a fabric, and {} is a GPU", *hardware);
  const LocateOptions options{.platform = inputs.platform(named.name, inputs.overrides(named)),
                              .uses_routes = names_a_fabric(named),
                              .hardware = hardware,
                              .pass_mark = parse_pass_mark(request.pass_mark),
                              .workers = inputs.workers()};
  std::map<std::string, std::string> hosts_of;
  for_described_files("--hosts-of", request.hosts_of, request.files, [&](std::size_t file, const std::string& hosts) {
    if (expand_host_list(hosts).size() != 2) throw InputError("name two hosts, as in node1,node2");
    hosts_of[request.files[file]] = hosts;
  });
  PairRuns runs = read_pair_runs(request.files, hosts_of);
  for (const std::string& warning : runs.warnings) inputs.note(warning, Note::Kind::Warning);
  LocateResult result{.localisation = locate(std::move(runs), options)};
  result.fails = failing && result.localisation.verdict.severity >= *failing;
  return result;
}

PairPlanResult run(const PairPlanRequest& request, const RequestContext& context) {
  Inputs inputs(context);
  const std::optional<int> nodes = in_range("--nodes", request.nodes, fewest_paired_hosts, most_paired_hosts);
  const Platform platform = inputs.platform(request.platform.name, inputs.overrides(request.platform));
  PairPlanResult result{.mpi = slurm_plugin(request.mpi)};
  inputs.workers().run({{.run = [&](const Monitor& monitor) {
    result.plan = plan_pairs(platform, names_a_fabric(request.platform), nodes, monitor);
  }}});
  return result;
}

}  // namespace collsim
