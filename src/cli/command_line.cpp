#include "cli/command_line.hpp"

#include <CLI/CLI.hpp>
#include <iostream>

#include "cli/terminal.hpp"
#include "core/text.hpp"

namespace collsim::cli {
namespace {

void declare(CLI::App& app, const Command& command) {
  app.allow_extras();
  app.footer("Example:\n  " + command.example);
  if (command.most_operands > 0)
    app.add_option(command.operand)
        ->expected(0, -1)
        ->allow_extra_args()
        ->type_name("")
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  for (const Flag& flag : command.flags) {
    const std::string names = "--" + flag.name + (flag.aliases.empty() ? "" : "," + flag.aliases);
    CLI::Option* option = flag.value.empty() ? app.add_flag(names) : app.add_option(names)->type_name(flag.value);
    option->description(flag.help)->multi_option_policy(flag.repeats ? CLI::MultiOptionPolicy::TakeAll
                                                                     : CLI::MultiOptionPolicy::TakeLast);
  }
}

/// As a shell would take it.
std::string as_typed(const std::string& program, std::span<char*> words) {
  std::string line = program;
  for (const std::string_view word : words.subspan(1)) line += " " + shell_word(word);
  return line;
}

std::string repeating_command(const Arguments& arguments, const Command& command) {
  constexpr std::array<std::string_view, 5> without_effect{"output", "report", "format", "jobs", "shard"};
  std::string line = "collsim " + command.name;
  for (const Flag& flag : command.flags) {
    if (std::ranges::count(without_effect, flag.name) > 0) continue;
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

Arguments collect(const CLI::App& app, const Command& command, std::span<char*> after_dashes,
                  std::string command_line) {
  Arguments arguments{.command_line = std::move(command_line)};
  std::vector<std::string> known;
  for (const Flag& flag : command.flags) {
    known.push_back("--" + flag.name);
    const std::vector<std::string>& values = app.get_option(known.back())->results();
    if (!values.empty()) arguments.flags[flag.name] = values;
  }
  for (const std::string& word : app.remaining()) {
    if (!word.starts_with('-')) throw InputError("unexpected argument {}. Try: {}", quote(word), command.example);
    const std::string name = word.substr(0, word.find('='));
    throw InputError("unknown flag {}. {}", quote(name), suggest(name, known));
  }
  if (command.most_operands > 0) arguments.operands = app.get_option(command.operand)->results();
  arguments.operands.insert(arguments.operands.end(), after_dashes.begin(), after_dashes.end());
  return arguments;
}

ExitStatus dispatch(const std::string& program, const std::string& summary, const std::vector<Command>& commands,
                    std::span<char*> words) {
  CLI::App app(summary, program);
  app.set_version_flag("--version", program + " " COLLSIM_VERSION);
  app.get_formatter()->column_width(32);
  app.allow_extras();
  app.require_subcommand(0, 1);
  std::vector<std::string> names;
  for (const Command& command : commands) {
    declare(commands.size() == 1 ? app : *app.add_subcommand(command.name, command.summary), command);
    names.push_back(command.name);
  }
  // What follows two dashes is operands, whatever it looks like.
  const std::size_t own_words = std::ranges::find(words, std::string_view("--")) - words.begin();
  const std::span<char*> after_dashes = words.subspan(std::min(own_words + 1, words.size()));
  std::vector<const char*> own(words.begin(), words.begin() + static_cast<std::ptrdiff_t>(own_words));
  // mpirun's spelling.
  std::ranges::replace(own, std::string_view("-np"), "--np");
  try {
    app.parse(static_cast<int>(own.size()), own.data());
  } catch (const CLI::Success& request) {
    app.exit(request);
    return ExitStatus::Done;
  } catch (const CLI::ParseError& error) {
    throw InputError("{}. See --help", printable(error.what()));
  }
  Terminal terminal;
  if (commands.size() == 1)
    return run_on(terminal, commands.front(), collect(app, commands.front(), after_dashes, as_typed(program, words)));
  if (!app.remaining().empty())
    throw InputError("unknown command {}. {}", quote(app.remaining().front()), suggest(app.remaining().front(), names));
  if (app.get_subcommands().empty()) throw InputError("name a command.\n\n{}", trim(app.help()));
  const CLI::App& chosen = *app.get_subcommands().front();
  const Command& command = commands[find_name(chosen.get_name(), names, "command")];
  return run_on(terminal, command, collect(chosen, command, after_dashes, as_typed(program, words)));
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
  if (std::ranges::count(command.flags, "format", &Flag::name) > 0) static_cast<void>(arguments.format());
  if (arguments.command_line.empty()) arguments.command_line = arguments.repeating_command;
  return command.run(arguments);
}

ExitStatus run_program(const std::string& program, const std::string& summary, const std::vector<Command>& commands,
                       std::span<char*> words) {
  try {
    return dispatch(program, summary, commands, words);
  } catch (const InputError& error) {
    std::cerr << program << ": " << error.what() << '\n';
    return ExitStatus::BadInput;
  } catch (const std::bad_alloc&) {
    std::cerr << program << ": out of memory. Use fewer ranks, or --jobs 1\n";
    return ExitStatus::BadInput;
  } catch (const std::exception& error) {
    std::cerr << program << ": internal fault: " << error.what() << '\n';
    return ExitStatus::InternalFault;
  }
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
      {.name = "seed", .value = "N", .help = "For random routes, faults and allocations (default 1)"},
      {.name = "library", .value = "NAME", .help = "openmpi-4.1 (default), one from 'list libraries', or a rules file"},
      {.name = "workload", .value = "NAME", .help = "Runs the steps of that scenario instead of a collective"},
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
      {.name = "output", .value = "FILE", .help = "Writes the result to a file", .aliases = "-o"},
      {.name = "report", .value = "FILE", .help = "Writes an HTML page with plots, which works offline"},
      {.name = "jobs", .value = "N", .help = "Simulations to run in parallel (default: all cores)", .aliases = "-j"},
      {.name = "approximate", .value = "", .help = "Extrapolates from a sample of long schedules and repeats"},
      {.name = "exact", .value = "", .help = "Turns off the shortcuts, which change a time by up to 1%"},
      {.name = "force", .value = "", .help = "Starts even if it would take hours, or too much memory"}};
  for (const std::string& name : names) own.push_back(*std::ranges::find(common, name, &Flag::name));
  return own;
}

}  // namespace collsim::cli
