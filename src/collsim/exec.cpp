#include <cmath>

#include "collsim/collsim.hpp"
#include "collsim/inputs.hpp"
#include "core/process.hpp"
#include "core/text.hpp"
#include "engines/smpi/smpi_engine.hpp"
#include "platform/keys/unused_keys.hpp"
#include "platform/placement/allocation.hpp"
#include "prediction/job_factory.hpp"

namespace collsim {
namespace {

constexpr double largest_compute_factor = 1e6;

/// In the working folder, or else on the PATH.
std::string locate_program(const std::string& name) {
  std::vector<std::string_view> folders{"."};
  const std::string path = environment_variable("PATH").value_or("");
  if (!contains(name, "/")) std::ranges::copy(split(path, ':'), std::back_inserter(folders));
  for (const std::string_view folder : folders) {
    const std::filesystem::path file =
        name.starts_with("./") ? std::filesystem::path(name) : std::filesystem::path(folder) / name;
    if (std::error_code missing; std::filesystem::is_regular_file(file, missing) && file.has_parent_path())
      return file.string();
  }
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
  if (std::isnan(request.compute) || request.compute < 0 || request.compute > largest_compute_factor) {
    throw InputError("--compute: '{}' is not a factor such as 1, or 0.5 for nodes twice as fast as this computer",
                     request.compute);
  }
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
