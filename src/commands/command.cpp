#include "commands/command.hpp"

#include <algorithm>
#include <array>

#include "commands/commands.hpp"
#include "core/text.hpp"

namespace collsim::commands {
namespace {

std::string repeating_command(const Arguments& arguments, const Command& command) {
  constexpr std::array<std::string_view, 6> without_effect{"notes", "output", "report", "format", "jobs", "shard"};
  std::string line = "collsim " + command.name;
  for (const Flag& flag : command.flags) {
    if (contains(without_effect, flag.name)) continue;
    for (const std::string& value : arguments.all(flag.name))
      line += " --" + flag.name +
              (!flag.value.empty() ? " " + shell_word(value)
               : value == "true"   ? ""
                                   : "=" + shell_word(value));
  }
  if (std::ranges::any_of(arguments.operands,
                          [](const std::string& word) { return word.size() > 1 && word.front() == '-'; }))
    line += " --";
  for (const std::string& operand : arguments.operands) line += " " + shell_word(operand);
  return line;
}

}  // namespace

ExitStatus run_on(Console& console, const Command& command, Arguments arguments) {
  arguments.console = &console;
  arguments.command = command.name;
  if (std::ssize(arguments.operands) < command.least_operands)
    throw InputError("{} is missing. Try: {}", command.operand, command.example);
  if (std::ssize(arguments.operands) > command.most_operands) {
    throw InputError("unexpected argument {}; write a list without spaces. Try: {}", quote(arguments.operands.back()),
                     command.example);
  }
  arguments.repeating_command = repeating_command(arguments, command);
  if (contains(command.flags, "format", &Flag::name)) static_cast<void>(arguments.format());
  if (arguments.command_line.empty()) arguments.command_line = arguments.repeating_command;
  return command.run(arguments);
}

Flag format_flag(std::string_view command, std::string_view remark) {
  std::vector<std::string> names = format_names(command);
  names.front() += " (default)";
  const std::string last = names.back();
  names.pop_back();
  return {.name = "format", .value = "NAME", .help = fmt::format("{} or {}{}", join(names, ", "), last, remark)};
}

std::vector<Flag> with_common_flags(std::vector<Flag> own, const std::vector<std::string>& names) {
  const std::vector<Flag> common{
      {.name = "platform", .value = "NAME", .help = "A shipped platform or a YAML file (default fdr-fat-tree)"},
      {.name = "set",
       .value = "KEY=VALUE",
       .help = "Overrides a platform key, such as fabric.oversubscription=3",
       .repeats = true},
      {.name = "placement", .value = "NAME", .help = "block (default), cyclic or scattered"},
      {.name = "hosts",
       .value = "LIST",
       .help = "The job's nodes as a Slurm host list, such as node[0-7,32-39]",
       .aliases = "--nodelist"},
      {.name = "hostfile",
       .value = "FILE",
       .help = "An MPI host file with the job's nodes",
       .aliases = "--machinefile"},
      {.name = "empty-machine", .value = "", .help = "A large job has consecutive nodes, and no other jobs beside it"},
      {.name = "seed", .value = "N", .help = "For random routes, faults and allocations (default 1)"},
      {.name = "library", .value = "NAME", .help = "openmpi-4.1 (default), one from 'list libraries', or a rules file"},
      {.name = "workload", .value = "NAME", .help = "A recording, or the steps of a scenario, instead of a collective"},
      {.name = "training",
       .value = "KEY=VALUE",
       .help = "Overrides keys of a training step, such as tensor=4,pipeline=auto",
       .repeats = true},
      {.name = "compute", .value = "FACTOR", .help = "Scales the computation of a workload or a recording (default 1)"},
      {.name = "method", .value = "NAME", .help = "The benchmark loop to imitate: single, imb, imb3, osu, nccl-tests"},
      {.name = "reduce-scatter-size",
       .value = "WHAT",
       .help = "Whether a Reduce_scatter's size is each rank's share or the vector"},
      {.name = "engine", .value = "NAME", .help = "How to compute: auto (default), smpi, flow or hockney"},
      {.name = "alpha", .value = "TIME", .help = "Hockney's time per message, such as 1.2us"},
      {.name = "beta", .value = "TIME", .help = "Hockney's time per byte, such as 0.16ns, or a rate"},
      {.name = "gamma", .value = "TIME", .help = "Hockney's time per byte reduced"},
      {.name = "fit", .value = "FILE", .help = "Takes Hockney's parameters from a saved fit"},
      {.name = "benchmark",
       .value = "NAMES",
       .help = "Selects tables, and names a table that has no title",
       .aliases = "--collective"},
      {.name = "ranks", .value = "COUNTS", .help = "Selects tables, and gives the rank count where it is missing"},
      {.name = "ppn-of", .value = "FILE=N", .help = "The ranks per node of one file", .repeats = true},
      {.name = "ranks-of",
       .value = "FILE=N",
       .help = "The ranks of a file that does not say, such as OSU's",
       .repeats = true},
      {.name = "hosts-of", .value = "FILE=LIST", .help = "The nodes on which one file's job ran", .repeats = true},
      {.name = "fail-on", .value = "SEVERITY", .help = "fault: exits with 1 if faulty; warning: unless healthy"},
      {.name = "hardware", .value = "NAME", .help = "The fabric or GPU, such as EDR, OPA or B200 (default: inferred)"},
      {.name = "pass-mark",
       .value = "RATE|TIME",
       .help = "What every run must reach, such as 190Gb/s or 2.5us",
       .repeats = true},
      format_flag(),
      {.name = "notes", .value = "", .help = "Also prints the assumptions, the details and what the columns mean"},
      {.name = "output", .value = "FILE", .help = "Writes the result to a file", .aliases = "-o"},
      {.name = "report", .value = "FILE", .help = "Writes an HTML page with plots, which works offline"},
      {.name = "jobs", .value = "N", .help = "Simulations to run in parallel (default: all cores)", .aliases = "-j"},
      {.name = "approximate", .value = "", .help = "Extrapolates from a sample of long schedules and repeats"},
      {.name = "exact", .value = "", .help = "Turns off the shortcuts, which mostly change a time by under 1%"},
      {.name = "force", .value = "", .help = "Starts even if it would take hours, or too much memory"}};
  for (const std::string& name : names) own.push_back(*std::ranges::find(common, name, &Flag::name));
  return own;
}

std::vector<Command> all_commands() {
  return {run_command(),   validate_command(),  locate_command(), read_command(),
          fit_command(),   calibrate_command(), verify_command(), topology_command(),
          sweep_command(), tune_command(),      record_command(), workload_command(),
          exec_command(),  list_command(),      manual_command(), completion_command()};
}

bool asks_for_plan(const Arguments& arguments, const std::vector<std::string>& not_with_plan) {
  if (arguments.is_on("plan")) {
    if (!arguments.operands.empty()) throw InputError("--plan writes the job that makes the files, so it takes none");
    for (const std::string& flag : not_with_plan) {
      if (arguments.has(flag)) throw InputError("--{} cannot be used with --plan", flag);
    }
    return true;
  }
  for (const std::string_view flag : {"nodes", "mpi"}) {
    if (arguments.has(flag)) throw InputError("--{} needs --plan", flag);
  }
  if (arguments.operands.empty())
    throw InputError("FILE is missing. If you have no measurements yet, 'collsim {} --plan' writes the job",
                     arguments.command);
  return false;
}

}  // namespace collsim::commands
