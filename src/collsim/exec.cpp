

#include "collsim/collsim.hpp"
#include "collsim/inputs.hpp"
#include "core/process.hpp"
#include "core/quantity.hpp"
#include "core/text.hpp"
#include "engines/smpi/smpi_engine.hpp"
#include "platform/keys/unused_keys.hpp"
#include "platform/placement/allocation.hpp"
#include "prediction/job_factory.hpp"

namespace collsim {
namespace {

std::string locate_program(const std::string& name) {
  if (const std::optional<std::string> file = find_program(name)) return *file;
  throw InputError("there is no program {}. Build one with: smpicc -o program program.c", quote(name));
}

Site site_for_program(const ExecRequest& request, Inputs& inputs) {
  JobFactory factory(inputs.platform(request.platform));
  const Platform& platform = factory.platform();
  const int ranks_per_node = ranks_per_node_for(platform, request.ppn);
  const int usual = platform.placement.hosts.empty() ? 2 * ranks_per_node : default_ranks(platform, ranks_per_node);
  const Layout layout{.ranks = in_range("--ranks", request.ranks, 1, max_ranks).value_or(usual),
                      .ranks_per_node = ranks_per_node};
  Site site = factory.site(layout, inputs.library(request.library).value_or(std::string(library_of_platform)));
  if (site.library->is_nccl())
    throw InputError(
        "exec runs MPI programs, and {} is not an MPI library. Give a platform such as hdr-fat-tree, or write the "
        "calls as a workload",
        site.library->name());
  require_used_overrides(platform, {});
  require_smpi_can_run(*site.machine, "use --set fabric.routing=adaptive, or write the calls as a workload");
  const auto force = [&](std::string_view text) { return site.library->with_forced(text); };
  if (std::optional<Library> forced = parsed("--algorithm", request.algorithm, force))
    site.library = std::make_shared<const Library>(std::move(*forced));
  return site;
}

}  // namespace

ExecResult run(const ExecRequest& request, const RequestContext& context) {
  Inputs inputs(context);
  if (request.command.empty()) throw InputError("name a program");
  static_cast<void>(flag_setting("--compute", fmt::format("{}", request.compute)).as(parse_compute_factor));
  for (const std::string& word : request.command) inputs.add_input(word);
  ExecResult result{
      .run = {.site = site_for_program(request, inputs), .words = request.command, .compute_factor = request.compute}};
  result.run.words.front() = locate_program(request.command.front());
  inputs.add_input(result.run.words.front());

  const auto execute = [&](const Monitor& monitor) {
    result.profile = run_program_on_smpi(result.run, request.diverts_output, monitor);
  };
  inputs.workers().run({{.run = execute}});
  if (result.profile.end != Profile::End::Finished) result.failure = result.profile.cause;
  return result;
}

}  // namespace collsim
