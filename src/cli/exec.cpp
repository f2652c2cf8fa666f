#include <unistd.h>

#include <iostream>

#include "cli/commands.hpp"
#include "cli/terminal.hpp"
#include "core/process.hpp"
#include "core/text.hpp"
#include "output/profile_output.hpp"
#include "platform/placement/allocation.hpp"
#include "prediction/workbench.hpp"

namespace collsim::cli {
namespace {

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

double parse_compute_factor(std::string_view text) {
  const std::optional<double> factor = to_real(text);
  if (!factor || *factor < 0 || *factor > 1e6)
    throw InputError("{} is not a factor such as 1, or 0.5 for nodes twice as fast as this computer", quote(text));
  return *factor;
}

Site site_for_program(const Arguments& arguments) {
  Workbench bench(arguments.platform());
  const Platform& platform = bench.platform();
  const int ranks_per_node = arguments.count("ppn", 1, max_cores).value_or(platform.usual_ranks_per_node());
  const int usual = platform.placement.hosts.empty() ? 2 * ranks_per_node : default_ranks(platform, ranks_per_node);
  Site site = bench.site({arguments.count("ranks", 1, max_ranks).value_or(usual), ranks_per_node},
                         arguments.library().value_or(std::string(platforms_library)));
  const auto force = [&](std::string_view text) { return site.library->with_forced(text); };
  if (std::optional<Library> forced = arguments.get("algorithm", force))
    site.library = std::make_shared<const Library>(std::move(*forced));
  return site;
}

ExitStatus run_exec(const Arguments& arguments) {
  const Format format = arguments.format();
  const Destination result(arguments, "output");
  ProgramRun run{site_for_program(arguments), arguments.operands,
                 arguments.get("compute", parse_compute_factor).value_or(0)};
  run.words.front() = locate_program(run.words.front());

  const bool diverts_output = format != Format::Table && !result.is_file();
  Workers workers = arguments.workers();
  // The line of progress would be mixed up with the program's own lines.
  if (diverts_output || isatty(STDOUT_FILENO) != 0) workers.on_progress = nullptr;
  Profile profile;
  workers.run({{.run = [&] { profile = run_program_on_smpi(run, diverts_output); }}});
  if (profile.end != Profile::End::Finished) {
    std::cerr << fmt::format("collsim: {} failed: {}\n", printable(arguments.operands.front()), profile.cause);
    return ExitStatus::CheckFailed;
  }
  if (format == Format::Csv) {
    for (const std::string& text : profile_notes(run, profile)) note(text);
  }
  result.write([&](std::ostream& out) { write_profile(out, run, profile, format); });
  return ExitStatus::Done;
}

}  // namespace

Command exec_command() {
  return {
      "exec",
      "Runs your own MPI program, built by smpicc, on the platform",
      "collsim exec --ranks 64 -- ./program its arguments",
      "PROGRAM",
      1,
      many_files,
      with_common_flags({{"ranks", "N", "Default: those of two nodes, or of the listed hosts", "-n,--np"},
                         {"ppn", "N", "Ranks a node (default: the node's cores)"},
                         {"algorithm", "LIST", "In place of the library's choice: allreduce=ring,bcast=binomial"},
                         {"compute", "FACTOR", "Counts this computer's processor time, times that (default 0)"}},
                        {"platform", "set", "placement", "hosts", "hostfile", "seed", "library", "format", "output"}),
      run_exec};
}

}  // namespace collsim::cli
