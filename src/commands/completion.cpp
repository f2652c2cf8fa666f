#include "commands/commands.hpp"
#include "core/text.hpp"

namespace collsim::commands {
namespace {

void write_case(std::ostream& out, const std::string& pattern, const std::vector<std::string>& words) {
  out << fmt::format("    {}) words={} ;;\n", pattern, shell_word(join(words, " ")));
}

void write_completion(std::ostream& out, const RequestContext& context) {
  const std::vector<Command> commands = all_commands();
  std::vector<std::string> names{"--help", "--version"};
  out << "# Completion of collsim's commands for bash. Where nothing matches, bash offers files.\n"
         "_collsim() {\n"
         "  local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD-1]} words=\n"
         "  case \"${COMP_WORDS[1]} $previous $current\" in\n";
  for (const Command& command : commands) {
    names.push_back(command.name);
    std::vector<std::string> flags{"--help"};
    for (const Flag& flag : command.flags) flags.push_back("--" + flag.name);
    write_case(out, fmt::format("'{} '*' -'*", command.name), flags);
  }
  for (const Format& format : all_formats()) {
    if (!format.only_for.empty())
      write_case(out, fmt::format("'{} --format '*", format.only_for), format_names(format.only_for));
  }
  write_case(out, "*' --format '*", format_names());
  write_case(out, "'exec --algorithm '*", {});
  const std::map<std::string, std::vector<std::string>> known = known_names(context);
  for (const std::string flag :
       {"algorithm", "collective", "engine", "library", "method", "placement", "platform", "workload"})
    write_case(out, fmt::format("*' --{} '*", flag), known.at(flag));
  write_case(out, "*' --benchmark '*", known.at("collective"));
  write_case(out, "'tune --export '*", known.at("export"));
  write_case(out, "'run run '* | 'sweep sweep '*", known.at("scenario"));
  write_case(out, "'list list '*", known.at("section"));
  out << "  esac\n  [ \"$COMP_CWORD\" -gt 1 ] || words=" << shell_word(join(names, " "))
      << "\n  COMPREPLY=($(compgen -W \"$words\" -- \"$current\"))\n}\ncomplete -o default -F _collsim collsim\n";
}

ExitStatus print_completion(const Arguments& arguments) {
  Destination(arguments, "output").write([&](std::ostream& out) { write_completion(out, arguments.context()); });
  return ExitStatus::Done;
}

}  // namespace

Command completion_command() {
  return {.name = "completion",
          .summary = "Writes the completion for bash",
          .example = "collsim completion -o collsim.bash",
          .flags = with_common_flags({}, {"output"}),
          .run = print_completion};
}

}  // namespace collsim::commands
